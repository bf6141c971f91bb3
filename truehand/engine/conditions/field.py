"""`field`: the field beside a label has a value."""

from __future__ import annotations

from typing import Self

from pydantic import model_validator

from truehand.engine.locate.content import read_field
from truehand.engine.locate.fields import find_field
from truehand.engine.run.endings import NotYet
from truehand.engine.screen.view import View
from truehand.engine.spec.base import Text, reject
from truehand.engine.spec.condition import Condition, Reading
from truehand.engine.spec.target import Target


class FieldValue(Condition, keys=["field"]):
    field: Target
    value: str | None = None
    contains: Text | None = None
    window: Text | None = None

    @model_validator(mode="after")
    def _compares(self) -> Self:
        if (self.value is None) == (self.contains is None):
            reject(
                'a field condition takes either `value` or `contains`; write `value: ""` for an empty field'
            )
        return self

    def describe(self) -> str:
        state = (
            f'containing "{self.contains}"' if self.contains else f'"{self.value}"' if self.value else "empty"
        )
        return f"the field {self.field.describe()} being {state}"

    async def check(self, view: View, previous: Reading | None) -> Reading:
        try:
            field = await find_field(view.named(self.window), self.field)
        except NotYet as lost:
            return Reading(None, "ocr", lost.message.rstrip("."))
        content = await read_field(view.look, field)
        if content.text is None:
            return Reading(None, content.method, "the field is masked, covered or unreadable")
        answer = self.contains in content.text if self.contains else content.text == self.value
        return Reading(answer, content.method, f'it holds "{content.text}"', (field,), content.confidence)
