"""How a step writes rows to a file: within the guards, atomically, and once across a resume."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from truehand.actors.files import has_writer
from truehand.engine.guards.redaction import MASK
from truehand.engine.run import file_work
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import Refusal, StepEnded
from truehand.formats.text import FileOptions
from truehand.formats.writing import FileInUse, Output, Rows, count_alike
from truehand.model.outcome import Status, Verification
from truehand.policies import proof
from truehand.policies.proof import Verdict

_READ_BACK = Verification(method="file")


async def write_rows(
    context: StepContext,
    name: str,
    rows: Rows,
    *,
    columns: Sequence[str] = (),
    append: bool = True,
    options: FileOptions | None = None,
) -> Verdict:
    """A step that appends must have `settles_doubt`. Agents' limits know the keys `write` and `results`."""
    path, options = await allowed_path(context, name), options or FileOptions()
    if context.run.request.by_agent:  # For the user, a mask would spoil an amount that has a PIN's digits.
        rows = context.run.services.redactor.value(list(rows))
    output = Output(path, rows, columns, append, options)
    what = f"{len(rows)} row{'' if len(rows) == 1 else 's'} to {path}"
    with file_errors(path):
        if append and await _written_before(context, path, options):
            message = f"Found that an earlier run had written {what} before it was cut short."
            return proof.of_state(proof.at_once(True), message, _READ_BACK, already=True)
        if await asyncio.to_thread(has_writer, os.path.realpath(path)):
            # The file is replaced, so all that the other program wrote from then on would be lost.
            raise Refusal("file_in_use", f"Another program has {path} open for writing.", "Close it there.")
        draft = await asyncio.to_thread(output.draft)
        context.run.note(*options.notes)
        context.trace.details.update(file=str(path), rows=len(rows), mark=[draft.last_row, draft.alike])
        await context.begin(f"write {what}")
        is_there = await asyncio.to_thread(output.write, draft)
    return proof.of_state(proof.at_once(is_there), f"Wrote {what}, and read the file back.", _READ_BACK)


async def allowed_path(context: StepContext, name: str) -> Path:
    if "\0" in name:
        raise Refusal("bad_name", "A variable put a NUL character into a path.")
    path, guard = context.path(name), file_work.guard(context, fenced=False)
    if not await asyncio.to_thread(lambda: guard.allows(os.path.realpath(path))):
        raise Refusal("guarded", f"{path} is outside guards.folders.", "Add its folder there if it is meant.")
    return path


@contextmanager
def file_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except FileInUse as error:
        raise Refusal("file_in_use", error.message, error.suggestion) from None
    except OSError as error:
        message = f"{path} could not be written: {error.strerror or error}."
        raise StepEnded(Verdict(Status.FAILED, message, "io_error", "Mend the cause, and resume.")) from None


async def _written_before(context: StepContext, path: Path, options: FileOptions) -> bool:
    """A run that was killed between the journal's entry and the verdict has left the answer in the file."""
    earlier = context.run.resumption.in_doubt(context.place.path, context.place.turn)
    if earlier is None or "mark" not in earlier.details:
        return False
    last_row, alike = earlier.details["mark"]
    file = path if MASK in earlier.details["file"] else Path(earlier.details["file"])  # It may name a day.
    return bool(await asyncio.to_thread(count_alike, file, replace(options, notes=[]), last_row) > alike)
