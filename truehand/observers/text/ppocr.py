"""The PP-OCR models that come with rapidocr, called directly."""

from __future__ import annotations

import re
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import cv2
import numpy as np

from truehand.model.frame import Pixels
from truehand.model.geometry import PixelBox
from truehand.observers.text.components import Plane, components
from truehand.observers.text.decoding import Decoder
from truehand.observers.text.models import LINE_HEIGHT, open_detector, open_recogniser
from truehand.observers.text.recognition import (
    Character,
    Reading,
    confidence_of,
    doubted,
    is_number,
    misses_ink,
    text_of,
    trimmed,
    without_ellipsis,
    without_minus,
)
from truehand.observers.text.strips import INKED, Strip, baseline

_STEP, _MARGIN = 8, 3
_QUICK, _CAREFUL, _OTHER = (26, 8.8), (27, 12.0), (21, 13.5)
"""How tall the ink is drawn, and the width given to each stroke. The model's cost follows the width."""
_EXACT = (26, 1.1), (19, 1.6), (22, 1.2), (16, 1.8), (24, 1.5), (19, 1.25)
"""How tall the ink is drawn, and how much it is stretched, when every character counts."""
_LEAST_STROKES = 1.6
"""What even a 1 counts as: equal glyphs are told apart only by a blank step between them."""
_SETTLED = 0.97
_CROWDED = re.compile(r"(\d)\1|\d \d")
"""Squeezed text is apt to lose one of a run of equal digits, or the mark between two."""
_TILE, _OVERLAP = 512, 64


class PpocrRecogniser:
    batch = 1

    def __init__(self, traditional: bool = False) -> None:
        self._model = open_recogniser()
        listed = self._model.get_modelmeta().custom_metadata_map["character"]
        self._decoder = Decoder(listed.rstrip("\n").split("\n"), traditional)

    def read(self, strips: Sequence[Strip]) -> list[Reading]:
        return [self._signed(strip, self._read) for strip in strips]

    def reread(self, strip: Strip) -> Reading:
        return self._run(strip, *(_CAREFUL if strip.box.width < 1.6 * strip.box.height else _OTHER))

    def opinions(self, strip: Strip) -> Iterator[Reading]:
        return (self._signed(strip, partial(self._stretched, *way)) for way in _EXACT)

    def _stretched(self, height: int, stretch: float, strip: Strip) -> Reading:
        rows, columns = strip.ink.shape
        if columns >= 1.3 * rows:
            return self._drawn(strip, height, round(stretch * columns * height / rows))
        # Only its proportions tell 0 from O or 日, and those show better in company.
        reading = self._drawn(strip, height, round(columns * height / rows))
        if len(reading) <= 1 and confidence_of(reading) < 0.99:
            return max(reading, self._thrice(strip, height), key=confidence_of)
        return reading

    def _thrice(self, strip: Strip, height: int) -> Reading:
        rows, columns = strip.ink.shape
        gap = 1 + rows // 5
        ink = np.tile(np.pad(strip.ink, ((0, 0), (0, gap))), 3)[:, :-gap]
        tripled = Strip(PixelBox(0, 0, ink.shape[1], rows), ink)
        reading = self._drawn(tripled, height, round(ink.shape[1] * height / rows))
        same = len(reading) == 3 and len(set(text_of(reading))) == 1
        return (Character(reading[1].text, columns / 2, reading[1].confidence),) if same else ()

    @staticmethod
    def _signed(strip: Strip, read: Callable[[Strip], Reading]) -> Reading:
        """A minus sign makes the model doubt the short number after it, so that is tried alone too."""
        reading = read(strip)
        if confidence_of(reading) < _SETTLED and strip.box.width <= 3 * strip.box.height:
            rest, minus = without_minus(strip)
            if minus and is_number(number := read(rest)):
                shift = rest.box.x - strip.box.x
                alone = (*minus, *(replace(c, center=c.center + shift) for c in number))
                return max(reading, alone, key=confidence_of)
        return reading

    def _read(self, strip: Strip) -> Reading:
        if strip.textured:
            return self._run(strip, *_CAREFUL)
        if strip.box.width < 1.6 * strip.box.height:  # one or two letters, which may well be small ones
            return self._run(strip, *_OTHER)
        quick = self._run(strip, *_QUICK)
        if (
            confidence_of(quick) >= _SETTLED
            and not _CROWDED.search(text_of(quick))
            and not misses_ink(strip, quick)
        ):
            return quick
        if max((character.confidence for character in quick), default=0) < 0.7:
            return quick  # not text
        careful = self._run(strip, *_CAREFUL)
        if _letters(quick) == _letters(careful):
            careful = max(quick, careful, key=confidence_of)
        elif confidence_of(quick) > 0.9:  # two sure readings disagree
            third = self._run(strip, *_OTHER)
            backed = [reading for reading in (careful, quick) if _letters(reading) == _letters(third)]
            careful = backed[0] if backed else doubted(careful)
        if 0.4 < confidence_of(careful) < 0.9 and _mostly_sure(careful):
            third = self._run(strip, *_OTHER)
            if confidence_of(third) > confidence_of(careful) and len(_letters(third)) >= len(
                _letters(careful)
            ):
                careful = (
                    third if confidence_of(quick) <= 0.9 or _letters(third) == _letters(quick) else careful
                )
        return doubted(careful) if misses_ink(strip, careful) else careful

    def _run(self, strip: Strip, height: int, pace: float) -> Reading:
        strip, dots = without_ellipsis(strip)
        rows, columns = strip.ink.shape
        height = LINE_HEIGHT if strip.textured else height
        natural = columns * height / rows
        if not strip.textured and columns >= 1.6 * rows:
            natural = np.clip(pace * _strokes(strip.ink), natural * pace / 16, natural * pace / 6)
            natural = max(natural, _LEAST_STROKES * pace * len(strip.glyphs()))
        return self._drawn(strip, height, round(natural)) + dots

    def _drawn(self, strip: Strip, height: int, width: int) -> Reading:
        rows, columns = strip.ink.shape
        width, margin = max(2, width), 0 if strip.textured else _MARGIN
        ink = cv2.resize(
            strip.ink, (width, height), interpolation=cv2.INTER_AREA if height < rows else cv2.INTER_CUBIC
        )
        sheet = np.ones((1, 3, LINE_HEIGHT, max(24, -(-(width + 2 * margin) // _STEP) * _STEP)), np.float32)
        top, left = (LINE_HEIGHT - height) // 2, (sheet.shape[3] - width) // 2
        sheet[0, :, top : top + height, left : left + width] = 1 - ink / 127.5
        steps = self._model.run(None, {"x": sheet})[0][0]
        if not strip.textured and strip.ink.max() >= INKED and baseline(strip.ink >= INKED) >= rows - 1:
            steps = self._decoder.without_descenders(steps)
        overhang = (columns - strip.box.width) / 2
        return trimmed(
            [
                Character(text, ((step + 0.5) * _STEP - left) * columns / width - overhang, confidence)
                for text, step, confidence in self._decoder.decode(steps)
            ]
        )


def _strokes(ink: Plane) -> float:
    """How many strokes a level line through the thick of the text crosses."""
    solid = ink > 110
    crossings = np.sort((solid[:, 1:] > solid[:, :-1]).sum(axis=1))
    return float(crossings[len(crossings) // 2 :].mean()) + 1


def _mostly_sure(reading: Reading) -> bool:
    return 3 * sum(character.confidence < 0.9 for character in reading) <= len(reading)


def _letters(reading: Reading) -> str:
    return text_of(reading).replace(" ", "").lower()


class Detector:
    """Finds lines on textures and pictures. Most screens never need it, so it loads on first use."""

    def __init__(self) -> None:
        self._model: Any = None
        self._lock = threading.Lock()  # one tile at a time bounds the memory too

    @staticmethod
    def tiles(area: PixelBox) -> list[PixelBox]:
        return [
            PixelBox(x, y, _TILE, _TILE).clip(area)
            for y in range(area.y, max(area.y + 1, area.bottom - _OVERLAP), _TILE - _OVERLAP)
            for x in range(area.x, max(area.x + 1, area.right - _OVERLAP), _TILE - _OVERLAP)
        ]

    def likelihood(self, tile: Pixels) -> Plane:
        """For each pixel, how likely it is to lie in the core of a line."""
        height, width = tile.shape[:2]
        padded = cv2.copyMakeBorder(tile, 0, -height % 32, 0, -width % 32, cv2.BORDER_REPLICATE)
        sheet = padded.transpose(2, 0, 1)[None].astype(np.float32) / 127.5 - 1
        with self._lock:
            self._model = self._model or open_detector()
            found = self._model.run(None, {"x": sheet})[0][0, 0, :height, :width]
        return np.asarray(found * 255, np.uint8)

    @staticmethod
    def lines(likelihood: Plane) -> list[PixelBox]:
        labels, stats = components((likelihood > 76).view(np.uint8))
        boxes = []
        for index, (x, y, width, height, _) in enumerate(stats.tolist()):
            area = np.s_[y : y + height, x : x + width]
            if min(width, height) >= 3 and likelihood[area][labels[area] == index + 1].mean() > 127:
                spread = round(0.4 * width * height / (width + height))  # the model marks a shrunken core
                boxes.append(PixelBox(x, y, width, height).grown(spread))
        return boxes
