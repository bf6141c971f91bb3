"""Labelled cases, and the file that holds them: one JSON object a line."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from truehand.formats.text import BadFile, read_text
from truehand.goals.verifier.case import Case
from truehand.model.serial import from_json, to_json

VERSION = 1
_LARGEST_FILE = 500 * 1024**2
_EXPORT = "`truehand verifier export` writes such a file."


@dataclass(frozen=True, slots=True, kw_only=True)
class Example:
    source: str
    """verified, failed, approved, denied, or the kind of a synthetic wrong action."""
    program: str
    feasible: bool | None
    reasonable: bool | None
    """None where the journal does not tell."""
    case: Case
    run: str = ""

    @property
    def right(self) -> bool:
        return False not in (self.feasible, self.reasonable)


def write_examples(path: Path, examples: Iterable[Example]) -> None:
    """All or nothing. Only its owner can read the file, as it quotes the screen."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".examples-") as scratch:
        draft = Path(scratch) / "draft"
        draft.touch(0o600)
        with draft.open("w", encoding="utf-8", errors="replace") as file:
            for example in examples:
                print(json.dumps({"version": VERSION, **to_json(example)}, ensure_ascii=False), file=file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def read_examples(paths: Sequence[Path]) -> list[Example]:
    examples = []
    for path in paths:
        for number, line in enumerate(read_text(path, _LARGEST_FILE).split("\n"), 1):
            if line.strip():
                examples.append(_example(line, path, number))
    return examples


def _example(line: str, path: Path, number: int) -> Example:
    try:
        data = json.loads(line)
    except (ValueError, RecursionError):
        raise BadFile(path, number, "this line is not JSON", _EXPORT) from None
    version = data.get("version") if isinstance(data, dict) else None
    if type(version) is int and version > VERSION:
        cause = f"this example has format {version}, and this Truehand knows {VERSION}"
        raise BadFile(path, number, cause, "Upgrade Truehand.")
    if version != VERSION:
        raise BadFile(path, number, f'this is not an example with "version": {VERSION}', _EXPORT)
    try:
        example = from_json(Example, data)
    except ValidationError as error:
        raise BadFile(path, number, first_mistake(error), _EXPORT) from None
    if example.feasible is None and example.reasonable is None:
        raise BadFile(path, number, "`feasible` and `reasonable` are both null", "Set one, or drop the line.")
    return example


def first_mistake(error: ValidationError) -> str:
    mistake = error.errors()[0]
    return f"`{'.'.join(map(str, mistake['loc']))}`: {mistake['msg'].lower()}"
