"""One attempt at a goal: its record, and its only way to act, which is to run a step."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from truehand.engine.guards import agent_limits
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import Declined, Halted
from truehand.engine.run.step import run_steps
from truehand.engine.spec.settings import Job
from truehand.engine.spec.step import Step
from truehand.goals.goal import Goal
from truehand.goals.models.client import HOW_TO_SET, Model, model_for
from truehand.goals.records import VERSION
from truehand.model.errors import BadInput
from truehand.model.outcome import Json, Status, StepResult
from truehand.policies.proof import Verdict, conclude


class GoalRun:
    def __init__(self, context: StepContext, step: Goal) -> None:
        self.context, self.step, self.goal = context, step, step.goal.strip()
        self.cwd: Path = context.path(step.folder or ".")
        self.model = model_for(context.settings, context.run.services.redactor)
        self.record: Json = context.trace.details
        self.record |= {"version": VERSION, "goal": self.goal, "model_calls": 0, "tokens": 0}
        self.shown: Json = {}
        """The record of the dry run whose plan a person has accepted."""
        self._begun = 0

    async def recall_preview(self) -> None:
        """A run whose parent is a dry run of the same goal keeps to the plan that was shown there."""
        services, parent = self.context.run.services, self.context.run.request.parent
        preview = await services.log.outcome(parent) if parent else None
        goal = services.redactor.value(self.goal)
        steps = preview.steps if preview and preview.dry_run else ()
        self.shown = next((step.details for step in steps if step.details.get("goal") == goal), {})
        if self.model and self.shown:
            self.model.calls, self.model.tokens = self.shown["model_calls"], self.shown["tokens"]

    def need_model(self, why: str) -> Model:
        if self.model is None:
            raise Declined("needs_model", f"{why} It needs a model, and none is configured.", HOW_TO_SET)
        return self.model

    def parse(self, raw: Mapping[str, object]) -> Step:
        try:
            return Job.model_validate({"steps": [raw]}, context={"base_dir": self.cwd}).steps[0]
        except ValidationError as error:
            raise BadInput(f"{error.errors()[0]['msg'].removeprefix('Value error, ')}.") from None

    async def do(
        self, raw: Json | Step, variables: Mapping[str, str] | None = None, following: Sequence[Step] = ()
    ) -> StepResult:
        """Without `variables`, braces stay as they are: a goal's text is not expanded a second time."""
        context, step = self.context, raw if isinstance(raw, Step) else self.parse(raw)
        if self.step.fail_if and step.sends_input and not (step.fail_if or step.holds_steps):
            step = step.model_copy(update={"fail_if": self.step.fail_if})
        place = replace(
            context.place.below(self._begun),
            job=self._job(),
            window=context.scope.name,
            following=tuple(following),
            variables={name: f"{{{name}}}" for name in context.variables} if variables is None else variables,
        )
        self._begun += 1
        try:
            with suppress(Halted):
                await run_steps(context.run, place, [step])
        finally:
            context.answer_for(self.results)
        own = [result for result in self.results if result.path.startswith(f"{place.path}/")]
        nothing = StepResult(action=step.verb, status=Status.SKIPPED)
        return next((r for r in own if not r.status.good), own[-1] if own else nothing)

    async def permit(self, raw: Json) -> None:
        """Raises `Declined` if an agent gave the goal, and could not have asked for this step itself."""
        place = replace(self.context.place, job=self._job(), following=())
        await agent_limits.check(StepContext(self.context.run, place, self.parse(raw)))

    def _job(self) -> Job:
        """A copy is not a configured job, so an agent that supplied the goal is held to its limits."""
        shared = {key: getattr(self.step, key) for key in ("timeout", "hold", "pace", "on_doubt")}
        given, job = (
            {key: value for key, value in shared.items() if value is not None},
            self.context.place.job,
        )
        return job.model_copy(update=given) if given or self.context.run.request.variables else job

    @property
    def results(self) -> list[StepResult]:
        """Of the steps that it has run, as they stand now."""
        place = self.context.place
        return [
            result
            for (path, turn), result in self.context.run.results.items()
            if path.startswith(f"{place.path}/") and turn[: len(place.turn)] == place.turn
        ]

    def as_a_job(self, leaving_out: Sequence[str] = ()) -> Verdict:
        """What its steps come to by the rules of any job. `leaving_out` are paths."""
        results = [result for result in self.results if result.path not in leaving_out]
        ended, last = conclude(results), results[-1]
        # Left as it is, this reason would let a later step of the job vouch for the goal.
        reason = "goal_unchecked" if ended.reason == "no_expectation" else ended.reason
        advice = 'It was sent, so do not repeat it. Next time say what proves it, as with --expect "Saved".'
        return Verdict(
            ended.status,
            ended.message,
            reason,
            advice if reason == "goal_unchecked" else ended.suggestion,
            last.verification,
            already=all(result.already for result in results),
        )

    def stopped(self, reason: str, message: str, suggestion: str | None = None) -> Verdict:
        """Not reached. The status says how much may have happened."""
        sent = [result for result in self.results if result.input_sent]
        if not sent:
            return Verdict(Status.REFUSED, message, reason, suggestion)
        if all(result.safe_to_retry or result.action == "scroll" for result in sent):
            return Verdict(Status.FAILED, f"Stopped part-way. {message}", reason, suggestion)
        return Verdict(Status.UNVERIFIED, f"Input was sent, and then: {message}", reason, suggestion)

    async def announce(
        self, way: str, plan: Sequence[tuple[str, str | None]], final: str | None = None
    ) -> None:
        """Put the plan in the journal before anything is done."""
        steps = [{"intent": intent, "milestone": check, "state": "waiting"} for intent, check in plan]
        self.record |= {"way": way, "plan": steps, "final_check": final}
        await self.note_down()

    async def note_down(self) -> None:
        pending = Verdict(Status.UNVERIFIED, "The goal was under way.", "interrupted")
        await self.context.run.record(self.context.trace.result(pending))

    def mark(self, index: int, reached: bool) -> None:
        self.record["plan"][index]["state"] = "reached" if reached else "missed"
