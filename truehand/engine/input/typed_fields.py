"""`type` steps that set one field after another share what the fields of a `fill` do."""

from __future__ import annotations

from collections.abc import Sequence

from truehand.engine.input.commit import is_aimed
from truehand.engine.input.controls import set_value
from truehand.engine.input.filling import Filling
from truehand.engine.input.text import Typed
from truehand.engine.run.context import StepContext
from truehand.engine.spec.step import Step
from truehand.engine.spec.target import Target
from truehand.policies.proof import Verdict

_PLAIN_KEYS = {"type", "into", "name", "window", "timeout", "pace"}


def fields_in_a_row(context: StepContext, steps: Sequence[Step]) -> list[Target]:
    """The fields of the first of these steps that can wait for their verdicts. `context` is the first one's.

    A step that has its own checks or recovery cannot, nor one after which the job may want the keyboard.
    """
    targets: list[Target] = []
    if context.dry_run or context.run.request.stepwise or context.run.is_rule:
        return []
    for step, following in zip(steps, context.place.following, strict=False):
        plain = (
            step.verb == "type" and step.model_fields_set <= _PLAIN_KEYS and step.window == steps[0].window
        )
        target = vars(step.expanded(context.variables))["into"] if plain else None
        if target is None or target in targets or not is_aimed(following):
            break
        targets.append(target)
    return targets if len(targets) > 1 else []


async def enter(filling: Filling, context: StepContext) -> Verdict:
    own, written = vars(context.step), vars(context.written)
    return await set_value(context, own["into"], Typed.of(context, own["type"], written["type"]), filling)


async def held(filling: Filling, context: StepContext, *, may_send: bool) -> Verdict:
    return await filling.verdict(vars(context.step)["into"], may_send=may_send)
