"""What one step saw and did, gathered for its result."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from truehand.engine.guards.redaction import MASK, rewritten, without_quotes
from truehand.engine.locate.describe.offers import Offer
from truehand.engine.locate.describe.trial import is_same
from truehand.engine.run.state import Place, Run
from truehand.engine.spec.step import Step
from truehand.model.events import timestamp
from truehand.model.geometry import Point, Rect
from truehand.model.outcome import BoxJson, Changes, Delay, Json, Sighting, StepResult
from truehand.model.screen import Element, Window, WindowKind
from truehand.observers.frame_cache import merged
from truehand.observers.sight import Look
from truehand.policies.proof import Verdict

_LOG_LINES = 40
_CHANGES_LISTED = 12
_DELAYS = 40
_SAME_DELAY_MS = 50


def now() -> float:
    return asyncio.get_running_loop().time()


@dataclass(slots=True, eq=False)
class Trace:
    run: Run
    place: Place
    step: Step
    started_at: str = field(default_factory=timestamp)
    began: float = field(default_factory=now)
    first_sent: float | None = None
    last_sent: float | None = None
    preempted: float = 0.0
    attempts: int = 1
    converges: bool = False
    """Whether what was sent can be sent again without harm."""
    window: Window | None = None
    target: Sighting | None = None
    point: Point | None = None
    candidates: tuple[Sighting, ...] = ()
    changes: Changes | None = None
    log: list[tuple[str, int]] = field(default_factory=list)
    delays: list[Delay] = field(default_factory=list)
    pictures: dict[str, tuple[str, BoxJson]] = field(default_factory=dict)
    details: Json = field(default_factory=dict)
    """What the step had done when it was cut short."""
    concealed: set[str] = field(default_factory=set)
    """Text of sensitive windows, which the step's messages may have quoted."""

    @property
    def input_sent(self) -> bool:
        return self.first_sent is not None

    def mark_sent(self) -> None:
        self.last_sent = now()
        if self.first_sent is None:
            self.first_sent = self.last_sent

    def aimed_at(self, look: Look, element: Element, point: Point | None = None) -> None:
        self.target, self.point = self.sightings(look, [element])[0], point

    def not_repeatable(self) -> None:
        self.converges = False

    def left_as_found(self) -> None:
        """Its input only opened something, which it has closed again."""
        self.converges = True

    def note(self, line: str) -> None:
        if self.log and self.log[-1][0] == line:
            self.log[-1] = (line, self.log[-1][1] + 1)
        else:
            self.log = [*self.log[1 - _LOG_LINES :], (line, 1)]

    def delayed(self, since: float, reason: str, message: str) -> None:
        """From `since` until now. A delay that goes on for the same reason stays one."""
        since = max(since, self.last_sent or since)  # An attempt may have been well under way by then.
        start, end = ((moment - self.began) * 1000 for moment in (since, now()))
        last = self.delays[-1] if self.delays else None
        if last and last.reason == reason != "approval":
            goes_on = start - last.start_ms - last.duration_ms < _SAME_DELAY_MS
            start = self.delays.pop().start_ms if goes_on else start
        delay = Delay(reason, message, round(start, 1), round(end - start, 1))
        self.delays = [*self.delays[1 - _DELAYS :], delay]

    def explain_last_delay(self, message: str) -> None:
        self.delays[-1] = replace(self.delays[-1], message=message)

    def conceal_last_look(self) -> None:
        if self.run.last_seen:
            self.concealed |= self.run.services.redactor.concealed(self.run.last_seen[0])

    def sightings(self, look: Look, elements: Sequence[Element]) -> tuple[Sighting, ...]:
        redactor, found = self.run.services.redactor, []
        for element in elements[:_CHANGES_LISTED]:
            shown = redactor.element(look, element)
            title = redactor.window(element.window).title if element.window else None
            box, confidence = element.rect.as_tuple(), round(element.confidence, 3)
            found.append(Sighting(shown.text if shown else MASK, box, confidence, element.source, title))
        return tuple(found)

    def nearly_found(self, look: Look, candidates: Sequence[Element], offers: Sequence[Offer]) -> None:
        """Those that have a target come first, each with the likeness that it has as a candidate."""
        rest, found = list(candidates), []
        for offer in offers:
            own = next((each for each in rest if is_same(each, offer.element)), None)
            rest = [each for each in rest if each is not own]
            found.append(replace(self.sightings(look, [own or offer.element])[0], target=offer.target))
        self.candidates = (*found, *self.sightings(look, rest))[:_CHANGES_LISTED]

    async def keep_picture(self, name: str, look: Look, windows: Sequence[Window]) -> str | None:
        acted = [w for w in windows if self.window and w.client == self.window.client]
        showing = [w.outer for w in acted or windows if w.visible and w.kind != WindowKind.DESKTOP]
        bounds = look.layout.bounds
        area = Rect.around(showing).clip(bounds) if showing else bounds
        area = area if look.pixels(area).area else bounds
        pixels = await self.run.services.redactor.picture(look, area)
        stem = "-".join([self.place.path.replace("/", "."), *map(str, self.place.turn), name])
        if self.attempts > 1 or name in self.pictures:
            stem += f"-{self.attempts}.{len(self.log)}"
        path = self.run.services.log.keep_picture(self.run.request.run_id, stem, pixels)
        self.pictures[name] = (path, area.as_tuple())
        return path

    def compare(self, before: Look, after: Look, were: Sequence[Element], are: Sequence[Element]) -> None:
        redactor = self.run.services.redactor
        boxes = merged(box.grown(4) for box in after.frame.changes_since(before.frame))
        changed = [after.layout.to_desktop(box) for box in boxes]
        old, new = redactor.texts(before, were), redactor.texts(after, are)

        def only_in(look: Look, these: Sequence[Element], others: Sequence[str]) -> tuple[str, ...]:
            # Where no pixel changed, a text was only read in one look and not in the other.
            moved = redactor.texts(look, [each for each in these if any(map(each.rect.overlaps, changed))])
            return tuple(text for text in moved if text not in others)[:_CHANGES_LISTED]

        def windows_only_in(one: Look, other: Look) -> tuple[str, ...]:
            # A menu has its application's name as its title.
            only = (w for w in one.stack if not other.window(w.id))
            return tuple((w.kind != WindowKind.MENU and redactor.window(w).title) or w.kind for w in only)

        self.changes = Changes(
            round(min(1.0, sum(box.area for box in boxes) / after.frame.box.area), 5),
            tuple(rect.as_tuple() for rect in changed[:_CHANGES_LISTED]),
            only_in(after, are, old),
            only_in(before, were, new),
            windows_only_in(after, before),
            windows_only_in(before, after),
        )

    def result(self, verdict: Verdict, *, sent: bool | None = None) -> StepResult:
        sent, ended = self.input_sent if sent is None else sent, now()
        first = ended if self.first_sent is None else self.first_sent
        last = ended if self.last_sent is None else self.last_sent
        spans = {"prepare": first - self.began, "send": last - first, "verify": ended - last}
        spans |= {"preempted": self.preempted, "total": ended - self.began}
        pid = {"pid": self.window.pid} if self.window and self.window.pid else {}
        result = StepResult(
            action=self.step.verb,
            status=verdict.status,
            path=self.place.path,
            turn=self.place.turn,
            line=self.step.line,
            summary=self.step.name or self.step.summary(),
            reason=verdict.reason,
            message=verdict.message,
            suggestion=verdict.suggestion,
            input_sent=sent,
            safe_to_retry=not sent or self.step.repeatable or self.converges,
            already=verdict.already,
            verification=verdict.verification,
            target=self.target,
            point=(self.point.x, self.point.y) if self.point else None,
            candidates=self.candidates,
            changes=self.changes,
            attempts=self.attempts,
            started_at=self.started_at,
            timings={name: round(seconds * 1000, 1) for name, seconds in spans.items()},
            delays=tuple(self.delays),
            log=tuple(line if count == 1 else f"{line} (×{count})" for line, count in self.log),
            pictures={name: path for name, (path, _) in self.pictures.items()},
            picture_boxes={name: box for name, (_, box) in self.pictures.items()},
            details=pid | self.details | verdict.details,
        )
        self.conceal_last_look()
        quotes = {text for text in self.concealed if f'"{text}"' not in result.summary}
        return rewritten(result, lambda text: without_quotes(text, quotes)) if quotes else result
