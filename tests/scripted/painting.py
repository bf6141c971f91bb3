"""Paints a scene, and notes which text is left showing."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw

from tests.scripted.scene import LETTER, LINE, Control, Screen
from tests.support.drawing import MONO, font
from truehand.model.frame import Pixels
from truehand.model.geometry import Layout, Rect
from truehand.model.screen import TextLine

_BLACK, _WHITE, _BLUE, _BORDER = (0, 0, 0), (255, 255, 255), (220, 130, 50), (130, 130, 130)


@cache
def _glyph(character: str) -> np.ndarray:
    image = Image.new("L", (LETTER, LINE))
    drawn = character if character.isascii() or character == "●" else chr(65 + ord(character) % 26)
    ImageDraw.Draw(image).text((0, 11), drawn, 255, font(MONO, 13), anchor="ls")
    return np.array(image)


@cache
def _ink(text: str, grey: int) -> Pixels:
    """How much of the paper's light each pixel keeps, from 0 to 255."""
    cover = np.hstack([_glyph(letter) for letter in text]) / 255
    return cv2.merge([(255 - cover * (255 - grey)).astype(np.uint8)] * 3)


class _Line(NamedTuple):
    text: str
    rect: Rect
    confidence: float

    def part(self, start: int, stop: int) -> _Line:
        text = self.text[start:stop]
        x = self.rect.x + (start + len(text) - len(text.lstrip())) * LETTER
        return _Line(text.strip(), Rect(x, self.rect.y, len(text.strip()) * LETTER, LINE), self.confidence)

    def beside(self, cover: Rect) -> list[_Line]:
        """What is left of a line that is partly painted over."""
        first, last = (cover.x - self.rect.x) // LETTER, -((self.rect.x - cover.right) // LETTER)
        return [part for part in (self.part(0, max(0, first)), self.part(last, len(self.text))) if part.text]


@cache
def _reading(line: _Line, layout: Layout) -> TextLine:
    box, count = layout.to_pixels(line.rect), len(line.text)
    centers = tuple(box.x + round((index + 0.5) * box.width / count) for index in range(count))
    return TextLine(line.text, box, line.confidence, centers)


class Painting:
    def __init__(self, screen: Screen) -> None:
        self._screen, self._bounds = screen, screen.layout.bounds
        self._canvas = np.zeros((self._bounds.height, self._bounds.width, 3), np.uint8)
        self._lines: list[_Line] = []
        if screen.black:
            return
        self._fill(self._bounds, (110, 80, 40))
        for pane in reversed(screen.stack):
            if pane.visible:
                self._fill(pane.outer, _BLUE if screen.focused is pane else _BORDER)
                self._fill(pane.rect, pane.paper)
                for control in pane.controls:
                    if control.visible:
                        self._control(control)

    def pixels(self) -> Pixels:
        box = self._screen.layout.canvas
        if box.width == self._bounds.width:
            return self._canvas
        return cv2.resize(self._canvas, (box.width, box.height), interpolation=cv2.INTER_NEAREST)

    def lines(self) -> list[TextLine]:
        return [_reading(line, self._screen.layout) for line in self._lines]

    def _control(self, control: Control) -> None:
        rect, x, y = control.rect, control.rect.x, control.rect.y
        if control.role in ("textbox", "combobox"):
            focused = control.window.focus is control and self._screen.focused is control.window
            self._box(rect, _WHITE, _BLUE if focused else _BORDER)
            start, stop = control.selection.start, control.selection.stop
            if focused and stop > start:
                marked = Rect(x + 6 + start * LETTER, y + 5, (stop - start) * LETTER, 16)
                self._fill(marked.clip(rect), (250, 210, 170))
            if focused and control.caret_lit:
                self._fill(Rect(x + 7 + len(control.value) * LETTER, y + 5, 1, 16).clip(rect), _BLACK)
            shown = "●" * len(control.value) if control.masked else control.value
            self._write(control, shown[: rect.width // LETTER - 1].replace("\n", " "), x + 6, y + 6)
        elif control.role == "checkbox":
            self._box(Rect(x, y, LINE, LINE), _WHITE, _BORDER)
            if control.checked:
                self._fill(Rect(x + 5, y + 5, 4, 4), _BLACK)
            self._write(control, control.text, x + 22, y)
        elif control.role == "button":
            self._box(
                rect,
                *(((226, 216, 210), _BLUE) if control.window.ringed is control else ((216,) * 3, _BORDER)),
            )
            self._write(control, control.text, x + 16, y + 8)
        elif control.role == "dialog":
            self._box(rect, _WHITE, _BORDER)
        else:
            if control.highlighted:
                self._fill(rect.grown(3), (250, 190, 120))
            self._write(control, control.text, x, y)

    def _box(self, rect: Rect, inside, border) -> None:
        self._fill(rect, border)
        self._fill(rect.grown(-1), inside)

    def _fill(self, rect: Rect, colour) -> None:
        if rect.area:
            cv2.rectangle(self._canvas, rect.moved(-self._bounds.x, -self._bounds.y).as_tuple(), colour, -1)
        for line in [line for line in self._lines if line.rect.overlaps(rect)]:
            self._lines.remove(line)
            self._lines += line.beside(rect)

    def _write(self, control: Control, text: str, x: int, y: int) -> None:
        line = _Line(text, Rect(x, y, 0, LINE), control.confidence).part(0, len(text))
        if line.text and self._bounds.encloses(line.rect):
            self._lines.append(line)
            box = line.rect.moved(-self._bounds.x, -self._bounds.y)
            paper = self._canvas[box.y : box.bottom, box.x : box.right]
            paper[:] = cv2.multiply(paper, _ink(line.text, 0 if control.enabled else 190), scale=1 / 255)
