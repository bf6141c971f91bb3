"""All that was done in a file dialog becomes one `choose_file`, if the disk tells which file was chosen."""

from __future__ import annotations

import asyncio
import math
import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

from truehand.engine.locate.file_dialogs import FileDialog, find_dialog
from truehand.engine.run.endings import NotYet
from truehand.model.screen import WindowKind
from truehand.model.text import label_key
from truehand.policies import file_dialogs
from truehand.policies.popups import is_dialog
from truehand.recorder.cancelling import is_backing_out
from truehand.recorder.drafts import Draft, joined
from truehand.recorder.playback import Playback

_MOST_ENTRIES = 100_000
_CLOSES_WITHIN, _CLOCK_SLACK = 3.0, 0.05
_INFERRED = "The folder was worked out from the dialog and the disk: check it."
_NO_OVERWRITE = (
    "A run is refused while this file exists. Add `overwrite: true`, or put `{today}` in its name."
)


@dataclass(frozen=True, slots=True)
class _Clues:
    given: Sequence[str]
    """What was typed or clicked, latest first."""
    shown: Sequence[str]
    """The dialog's words as it was confirmed."""
    since: float
    """The time of day of that."""


async def join_file_choices(playback: Playback, drafts: Sequence[Draft]) -> list[Draft]:
    done: list[Draft] = []
    rest = list(drafts)
    while rest:
        dialog = await _dialog_of(playback, rest[0])
        inside = list(takewhile(partial(_is_in, dialog), rest)) if dialog else rest[:1]
        del rest[: len(inside)]
        until = rest[0].start if rest else math.inf
        choice = await _choice(playback, dialog, inside, until) if dialog else None
        if choice is None:
            done += inside
            continue
        settings = [draft for draft in inside if _is_setting(draft)]
        opener = done[-1] if done and not settings else None
        if opener and list(opener.keys) == ["click"] and file_dialogs.is_browse_button(opener.label):
            choice = joined(
                [done.pop(), choice], choice.keys | {"from": _label(opener.keys["click"])}, sure=True
            )
        done += [*settings, choice]
    return done


async def _dialog_of(playback: Playback, draft: Draft) -> FileDialog | None:
    if is_dialog(draft.window):
        with suppress(NotYet):
            dialog = await find_dialog(playback.view_before(draft))
            return dialog if dialog.window.id == draft.window.id else None
    return None


def _is_in(dialog: FileDialog, draft: Draft) -> bool:
    window = draft.window
    return dialog.window.id in (window.id, window.parent) or window.kind == WindowKind.MENU


def _is_setting(draft: Draft) -> bool:
    """Such as the file's type."""
    return draft.verb in ("select", "check")


def _label(button: Any) -> Any:
    """`from` takes the label beside a Browse button, by which twins were told apart."""
    return button.get("row") or button.get("right_of") or button if isinstance(button, dict) else button


async def _choice(
    playback: Playback, dialog: FileDialog, drafts: Sequence[Draft], until: float
) -> Draft | None:
    timeline, last = playback.timeline, drafts[-1]
    own = [draft for draft in drafts if draft.window.id == dialog.window.id and not _is_setting(draft)]
    later = timeline.between(last.start, min(until + 0.2, last.end + _CLOSES_WITHIN))
    if not own or is_backing_out(last) or all(moment.window(dialog.window.id) for moment in later):
        return None
    # Several files, a choice from a list that was not understood, or a new folder, would be lost.
    asked = [draft for draft in drafts if draft.window.id != dialog.window.id]
    replaces = bool(asked) and asked == [last] and await _answers_replace(playback, last)
    if (asked and not replaces) or any("modifiers" in draft.keys for draft in drafts):
        return None
    look = playback.look(timeline.before(own[-1].start))
    shown = await look.elements([look.window(dialog.window.id) or dialog.window])
    clues = _Clues(
        [text for draft in reversed(own) for text in (*draft.texts, draft.label) if text],
        [text for each in shown for text in (each.text, each.node and each.node.value) if text],
        own[-1].start + time.time() - time.monotonic(),
    )
    saved = await asyncio.to_thread(_saved_file, clues) if dialog.mode != "open" else None
    path = saved or (await asyncio.to_thread(_opened_file, clues) if dialog.mode != "save" else None)
    if path is None or _made_a_folder(own, path):
        return None
    keys: dict[str, Any] = {"choose_file": _from_home(path), "overwrite": replaces or None}
    keys["mode"] = "open" if not (saved or dialog.mode) else None
    choice = joined([*own, last], {key: value for key, value in keys.items() if value}, sure=bool(saved))
    typed_whole = path in map(_as_path, clues.given)
    choice.notes = [_NO_OVERWRITE] * bool(saved and not replaces) + [_INFERRED] * (not (saved or typed_whole))
    return choice


async def _answers_replace(playback: Playback, draft: Draft) -> bool:
    lines = await playback.view_before(draft).look.elements([draft.window])
    return file_dialogs.replace_button(lines) is not None


def _made_a_folder(drafts: Sequence[Draft], path: Path) -> bool:
    return any(text in path.parent.parts for draft in drafts for text in draft.texts)


def _saved_file(clues: _Clues) -> Path | None:
    """The one file of a name that the dialog showed which has been written since."""
    names = {label_key(Path(text).name) for text in (*clues.given, *clues.shown)}
    named = (path for path in _files(clues) if names & {label_key(path.name), label_key(path.stem)})
    return _only(path for path in named if _modified(path) >= clues.since - _CLOCK_SLACK)


def _opened_file(clues: _Clues) -> Path | None:
    """The path that was typed, or the one file of the given name in a folder that the dialog named."""
    for text in clues.given:
        if (path := _as_path(text)) and path.is_file():
            return path
    folders = {label_key(Path(text).name) for text in clues.shown}
    files = [
        path for path in _files(clues) if label_key(path.parent.name) in folders or path.parent == Path.home()
    ]
    for text in clues.given:
        if named := [path for path in files if label_key(path.name) == label_key(Path(text).name)]:
            # A side bar names folders too, but the dialog lists the other files of only one.
            listed = {
                path: sum(each.parent == path.parent and label_key(each.name) in folders for each in files)
                for path in named
            }
            return _only(path for path in named if listed[path] == max(listed.values()))
    return None


def _files(clues: _Clues) -> Iterator[Path]:
    """Those nearest to the paths in the dialog and to the home folder come first."""
    paths = filter(None, map(_as_path, (*clues.given, *clues.shown)))
    folders = deque([*(path if path.is_dir() else path.parent for path in paths), Path.home(), Path.cwd()])
    folders = deque(folder for folder in folders if folder != folder.parent)
    return islice(_walk(folders), _MOST_ENTRIES)


def _walk(folders: deque[Path]) -> Iterator[Path]:
    seen: set[Path] = set()
    while folders and len(seen) < _MOST_ENTRIES:
        if (folder := folders.popleft()) in seen:
            continue
        seen.add(folder)
        with suppress(OSError):
            for path in (each for each in folder.iterdir() if not each.name.startswith(".")):
                if not path.is_dir():
                    yield path
                elif not path.is_symlink():
                    folders.append(path)


def _as_path(text: str) -> Path | None:
    with suppress(OSError, RuntimeError, ValueError):
        path = Path(text).expanduser()
        return path if path.is_absolute() and (path.exists() or path.parent.is_dir()) else None
    return None


def _modified(path: Path) -> float:
    with suppress(OSError):
        return path.stat().st_mtime
    return -math.inf


def _only(paths: Iterable[Path]) -> Path | None:
    found = set(paths)
    return found.pop() if len(found) == 1 else None


def _from_home(path: Path) -> str:
    home = Path.home()
    return f"~/{path.relative_to(home).as_posix()}" if path.is_relative_to(home) else str(path)
