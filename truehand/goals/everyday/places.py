"""Folders that people name without a path."""

from __future__ import annotations

import os
import re
from pathlib import Path

import platformdirs

from truehand.goals.everyday.sentence import Sentence

WELL_KNOWN = {
    "downloads": ("downloads", "download", "下载"),
    "desktop": ("desktop", "桌面"),
    "documents": ("documents", "文档"),
    "pictures": ("pictures", "图片"),
    "videos": ("videos", "视频"),
    "music": ("music", "音乐"),
}


def folder_named(name: str, sentence: Sentence) -> Path | None:
    """One that exists: in the current folder, else among the user's own, in any letter case."""
    if sentence.cwd is None:
        return Path(name)
    kind = next((kind for kind, names in WELL_KNOWN.items() if name.casefold() in names), None)
    usual = [Path(getattr(platformdirs, f"user_{kind}_dir")())] if kind else []
    nearby = [_child(sentence.cwd, name), _child(Path.home(), name)]
    return next((folder for folder in (*nearby, *usual) if folder and folder.is_dir()), None) or next(
        iter(usual), None
    )


def place_of(text: str, sentence: Sentence) -> Path:
    """A path, or a name in quotes."""
    is_name = not re.search(r"[/\\~$]|^\.+$", text) and not sentence.exists(text)
    found = folder_named(text, sentence) if is_name else None
    return Path(os.path.normpath(found or sentence.path(text)))


def _child(parent: Path, name: str) -> Path | None:
    try:
        names = [each.name for each in parent.iterdir()]
    except OSError:
        return None
    alike = [name] if name in names else [each for each in names if each.casefold() == name.casefold()]
    return parent / alike[0] if len(alike) == 1 else None
