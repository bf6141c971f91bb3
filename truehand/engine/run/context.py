"""What a step acts through. It keeps the order of `policies.step_state`: clear, journal, send."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from truehand.engine.guards import permission
from truehand.engine.locate.describe import offers
from truehand.engine.run.attempt import Attempt
from truehand.engine.run.baseline import Baseline
from truehand.engine.run.endings import NotYet, Refusal, StepEnded
from truehand.engine.run.inputs import Burst, programs_of
from truehand.engine.run.pending import read_together
from truehand.engine.run.state import Place, Run
from truehand.engine.run.trace import now
from truehand.engine.run.unproven import Unsettled
from truehand.engine.run.watch import Watch
from truehand.engine.spec.base import seconds_text
from truehand.engine.spec.step import Step
from truehand.model.errors import InputRefused, Misdirected
from truehand.model.geometry import Rect
from truehand.model.outcome import Status, StepResult
from truehand.model.screen import Element, Window
from truehand.observers.sight import Look
from truehand.policies.proof import Cause, Verdict
from truehand.policies.proof.events import Programs
from truehand.policies.step_state import Move, Phase, advance

T = TypeVar("T")
_FIRST_BACKOFF, _LONGEST_BACKOFF = 0.02, 0.4
_LATE_LOOKS = 4
_UNSEEN, _COMES_WITHIN = ("not_found", "covered", "low_confidence"), 0.4
_FAULTS_OF_NAMING, _SETTLED = ("ambiguous", "low_confidence"), 2.0


class StepContext(Attempt):
    def __init__(self, run: Run, place: Place, step: Step) -> None:
        super().__init__(run, place, step)
        self.phase = Phase.PREPARING
        self.baseline = Baseline()
        self.pressed: Element | None = None
        """What the pointer last clicked or dragged."""
        self.hovering: Window | None = None
        """The window in which the pointer still rests on what it pressed."""
        self.raised: set[object] = set()
        self._asking: Watch | None = None
        self._burst: Burst | None = None
        self._journalled_as_safe = False

    @property
    def sent(self) -> bool:
        """Whether this attempt has sent input."""
        return self.phase is Phase.SENT

    @property
    def programs(self) -> Programs:
        """Where its input goes."""
        return programs_of(self.baseline.look.stack if self.baseline.look else (), self.trace.window)

    @property
    def awaiting(self) -> Watch | None:
        return self.baseline.expect or self._asking

    def watches(self) -> list[Watch]:
        """Everything that the job is waiting to see now."""
        armed = self.baseline.watches() if self.trace.input_sent else []
        return [watch for watch in (self._asking, *armed, *self.run.pending.armed) if watch]

    def ask(self, watch: Watch | None) -> None:
        """The step waits for this without any input, so popup rules leave alone what shows it."""
        self._asking = watch

    def take_over(self, action: Unsettled) -> None:
        """Judge another run's input as if it were this step's."""
        self.scope, self.trace.window, self.hovering = action.scope, action.window, action.hovering
        self.baseline = Baseline(action.before)

    def judged(self) -> None:
        self.phase = advance(self.phase, Move.JUDGE)

    def try_again(self, last: Verdict) -> None:
        """An approval is good for one attempt."""
        self.phase, self._burst = advance(self.phase, Move.RETRY), None
        self.trace.note(f"Attempt {self.trace.attempts}: {last.message}")
        self.trace.attempts += 1
        self.approved.clear()
        self.restart_clock()

    async def prepare(self, attempt: Callable[[Look], Awaitable[T]]) -> T:
        """Try with a new look each time until nothing says `NotYet`; at the timeout, refuse."""
        backoff, late_looks, first_tried = _FIRST_BACKOFF, 0, now()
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
                if self._should_look_closer(look, why, first_tried):
                    self.looks_closely = True
                    continue
                if self._is_settled(look, why, first_tried):
                    raise await self._give_up(look, why, waited=False) from None
                late_looks += overdue
                if overdue and not (why.passing and late_looks <= _LATE_LOOKS):
                    self.trace.delayed(tried, why.reason, why.message)
                    raise await self._give_up(look, why) from None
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
        """Pass the guards, see that the form still has its values, and read the baseline."""
        if self.sent and not caution:
            return
        if look and not self.sent:
            review = self._follow_form if self.step.converges else self.check_form
            await review(look, programs_of(look.stack, window))
        await permission.clear_effect(self, look, effect, caution, window)
        if not self.sent:
            await self._take_baseline(look, window)

    async def renew_baseline(self, look: Look, apart_from: Rect | None = None) -> bool:
        """What came since the baseline is not the input's doing either. True if that took a reading."""
        before, window = self.baseline.look, self.trace.window
        if self.sent or not (before and window and (self.baseline.expect or self.baseline.coming)):
            return False
        changes = look.frame.changes_since(before.frame, look.pixels(window.rect))
        own = apart_from and look.pixels(apart_from)
        if look.stack == before.stack and all(own and own.encloses(box) for box in changes):
            return False
        await self.check_form(look, frozenset() if self.step.converges else self.programs)
        await self._take_baseline(look, look.window(window.id) or window)
        return True

    async def check_form(self, look: Look, programs: Programs) -> None:
        """The next input may submit the form, and a value may have changed since it was read back."""
        values = (each for each in self.run.pending.form if each.programs & programs and not each.used)
        for value, reading in await read_together(values, self.view(look)):
            if reading.answer is False:
                self.run.pending.form.remove(value)
                await self.run.retract(value.key, f"It was read back, but then {reading.seen}.")
                raise Refusal(
                    "read_back_differs",
                    f"Did not {self.step.summary()}: {reading.seen}.",
                    "Set the field that changes it first, or give it the new value.",
                )

    def opened(self, window: Window, before: Look) -> None:
        """For a step that learns only afterwards which application it acted on."""
        self.trace.window = window
        self.baseline.confine_to(window)
        self.acted_in(window, before)

    def answer_for(self, results: Sequence[StepResult]) -> None:
        """For a step that ran others: their input is its own."""
        if any(result.input_sent for result in results):
            self.trace.mark_sent()
        self.trace.converges = all(result.safe_to_retry for result in results)

    async def journal(self) -> None:
        """From here on, a crash leaves the step `unverified`."""
        first, before = self.phase is Phase.PREPARING, self.baseline.look
        if first or self._journalled_as_safe != self.trace.converges:
            if before and "before" not in self.trace.pictures:
                await self.trace.keep_picture("before", before, self.view(before).windows)
            pending = Verdict(Status.UNVERIFIED, f"Was about to {self.step.summary()}.", "interrupted")
            await self.run.record(self.trace.result(pending, sent=True), "sending")
            self.phase, self._journalled_as_safe = advance(self.phase, Move.JOURNAL), self.trace.converges

    async def begin(self, effect: str | None = None) -> None:
        """For a step that sends no desktop input: call this just before its first effect."""
        effect = effect or self.step.summary()
        if self.step.needs_desktop:
            await self.prepare(lambda look: self.clear(look, None, effect))
        else:
            await self._until_provable(effect)
        await self.journal()
        self._mark_sent()

    async def send(
        self, gesture: Callable[[], Awaitable[T]], *, counts: bool = True, on: Element | None = None
    ) -> T:
        """One gesture under the lease. A pointer move does not count as input. `on` is what it presses."""
        trace, before = self.trace, self.baseline.look
        if counts:
            await self.journal()
        async with self.desk.lease.gesture(self._epoch):
            if self.run.services.stopped:
                raise asyncio.CancelledError
            first, earlier = counts and not self.sent, (trace.first_sent, trace.last_sent)
            if counts:
                self._mark_sent()
            try:
                done = await gesture()
            except InputRefused as refused:
                trace.first_sent, trace.last_sent = earlier
                if first and self._burst:
                    self.run.services.inputs.discard(self._burst)
                    self.phase, self._burst = advance(self.phase, Move.DECLINED), None
                if isinstance(refused, Misdirected):
                    raise NotYet("misdirected", refused.message, passing=True) from None
                raise Refusal("input_refused", refused.message, refused.suggestion) from None
        if on or first:
            self.run.pending.typing = None
        if on:
            self.pressed, self.hovering, self.desk.pressed_at = on, trace.window, now()
        if first and before and trace.window:
            self.acted_in(trace.window, before)
            if before.snapshot.windows is None or not trace.window.covers_listed:
                self.scope.known.baselines.append(before.frame)
                self.scope.known.acted_in = self.scope.name
        return done

    def pointer_rests_in(self, window: Window | None) -> None:
        self.hovering = window

    def _mark_sent(self) -> None:
        self.phase = advance(self.phase, Move.SEND)
        self.trace.mark_sent()
        if self._burst is None:
            self._burst = self._new_burst()
            self.run.services.inputs.add(self._burst)
        self._burst.last = now()

    def _new_burst(self) -> Burst:
        window, panel = self.trace.window, self.scope.panel
        if self.run.is_rule and window:
            cover = panel.moved(window.rect.x, window.rect.y) if panel else window.outer
            return Burst(Cause.POPUP_RULE, self.run_id, self.programs, now(), now(), cover)
        cause = Cause.RECOVERY if self.place.recovering else Cause.OTHER_RUN
        words = {str(self.path(word)) for word in vars(self.step).get("command", ()) if "\0" not in word}
        paths = frozenset(() if window else words | self.expected_paths(self.step.expect))
        return Burst(cause, self.run_id, self.programs, now(), now(), words=paths)

    async def _follow_form(self, look: Look, programs: Programs) -> None:
        """A value that has outlasted a click, and stands while more are set, is submitted with them."""
        form = self.run.pending.form
        used = [each for each in form if each.used and each.programs & programs]
        of_this_turn = (each for each in used if self.place.turn[: len(each.key[1])] == each.key[1])
        standing = [each for each, read in await read_together(of_this_turn, self.view(look)) if read.answer]
        for value in used:
            if value in standing:
                value.used = False
            else:
                form.remove(value)

    async def _take_baseline(self, look: Look | None, window: Window | None) -> None:
        self.trace.window = window
        if look and self.run.request.by_agent:
            await self.view(look).elements()  # An agent is told what changed, and may `verify` against it.
        self.baseline = await Baseline.take(self, look, window)
        self.baseline.require_provable()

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

    def _should_look_closer(self, look: Look, why: NotYet, since: float) -> bool:
        """Not while the target may be on its way, because a close look would be slow to see it come."""
        if self.looks_closely or self.run.is_rule or why.passing or why.reason not in _UNSEEN:
            return False
        still = min(self.desk.stream.still_for(look.frame.box), look.time - since)
        return still >= _COMES_WITHIN or now() >= min(since + _SETTLED / 2, self.deadline)

    def _is_settled(self, look: Look, why: NotYet, since: float) -> bool:
        """Whether the target is there, and the fault lies in how it is named. A step's own timeout holds."""
        if why.reason not in _FAULTS_OF_NAMING or self.step.timeout is not None or not why.candidates:
            return False
        places = (look.pixels(each.rect.grown(each.rect.height)) for each in why.candidates)
        return look.time - since >= _SETTLED and all(
            self.desk.stream.still_for(box) >= _SETTLED for box in places
        )

    async def _give_up(self, look: Look, why: NotYet, *, waited: bool = True) -> StepEnded:
        offered = [] if self.run.is_rule else await offers.offers_for(self.view(look), self.step, why)
        self.trace.nearly_found(look, why.candidates, offered)
        advice = offers.advice(self.step, offered) if offered else None
        if self.dry_run:
            message = f"Would {self.step.summary()}, but now: {why.message}"
            return StepEnded(Verdict(Status.SKIPPED, message, "dry_run", advice))
        if advice and why.reason != "ambiguous":  # What was meant may be none of them.
            advice = f"{advice} {why.suggestion or ''}".strip()
        time = f" Waited {seconds_text(self.timeout)}." if waited else ""
        return Refusal(why.reason, why.message + time, advice or why.suggestion)
