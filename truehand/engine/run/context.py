"""What a step works with. It keeps the order: look, guard, take the baseline, journal, send."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TypeVar

from truehand.engine.guards import permission
from truehand.engine.run.attempt import Attempt
from truehand.engine.run.endings import NotYet, Refusal, StepEnded, Verdict
from truehand.engine.run.state import Place, Run
from truehand.engine.run.trace import now
from truehand.engine.run.watch import Watch
from truehand.engine.spec.base import seconds_text
from truehand.engine.spec.condition import Condition
from truehand.engine.spec.step import Step
from truehand.model.errors import InputRefused, Misdirected
from truehand.model.geometry import Rect
from truehand.model.outcome import Status
from truehand.model.screen import Window, WindowKind
from truehand.observers.sight import Look
from truehand.policies.scope import Scope

T = TypeVar("T")
_FIRST_BACKOFF, _LONGEST_BACKOFF = 0.02, 0.4
_LATE_LOOKS = 4


class StepContext(Attempt):
    def __init__(self, run: Run, place: Place, step: Step) -> None:
        super().__init__(run, place, step)
        self.before: Look | None = None
        self.expect: Watch | None = None
        self.fail_if: Watch | None = None
        self.asking: Watch | None = None
        self.coming: list[Watch] = []
        self.pointer_used = False
        self.raised: set[object] = set()
        self._journalled = self._journalled_as_safe = False

    def watches(self) -> list[Watch]:
        """Everything that the job is waiting to see now."""
        armed = [self.expect, self.fail_if, *self.coming] if self.trace.input_sent else []
        return [watch for watch in (self.asking, *armed, *self.run.armed) if watch]

    async def prepare(self, attempt: Callable[[Look], Awaitable[T]]) -> T:
        """Try with a new look each time until nothing says `NotYet`; at the timeout, refuse."""
        backoff, late_looks = _FIRST_BACKOFF, 0
        while True:
            await self.take_turn()
            tried = now()
            overdue = tried >= self.deadline
            look = await self.look()
            try:
                if trouble := await self.desk.trouble(look):
                    raise NotYet(
                        "display_unavailable",
                        f"Display unavailable: {trouble}.",
                        "Unlock or wake the screen.",
                    )
                return await attempt(look)
            except NotYet as why:
                self.trace.note(why.message)
                if await self._cleared_away(look, why):
                    continue
                late_looks += overdue
                if overdue and not (why.passing and late_looks <= _LATE_LOOKS):
                    self.trace.delayed(tried, why.reason, why.message)
                    raise self._give_up(look, why) from None
                if why.passing:
                    backoff = _FIRST_BACKOFF
                unready = None if why.reason in ("approved", "preempted") else (why.reason, why.message)
            await self.desk.stream.after(
                look.snapshot, max(_FIRST_BACKOFF, min(backoff, self.deadline - now()))
            )
            backoff = min(backoff * 2, _LONGEST_BACKOFF)
            if unready:
                self.trace.delayed(tried, *unready)

    async def make_way(self, look: Look) -> bool:
        """Let the popup rules see this look before any input is based on it."""
        if self.run.is_rule or self.dry_run:
            return False
        began = now()
        if handled := await self.desk.popups.make_way(look, self.view(look).windows):
            self._make_up(began, "a popup rule")
        return handled

    async def clear(
        self, look: Look | None, window: Window | None, effect: str, caution: str | None = None
    ) -> None:
        """Pass the guards, and read what must be false before the input."""
        if self._journalled and self.trace.input_sent and not caution:
            return
        await permission.clear_effect(self, look, effect, caution)
        if not self.trace.input_sent:
            await self._take_baseline(look, window)

    async def renew_baseline(self, look: Look, apart_from: Rect | None = None) -> bool:
        """What came since the baseline is not the input's doing either. True if that took a reading."""
        before, window = self.before, self.trace.window
        if self.trace.input_sent or not (before and window and (self.expect or self.coming)):
            return False
        changes = look.frame.changes_since(before.frame, look.pixels(window.rect))
        own = apart_from and look.pixels(apart_from)
        if look.stack == before.stack and all(own and own.encloses(box) for box in changes):
            return False
        await self._take_baseline(look, look.window(window.id) or window)
        return True

    async def _take_baseline(self, look: Look | None, window: Window | None) -> None:
        self.trace.window, self.before = window, look
        view, step = self.view(look), self.step
        if look and self.run.request.by_agent:
            await view.elements()  # An agent is told what changed, and may `verify` against this look.
        aimed = window and window.kind not in (WindowKind.DESKTOP, WindowKind.DOCK)

        def watch(condition: Condition, scope: Scope) -> Watch:
            own = aimed and scope.name == self.scope.name
            return Watch(
                condition, replace(scope, client=window.client) if window and own else scope, proving=True
            )

        self.expect = watch(step.expect, self.scope) if step.expect else None
        self.fail_if = watch(step.fail_if, self.scope) if step.fail_if else None
        self.coming = [] if step.expect else [watch(*awaited) for awaited in self.awaited_next()]
        for each in (self.expect, self.fail_if, *self.coming):
            if each:
                await each.read(view)
        if self.expect and self.expect.last and self.expect.last.answer is not False:
            raise _cannot_prove(self.expect.condition, self.expect.last.answer, self.expect.last.seen)

    def confine_to(self, window: Window) -> None:
        """For a step that learns only afterwards which application it acted on."""
        self.trace.window = window
        for watch in (self.expect, self.fail_if):
            if watch and watch.scope.name is None:
                watch.scope = replace(watch.scope, client=window.client)

    async def journal(self) -> None:
        """From here on, a crash leaves the step `unverified`."""
        if not self._journalled or self._journalled_as_safe != self.trace.converges:
            if self.before and not self._journalled:
                await self.trace.keep_picture("before", self.before, self.view(self.before).windows)
            self._journalled, self._journalled_as_safe = True, self.trace.converges
            pending = Verdict(Status.UNVERIFIED, f"Was about to {self.step.summary()}.", "interrupted")
            await self.run.record(self.trace.result(pending, sent=True), "sending")

    async def begin(self, effect: str | None = None) -> None:
        """For a step that sends no desktop input: call this just before its first effect."""
        effect = effect or self.step.summary()
        if self.step.needs_desktop:
            await self.prepare(lambda look: self.clear(look, None, effect))
        else:
            await self._until_provable(effect)
        await self.journal()
        self.trace.mark_sent()

    async def send(self, gesture: Callable[[], Awaitable[T]], *, counts: bool = True) -> T:
        """One gesture under the lease. A pointer move does not count as input."""
        trace = self.trace
        async with self.desk.lease.gesture(self._epoch):
            if self.run.services.stopped:
                raise asyncio.CancelledError
            earlier = trace.first_sent, trace.last_sent
            if counts:
                trace.mark_sent()
            try:
                done = await gesture()
            except InputRefused as refused:
                trace.first_sent, trace.last_sent = earlier
                if isinstance(refused, Misdirected):
                    raise NotYet("misdirected", refused.message, passing=True) from None
                raise Refusal("input_refused", refused.message, refused.suggestion) from None
        if counts and self.before and trace.window and earlier[0] is None:
            self.run.acted_on = (trace.window, frozenset(window.id for window in self.before.stack))
            if self.before.snapshot.windows is None or not trace.window.covers_listed:
                self.scope.known.baselines.append(self.before.frame)
                self.scope.known.acted_in = self.scope.name
        return done

    async def _until_provable(self, effect: str) -> None:
        while True:
            try:
                return await self.clear(None, None, effect)
            except NotYet as why:
                if now() >= self.deadline:
                    raise Refusal(why.reason, why.message, why.suggestion) from None
            await asyncio.sleep(0.1)

    async def _cleared_away(self, look: Look, why: NotYet) -> bool:
        if why.blocker:
            self.run.expected.clear()
        if why.passing or why.reason == "display_unavailable":
            return False
        if await self.make_way(look):
            return True
        if why.blocker and not (self.run.is_rule or self.dry_run):
            await self.desk.popups.blocked_by(look, why.blocker)
        return False

    def _give_up(self, look: Look, why: NotYet) -> StepEnded:
        self.trace.candidates = self.trace.sightings(look, why.candidates)
        if self.dry_run:
            return StepEnded(
                Verdict(Status.SKIPPED, f"Would {self.step.summary()}, but now: {why.message}", "dry_run")
            )
        return Refusal(why.reason, f"{why.message} Waited {seconds_text(self.timeout)}.", why.suggestion)


def _cannot_prove(condition: Condition, answer: bool | None, seen: str) -> NotYet:
    expected = condition.describe()
    if answer:
        return NotYet(
            "already_true",
            f"The expectation, {expected}, is already true, so it could prove nothing.",
            "Expect something new, use `again` if it goes and comes back, or `skip_if` if the work is done.",
        )
    message = f"Cannot tell whether the expectation, {expected}, is false before the input: {seen}."
    return NotYet("expectation_unknown", message, "Expect something that can be read both before and after.")
