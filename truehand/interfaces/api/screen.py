"""What `see` returns."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import Self

from truehand.engine.screen.inspect import Survey, annotate
from truehand.model.payloads import WindowInfo
from truehand.model.windows import window_info
from truehand.policies.labels import same_label


@dataclass(frozen=True, slots=True)
class Element:
    """It can be a target for as long as it stays on the screen as it is."""

    id: str
    text: str
    role: str | None
    box: tuple[int, int, int, int]
    center: tuple[int, int]
    confidence: float
    states: frozenset[str]
    value: str | None


@dataclass(frozen=True, slots=True)
class Screen:
    """`"Saved" in screen` matches a whole label, as a condition does."""

    windows: tuple[WindowInfo, ...]
    elements: tuple[Element, ...]
    _survey: Survey = field(repr=False, compare=False)

    @classmethod
    def of(cls, seen: Survey) -> Self:
        elements = (
            Element(
                name,
                each.text,
                each.role,
                each.rect.as_tuple(),
                (each.rect.center.x, each.rect.center.y),
                each.confidence,
                each.states,
                each.node.value if each.node else None,
            )
            for name, each in seen.elements.items()
        )
        return cls(tuple(map(window_info, seen.windows)), tuple(elements), seen)

    @property
    def text(self) -> list[str]:
        return [each.text for each in self._survey.elements.values() if each.text and each.source != "shape"]

    def find(self, label: str) -> list[Element]:
        return [element for element in self.elements if same_label(element.text, label)]

    def __contains__(self, label: str) -> bool:
        return bool(self.find(label))

    def save(self, path: str | os.PathLike[str], *, marks: bool = False) -> None:
        """The picture, with each element's id on it if `marks`."""
        from PIL import Image

        pixels = annotate(self._survey) if marks else self._survey.frame.crop()
        Image.fromarray(pixels[..., ::-1]).save(path)
