"""The keys that may stand beside a file that a step reads or writes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated

from pydantic import AfterValidator

from truehand.engine.spec.base import Spec, Text
from truehand.formats.data import parse_rows
from truehand.formats.text import FileOptions
from truehand.model.errors import BadInput


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise ValueError(f'unknown encoding "{name}"; write one like utf-8, gb18030 or cp1252') from None
    return name


def _delimiter(written: str) -> str:
    sign = "\t" if written.lower() in ("tab", "\\t") else written
    if len(sign) != 1 or sign in '"\r\n':
        raise ValueError('write one character, such as ";", or tab')
    return sign


Encoding = Annotated[str, AfterValidator(_encoding)]


class FileKeys(Spec):
    encoding: Encoding | None = None
    delimiter: Annotated[str, AfterValidator(_delimiter)] | None = None
    sheet: Text | None = None

    def file_options(self) -> FileOptions:
        return FileOptions(self.encoding, self.delimiter, self.sheet)


def rows_in_variable(name: str, variables: Mapping[str, str]) -> list[dict[str, str]]:
    """`name` may be written with braces. Raises `BadInput`."""
    if (name := name.strip("{}")) not in variables:
        raise BadInput(f"There is no variable {name} to take rows from.")
    return parse_rows(variables[name], f"The variable {name}")
