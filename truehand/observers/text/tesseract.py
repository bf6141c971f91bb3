"""Tesseract as a recogniser: for scripts that PP-OCR lacks, and for a second opinion."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from truehand.model.errors import TruehandError
from truehand.observers.text.recognition import Character, Reading, is_wide, trimmed
from truehand.observers.text.strips import Strip

_MARGIN, _DEADLINE = 16, 30
_BEST = 92
"""Tesseract's scores stop short of 100: about this much is what it gives a clean, right word."""


class TesseractRecogniser:
    batch = 16  # starting the program costs more than reading a line

    def __init__(self, packs: Sequence[str]) -> None:
        if not shutil.which("tesseract"):
            raise TruehandError(
                f"Tesseract is needed to read {', '.join(packs)}, but the tesseract program was not found.",
                "Install it, for example with `apt install tesseract-ocr`.",
            )
        os.environ.setdefault("OMP_THREAD_LIMIT", "1")
        import pytesseract

        installed = pytesseract.get_languages()
        if missing := [pack for pack in packs if pack not in installed]:
            packages = " ".join(f"tesseract-ocr-{pack.replace('_', '-')}" for pack in missing)
            raise TruehandError(
                f"Tesseract has no language pack for {', '.join(missing)}.",
                f"Install it, for example with `apt install {packages}`.",
            )
        self._languages = "+".join(packs)

    def read(self, strips: Sequence[Strip]) -> list[Reading]:
        return self._run(strips, 32)

    def reread(self, strip: Strip) -> Reading:
        return self._run([strip], 24)[0]

    def opinions(self, strip: Strip) -> Iterator[Reading]:
        return (self._run([strip], height)[0] for height in (32, 24, 40, 28))

    def _run(self, strips: Sequence[Strip], height: int) -> list[Reading]:
        """Set the strips one under another as a page, and deal its words back by their place."""
        import pytesseract

        scales = [height / len(strip.ink) for strip in strips]
        widths = [max(1, round(s.ink.shape[1] * scale)) for s, scale in zip(strips, scales, strict=True)]
        pitch = height + 2 * _MARGIN
        page = np.full((pitch * len(strips), max(widths) + 2 * _MARGIN), 255, np.uint8)
        for index, (strip, width) in enumerate(zip(strips, widths, strict=True)):
            top = index * pitch + _MARGIN
            ink = cv2.resize(strip.ink, (width, height), interpolation=cv2.INTER_CUBIC)
            page[top : top + height, _MARGIN : _MARGIN + width] = 255 - ink
        try:
            table = pytesseract.image_to_data(page, self._languages, "--psm 6 --dpi 300", timeout=_DEADLINE)
        except (RuntimeError, OSError) as error:
            raise TruehandError(f"Tesseract failed: {error}") from error

        readings: list[list[Character]] = [[] for _ in strips]
        for row in table.split("\n")[1:]:
            *numbers, word = row.split("\t")
            if not word.strip():
                continue
            left, y, span, tall, score = map(float, numbers[6:])
            index = min(int((y + tall / 2) // pitch), len(strips) - 1)
            reading, scale = readings[index], scales[index]
            start = (left - _MARGIN) / scale - (strips[index].ink.shape[1] - strips[index].box.width) / 2
            if reading and not (is_wide(reading[-1].text) and is_wide(word[0])):
                reading.append(Character(" ", start - 2, 1.0))
            pace, confidence = span / scale / len(word), min(max(score, 0) / _BEST, 0.99)
            reading += [Character(c, start + (i + 0.5) * pace, confidence) for i, c in enumerate(word)]
        return [trimmed(reading) for reading in readings]
