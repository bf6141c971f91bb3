"""Groups single presses into what a person would call one action. No I/O."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from truehand.model.geometry import Point
from truehand.model.keys import MODIFIERS
from truehand.model.screen import PersonInput

_DOUBLE_CLICK_TIME, _SAME_PLACE, _DRAG_FROM = 0.4, 5, 9
_SAME_SCROLL_PLACE = 120
_COMMANDING = frozenset({"ctrl", "alt", "super"})
_LOCKS = ("capslock", "numlock", "scrolllock")
_MOVES = ("left", "right", "home", "end", "backspace", "delete")
EDITING = frozenset(
    {"ctrl+a", "ctrl+space", "super+a"}
    | {held + key for key in _MOVES for held in ("", "shift+", "ctrl+", "ctrl+shift+")} - {"shift+delete"}
)
"""Chords that only move about in a text or take from it, or switch the input method."""


@dataclass(frozen=True, slots=True)
class _Gesture:
    start: float
    end: float


@dataclass(frozen=True, slots=True)
class Click(_Gesture):
    at: Point
    button: str | None = "left"
    count: int = 1
    modifiers: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Drag(_Gesture):
    at: Point
    to: Point
    modifiers: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Scroll(_Gesture):
    at: Point
    right: int
    down: int


@dataclass(frozen=True, slots=True)
class Chord(_Gesture):
    keys: str


@dataclass(frozen=True, slots=True)
class Typing(_Gesture):
    strokes: tuple[str, ...]
    """Single characters, and editing chords by their longer names."""


Gesture = Click | Drag | Scroll | Chord | Typing


def chord_of(item: PersonInput) -> str:
    """As `press` spells it."""
    return "+".join([*_held(item), "plus" if item.key == "+" else item.key or ""])


def gestures(inputs: Iterable[PersonInput]) -> list[Gesture]:
    found: list[Gesture] = []
    for item in inputs:
        if item.kind == "key":
            _add_key(found, item)
        elif item.position is None:
            continue
        elif item.kind == "button":
            found.append(Click(item.time, item.time, item.position, item.button, 1, _held(item)))
        elif item.kind == "release":
            _add_release(found, item, item.position)
        elif item.kind == "wheel":
            _add_wheel(found, item, item.position)
    return found


def _add_key(found: list[Gesture], item: PersonInput) -> None:
    last = found[-1] if found else None
    if item.text is not None and not item.modifiers & _COMMANDING:
        strokes = tuple(item.text)
    elif item.key is None or item.key in MODIFIERS or item.key in _LOCKS:
        return
    elif chord_of(item) in EDITING:
        strokes = (chord_of(item),)
    else:
        found.append(Chord(item.time, item.time, chord_of(item)))
        return
    if isinstance(last, Typing):
        found[-1] = Typing(last.start, item.time, last.strokes + strokes)
    elif strokes:
        found.append(Typing(item.time, item.time, strokes))


def _add_release(found: list[Gesture], item: PersonInput, at: Point) -> None:
    press, earlier = (found[-1] if found else None), (found[-2] if len(found) > 1 else None)
    if not isinstance(press, Click) or press.button != item.button or press.end != press.start:
        return
    if _apart(press.at, at) >= _DRAG_FROM:
        if press.button == "left":
            found[-1] = Drag(press.start, item.time, press.at, at, press.modifiers or _held(item))
        elif (
            _apart(press.at, at) >= 2 * _DRAG_FROM
        ):  # Held down until the pointer was on an item of its menu.
            found.append(Click(item.time, item.time, at))
    elif (
        isinstance(earlier, Click)
        and earlier.button == press.button == "left"
        and earlier.modifiers == press.modifiers
        and press.start - (earlier.start if earlier.count == 1 else earlier.end) <= _DOUBLE_CLICK_TIME
        and _apart(earlier.at, press.at) <= _SAME_PLACE
    ):
        found[-2:] = [replace(earlier, end=item.time, count=earlier.count + 1)]
    else:
        found[-1] = replace(press, end=item.time)


def _add_wheel(found: list[Gesture], item: PersonInput, at: Point) -> None:
    last, (right, down) = (found[-1] if found else None), item.wheel
    if isinstance(last, Scroll) and _apart(last.at, at) <= _SAME_SCROLL_PLACE:
        found[-1] = Scroll(last.start, item.time, last.at, last.right + right, last.down + down)
    else:
        found.append(Scroll(item.time, item.time, at, right, down))


def _held(item: PersonInput) -> tuple[str, ...]:
    return tuple(name for name in MODIFIERS if name in item.modifiers)


def _apart(one: Point, other: Point) -> int:
    return max(abs(one.x - other.x), abs(one.y - other.y))
