"""The goal's final check, fixed before acting, and everything that its coming true must also survive.

A model chooses the check and the actions, so it could make the one true by the others. Hence a part counts
only if it was false just before an action that the goal asks for, and came as the program's answer to it.
"""

from __future__ import annotations

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from truehand.engine.run.endings import Declined
from truehand.engine.run.watch import Watch
from truehand.engine.spec.condition import Condition
from truehand.goals.effort import Effort
from truehand.goals.models.replies import Check
from truehand.goals.planning import checks
from truehand.goals.planning.tracker import Deed, Tracker
from truehand.goals.verifier.rules import agrees
from truehand.goals.words import demands_of, mentions, quotes
from truehand.model.errors import BadInput
from truehand.model.outcome import Json
from truehand.model.screen import Element, WindowKind
from truehand.model.text import label_key
from truehand.observers.controls.fusion import is_field
from truehand.observers.sight import Look
from truehand.policies.labels import has_part
from truehand.policies.wording import complains

_CONTROLS = ("button", "menu", "menuitem", "tab", "link")
_BACKING_OUT = ("cancel", "no", "取消", "否")


@dataclass(slots=True, eq=False)
class Part:
    written: Json
    condition: Condition
    kind: str
    """A check's kind, or `own` for the condition that came with the goal."""
    tied: bool
    watch: Watch | None = None
    earned_by: Deed | None = None
    evidence: str = ""
    objection: str = ""

    @property
    def is_answer(self) -> bool:
        """It came as the program's answer to an action."""
        return self.earned_by is not None and self.kind not in checks.STATES


class Proof:
    def __init__(self, effort: Effort, tracker: Tracker) -> None:
        self._effort, self._tracker, self._demands = effort, tracker, demands_of(effort.goal)
        self.parts: list[Part] = []

    def part_of(self, check: Check) -> Part:
        effort = self._effort
        written = checks.condition_of(check, self._demands, effort.cwd)
        condition = effort.parse({"wait": written}).awaited
        assert condition is not None
        tied = checks.is_tied(check, effort.goal, self._demands)
        return Part(written, condition, check.kind, tied)

    @property
    def written(self) -> Json:
        return (
            {"all": [part.written for part in self.parts]} if len(self.parts) > 1 else self.parts[0].written
        )

    def describe(self) -> str:
        return " and ".join(map(in_words, self.parts))

    async def fix(self, proposed: Sequence[Check], look: Look | None) -> None:
        """Raises `BadInput` with the objection to a final check that could prove nothing."""
        effort = self._effort
        if own := effort.step.expect:
            self.parts = [
                Part(own.model_dump(mode="json", by_alias=True, exclude_unset=True), own, "own", True)
            ]
        else:
            self.parts = [self.part_of(check) for check in proposed]
            if not any(part.tied for part in self.parts):
                raise BadInput(
                    "The final check does not show that the goal is reached. It needs the program's "
                    "confirmation, a file that the goal names, or for a setting its value."
                )
            self.parts += await self._files_to_come()
        for part in self.parts:
            await effort.permit({"wait": part.written})
            if part.condition.needs_desktop and look is None:
                _ = effort.context.desk
        await self.baseline(look)
        readings = [part.watch.first for part in self.parts if part.tied and part.watch and part.watch.first]
        if not any(reading.answer is not True for reading in readings):
            message = f"The final check, {self.describe()}, is already true, so it could prove nothing."
            raise Declined("already_true", message, "Expect something new.") if own else BadInput(message)

    async def _files_to_come(self) -> list[Part]:
        """A file that the goal names and that is not there yet must be there in the end."""
        cwd = self._effort.cwd
        covered = [
            self._effort.context.path(part.written["file"]) for part in self.parts if part.kind == "file"
        ]
        return [
            self.part_of(Check(kind="file", target=text))
            for text, path in checks.named_paths(self._demands, cwd).items()
            if path.suffix and path not in covered and not await asyncio.to_thread(path.exists)
        ]

    async def baseline(self, look: Look | None) -> None:
        """Just before an action, so that only what comes after it can be its doing."""
        context = self._effort.context
        for part in self.parts:
            if part.earned_by is None:
                part.watch = Watch(part.condition, context.scope, proving=True)
                await part.watch.read(context.view(look))

    async def read(self, look: Look | None) -> None:
        context, last = (
            self._effort.context,
            next((d for d in reversed(self._tracker.deeds) if d.attempt.sent), None),
        )
        for part in self.parts:
            if part.watch is None:
                continue
            reading = await part.watch.read(context.view(look))
            if reading.answer and reading.doubt and reading.method == "file":
                await asyncio.sleep(0.35)
                reading = await part.watch.read(context.view(look))
            came = reading.proves or (reading.holds and part.kind in checks.STATES)
            if reading.answer is False:
                part.earned_by = None
            elif came and last and not part.earned_by:
                whys = [await self._against(part, element, last, look) for element in reading.evidence]
                part.objection = (
                    (whys[0] or "")
                    if whys and all(whys)
                    else self._against_action(part, last, reading.evidence)
                )
                part.earned_by = None if part.objection else last
                part.evidence = " ".join(element.text for element in reading.evidence)

    async def _against(self, part: Part, element: Element, action: Deed, look: Look | None) -> str | None:
        window, node, text = element.window, element.node, element.text
        if window is None or look is None or part.kind in checks.STATES:
            return None
        if action.client is not None and window.client != action.client and part.kind != "own":
            return f'"{text}" is in another program than the one that was acted on.'
        if window.kind == WindowKind.MENU:
            return f'"{text}" is only an item of a menu.'
        if not self._demands.deeds or (
            part.kind == "own" and node and is_field(node) and action.attempt.commits
        ):
            return (
                None if not self._typed(text) or quotes(self._effort.goal, text) else f'"{text}" was typed.'
            )
        nodes = await look.all_nodes(window) or ()
        in_field = any(is_field(each) and each.rect.contains(element.rect.center) for each in nodes)
        if (
            element.source != "window"
            and self._typed(text)
            and (in_field or not nodes or not action.attempt.commits)
        ):
            return f'"{text}" is text that was typed, not the program\'s answer.'
        if part.kind == "own":
            return None
        if node and node.role in _CONTROLS:
            return f'"{text}" is the label of a {node.role}, not a message.'
        asking = window.kind == WindowKind.DIALOG and any(
            label_key(each.text) in _BACKING_OUT for each in await look.elements([window])
        )
        if asking or checks.NOT_YET.search(text) or complains(text):
            return f'"{text}" is a question or a complaint, not a confirmation.'
        return None

    def _typed(self, text: str) -> bool:
        typed = [value for deed in self._tracker.deeds for value in deed.entered.values() if value.strip()]
        joined = "".join(typed)
        own = re.compile("|".join(map(re.escape, typed)), re.IGNORECASE)
        return bool(typed) and (has_part(joined, text) or not re.search(r"\w\w", own.sub("", text)))

    def _against_action(self, part: Part, action: Deed, evidence: Sequence[Element]) -> str:
        if not self._demands.deeds:
            return ""
        if part.kind == "own":
            looking = action.do in ("launch", "focus", "scroll") or (
                action.do == "type" and "file" not in part.written
            )
            return (
                f"It came true with {action.attempt.action}, which does nothing lasting." if looking else ""
            )
        if not part.tied:
            return ""
        deed, said = self._demands.deeds[-1], " ".join(element.text for element in evidence)
        earlier = any(mentions(each.label, deed) and each.attempt.changed for each in self._tracker.deeds)
        answers = part.kind == "file" or earlier or mentions(said, deed)
        saves = part.kind == "file" and mentions(action.label, ["save"])
        if mentions(action.label, deed) or saves or (agrees(action.label) and answers):
            return ""
        return f"It came true with {action.attempt.action}, which is not what the goal asks for."

    def objection(self) -> str | None:
        """Why the goal is not proven as things stand."""
        tracker, deeds = self._tracker, self._tracker.deeds
        triggers = [part.earned_by for part in self.parts if part.tied and part.earned_by]
        for part in self.parts:
            last = part.watch and part.watch.last
            stands = part.earned_by or (last and last.holds and not part.tied)
            if not stands:
                return part.objection or f"The final check, {in_words(part)}, does not hold."
        if not triggers:
            return "Nothing that was done made the final check true."
        if tracker.wrong_values:
            return next(iter(tracker.wrong_values.values()))
        end = max(map(deeds.index, triggers))
        if complaint := next((text for d in deeds[end:] for text in d.appeared if complains(text)), None):
            return f'The program says "{complaint}".'
        counted = deeds[: end + 1] if self._demands.deeds else deeds
        own = self.parts[0].kind == "own"
        return self._unused_value(counted) or (None if own else self._undone_clause(deeds))

    def _unused_value(self, deeds: Sequence[Deed]) -> str | None:
        """A value that was overwritten before anything was done with it has played no part."""
        used: list[str] = []
        standing: dict[str, str] = {}
        for deed in (each for each in deeds if each.attempt.status != "refused"):
            standing |= deed.entered
            used.append(deed.about)
            if deed.attempt.commits and deed.attempt.changed and not complains(" ".join(deed.appeared)):
                used += standing.values()
        files = [self._effort.context.path(p.written["file"]) for p in self.parts if "file" in p.written]
        said = " ".join([*used, *standing.values(), *(file.name for file in files)])
        paths = checks.named_paths(self._demands, self._effort.cwd)
        for value in self._demands.values:
            if any(paths.get(value) in (file, file.parent) for file in files):
                continue
            if not all(quotes(said, word) for word in ([value] if value in paths else value.split())):
                return f'"{value}" in the goal has played no part.'
        return None

    def _undone_clause(self, deeds: Sequence[Deed]) -> str | None:
        effective = [deed for deed in deeds if deed.attempt.changed or deed.attempt.status == "verified"]
        position = 0
        for words in self._demands.deeds[:-1]:
            done = [d for d in effective[position:] if mentions(d.label, words)]
            position = effective.index(done[0]) + 1 if done else position
            answers = [text for d in effective[max(position - 1, 0) :] for text in d.appeared]
            confirmed = any(
                re.search(checks.success_pattern(words), text)
                and not (complains(text) or checks.NOT_YET.search(text))
                for text in answers
            )
            wrote = any(p.kind == "file" and p.earned_by for p in self.parts) and words & {
                "save",
                "create",
                "export",
            }
            if not (wrote or (done and (confirmed or words & {"create", "close"}))):
                return f'Nothing shows that the goal\'s "{self._word_for(words)}" was done.'
        last = self._demands.deeds[-1:]
        if last and position >= len(effective):
            return f'Nothing shows that the goal\'s "{self._word_for(last[0])}" was done.'
        about = " ".join(" ".join([d.about, d.label, *d.entered.values()]) for d in effective)
        about = " ".join([about, *(part.evidence for part in self.parts)])
        for topic in self._demands.topics:
            # Most pairs of Chinese characters are no word, so one of them is enough.
            missing = [word for word in sorted(topic) if not mentions(about, [word])]
            if len(missing) == len(topic) or any(word.isascii() for word in missing):
                return f'Nothing was done about "{missing[0]}".'
        if self._demands.enters and not any(deed.attempt.sets for deed in effective):
            return "Nothing was entered."
        return None

    def _word_for(self, words: frozenset[str]) -> str:
        return next((word for word in sorted(words) if mentions(self._effort.goal, [word])), min(words))

    def as_expectations(self) -> dict[Deed, list[Json]]:
        """For a saved job: each part as the expectation of the action that made it true."""
        earned: dict[Deed, list[Json]] = {}
        for part in self.parts:
            if part.kind == "confirmed" and (word := re.search(part.written["regex"], part.evidence)):
                plainer = {"contains": word[0]} | {k: v for k, v in part.written.items() if k == "window"}
                part = replace(part, written=plainer)
            if part.earned_by and part.is_answer:
                earned.setdefault(part.earned_by, []).append(part.written)
        return earned


def in_words(part: Part) -> str:
    return "a new message that says it is done" if part.kind == "confirmed" else part.condition.describe()
