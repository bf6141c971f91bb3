"""A run of only some of a job's steps."""

from __future__ import annotations

from truehand.engine.run.earlier import LEFT_OUT
from truehand.engine.run.state import Place, Run
from truehand.engine.run.trace import Trace
from truehand.engine.run.variables import belongs_to
from truehand.engine.spec.settings import Job
from truehand.model.errors import BadInput
from truehand.model.outcome import Status
from truehand.policies.proof import Verdict


def chosen(run: Run, job: Job) -> range:
    """The indexes of the steps to run. Raises `BadInput`."""
    request, count = run.request, len(job.steps)
    first, last = (
        (1 if request.first is None else request.first),
        count if request.last is None else request.last,
    )
    if not 1 <= first <= last <= count:
        raise BadInput(f"There are no steps {first} to {last}: those of {request.job} are 1 to {count}.")
    if first > 1:
        before, within = (
            {name for top in steps for step in top.walk() for name in step.stores}
            for steps in (job.steps[: first - 1], job.steps[first - 1 : last])
        )
        given = {*run.settings.variables, *job.variables, *request.variables, *run.stored}
        for name in sorted({name for step in job.steps[first - 1 : last] for name in step.placeholders()}):
            if belongs_to(name, before - within) and name not in given:
                raise BadInput(
                    f"{{{name}}} comes from a step before step {first}.", f"Add --set {name}=VALUE."
                )
    return range(first - 1, last)


async def record_start(run: Run, job: Job, steps: range) -> None:
    """In the journal, so that no resume takes the steps before the first for work that is left."""
    if steps.start:
        message = f"The run began at step {steps.start + 1}."
        verdict = Verdict(Status.SKIPPED, message, LEFT_OUT, details={"from": steps.start + 1})
        place = Place(job, job.window).below(steps.start - 1)
        await run.record(Trace(run, place, job.steps[steps.start - 1]).result(verdict))
    if len(steps) < len(job.steps):
        which = f"steps {steps.start + 1} to {steps.stop}" if len(steps) > 1 else f"step {steps.stop}"
        run.part = f"{which} of {len(job.steps)}"
