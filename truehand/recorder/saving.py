"""Puts a recording in the configuration, or failing that in another file, so that it is never lost."""

from __future__ import annotations

import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from truehand.config.writing import NameTaken, add_job, free_name
from truehand.model.errors import BadInput
from truehand.recorder.job import Recording


@dataclass(frozen=True, slots=True)
class Saved:
    name: str
    path: Path | None = None
    """None if it could not be saved anywhere."""
    line: int | None = None
    trouble: BadInput | None = None
    """Why it is not in the file that was asked for."""


def save(recording: Recording, name: str, path: Path, *, replace: bool, spare: Sequence[Path] = ()) -> Saved:
    """A name that is taken gets a number. `spare` are folders to fall back on."""
    try:
        return _save_in(path, recording, name, replace)
    except BadInput as trouble:
        for other in _spare_files(name, [path.parent, *spare, Path(tempfile.gettempdir())]):
            with suppress(BadInput):
                saved = _save_in(other, recording, name, False)
                return Saved(saved.name, saved.path, saved.line, trouble)
        return Saved(name, trouble=trouble)


def save_pictures(recording: Recording, folder: Path) -> None:
    """Each is named after its content, so one that is there already is the same."""
    for name, data in recording.pictures.items():
        try:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
        except OSError as error:
            raise BadInput(f"{folder / name} cannot be written: {error.strerror}") from None


def _save_in(path: Path, recording: Recording, wanted: str, replace: bool) -> Saved:
    save_pictures(recording, path.parent)
    taken: set[str] = set()
    while True:
        name = free_name(wanted, taken)
        try:
            written = add_job(path, name, recording.job, replace=replace)
        except NameTaken:
            taken.add(name)
        else:
            return Saved(name, written.path, written.line)


def _spare_files(name: str, folders: Collection[Path]) -> Iterator[Path]:
    for folder in folders:
        files = (folder / f"{name}{f'-{number}' * (number > 1)}.truehand.yaml" for number in count(1))
        with suppress(OSError):
            yield next(file for file in files if not file.exists())
