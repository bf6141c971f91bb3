"""Takes each step through skipping, performing, judging, recovering and recording."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import structlog

from truehand.engine.guards import agent_limits
from truehand.engine.input import typed_fields
from truehand.engine.input.filling import Filling
from truehand.engine.locate import match
from truehand.engine.run import judging, vouching, waiting
from truehand.engine.run.context import StepContext
from truehand.engine.run.earlier import REJECTED
from truehand.engine.run.endings import Halted, NotYet, Refusal, StepEnded
from truehand.engine.run.state import Place, Run
from truehand.engine.run.unproven import Unsettled
from truehand.engine.spec.base import did_you_mean
from truehand.engine.spec.condition import Condition
from truehand.engine.spec.step import Step
from truehand.engine.spec.target import Target
from truehand.model.errors import TruehandError
from truehand.model.outcome import Status, StepResult
from truehand.model.payloads import ActionData
from truehand.model.screen import Wanted, WindowKind
from truehand.observers.text_changes import read_changes
from truehand.policies.proof import UNREAD, Verdict
from truehand.policies.step_state import SEQUELS, Ending, Sequel, ending_of

log = structlog.get_logger()
_HUMAN_GAP = 0.3
_LOOKAHEAD = 8
Work = Callable[[StepContext], Awaitable[Verdict | None]]


async def run_steps(run: Run, place: Place, steps: Sequence[Step], start: int = 0) -> None:
    """Raises `Halted` at the first step that ends badly."""
    strict = place.strict or place.job.strict

    def context_at(index: int) -> StepContext:
        following = (*steps[index + 1 : index + 1 + _LOOKAHEAD], *place.following)
        return StepContext(run, replace(place.below(index), following=following, strict=strict), steps[index])

    index = start
    while index < len(steps):
        context = context_at(index)
        if targets := typed_fields.fields_in_a_row(context, steps[index : index + _LOOKAHEAD]):
            await _run_fields(targets, map(context_at, range(index, index + len(targets))))
        else:
            await _run_step(context)
        index += len(targets) or 1


async def recover(run: Run, place: Place, steps: Sequence[Step]) -> bool:
    """Run `on_failure` steps. They neither vouch for what failed nor change its status."""
    with run.aside() as outer:
        try:
            await run_steps(run, replace(place.below("on_failure"), following=()), steps)
        except Halted:
            return False
        finally:
            outer.unchecked += run.pending.unchecked
            outer.armed.clear()
            if any(key[0].startswith(f"{place.path}/on_failure") for key in run.results):
                outer.form.clear()
    return True


async def _run_step(context: StepContext) -> None:
    run, step = context.run, context.step
    while True:
        try:
            verdict = await _verdict(context, partial(_perform, perform=step.perform))
            await _gather_evidence(context, verdict)
        except asyncio.CancelledError:
            await _record_cancelled(context)
            raise
        except Halted:
            await recover(run, context.place, step.recovery)
            raise
        if verdict is None:
            return
        ending = await _end(context, verdict)
        if SEQUELS[ending] is Sequel.GO_ON:
            return
        recovered = await recover(run, context.place, step.recovery)
        if SEQUELS[ending] is Sequel.HALT or not recovered or context.trace.attempts > step.retries:
            raise Halted
        context.try_again(verdict)


async def _run_fields(targets: Sequence[Target], contexts: Iterable[StepContext]) -> None:
    """Each of these steps sets one field, and they are judged together, after one hold."""
    filling, begun = Filling(targets), dict[Target, StepContext]()
    verdicts: dict[Target, Verdict | None] = {}
    enter = partial(_perform, perform=partial(typed_fields.enter, filling), judged=False)
    goes_on = True
    try:
        for target, context in zip(targets, contexts, strict=True):
            begun[target] = context
            verdicts[target] = verdict = await _verdict(context, enter)
            if verdict is None or not (verdict.status.good or verdict.unchecked):
                break
        for target, context in list(begun.items()):
            verdict = verdicts[target]
            if target in filling.entered:
                verdict = await _verdict(context, partial(typed_fields.held, filling, may_send=goes_on))
            await _gather_evidence(context, verdict)
            del begun[target]
            goes_on &= verdict is not None and SEQUELS[await _end(context, verdict)] is Sequel.GO_ON
    except asyncio.CancelledError:
        for context in begun.values():
            await _record_cancelled(context)
        raise
    if not goes_on:
        raise Halted


async def _end(context: StepContext, verdict: Verdict) -> Ending:
    result = await _record(context, verdict)
    await vouching.account_for(context, verdict, result)
    return ending_of(
        verdict.status, verdict.reason, sent=result.input_sent, repeatable=context.step.repeatable
    )


async def _record_cancelled(context: StepContext) -> None:
    status, reason, message = context.run.cancelled_for
    await _record(context, Verdict(status, message, reason))


async def _verdict(context: StepContext, work: Work) -> Verdict | None:
    run = context.run
    if run.desk and not run.is_rule:
        run.desk.popups.step = context
    try:
        verdict = await work(context)
    except Halted:
        raise
    except StepEnded as ended:
        verdict = ended.verdict
    except (NotYet, TruehandError) as error:
        verdict = Verdict(Status.REFUSED, error.message, error.reason, error.suggestion)
    except Exception as error:
        failure = context.run.services.redactor.value(f"{type(error).__name__}: {error}")
        log.error(
            "a step crashed",
            step=context.step.verb,
            error=failure,
            exc_info=not context.run.services.redactor.knows_secrets,
        )
        verdict = Verdict(
            Status.REFUSED, f"The step crashed with {failure}.", "crashed", "Please report this."
        )
    finally:
        if context.run.desk and context.trace.input_sent:
            with suppress(TruehandError):
                await context.desk.desktop.input.release_all()
    if verdict and verdict.status == Status.REFUSED and context.trace.input_sent:
        known_undone = context.trace.converges and verdict.reason in ("not_found", "ambiguous", "no_focus")
        status = Status.FAILED if known_undone else Status.UNVERIFIED
        verdict = replace(verdict, status=status, message=f"Input was sent, and then: {verdict.message}")
    return verdict


async def _perform(context: StepContext, perform: Work, *, judged: bool = True) -> Verdict | None:
    run, step, trace = context.run, context.step, context.trace
    run.steps_begun += 1
    if run.steps_begun > run.settings.guards.max_steps:
        limit = run.settings.guards.max_steps
        raise Refusal(
            "too_many_steps", f"The run reached its limit of {limit} steps.", "Raise `guards.max_steps`."
        )
    if skipped := await run.resumption.reach(context.place.path, context.place.turn):
        run.restore(skipped.details)
        return skipped
    await agent_limits.check(context)
    if step.skip_if and await waiting.decide(context, step.skip_if):
        return Verdict(Status.SKIPPED, f"Skipped, because {step.skip_if.describe()} holds.", "skip_if")
    _require_values(context)
    doubt = run.resumption.in_doubt(context.place.path, context.place.turn)
    if doubt and doubt.reason not in REJECTED and not (doubt.safe_to_retry or step.settles_doubt):
        row = f" in row {doubt.turn[-1] + 1}" if doubt.turn else ""
        run.note(f"An earlier run did {doubt.summary}{row} with no proof, so that may now be done twice.")
    if (expect := context.baseline.expect) and trace.input_sent:
        # The last attempt may have worked after all.
        late = await judging.await_condition(context, expect, "Sent the input", patience=0.0)
        if late.status.good or late.reason == "other_cause":
            return late
    if context.human and step.sends_input and not context.dry_run:
        await asyncio.sleep(_HUMAN_GAP)
    context.restart_clock()
    verdict = await perform(context)
    if step.writes_steps or not judged:
        return verdict
    if verdict and (
        verdict.status == Status.VERIFIED or verdict.unchecked or (verdict.reason == UNREAD and step.expect)
    ):
        return await _judge(context, verdict)
    return verdict


def _require_values(context: StepContext) -> None:
    """`{order.payee}` for a document with no such label would otherwise be typed as it stands."""
    if context.dry_run or context.place.recovering:
        return
    written, known = context.written, context.variables
    for name in sorted(written.placeholders(without=(Step, Condition)) - written.uses - known.keys()):
        if context.run.resumption.is_computed(name):
            owner = f"{name.partition('.')[0]}."
            others = [each for each in known if each.startswith(owner)]
            hint = f"; {did_you_mean(name, others)}" if others else "."
            raise Refusal("bad_input", f"{{{name}}} has no value{hint}")


async def _judge(context: StepContext, own: Verdict) -> Verdict:
    """Hold what the step says of itself against what the user declared."""
    step, done = context.step, own.message.rstrip(".")
    context.restart_clock()
    expect, fail_if = context.baseline.expect, context.baseline.fail_if
    if step.expect and not (expect and context.sent):
        return replace(await waiting.wait_for(context, step.expect), already=own.already, details=own.details)
    if expect:
        return replace(
            await judging.await_condition(context, expect, done, fail_if=fail_if), details=own.details
        )
    if (own.unchecked or fail_if) and (against := await judging.settle(context, done)):
        return against
    if own.unchecked:
        return replace(
            own,
            message=f"{done}; nothing has checked what that did.",
            suggestion="The input was sent, so do not repeat it. An `expect` or a later `wait` can prove it.",
        )
    return own


async def _gather_evidence(context: StepContext, verdict: Verdict | None) -> None:
    if verdict and context.step.needs_desktop:
        with suppress(TruehandError):
            await _keep_evidence(context, verdict)


async def _keep_evidence(context: StepContext, verdict: Verdict) -> None:
    trace, before = context.trace, context.baseline.look
    acted = trace.input_sent and before is not None
    if context.run.last_seen is None:
        return
    if not (acted or context.dry_run or not verdict.status.good):
        if verdict.verification.evidence:
            proof = context.run.last_seen[0]
            await trace.keep_picture("after", proof, context.view(proof).windows)
        return
    after = await context.look()
    view = context.view(after)
    windows = (context.baseline.expect or view).scope.members(after.stack)
    if not after.snapshot.blank and (not verdict.unchecked or not context.place.following):
        # Where nothing went wrong, a dense window is not read for the record alone.
        brief = (verdict.status.good or verdict.unchecked) and not context.run.request.by_agent
        await after.elements(windows, Wanted() if brief else None)
        if verdict.reason == "expectation_not_met" and (watch := context.awaiting):
            wanted = [part for part in watch.sights() if isinstance(part, Target)]
            scoped = replace(view, scope=watch.scope)
            near = [miss for part in wanted for miss in await match.near_misses(scoped, part)]
            others = [miss for miss in near if not (trace.point and miss.rect.contains(trace.point))]
            trace.candidates = trace.sightings(after, others)
    if acted and before:
        was = context.view(before).windows
        both_read = before.has_read(was) and after.has_read(windows)
        read = await read_changes(before.frozen(), was, after, windows) if both_read else None
        trace.compare(before, after, *(read or ((), ())))
    await trace.keep_picture("after" if acted else "before", after, view.windows)


def _remember(context: StepContext, result: StepResult) -> None:
    """For `verify`. A popup rule's input comes between a job's steps too."""
    trace, before, place = context.trace, context.baseline.look, context.place
    if trace.last_sent is None or context.run.is_rule:
        return
    window, unsettled = trace.window, None
    client = window.client if window and window.kind not in (WindowKind.DESKTOP, WindowKind.DOCK) else None
    if before and result.status == Status.UNVERIFIED:
        since_sent = result.timings["send"] + result.timings["verify"]
        unsettled = Unsettled(
            result.summary,
            before.frozen(),
            time.time_ns() - int(since_sent * 10**6),
            window,
            replace(context.scope, client=client),
            context.baseline.fail_if,
            context.hovering,
            context.run_id,
            before.time,
            context.step.expect if result.reason == "expectation_not_met" else None,
            bool(place.turn) or any(step.sends_input or step.holds_steps for step in place.following),
        )
    context.run.services.unproven.note(context.run.request, client, unsettled)


async def _record(context: StepContext, verdict: Verdict) -> StepResult:
    run, result = context.run, context.trace.result(verdict)
    context.judged()
    _remember(context, result)
    await run.record(result)
    if verdict.vouches and context.awaiting:
        run.services.unproven.answered(context.awaiting.condition)
    confidence = result.target.confidence if result.target else result.verification.confidence
    request = run.request
    action = ActionData(
        request.run_id,
        request.job,
        result.path,
        result.action,
        result.summary,
        result.status,
        result.input_sent,
        result.target,
        confidence,
        result.message,
    )
    run.services.emit("action", action, request.job, request.run_id)
    return result
