"""`for_each`: the same steps for each item of a list or row of a CSV file."""

from __future__ import annotations

import asyncio
import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field, PlainValidator, TypeAdapter, WithJsonSchema

from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import Halted, Refusal
from truehand.engine.run.resume import RESUMED
from truehand.engine.run.step import run_steps
from truehand.engine.run.trace import Trace
from truehand.engine.spec.base import Spec, Text, did_you_mean
from truehand.engine.spec.step import Step, Steps
from truehand.formats.data import read_rows
from truehand.model.outcome import Json, Status, Verification
from truehand.policies.proof import Conclusion, Verdict, conclude

Item = dict[str, str] | str
_ITEMS: TypeAdapter[tuple[Item, ...]] = TypeAdapter(tuple[Item, ...], config={"coerce_numbers_to_str": True})


class CsvFile(Spec):
    csv: Text


def _source(value: Any) -> CsvFile | tuple[Item, ...]:
    if isinstance(value, Mapping):
        return CsvFile.model_validate(value)
    if not isinstance(value, list | tuple):
        raise ValueError("write a list, or {csv: FILE}")
    return _ITEMS.validate_python(value)


class ForEach(Step, verb="for_each"):
    uses_desktop = False
    sends_input = False
    redone_on_resume = True
    holds_steps = True
    verbatim = Step.verbatim | {"steps"}

    for_each: Annotated[
        CsvFile | tuple[Item, ...], PlainValidator(_source), WithJsonSchema({"type": ["array", "object"]})
    ]
    as_: Text | None = Field(default=None, alias="as")
    steps: Steps = Field(min_length=1)

    def summary(self) -> str:
        return f"each row of {self.for_each.csv}" if isinstance(self.for_each, CsvFile) else "each item"

    async def perform(self, context: StepContext) -> Verdict | None:
        source = self.for_each
        items = (
            await asyncio.to_thread(read_rows, context.path(source.csv))
            if isinstance(source, CsvFile)
            else source
        )
        if not items:
            return Verdict(Status.SKIPPED, "There are no rows.", "empty")
        for item in items:
            self._check_columns(item)
        for index, item in enumerate(items):
            context.progress(f"Row {index + 1} of {len(items)}", index, len(items))
            await self._turn(context, index, item)
        return None

    def _variables(self, item: Item) -> dict[str, str]:
        if isinstance(item, str):
            return {self.as_ or "item": item}
        names = [self.as_] if self.as_ else ["row", "item"]
        spellings = [(key.lower().replace(" ", "_"), value) for key, value in item.items()]
        return {f"{name}.{key}": value for name in names for key, value in [*spellings, *item.items()]}

    def _check_columns(self, item: Item) -> None:
        """`{row.payee}` with no such column would otherwise be typed into the form as it stands."""
        known, prefix = self._variables(item), f"{self.as_ or 'row'}."
        inner = [step for top in self.steps for step in top.walk()]
        if isinstance(item, str) or any(isinstance(step, ForEach) and step.as_ == self.as_ for step in inner):
            return
        for name in (name for step in self.steps for name in step.placeholders() if name.startswith(prefix)):
            if name not in known:
                column = name.removeprefix(prefix)
                raise Refusal(
                    "bad_input", f'The rows have no column "{column}"; {did_you_mean(column, item)}'
                )

    async def _turn(self, context: StepContext, index: int, item: Item) -> None:
        run, outer = context.run, context.place
        variables = {**outer.variables, **self._variables(item)}
        place = replace(
            outer, window=context.scope.name, turn=(*outer.turn, index), variables=variables, following=()
        )
        trace, first = Trace(run, place, self), len(run.results)
        digest = hashlib.sha256(json.dumps(item, sort_keys=True).encode()).hexdigest()[:16]
        details = {"row": index + 1, "digest": digest}
        if run.resumption.take_row(outer.path, outer.turn, digest):
            message = f"Row {index + 1} was verified in the run that this one resumes."
            return await run.record(trace.result(Verdict(Status.SKIPPED, message, RESUMED, details=details)))
        try:
            with suppress(Halted):
                await run_steps(run, place.below("steps"), self.steps)
        except asyncio.CancelledError:
            status, reason, message = run.cancelled_for
            so_far = conclude(list(run.results.values())[first:])
            await _record_row(trace, replace(so_far, status=status, reason=reason, message=message), details)
            raise
        ended = conclude(list(run.results.values())[first:])
        await _record_row(trace, ended, details)
        if not ended.status.good:
            raise Halted
        return None


async def _record_row(trace: Trace, ended: Conclusion, details: Json) -> None:
    message = f"Row {details['row']}: {ended.message}"
    verdict = Verdict(ended.status, message, ended.reason, ended.suggestion, details=details)
    checked = Verification(ended.status == Status.VERIFIED, "steps")
    result = trace.result(verdict, sent=ended.input_sent)
    await trace.run.record(replace(result, safe_to_retry=ended.safe_to_retry, verification=checked))
