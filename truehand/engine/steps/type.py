"""`type`: set a field's value, or type at the caret."""

from __future__ import annotations

from typing import Self

from pydantic import model_validator

from truehand.engine.guards.secrets import Secret, TextOrSecret
from truehand.engine.input.caret import CaretTyping
from truehand.engine.input.controls import set_value
from truehand.engine.input.text import Typed
from truehand.engine.run.context import StepContext
from truehand.engine.spec.base import reject
from truehand.engine.spec.step import Step
from truehand.engine.spec.target import Target
from truehand.model.outcome import Status
from truehand.policies.proof import Verdict


class Type(Step, verb="type"):
    checks_itself = True

    type: TextOrSecret
    into: Target | None = None

    @model_validator(mode="after")
    def _has_something_to_do(self) -> Self:
        if self.type == "" and self.into is None:
            reject("there is nothing to type; with `into`, an empty text clears the field", "type")
        return self

    @property
    def converges(self) -> bool:
        return self.into is not None

    def summary(self) -> str:
        text = (
            f'the secret "{self.type.secret}"' if isinstance(self.type, Secret) else Typed(self.type).quote()
        )
        return f"type {text}" + (f" into {self.into.describe()}" if self.into else "")

    async def perform(self, context: StepContext) -> Verdict:
        typed = Typed.of(context, self.type, vars(context.written)["type"])
        if self.into is not None:
            return await set_value(context, self.into, typed)
        if not typed.text:
            return Verdict(Status.SKIPPED, "There was nothing to type.", "empty")
        return await CaretTyping(context, typed).run()
