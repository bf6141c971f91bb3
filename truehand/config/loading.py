"""Finding and reading the configuration file."""

from __future__ import annotations

import os
import re
from pathlib import Path

from platformdirs import user_config_path
from pydantic import ValidationError

from truehand.config.configuration import VERSION, Configuration
from truehand.config.mistakes import explain
from truehand.engine.spec.base import resolve_path
from truehand.formats.text import BadFile, FileOptions, read_text
from truehand.formats.yaml import MAX_BYTES, LinedDict, parse_yaml
from truehand.formats.yaml_mistakes import in_keys

FILE_NAME = "truehand.yaml"
_NAMES = (FILE_NAME, "truehand.yml")


def _find() -> Path | None:
    """The file in TRUEHAND_CONFIG, else the one in the current folder, else the user's own."""
    named = os.environ.get("TRUEHAND_CONFIG")
    return Path(named) if named else _in_folder(Path()) or _in_folder(user_config_path("truehand", False))


def load(path: Path | None = None) -> Configuration:
    """Raises `BadInput`. With no file given or found, the result has the defaults and no `path`."""
    file, options = _file(path), FileOptions()
    loaded = parse(read_text(file, MAX_BYTES, options), file) if file else Configuration()
    loaded.notes.extend(options.notes)
    return loaded


def salvage(path: Path | None = None) -> Configuration:
    """Enough of a broken file to reach the daemon that runs with its last good version."""
    file = _file(path)
    if file is None:
        return Configuration()
    try:
        kept = re.findall(r"(?m)^(?:state_dir|desktop):.*\n?", read_text(file, MAX_BYTES))
        return parse("version: 1\n" + "".join(kept), file)
    except BadFile:
        return parse("version: 1", file)


def parse(text: str, path: Path) -> Configuration:
    """The configuration that `text` would be if it were saved as `path`."""
    document, lines = parse_yaml(text, path), text.split("\n")
    if document is None:
        raise BadFile(path, 1, "the file is empty", "`truehand init --force` writes a starter.")
    if not isinstance(document, LinedDict):
        shape = ("this is not a set of keys", 'A configuration begins like "version: 1", then "jobs:".')
        line = next(number for number, line in enumerate(lines, 1) if line.strip()[:1] not in "#")
        raise BadFile(path, line, *(in_keys(lines[line - 1]) or shape))
    _check_version(document, path)
    # `x-` keys are for holding anchors, as in Compose files.
    raw = {key: value for key, value in document.items() if value is not None and not key.startswith("x-")}
    raw.pop("version", None)
    file = Path(os.path.abspath(path))  # noqa: PTH100 (a linked file keeps the link's folder)
    try:
        return Configuration.model_validate(
            raw, context={"base_dir": file.parent, "path": file, "lines": lines}
        )
    except ValidationError as error:
        raise explain(error, document, lines, path) from None


def _file(path: Path | None) -> Path | None:
    path = path or _find()
    path = path and resolve_path(str(path), Path())
    return path and (_in_folder(path) or path)


def _in_folder(folder: Path) -> Path | None:
    return next((folder / name for name in _NAMES if os.path.lexists(folder / name)), None)


def _check_version(document: LinedDict, path: Path) -> None:
    """Before all else, because a newer file's keys would look like mistakes."""
    version = str(document.get("version") or VERSION).removesuffix(".0")
    if version == str(VERSION):
        return
    line = document.lines["version"]
    if version.isdecimal() and float(version) > VERSION:
        cause = f"this file is version {version}, and this Truehand reads version {VERSION}"
        raise BadFile(path, line, cause, "Upgrade Truehand.")
    raise BadFile(path, line, f'"{version}" is not a version of this format', f'Write "version: {VERSION}".')
