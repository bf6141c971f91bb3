"""Dismisses the popups that rules know, idle or mid-job, and reports those that none does."""

from __future__ import annotations

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Literal

from truehand.engine.conditions.logic import Gone
from truehand.engine.popups.detect import Popup, is_expected, popups_in
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import StepEnded
from truehand.engine.run.services import Services
from truehand.engine.run.trace import now
from truehand.engine.run.watch import Watch
from truehand.engine.screen.session import DesktopSession, outlived
from truehand.engine.screen.view import View
from truehand.engine.spec.settings import Job, PopupRule
from truehand.engine.steps.wait import Wait
from truehand.model.errors import BadInput, DisplayUnavailable
from truehand.model.geometry import Rect
from truehand.model.outcome import Outcome
from truehand.model.payloads import PopupData
from truehand.model.records import RunRequest
from truehand.model.screen import Window, WindowId
from truehand.model.windows import covers_of, place_in, window_name
from truehand.observers.sight import Look
from truehand.policies.guards import Burst
from truehand.policies.labels import likeness
from truehand.policies.popups import harmless_choice, is_dialog, may_be_popup, reads_like_dialog
from truehand.policies.proof.judge import HOVER_FADES
from truehand.policies.scope import Scope

RunRule = Callable[[RunRequest, Job, Scope], Awaitable[Outcome]]
State = Literal["seen", "dismissed", "failed", "unknown", "escalated"]
_NEARLY = 0.7
_FIRST_PAUSE, _LONGEST_PAUSE = 5.0, 3600.0


@dataclass(frozen=True, slots=True)
class _Stayed:
    """A popup that outlasted its rule. After input or a person's no, it is left until it has gone."""

    window: Window
    rect: Rect
    pause: float
    until: float

    def is_in_view(self, look: Look, window: Window) -> bool:
        place = place_in(self.rect, self.window, window)
        return look.shows(window, place) and not any(place.overlaps(part) for part in look.unread)


@dataclass(slots=True, eq=False)
class _Handling:
    popup: Popup
    run_id: str | None = None
    asked: asyncio.Event = field(default_factory=asyncio.Event)
    """Set once the rule has turned to a person. Whoever noticed the popup need not wait for the answer."""
    ended: asyncio.Event = field(default_factory=asyncio.Event)
    focus_history: Sequence[WindowId] = ()
    """As it was when the rule last took the input."""


class Interceptor:
    def __init__(
        self, desk: DesktopSession, services: Services, tasks: asyncio.TaskGroup, run_rule: RunRule
    ) -> None:
        self._desk, self._services, self._tasks, self._run_rule = desk, services, tasks, run_rule
        self._left_alone: dict[tuple[WindowId, str], _Stayed] = {}
        self._reported: dict[WindowId, PopupData] = {}
        self._last_views: dict[WindowId, Look] = {}
        self._bursts: dict[tuple[str, int, float], Burst] = {}
        self._focus_history: list[WindowId] = []
        self._locked_out = False
        self._handlings: list[_Handling] = []
        self.step: StepContext | None = None

    @property
    def has_retries(self) -> bool:
        return self._locked_out or any(stayed.until != math.inf for stayed in self._left_alone.values())

    @property
    def unknown(self) -> list[PopupData]:
        """The popups that no rule knows, and that are still there."""
        return self._services.redactor.value(list(self._reported.values()))

    def last_view(self, window_id: WindowId) -> Look | None:
        """Of an unknown popup, from when it last lay open. The browser that asks for it may cover it now."""
        return self._last_views.get(window_id)

    def note_focus(self, look: Look) -> None:
        focused = look.focused()
        others = [
            each for each in self._focus_history if look.window(each) and not (focused and each == focused.id)
        ]
        self._focus_history = others + ([focused.id] if focused else [])
        self._reported = {each: told for each, told in self._reported.items() if look.window(each)}
        self._last_views = {each: seen for each, seen in self._last_views.items() if look.window(each)}
        self._left_alone = {key: stayed for key, stayed in self._left_alone.items() if look.window(key[0])}

    async def make_way(self, look: Look, windows: Sequence[Window]) -> bool:
        if await self._wait_for([h for h in self._asking() if self._hinders(h.popup, windows)]):
            return True
        bounds = look.layout.bounds
        likely = [w for w in look.stack if is_dialog(w) or (may_be_popup(w, bounds) and _touches(w, windows))]
        return await self.sweep(look, [w for w in look.stack if w in likely or w in windows])

    async def sweep(self, look: Look, windows: Sequence[Window]) -> bool:
        """Handle the topmost known popup among these windows. True if there was one."""
        popup = await self._first(look, windows, self._services.settings.popups)
        return popup is not None and await self._hand_over(popup)

    async def blocked_by(self, look: Look, blocker: Window) -> None:
        step, settings = self.step, self._services.settings
        if step and (asking := [each for each in self._asking() if each.popup.window.id == blocker.id]):
            with step.paused("a popup rule"):
                await self._wait_for(asking)
            return
        own = step is not None and blocker in step.scope.heads(look.stack) and not is_dialog(blocker)
        if not own and not await self.report_if_unknown(look, blocker, blocking=True):
            return
        elements = await look.elements([blocker])
        choice = (
            harmless_choice(element.text for element in elements) if settings.guards.dismiss_unknown else None
        )
        if choice is not None:
            rule = PopupRule.model_validate({"name": "unknown", "when": choice, "steps": [{"click": choice}]})
            if popup := await self._first(look, [blocker], [rule]):
                await self._hand_over(popup)

    def awaits_answer(self, window: Window) -> bool:
        return any(each.popup.window.id == window.id for each in self._asking())

    @asynccontextmanager
    async def standing_by(self, run_id: str) -> AsyncIterator[None]:
        handling = next(each for each in self._handlings if each.run_id == run_id)
        self._desk.lease.give_back(handling)
        handling.asked.set()
        yield
        await self._take_input(handling)
        handling.focus_history = self._focus_history

    async def report_if_unknown(self, look: Look, window: Window, *, blocking: bool = False) -> bool:
        """True if the window is a popup that no rule knows and no job asked for."""
        settings, step = self._services.settings, self.step
        if not may_be_popup(window, look.layout.bounds):
            return False
        view = View(settings.base_dir, look, Scope(only=window.id))
        texts = self._services.redactor.texts(look, await view.elements())
        if not (is_dialog(window) or reads_like_dialog(texts)) or await view.is_own_notice(window):
            return False
        if (
            not blocking
            and step
            and step.run.acted_on
            and step.run.acted_on[0].client == window.client
            and window.id in step.scope.known.opened
        ):
            return False
        async for _ in popups_in(settings, look, window, settings.popups):
            return False
        if await is_expected(step, window, view):
            return False
        first = window.id not in self._reported
        if first or not covers_of(look.stack, window):
            self._last_views[window.id] = look.frozen()
            nearly = self._nearly_matched([window.title, *texts])
            message = "No rule knows this popup, so it was left alone."
            message += f' The rule "{nearly}" nearly matched.' if nearly else ""
            info = self._services.redactor.window(window)
            told = PopupData("unknown", message, None, info, info.box, tuple(texts[:40]), nearly)
            self._reported[window.id] = told
            if first:
                self._services.emit("popup", told)
        return True

    def _asking(self) -> list[_Handling]:
        return [each for each in self._handlings if each.asked.is_set()]

    def _hinders(self, popup: Popup, windows: Sequence[Window]) -> bool:
        """Whether it is in the job's own window, or over one in which the job is waiting to see something."""
        step = self.step
        if step is None:
            return False
        own = step.scope.name is not None and any(window.id == popup.window.id for window in windows)
        watched = [w for w in windows if step.scope.name or w == step.trace.window] if step.watches() else []
        return own or any(popup.rect.overlaps(window.rect) for window in watched)

    async def _wait_for(self, handlings: Sequence[_Handling]) -> bool:
        for handling in handlings:
            await handling.ended.wait()
        return bool(handlings)

    async def _take_input(self, handling: _Handling) -> None:
        await self._desk.lease.turn(rule=True)
        await self._desk.lease.take_for_rule(handling)

    async def _first(
        self, look: Look, windows: Sequence[Window], rules: Sequence[PopupRule], panel: Rect | None = None
    ) -> Popup | None:
        step = self.step
        allowed = self._services.dismissing and not self._services.stopped and not (step and step.dry_run)
        if not rules or not allowed or look.snapshot.blank:
            return None
        for window in windows:
            if self._services.redactor.is_sensitive(look, window):
                continue
            showing = set()
            with suppress(BadInput, StepEnded):
                async for popup in popups_in(self._services.settings, look, window, rules, panel):
                    showing.add(popup.key)
                    waiting = popup.key in self._left_alone and self._left_alone[popup.key].until > now()
                    waiting |= self.awaits_answer(window)
                    if not waiting and not await is_expected(self.step, window, popup.view):
                        self._locked_out = await self._desk.trouble(look) is not None
                        return None if self._locked_out else popup
            for key in [(window.id, rule.name) for rule in rules if (window.id, rule.name) not in showing]:
                if (stayed := self._left_alone.get(key)) and stayed.is_in_view(look, window):
                    del self._left_alone[key]
        return None

    async def _hand_over(self, popup: Popup) -> bool:
        """In a task of its own: cancelling the job that noticed it must not cut the rule short."""
        handling, lost = _Handling(popup), DisplayUnavailable("The desktop was lost.")
        work = self._handle_or_leave(handling)
        try:
            task = self._tasks.create_task(work)
        except RuntimeError:  # The group is ending.
            work.close()
            raise lost from None
        asked = asyncio.create_task(handling.asked.wait())
        try:
            await asyncio.wait([task, asked], return_when=asyncio.FIRST_COMPLETED)
        finally:
            asked.cancel()
        if task.cancelled():
            raise lost
        return not task.done() or task.result()

    async def _handle_or_leave(self, handling: _Handling) -> bool:
        self._handlings.append(handling)
        try:
            with outlived("a popup rule"):
                await self._let_the_pointer_leave()
                await self._take_input(handling)
                await self._handle(handling)
                return True
            self._leave_alone(handling.popup, for_good=False)
            return False
        finally:
            self._desk.lease.give_back(handling)
            self._handlings.remove(handling)
            handling.ended.set()

    async def _let_the_pointer_leave(self) -> None:
        """An answer to the job's click that is seen before the rule's own click is not in doubt."""
        step = self.step
        if step and step.pressed and step.trace.last_sent and step.baseline.expect:
            await asyncio.sleep(step.trace.last_sent + HOVER_FADES - now())

    async def _handle(self, handling: _Handling) -> None:
        rule, look = handling.popup.rule, await self._desk.look()
        window = look.window(handling.popup.window.id)
        popup = await self._first(look, [window], [rule], handling.popup.view.scope.panel) if window else None
        if popup is None:
            return
        self.note_focus(look)
        handling.focus_history = self._focus_history
        burst = self._bursts.setdefault((rule.name, rule.limit, rule.per), Burst(rule.limit, rule.per))
        if burst.full(now()):
            self._leave_alone(popup, for_good=True)
            message = f"It came back after {rule.limit} dismissals in {rule.per:g} s; a person must look."
            self._tell("escalated", popup, message)
            return
        burst.add(now())
        request = RunRequest(job=rule.name, trigger="popup", parent=self.step.run_id if self.step else None)
        handling.run_id = request.run_id
        self._tell("seen", popup, f"{window_name(popup.window)} matches the rule.", request.run_id)
        went = Wait(wait=Gone(gone=rule.when), hold=0.0, name="see the popup go")
        job = Job(steps=(*rule.steps, went), timeout=rule.timeout)
        outcome = await self._run_rule(request, job, popup.view.scope)
        if outcome.success:
            self._left_alone.pop(popup.key, None)
            earlier = [
                each for each in handling.focus_history if each != popup.window.id or popup.view.scope.panel
            ]
            await self._restore_focus(earlier, look)
        else:
            answered = (outcome.reason or "").startswith("approval_")
            self._leave_alone(popup, for_good=outcome.input_sent or answered)
        message = "The popup was dismissed, and seen to go." if outcome.success else outcome.message
        self._tell("dismissed" if outcome.success else "failed", popup, message, request.run_id)

    def _leave_alone(self, popup: Popup, *, for_good: bool) -> None:
        earlier = self._left_alone.get(popup.key)
        pause = min(earlier.pause * 2, _LONGEST_PAUSE) if earlier else _FIRST_PAUSE
        self._left_alone[popup.key] = _Stayed(
            popup.window, popup.rect, pause, math.inf if for_good else now() + pause
        )

    async def _restore_focus(self, history: Sequence[WindowId], before: Look) -> None:
        look, windows = await self._desk.look(), self._desk.desktop.windows
        last = next((w for each in reversed(history) if (w := look.window(each)) and w.visible), None)
        focused = look.focused()
        newcomer = (
            focused and focused.id not in history and (is_dialog(focused) or not before.window(focused.id))
        )
        if windows and last and not last.focused and not newcomer and not self._services.stopped:
            await windows.activate(last.id)
            await self._desk.stream.after(look.snapshot, 0.2)

    def _nearly_matched(self, texts: Sequence[str]) -> str | None:
        scores = {
            rule.name: max(
                (likeness(text, words) for words in _words_of(rule) for text in texts if text), default=0.0
            )
            for rule in self._services.settings.popups
        }
        best = max(scores, key=scores.__getitem__, default=None)
        return best if best and scores[best] >= _NEARLY else None

    def _tell(self, state: State, popup: Popup, message: str, run_id: str | None = None) -> None:
        info = self._services.redactor.window(popup.window)
        data = PopupData(state, message, popup.rule.name, info, popup.rect.as_tuple(), run_id=run_id)
        self._services.emit("popup", data, cause=run_id)


def _touches(window: Window, others: Sequence[Window]) -> bool:
    return window.focused or any(window.client == o.client or window.outer.overlaps(o.rect) for o in others)


def _words_of(rule: PopupRule) -> list[str]:
    parts = Watch(rule.when, Scope(), since=0.0).sights()
    return [
        words
        for part in parts
        for key in ("text", "contains", "window")
        if (words := getattr(part, key, None))
    ]
