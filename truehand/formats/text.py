"""The one place where a user's file becomes text."""

from __future__ import annotations

import codecs
import re
import stat
from pathlib import Path

from truehand.model.errors import BadInput

_MARKS = (  # UTF-32 first: its little-endian mark begins with UTF-16's
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_NOT_TEXT = {
    b"PK\x03\x04": "an Office document or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Office document",
    b"%PDF-": "a PDF document",
    b"{\\rtf": "a rich text (RTF) document",
}
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_RESAVE = "Save it as plain text in the UTF-8 encoding."


class BadFile(BadInput):
    """A mistake in a user's file. The message reads `FILE:LINE: cause`."""

    def __init__(self, file: Path | str, line: int | None, cause: str, suggestion: str | None = None) -> None:
        super().__init__(f"{file}:{line}: {cause}" if line else f"{file}: {cause}", suggestion)
        self.file, self.line, self.cause = str(file), line, cause


def read_text(path: Path, limit: int) -> str:
    """The text of a file of at most `limit` bytes, with `\\n` line ends and no byte order mark."""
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
    text = re.sub(r"\r+\n|\r", "\n", _decode(data, path)).lstrip("\ufeff").removesuffix("\x1a")
    if found := _CONTROL.search(text):
        line = text.count("\n", 0, found.start()) + 1
        raise BadFile(path, line, f"holds the control character U+{ord(found[0]):04X}", _RESAVE)
    return text


def _decode(data: bytes, path: Path) -> str:
    for signature, kind in _NOT_TEXT.items():
        if data.startswith(signature):
            raise BadFile(path, None, f"this is {kind}, not plain text", _RESAVE)
    marked = next((encoding for mark, encoding in _MARKS if data.startswith(mark)), None)
    if not marked and b"\0" in data and (text := _unmarked_utf16(data)):
        return text
    try:
        return data.decode(marked or "utf-8")
    except UnicodeDecodeError as error:
        readings = [] if marked else [text for text in (_chinese(data), _western(data)) if text]
        if len(readings) == 1:
            return readings[0]
        line = data.count(b"\n", 0, error.start) + 1
        raise BadFile(path, line, "the text's encoding is not UTF-8 and cannot be told", _RESAVE) from None


def _try(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        return ""


def _unmarked_utf16(data: bytes) -> str | None:
    """The byte order that gives spaces, line ends and separators is the right one."""
    # In UTF-16 each of those has a NUL. Readable UTF-8 with fewer has only a stray one.
    plain = _try(data, "utf-8")
    if sum(map(plain.count, " \n,;:\t")) > plain.count("\0") and not re.search("[\x01-\x08]", plain):
        return None
    marks, text = max(
        (sum(map(text.count, " \n,;:\t")), text)
        for text in (_try(data, "utf-16-le"), _try(data, "utf-16-be"))
    )
    return text if marks else None


def _chinese(data: bytes) -> str | None:
    """GB18030 accepts almost any bytes, so ask for everyday characters that stand apart from Latin words."""
    text = _try(data, "gb18030")
    sample = re.sub(r"(?<=[A-Za-z])[^\0-\x7f](?=[a-z])", "\ufffd", text[:200_000])
    codes = [character.encode("gb2312", "ignore") for character in sample if not character.isascii()]
    everyday = sum(b"\xa1" <= code < b"\xa4" or b"\xb0" <= code < b"\xd8" for code in codes)
    return text if everyday > 0.6 * len(codes) else None


def _western(data: bytes) -> str | None:
    """In Windows-1252 text, accented letters sit in Latin words and signs stand at their edges."""
    text = _try(data, "cp1252")
    for word in re.findall(r"[A-Za-z\x80-\x9f\xa1-\u2012\u2015-\u2025\u2027-\uffff]+", text[:200_000]):
        if len(word) > 1 and not word.isascii():
            letters = re.sub("[’´·]", "", word.strip("“”„‘’‚«»¿¡€£¥°©®™²³"))
            if len(letters) > 1 and not (letters.isalpha() and re.search("[A-Za-z]", letters)):
                return None
            if re.search(r"[^\0-\x7f]{4}", letters):
                return None
    return text or None
