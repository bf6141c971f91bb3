"""`for_each`: the same steps for each item of a list, row of a table, or file."""

from __future__ import annotations

import asyncio
import glob
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainValidator, TypeAdapter, WithJsonSchema, model_validator

from truehand.engine.run.context import StepContext
from truehand.engine.run.earlier import PASSED_OVER
from truehand.engine.run.endings import Halted, Refusal, StepEnded
from truehand.engine.run.outline import Item
from truehand.engine.run.output import allowed_path
from truehand.engine.run.row_results import RowResults
from truehand.engine.run.rows import Turn, settled_before
from truehand.engine.run.step import recover
from truehand.engine.run.variables import spellings
from truehand.engine.spec.base import Text, did_you_mean, reject, resolve_path
from truehand.engine.spec.files import FileKeys, rows_in_variable
from truehand.engine.spec.step import Step, Steps
from truehand.formats.data import read_rows
from truehand.formats.text import BadFile, FileOptions
from truehand.model.errors import BadInput
from truehand.model.outcome import Status
from truehand.policies.proof import Verdict

_ITEMS: TypeAdapter[tuple[Item, ...]] = TypeAdapter(tuple[Item, ...], config={"coerce_numbers_to_str": True})
_SOURCES = "write a list, {table: FILE}, {files: PATTERN} or {rows: VARIABLE}"


class Source(FileKeys):
    verbatim = frozenset({"rows"})

    table: Text | None = None
    files: Text | None = None
    rows: Text | None = None

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if len({key for key, value in vars(self).items() if value} - FileKeys.model_fields.keys()) != 1:
            raise ValueError(_SOURCES)
        return self


class CsvFile(Source):
    """`csv` is another word for `table`."""

    csv: Text


def _source(value: Any) -> Source | tuple[Item, ...]:
    if isinstance(value, Mapping):
        return (CsvFile if "csv" in value else Source).model_validate(value)
    if not isinstance(value, list | tuple):
        raise ValueError(_SOURCES)
    return _ITEMS.validate_python(value)


class ForEach(FileKeys, Step, verb="for_each"):
    uses_desktop = False
    sends_input = False
    redone_on_resume = True
    holds_steps = True
    verbatim = Step.verbatim | {"steps"}

    for_each: Annotated[
        CsvFile | Source | tuple[Item, ...],
        PlainValidator(_source),
        WithJsonSchema({"type": ["array", "object"]}),
    ]
    as_: Text | None = Field(default=None, alias="as")
    steps: Steps = Field(min_length=1)
    on_row_failure: Literal["stop", "continue"] = "stop"
    results: Text | None = None

    @model_validator(mode="after")
    def _has_a_file(self) -> Self:
        for key in self.model_fields_set & set(FileKeys.model_fields) if not self.data_file else ():
            reject(f"`{key}` is for a loop over a table", key)
        return self

    def summary(self) -> str:
        source = self.source
        if source and source.files:
            return f"each file of {source.files}"
        return f"each row of {self.data_file or source.rows}" if source else "each item"

    @property
    def data_file(self) -> str | None:
        return vars(self.source).get("csv") or self.source.table if self.source else None

    @property
    def uses(self) -> frozenset[str]:
        return frozenset([self.source.rows.strip("{}")] if self.source and self.source.rows else ())

    @property
    def goes_on(self) -> bool:
        return self.on_row_failure == "continue"

    @property
    def recovery(self) -> Steps:
        return () if self.goes_on else self.on_failure  # They have then run after each row.

    @property
    def source(self) -> Source | None:
        return self.for_each if isinstance(self.for_each, Source) else None

    def items(self, base_dir: Path, variables: Mapping[str, str], notes: list[str]) -> Sequence[Item]:
        source = self.for_each
        if not isinstance(source, Source):
            return source
        if source.rows:
            return rows_in_variable(source.rows, variables)
        if source.files:
            return _files(resolve_path(source.files, base_dir))
        keys = {key: getattr(source, key) or getattr(self, key) for key in FileKeys.model_fields}
        options = FileOptions(**keys, columns=self._columns(), notes=notes)
        return read_rows(resolve_path(self.data_file or "", base_dir), options)

    def variables_of(self, item: Item) -> dict[str, str]:
        if isinstance(item, dict):
            names = [self.as_] if self.as_ else ["row", "item"]
            return {key: value for name in names for key, value in spellings(name, item).items()}
        if not (self.source and self.source.files):
            return {self.as_ or "item": item}
        path = Path(item)
        parts = {"": item, ".name": path.name, ".stem": path.stem, ".folder": str(path.parent)}
        names = [self.as_] if self.as_ else ["file", "item"]
        return {f"{name}{part}": value for name in names for part, value in parts.items()}

    async def perform(self, context: StepContext) -> Verdict | None:
        run, place, notes = context.run, context.place, list[str]()
        if context.dry_run and not self.uses <= context.variables.keys():
            return Verdict(Status.SKIPPED, f"Would go through {self.summary()}.", "dry_run")
        items = await asyncio.to_thread(self.items, context.settings.base_dir, context.variables, notes)
        run.note(*notes)
        for columns in {tuple(item) for item in items if isinstance(item, dict)}:
            self._check_columns(columns)
        if items:
            await run.resumption.enter_loop(place.path, place.turn, items)
        results = await self._results(context, items)
        try:
            verdict = await self._each(context, items, results)
        except BaseException:
            try:
                await results.finish() if results else None
            except (StepEnded, BadInput) as error:
                run.note(f"The results file is out of date. {error}")
            raise
        if results:
            await results.finish()
        return verdict

    async def _each(
        self, context: StepContext, items: Sequence[Item], results: RowResults | None
    ) -> Verdict | None:
        run = context.run
        for index, item in enumerate(items):
            context.progress(f"Row {index + 1} of {len(items)}", index, len(items))
            turn = Turn(context, index, item, self.variables_of(item))
            key = (turn.place.path, turn.place.turn)
            if results:
                await results.before(index)
            try:
                result = await turn.take(self.steps, go_on=self.goes_on)
            finally:
                if results and key in run.results:
                    results.after(index, run.results[key])
            if result.status.good:
                continue
            tidy = bool(settled_before(run, *key)) or await recover(run, turn.place, self._tidying)
            if not result.details.get(PASSED_OVER):
                raise Halted
            turn.leave()
            if not tidy:
                message = f"Stopped after row {index + 1}, because the `on_failure` steps did not go well."
                return Verdict(Status.FAILED, message, "recovery_failed")
        return None if items else Verdict(Status.SKIPPED, "There are no rows.", "empty")

    @property
    def _tidying(self) -> Steps:
        return self.on_failure if self.goes_on else ()

    async def _results(self, context: StepContext, items: Sequence[Item]) -> RowResults | None:
        """It is written once now, so that what is wrong with it is known before any input."""
        if self.results is None:
            return None
        path = await allowed_path(context, self.results)
        with suppress(OSError):
            if self.data_file and path.samefile(context.path(self.data_file)):
                raise Refusal("bad_input", "`results` would overwrite the table that the rows come from.")
        if context.dry_run:
            return None
        name = self.as_ or ("file" if self.source else "item")
        await (results := RowResults(context, path, items, name)).save()
        return results

    def _columns(self) -> set[str]:
        """Those that its steps name."""
        prefix, inner = f"{self.as_ or 'row'}.", [step for top in self.steps for step in top.walk()]
        if any(isinstance(step, ForEach) and step.as_ == self.as_ for step in inner):
            return set()
        names = {name for step in self.steps for name in step.placeholders()}
        return {name.removeprefix(prefix) for name in names if name.startswith(prefix)}

    def _check_columns(self, columns: Collection[str]) -> None:
        """`{row.payee}` with no such column would otherwise be typed into the form as it stands."""
        known = spellings("", dict.fromkeys(columns, ""))
        for column in sorted(self._columns()):
            if f".{column}" not in known:
                hint = did_you_mean(column, columns)
                raise Refusal("bad_input", f'The rows have no column "{column}"; {hint}')


def _files(pattern: Path) -> list[str]:
    """In the order of a file manager, without hidden files and the lock files of Office."""
    pattern = pattern / "*" if pattern.is_dir() else pattern
    if not re.search(r"[*?]", str(pattern.parent)) and not pattern.parent.is_dir():
        raise BadFile(pattern.parent, None, "there is no such folder")
    found = map(Path, glob.iglob(str(pattern).replace("[", "[[]")))  # noqa: PTH207 (it leaves out hidden files)
    names = (str(path) for path in found if path.is_file() and not path.name.startswith("~$"))
    return sorted(names, key=lambda name: (re.sub(r"\d+", lambda n: n[0].zfill(20), name.casefold()), name))
