"""A second, slower reading of a window, for a target that the first one has lost."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from truehand.model.geometry import Rect
from truehand.model.screen import Element, Shape, Wanted, Window
from truehand.model.windows import covers_of
from truehand.observers.controls.fusion import FIELD_ROLES, TICK_ROLES
from truehand.observers.sight import Look

_BOXED = FIELD_ROLES | {"button", "tab"}
_BORDER = 2
_SURE = 0.95


@lru_cache(maxsize=1)
def closer(look: Look) -> Look:
    """The same moment. Lines that were read well are kept, so it loses no words of theirs."""
    return _CloseLook(look)


class _CloseLook(Look):
    def __init__(self, first: Look) -> None:
        super().__init__(first.sight, first.snapshot, first.unread)
        self._nodes = first._nodes

    async def _lines(
        self, window: Window, within: Rect | None, wanted: Wanted | None, masks: Sequence[Rect] = ()
    ) -> tuple[list[Element], bool]:
        lines, whole = await super()._lines(window, within, wanted)
        covers = [cover.outer for cover in covers_of(self.stack, window)]
        box = self.pixels(window.rect if within is None else within.clip(window.rect))
        others = [
            self._element(line, window, covers) for line in await self.sight.reader.leftovers(self.frame, box)
        ]
        if masks := [mask for shape in await self.shapes(window, within) for mask in _masks(shape)]:
            again, all_again = await super()._lines(window, within, wanted, masks)
            lines, whole = _better(lines, again, masks), whole and all_again
        return _better(lines, others, ()), whole


def _masks(shape: Shape) -> list[Rect]:
    """All that is painted of a control and is no writing."""
    if shape.role in TICK_ROLES:
        return [shape.rect.grown(1)]
    x, y, width, height = shape.rect.as_tuple()
    level = [Rect(x, top, width, _BORDER) for top in (y, y + height - _BORDER)]
    upright = [Rect(left, y, _BORDER, height) for left in (x, x + width - _BORDER)]
    return [*level, *upright] if shape.role in _BOXED else []


def _better(first: Sequence[Element], again: Sequence[Element], masks: Sequence[Rect]) -> list[Element]:
    def stands(line: Element) -> bool:
        return line.confidence >= _SURE and not any(map(line.rect.grown(-_BORDER).overlaps, masks))

    def meets(line: Element, others: Sequence[Element]) -> bool:
        return any(line.rect.grown(0, -_BORDER).overlaps(other.rect) for other in others)

    new = [line for line in again if not meets(line, [each for each in first if stands(each)])]
    return [*(line for line in first if stands(line) or not meets(line, new)), *new]
