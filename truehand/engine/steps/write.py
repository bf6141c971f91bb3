"""`write`: add rows to a spreadsheet, a CSV file or a JSON file."""

from __future__ import annotations

from pathlib import PurePath
from typing import Literal, Self

from pydantic import Field, model_validator

from truehand.engine.run.context import StepContext
from truehand.engine.run.output import write_rows
from truehand.engine.spec.base import Text, reject
from truehand.engine.spec.files import FileKeys, rows_in_variable
from truehand.engine.spec.step import Step
from truehand.formats.writing import SUFFIXES
from truehand.model.outcome import Status
from truehand.policies.proof import Verdict


class Write(FileKeys, Step, verb="write"):
    uses_desktop = False
    checks_itself = True
    settles_doubt = True

    write: Text
    row: dict[Text, str] | None = Field(default=None, min_length=1)
    rows: Text | tuple[dict[Text, str], ...] | None = None
    """A variable that holds rows, or a list of them."""
    mode: Literal["append", "replace"] = "append"

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if (self.row is None) == (self.rows is None):
            reject("give either `row`, with columns and their values, or `rows`", "write")
        if not self.write.endswith("}") and PurePath(self.write).suffix.lower() not in SUFFIXES:
            reject("rows can be written only to an .xlsx, .csv, .tsv or .json file", "write")
        return self

    def summary(self) -> str:
        return f"write {'a row' if self.row else 'rows'} to {self.write}"

    @property
    def uses(self) -> frozenset[str]:
        return frozenset([self.rows.strip("{}")] if isinstance(self.rows, str) else ())

    async def perform(self, context: StepContext) -> Verdict:
        written = vars(context.written)["rows"]
        if context.dry_run and not context.written.uses <= context.variables.keys():
            return Verdict(Status.SKIPPED, f"Would {self.summary()}.", "dry_run")
        if isinstance(written, str):
            rows = rows_in_variable(written, context.variables)
        else:
            rows = [self.row] if self.row else [dict(row) for row in self.rows or () if isinstance(row, dict)]
        if not rows and self.mode == "append":
            return Verdict(Status.SKIPPED, "There are no rows.", "empty")
        append, options = self.mode == "append", self.file_options()
        return await write_rows(context, self.write, rows, append=append, options=options)
