"""`test`: an expression over the variables is true."""

from __future__ import annotations

import asyncio
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from truehand.engine.screen.view import View
from truehand.engine.spec.condition import Condition, Reading
from truehand.formats import expressions
from truehand.model.errors import BadInput

_SHOWN = 60

Expression = Annotated[
    str,
    BeforeValidator(lambda value: str(value).lower() if isinstance(value, bool) else value),
    AfterValidator(lambda source: expressions.parse(source).source),
]


class ExpressionHolds(Condition, keys=["test"]):
    on_screen = False
    formulas = frozenset({"test"})

    test: Expression

    def describe(self) -> str:
        return f"`{self.test}`"

    @property
    def uses(self) -> frozenset[str]:
        return expressions.parse(self.test).names

    async def check(self, view: View, previous: Reading | None) -> Reading:
        if view.variables is None:
            return Reading(None, "expression", "a test is about variables, and cannot show what an input did")
        variables = view.variables()
        try:
            value = await asyncio.to_thread(expressions.parse(self.test).value, variables)
        except BadInput as error:
            return Reading(None, "expression", error.message.partition("`: ")[2].rstrip("."))
        if value not in ("true", "false"):
            return Reading(
                None, "expression", f'it gives "{value[:_SHOWN]}", which is neither true nor false'
            )
        told = ", ".join(f'{n} is "{variables[n][:_SHOWN]}"' for n in sorted(self.uses) if n in variables)
        return Reading(value == "true", "expression", told or f"it is {value}")
