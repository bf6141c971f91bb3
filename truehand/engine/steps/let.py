"""`let`: work out values, and store them in variables."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from typing import Annotated

from pydantic import AfterValidator, Field

from truehand.engine.conditions.test import Expression
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import Refusal
from truehand.engine.spec.step import Step
from truehand.formats import expressions
from truehand.model.outcome import Status, Verification
from truehand.policies import proof
from truehand.policies.proof import Verdict

_SHOWN = 80


def _name(name: str) -> str:
    if not name.isidentifier():
        raise ValueError(f'"{name}" cannot be a variable\'s name: use letters, digits and "_"')
    return name


class Let(Step, verb="let"):
    uses_desktop = False
    sends_input = False
    redone_on_resume = True
    computes = True
    formulas = frozenset({"let"})

    let: dict[Annotated[str, AfterValidator(_name)], Expression] = Field(min_length=1)

    def summary(self) -> str:
        return f"let {', '.join(self.let)}"

    @property
    def stores(self) -> tuple[str, ...]:
        return tuple(self.let)

    @property
    def uses(self) -> frozenset[str]:
        return frozenset().union(*(expressions.parse(each).names for each in self.let.values()))

    async def perform(self, context: StepContext) -> Verdict:
        values = {}
        for name, source in self.let.items():
            expression, variables = expressions.parse(source), context.variables
            if name in context.place.variables:
                raise Refusal(
                    "bad_input", f"{name} belongs to a loop or a `job` step, and cannot be changed."
                )
            inputs = {each: variables[each] for each in sorted(expression.names) if each in variables}
            if context.dry_run and len(inputs) < len(expression.names):  # Commands have not run.
                return Verdict(Status.SKIPPED, f"Would work out {name}.", "dry_run")
            values[name] = await asyncio.to_thread(expression.value, inputs)
            carried = [each for each in inputs if context.run.resumption.is_let(each)]
            context.store(name, values[name], expression=source, inputs=inputs, carried=carried)
        told = ", ".join(f'{name} is "{value[:_SHOWN]}"' for name, value in values.items())
        verdict = proof.of_state(proof.at_once(True), f"{told}.", Verification(method="expression"))
        return replace(verdict, status=Status.SKIPPED, reason="dry_run") if context.dry_run else verdict
