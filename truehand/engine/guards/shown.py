"""Whether a window still shows what a person saw in it: its text, its values and what is selected."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import numpy as np

from truehand.model.geometry import Point, Rect
from truehand.model.screen import Element, Node, Window, WindowKind
from truehand.model.windows import covers_of, place_in, window_name
from truehand.observers.controls.fusion import is_field
from truehand.observers.same_picture import same_but_for_caret
from truehand.observers.sight import Look
from truehand.policies.clocks import same_but_for_clocks
from truehand.policies.layout import reading_order, same_row

_RESTLESS_ROLES = ("progressbar", "scrollbar", "tooltip")
_SELECTED_BY_HOVER = ("menu", "menuitem")
_HIGHLIGHT = 40
"""A selection changes the colour behind a text by more than this, and a hover tint by less."""


@dataclass(frozen=True, slots=True)
class Moment:
    look: Look
    target: Rect | None = None
    """What the input is aimed at. It may move, as long as it keeps the same neighbours in its row."""
    pointer: Point | None = None


@dataclass(frozen=True, slots=True)
class Difference:
    what: str
    """A clause, such as `"Ada" has become "Bo"`."""
    hidden: bool = False
    """Nothing is known to have changed, but something that was shown cannot be seen now."""


async def difference(
    then: Moment, now: Moment, window: Window, within: Rect | None = None, ignore: Sequence[Rect] = ()
) -> Difference | None:
    """`window`, `within` and `ignore` are as they were then."""
    current = now.look.window(window.id)
    if current is None or not current.visible:
        return Difference(f"{window_name(window)} has gone")
    pair = _Pair(then, now, window, current, within or window.rect, ignore)
    if not same_but_for_clocks(window.title, current.title, pair.elapsed, _minute()):
        return Difference(f"{window_name(window)} has become {window_name(current)}")
    old, new = await then.look.all_nodes(window), await now.look.all_nodes(current)
    if old and new and (found := pair.compare(_facts(old), pair.moved_back(_facts(new)))):
        return found
    return await pair.compare_pixels(old if old and new else ())


def _facts(nodes: Sequence[Node]) -> list[Element]:
    facts = []
    for node in nodes:
        states = node.states & {"checked", "mixed", "selected"}
        states -= {"selected"} if node.role in _SELECTED_BY_HOVER else set()
        text = " ".join(filter(None, (node.name, node.value, *(f"({state})" for state in sorted(states)))))
        if text and node.role not in _RESTLESS_ROLES:
            facts.append(Element(text, node.rect, 1.0, "accessibility"))
    return facts


def _minute() -> int:
    return datetime.now(UTC).minute


@dataclass(frozen=True, slots=True)
class _Pair:
    """One window at two moments. Every place is counted as the window stood at the first."""

    then: Moment
    now: Moment
    window: Window
    current: Window
    within: Rect
    ignore: Sequence[Rect]

    @property
    def elapsed(self) -> float:
        return self.now.look.time - self.then.look.time

    def moved_back(self, elements: Sequence[Element]) -> list[Element]:
        return [replace(element, rect=self._back(element.rect)) for element in elements]

    def compare(self, old: Sequence[Element], new: Sequence[Element]) -> Difference | None:
        target = self.now.target and self._back(self.now.target)
        targets = (self.then.target, target) if self.then.target and target else (None, None)
        for was, has in zip(self._texts(old, targets[0]), self._texts(new, targets[1]), strict=True):
            for one, other in zip([*was, ""], [*has, ""], strict=False):
                if not same_but_for_clocks(one, other, self.elapsed, _minute()):
                    if one and other:
                        return Difference(f'"{one}" has become "{other}"')
                    return Difference(f'"{one}" has gone' if one else f'"{other}" has come')
        return None

    async def compare_pixels(self, nodes: Sequence[Node]) -> Difference | None:
        """The tree may leave things out, or be late."""
        then, now = self.then.look, self.now.look
        covers = covers_of(now.stack, self.current)
        were = {cover.outer for cover in covers_of(then.stack, self.window)}
        shifted = were ^ {self._back(cover.outer) for cover in covers}
        fields = [node.rect for node in nodes if is_field(node) and node.value is not None]

        def comparable(lines: Sequence[Element]) -> list[Element]:
            clear = [line for line in lines if not any(map(_reach(line).overlaps, shifted))]
            return [line for line in clear if not any(field.contains(line.rect.center) for field in fields)]

        shown = await then.lines(self.window, self.within)
        old = comparable(shown)
        new = comparable(self.moved_back(await now.lines(self.current, self._forth(self.within))))
        # The same pixels are the same text, whatever a caret makes the reader think.
        same = [line for line in old if self._untouched(line)]
        new = same + [
            line for line in new if not any(_reach(each).grown(2).encloses(line.rect) for each in same)
        ]
        if found := self.compare(old, new) or self._highlight_moved(old, nodes):
            return found
        told = [node.rect for node in nodes if node.name or node.value]
        untold = [line for line in shown if not any(rect.contains(line.rect.center) for rect in told)]
        for cover in covers:
            place = self._back(cover.outer)
            came = place not in were and cover.kind != WindowKind.TOOLTIP
            if came and any(place.overlaps(_reach(line)) for line in untold):
                return Difference(f"{window_name(cover)} covers a part of it", hidden=True)
        return None

    def _texts(self, elements: Sequence[Element], target: Rect | None) -> tuple[list[str], ...]:
        """Those of the target, of the rest of its row, and of all the rest."""
        kept = reading_order(e for e in elements if not any(r.contains(e.rect.center) for r in self.ignore))
        own = [e for e in kept if target and e.rect.contains(target.center)]
        rest = [e for e in kept if e not in own]
        row = [e for e in rest if target and same_row(target, e.rect)]
        return tuple([element.text for element in group] for group in (own, row, rest))

    def _untouched(self, line: Element) -> bool:
        then, now = self.then.look, self.now.look
        in_place = self.window.rect == self.current.rect and then.layout == now.layout
        return in_place and same_but_for_caret(then.frame, now.frame, then.pixels(_reach(line)))

    def _highlight_moved(self, lines: Sequence[Element], nodes: Sequence[Node]) -> Difference | None:
        """Where no tree says which row is selected, only its colour does."""
        if any("selected" in node.states and node.role != "tab" for node in nodes):
            return None
        pointers = [p for p in (self.then.pointer, self.now.pointer) if p]
        shifts = {}
        for line in lines:
            hovered = any(
                line.rect.grown(4 * line.rect.height, line.rect.height // 2).contains(p) for p in pointers
            )
            aimed_at = self.then.target and self.then.target.overlaps(line.rect)
            if not (hovered or aimed_at or any(rect.overlaps(line.rect) for rect in self.ignore)):
                shift = self.now.look.paper(self._forth(line.rect)) - self.then.look.paper(line.rect)
                if np.abs(shift).max() > _HIGHLIGHT:
                    shifts[line.text] = shift.sum() > 0
        # A window's selection pales when it loses the focus; one that moves pales here and darkens there.
        refocused = self.window.focused != self.current.focused
        if len(set(shifts.values())) > refocused:
            return Difference(f'the highlight of "{next(iter(shifts))}" has changed')
        return None

    def _back(self, rect: Rect) -> Rect:
        return place_in(rect, self.current, self.window)

    def _forth(self, rect: Rect) -> Rect:
        return place_in(rect, self.window, self.current)


def _reach(line: Element) -> Rect:
    """Where a further word of the line would be."""
    return line.rect.grown(line.rect.height, 0)
