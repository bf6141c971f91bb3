"""`for_each`: the same steps for each item of a list or row of a CSV file."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, PlainValidator, TypeAdapter, WithJsonSchema

from truehand.engine.run.context import StepContext
from truehand.engine.run.earlier import RESUMED
from truehand.engine.run.endings import Halted, Refusal
from truehand.engine.run.outline import Item, content_of
from truehand.engine.run.state import Run
from truehand.engine.run.step import run_steps
from truehand.engine.run.trace import Trace
from truehand.engine.spec.base import Spec, Text, did_you_mean, resolve_path
from truehand.engine.spec.step import Step, Steps
from truehand.formats.data import read_rows
from truehand.model.outcome import Json, Status, StepResult, Verification
from truehand.policies.proof import Conclusion, Verdict, conclude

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

    @property
    def data_file(self) -> str | None:
        return self.for_each.csv if isinstance(self.for_each, CsvFile) else None

    def items(self, base_dir: Path) -> Sequence[Item]:
        source = self.for_each
        return read_rows(resolve_path(source.csv, base_dir)) if isinstance(source, CsvFile) else source

    async def perform(self, context: StepContext) -> Verdict | None:
        items = await asyncio.to_thread(self.items, context.settings.base_dir)
        if not items:
            return Verdict(Status.SKIPPED, "There are no rows.", "empty")
        for item in items:
            self._check_columns(item)
        await context.run.resumption.enter_loop(context.place.path, context.place.turn, items)
        for index, item in enumerate(items):
            context.progress(f"Row {index + 1} of {len(items)}", index, len(items))
            await self._turn(context, index, item)
        return None

    def variables_of(self, item: Item) -> dict[str, str]:
        if isinstance(item, str):
            return {self.as_ or "item": item}
        names = [self.as_] if self.as_ else ["row", "item"]
        spellings = [(key.lower().replace(" ", "_"), value) for key, value in item.items()]
        return {f"{name}.{key}": value for name in names for key, value in [*spellings, *item.items()]}

    def _check_columns(self, item: Item) -> None:
        """`{row.payee}` with no such column would otherwise be typed into the form as it stands."""
        known, prefix = self.variables_of(item), f"{self.as_ or 'row'}."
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
        variables = {**outer.variables, **self.variables_of(item)}
        place = replace(
            outer, window=context.scope.name, turn=(*outer.turn, index), variables=variables, following=()
        )
        trace, first = Trace(run, place, self), len(run.results)
        details = {"row": index + 1, "digest": content_of(item, run.secrets)}
        if run.resumption.row_done(place.path, place.turn):
            message = f"Row {index + 1} was verified in the run that this one resumes."
            return await run.record(trace.result(Verdict(Status.SKIPPED, message, RESUMED, details=details)))
        try:
            with suppress(Halted):
                await run_steps(run, place.below("steps"), self.steps)
        except asyncio.CancelledError:
            status, reason, message = run.cancelled_for
            steps = _results_since(run, first)
            so_far = replace(conclude(steps), status=status, reason=reason, message=message)
            await _record_row(trace, so_far, steps, details)
            raise
        steps = _results_since(run, first)
        ended = conclude(steps)
        await _record_row(trace, ended, steps, details)
        if not ended.status.good:
            raise Halted
        return None


def _results_since(run: Run, first: int) -> list[StepResult]:
    """From the end, so that a row costs the same however many came before it."""
    return list(islice(reversed(run.results.values()), len(run.results) - first))[::-1]


async def _record_row(trace: Trace, ended: Conclusion, steps: Sequence[StepResult], details: Json) -> None:
    message = f"Row {details['row']}: {ended.message}"
    verdict = Verdict(ended.status, message, ended.reason, ended.suggestion, details=details)
    confirmed = ended.status == Status.VERIFIED and any(step.verification.confirmed for step in steps)
    checked = Verification(confirmed, "steps")
    result = trace.result(verdict, sent=ended.input_sent)
    await trace.run.record(replace(result, safe_to_retry=ended.safe_to_retry, verification=checked))
