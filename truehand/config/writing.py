"""The one writer of configurations. It adds lines, and leaves every other byte of the file as it was.

Jobs and rules are plain dictionaries, as they would be in YAML; a key whose value is None is left out, and
`Noted` puts a comment above one. Every function that takes a path blocks, and raises `BadInput` with the
file untouched. A file that is not there is made.
"""

from __future__ import annotations

import contextlib
import os
import re
import stat
import sys
import threading
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from secrets import token_hex
from typing import Any

from truehand.config.loading import parse
from truehand.config.rendering import Noted, Style, as_read
from truehand.config.splicing import Splice, splice
from truehand.formats.text import BadFile, FileOptions, decode, read_bytes, read_text
from truehand.formats.yaml import MAX_BYTES, parse_yaml
from truehand.model.errors import BadInput

__all__ = [
    "NameTaken",
    "Noted",
    "Written",
    "add_job",
    "add_popup",
    "free_name",
    "render_inline",
    "render_job",
    "render_popup",
]

_NEW_FILE = "version: 1\n"
_ENCODINGS = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
_LINE_END = re.compile(r"\r+\n|\r|\n")
_ATTEMPTS = 5
_one_at_a_time = threading.Lock()


class NameTaken(BadInput):
    """There is a job or rule of that name already."""


@dataclass(frozen=True, slots=True)
class Written:
    path: Path
    line: int
    """Where the new job or rule begins."""


def render_job(name: str, job: Mapping[str, Any]) -> str:
    """A whole `jobs:` section with this one job."""
    return "jobs:\n" + "".join(f"  {line}\n" for line in Style().entry(name, job, spread=True))


def render_popup(rule: Mapping[str, Any]) -> str:
    """A whole `popups:` section with this one rule."""
    return "popups:\n" + "".join(f"  {line}\n" for line in Style().item(rule))


def render_inline(value: Any) -> str:
    """A target, a condition or any other value, on one line."""
    return Style().inline(value)


def free_name(wanted: str, taken: Collection[str] = (), fallback: str = "job") -> str:
    """A valid name made from any text, numbered if it is taken."""
    plain = unicodedata.normalize("NFKD", wanted).encode("ascii", "ignore").decode().lower()
    name = re.sub(r"[^a-z0-9_]+", "-", plain).strip("-_")[:64] or fallback
    numbered = (f"{name[:58]}-{number}" for number in count(2))
    return name if name not in taken else next(each for each in numbered if each not in taken)


def add_job(path: Path, name: str, job: Mapping[str, Any], *, replace: bool = False) -> Written:
    """Raises `NameTaken` unless `replace` is set."""
    return _add(path, "jobs", name, job, replace)


def add_popup(path: Path, rule: Mapping[str, Any]) -> Written:
    """The rule has `name`, `when` and `steps`. Raises `NameTaken`."""
    return _add(path, "popups", None, rule, False)


def _add(path: Path, section: str, name: str | None, value: Mapping[str, Any], replace: bool) -> Written:
    try:
        with _one_at_a_time:
            for _ in range(_ATTEMPTS):
                if written := _attempt(path, section, name, value, replace):
                    return written
    except OSError as error:
        raise BadFile(path, None, f"cannot be written: {error.strerror or error}") from None
    raise BadFile(path, None, "keeps being changed by another program", "Try again in a moment.")


def _attempt(
    path: Path, section: str, name: str | None, value: Mapping[str, Any], replace: bool
) -> Written | None:
    """None if the file changed meanwhile."""
    file = path.resolve()  # A link stays a link.
    text, guessed = decode(read_bytes(path, MAX_BYTES) if file.exists() else b"", path, FileOptions())
    original = _contents(file)
    raw, encoding = _decoded(original or b"", text, guessed)
    if raw is None:
        return None
    if parse_yaml(text, path) is None:
        addition = ("" if text.endswith("\n") or not text else "\n") + _NEW_FILE
        raw, text = _applied(raw, text, Splice(len(text), len(text), addition)), text + addition
    parse(text, path)
    wanted = _with(parse_yaml(text, path), path, section, name, as_read(value), replace)

    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{file.name[:100]}.{token_hex(4)}.tmp")
    try:
        for style in (Style(), Style(ascii_only=True)):
            edited = _applied(raw, text, splice(text, section, name, value, style))
            with contextlib.suppress(UnicodeEncodeError, BadFile):
                _write(draft, edited.encode(encoding), like=file if original is not None else None)
                if (document := parse_yaml(result := read_text(draft, MAX_BYTES), path)) == wanted:
                    break
        else:
            cause = f'"{section}" cannot be added to without changing something else'
            raise BadFile(path, None, cause, "It may use an anchor, or be too large. Add the lines by hand.")
        _check(result, path)
        if _contents(file) != original:
            return None
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
    return Written(path, document[section].lines[name or len(document[section]) - 1])


def _with(document: Any, path: Path, section: str, name: str | None, value: Any, replace: bool) -> Any:
    """What the document must read as afterwards."""
    held = document.get(section)
    if name is None:
        if any(rule["name"] == value.get("name") for rule in held or ()):
            raise NameTaken(f'{path} already has a popup rule "{value["name"]}".', "Choose another name.")
        return {**document, section: [*(held or ()), value]}
    if name in (held or ()) and not replace:
        raise NameTaken(f'{path} already has a job "{name}".', "Choose another name.")
    return {**document, section: {**(held or {}), name: value}}


def _check(text: str, path: Path) -> None:
    try:
        parse(text, path)
    except BadFile as error:  # Its line is one of a file that was never saved.
        raise BadInput(f"This cannot be added to {path}: {error.cause}", error.suggestion) from None


def _contents(file: Path) -> bytes | None:
    return file.read_bytes() if file.exists() else None


def _decoded(data: bytes, text: str, guessed: str) -> tuple[str | None, str]:
    """The file with its own line ends and byte order mark, in the encoding that the reader took it for."""
    for encoding in (*_ENCODINGS, guessed):
        with contextlib.suppress(UnicodeDecodeError):
            raw = data.decode(encoding)
            if _LINE_END.sub("\n", raw).lstrip("\ufeff").removesuffix("\x1a") == text:
                return raw, encoding
    return None, ""


def _applied(raw: str, text: str, change: Splice) -> str:
    """`change` counts in `text`, whose line ends are one character each."""
    ends = list(_LINE_END.finditer(raw))
    starts = [len(raw) - len(raw.lstrip("\ufeff")), *(end.end() for end in ends)]

    def place(index: int) -> int:
        return starts[text.count("\n", 0, index)] + index - text.rfind("\n", 0, index) - 1

    added = change.text.replace("\n", ends[0][0] if ends else os.linesep)
    return raw[: place(change.start)] + added + raw[place(change.end) :]


def _write(draft: Path, data: bytes, like: Path | None) -> None:
    with draft.open("wb") as stream:
        if like:
            old = like.stat()
            # Replacing needs only the folder's permission, and would get round a read-only file.
            if not (os.access(like, os.W_OK) and old.st_mode & 0o222):
                raise PermissionError(0, "it is read-only")
            draft.chmod(stat.S_IMODE(old.st_mode))
            if sys.platform != "win32":
                with contextlib.suppress(OSError):
                    os.chown(draft, old.st_uid, old.st_gid)
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())
