"""The one place where a user's file becomes text."""

from __future__ import annotations

import re
import stat
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from truehand.model.errors import BadInput

ZIP, COMPOUND, PDF = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF-"
_NOT_TEXT = {
    ZIP: "an Office document or a zip archive",
    COMPOUND: "an Office document",
    PDF: "a PDF document",
    b"{\\rtf": "a rich text (RTF) document",
}
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_USUAL = {"cp1252": 5.0, "iso8859-1": 5, "gb18030": 3}
"""A few names fit many code pages, so another must fit this many times better."""
_TURKISH = {"cp1254": 5.5, "iso8859-9": 5.5}
_OTHERS = (
    *("cp1250", "cp1251", "cp1253", "cp1255", "cp1256", "cp1257"),
    *("cp874", "cp932", "cp949", "big5hkscs"),
)
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_RESAVE = "Save it as plain text in the UTF-8 encoding."


class BadFile(BadInput):
    """A mistake in a user's file. The message reads `FILE:LINE: cause`."""

    def __init__(self, file: Path | str, line: int | None, cause: str, suggestion: str | None = None) -> None:
        super().__init__(f"{file}:{line}: {cause}" if line else f"{file}: {cause}", suggestion)
        self.file, self.line, self.cause = str(file), line, cause


@dataclass(slots=True)
class FileOptions:
    """What the user has said about a file, and what had to be guessed."""

    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    columns: Collection[str] = ()
    """Those that the job uses, which tell a header from a record where nothing else does."""
    notes: list[str] = field(default_factory=list)


def read_text(path: Path, limit: int, options: FileOptions | None = None) -> str:
    """The text of a file of at most `limit` bytes, with `\\n` line ends and no byte order mark."""
    return decode(read_bytes(path, limit), path, options or FileOptions())[0]


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        mode = path.stat().st_mode
        if not stat.S_ISREG(mode):  # opening a pipe would wait for ever
            raise BadFile(path, None, f"this is a {'folder' if stat.S_ISDIR(mode) else 'stream'}, not a file")
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except FileNotFoundError:
        raise BadFile(path, None, "there is no such file") from None
    except (OSError, ValueError) as error:
        raise BadFile(path, None, f"cannot be read: {getattr(error, 'strerror', error)}") from None
    if len(data) > limit:
        raise BadFile(path, None, f"is larger than the limit of {limit // 1024:,} kB", "Split it up.")
    return data


def decode(data: bytes, path: Path, options: FileOptions) -> tuple[str, str]:
    """The text, and its encoding."""
    for signature, kind in _NOT_TEXT.items():
        if data.startswith(signature):
            raise BadFile(path, None, f"this is {kind}, not plain text", _RESAVE)
    encoding = options.encoding or _encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        advice = "Save it in the UTF-8 encoding, or name the right one with `encoding`."
        raise BadFile(path, line, f"the text's encoding is not {encoding}", advice) from None
    text = re.sub(r"(?<!\r)\r++\n", "\n", text).replace("\r", "\n").lstrip("\ufeff").removesuffix("\x1a")
    guessed = not (options.encoding or encoding in _UNICODE)
    if found := _CONTROL.search(text) or (re.search(r"[\x80-\x9f]", text) if guessed else None):
        line = text.count("\n", 0, found.start()) + 1
        raise BadFile(path, line, f"holds the control character U+{ord(found[0]):04X}", _RESAVE)
    if guessed:
        word = re.search(r"[A-Za-z]{0,20}[^\0-\x7f][^\s,;:]{0,20}", text)
        options.notes.append(
            f"{path.name} is not in UTF-8. Its encoding was guessed to be {encoding},"
            f' in which it has "{word[0] if word else ""}".'
        )
    return text, encoding


@contextmanager
def parsing(path: Path, kind: str) -> Iterator[None]:
    """Libraries raise nearly anything for a damaged file."""
    try:
        yield
    except BadInput:
        raise
    except Exception as error:
        cause = f"this is not {kind}, or it is damaged or has a password"
        raise BadFile(path, None, cause, "Open it, and save a copy without a password.") from error


def _encoding_of(data: bytes) -> str:
    wide = b"\0" in data or data.startswith((b"\xff\xfe", b"\xfe\xff"))
    if not wide and _is_utf8(data):
        return "utf-8"
    import chardet

    # In a table or a job, the few words that tell are drowned by the plain ones.
    words = [word for word in re.findall(rb"[0-9@-\xff]+", data) if not word.isascii()]
    sound = [word for word in words if _is_utf8(word) and re.search(rb"[a-z\xe0-\xef]", word)]
    if not wide and 2 * len(sound) >= len(words):
        return "utf-8"  # with a damaged line, which the error will name
    guesses = chardet.detect_all(
        data if wide else b" ".join(words),
        ignore_threshold=True,
        include_encodings=_UNICODE if wide else (*_USUAL, *_TURKISH, *_OTHERS),
        prefer_superset=True,
        compat_names=False,
        no_match_encoding="utf-8" if wide else "cp1252",
    )
    # Icelandic is what Turkish looks like in the Western code page, so those two compete as equals.
    weights = _USUAL | (_TURKISH if any(each["language"] == "is" for each in guesses) else {})
    best = max(guesses, key=lambda each: each["confidence"] * weights.get(each["encoding"] or "", 1))
    return best["encoding"] or "utf-8"


def _is_utf8(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data
