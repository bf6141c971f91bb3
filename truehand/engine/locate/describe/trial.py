"""Tries a target as it would be written."""

from __future__ import annotations

from collections.abc import Awaitable, Callable

from truehand.engine.locate.choose import find_one
from truehand.engine.run.endings import NotYet, Refusal
from truehand.engine.screen.view import View
from truehand.engine.spec.target import Target
from truehand.model.outcome import Json
from truehand.model.screen import Element
from truehand.observers.controls.fusion import is_control

Written = str | Json
"""A target or a condition as it goes into a file."""
Finder = Callable[[View, Target], Awaitable[Element]]


async def found_by(view: View, written: Written, find: Finder = find_one) -> Element | None:
    try:
        return await find(view, Target.model_validate(written, context={"base_dir": view.base_dir}))
    except (NotYet, Refusal):
        return None


async def finds(view: View, written: Written, element: Element, find: Finder = find_one) -> bool:
    """Whether it finds this element, and no other."""
    found = await found_by(view, written, find)
    return found is not None and is_same(found, element)


def is_same(found: Element, element: Element) -> bool:
    node = element.node
    rect = node.rect if node and is_control(node) else element.rect
    same_control = bool(node and found.node and found.node.ref == node.ref and is_control(node))
    there = same_control or rect.contains(found.rect.center) or found.rect.contains(rect.center)
    return there and same_window(found, element)


def same_window(one: Element, other: Element) -> bool:
    return (one.window and one.window.id) == (other.window and other.window.id)


def shortest(written: Json) -> Written:
    return str(written["text"]) if list(written) == ["text"] else written
