"""`fill`: set several fields, from the job or from a file."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any

from pydantic import PlainValidator, TypeAdapter, WithJsonSchema

from truehand.engine.guards.secrets import Secret, TextOrSecret
from truehand.engine.input.typing import Typed, compare, enter, field_now
from truehand.engine.input.widgets import set_control
from truehand.engine.locate.fields import read_field
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import Verdict
from truehand.engine.spec.step import Step
from truehand.engine.spec.target import Target
from truehand.formats.data import read_pairs
from truehand.model.outcome import Status
from truehand.model.screen import Element

_PAIRS = TypeAdapter(dict[str, TextOrSecret])


def _pairs_or_path(value: Any) -> dict[str, str | Secret] | str:
    if isinstance(value, Mapping) and set(value) in ({"file"}, {"from"}):
        value = next(iter(value.values()))
    if not value or not isinstance(value, Mapping | str):
        raise ValueError("write labels with their values, or the path of a file that has them")
    return value if isinstance(value, str) else _PAIRS.validate_python(value)


class Fill(Step, verb="fill"):
    checks_itself = True

    fill: Annotated[
        dict[str, str | Secret] | str,
        PlainValidator(_pairs_or_path),
        WithJsonSchema({"type": ["object", "string"]}),
    ]

    @property
    def converges(self) -> bool:
        return True

    def summary(self) -> str:
        return (
            f"fill the form from {self.fill}"
            if isinstance(self.fill, str)
            else f"fill {', '.join(self.fill)}"
        )

    async def perform(self, context: StepContext) -> Verdict:
        source = self.fill
        pairs = (
            await asyncio.to_thread(read_pairs, context.path(source)) if isinstance(source, str) else source
        )
        for value in pairs.values():
            await Typed.of(context, value).check_typable(context)
        verdicts: dict[str, Verdict] = {}
        entered: list[tuple[str, Typed, Element]] = []
        for label, value in pairs.items():
            target, typed = Target(text=label), Typed.of(context, value)
            context.restart_clock()
            verdict = await set_control(context, target, typed)
            if verdict is None:
                verdict, field = await enter(context, target, typed)
                entered.append((label, typed, field))
            if not (verdict.status.good or verdict.unchecked):
                return verdict
            verdicts[label] = verdict
        if spoiled := await _changed_since(
            context, [each for each in entered if verdicts[each[0]].status.good]
        ):
            return spoiled
        details = {"fields": {label: verdict.status.value for label, verdict in verdicts.items()}}
        if unread := [f'"{label}"' for label, verdict in verdicts.items() if verdict.unchecked]:
            done = f"Filled {len(pairs)} fields, but could not read back {', '.join(unread)}"
            return replace(Verdict.sent(done), details=details)
        methods = "+".join(dict.fromkeys(verdict.verification.method or "" for verdict in verdicts.values()))
        already = all(verdict.already for verdict in verdicts.values())
        message = f"Filled {', '.join(pairs)} and read each back."
        return replace(Verdict.verified(message, methods, already=already), details=details)


async def _changed_since(context: StepContext, entered: list[tuple[str, Typed, Element]]) -> Verdict | None:
    """A form may rewrite a field when the keyboard leaves it, or when another one changes."""
    look = await context.look()
    for label, typed, field in entered[:-1]:
        if field.window is not None:
            content = await read_field(look, field_now(look, field, field.window))
            exact = (
                content.method == "accessibility"
                or not content.text
                or _differs_plainly(content.text, typed.text)
            )
            verdict = compare(typed, content, f'Typed {typed.quote()} into "{label}"')
            if exact and verdict.status == Status.FAILED:
                return verdict
    return None


def _differs_plainly(seen: str, typed: str) -> bool:
    """More than OCR's own slips."""
    return seen.isascii() and typed.isascii() and len("".join(seen.split())) != len("".join(typed.split()))
