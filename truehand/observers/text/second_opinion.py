"""Reads one doubtful line again, in ways that do not share the first reading's faults."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from truehand.model.errors import TruehandError
from truehand.model.frame import Frame
from truehand.model.screen import TextLine
from truehand.observers.text.boxes import read_box
from truehand.observers.text.ink import textured
from truehand.observers.text.joining import join
from truehand.observers.text.ppocr import PpocrRecogniser
from truehand.observers.text.recognition import Recogniser, without_icons
from truehand.observers.text.segmentation import survey
from truehand.observers.text.tesseract import TesseractRecogniser


class SecondOpinion:
    def __init__(self, recogniser: Recogniser, packs: Sequence[str]) -> None:
        self._recogniser, self._packs = recogniser, packs

    def of(self, frame: Frame, line: TextLine) -> TextLine:
        found = survey(frame, frame.box, (), line.box)
        strips = [strip for strip in found.strips if strip.box.overlaps(line.box)]
        if not strips or any(area.overlaps(line.box) for area in found.blind):
            around = line.box.grown(line.box.height).clip(frame.box)
            strips = [
                replace(textured(frame.crop(around), line.box.moved(-around.x, -around.y)), box=line.box)
            ]

        def opinion(recogniser: Recogniser) -> tuple[str, float]:
            lines = join([without_icons(strip, recogniser.reread(strip)) for strip in strips], frame)
            return _plain("".join(x.text for x in lines)), min((x.confidence for x in lines), default=0.0)

        text, confidence = opinion(self._recogniser)
        if text != _plain(line.text):
            return replace(line, confidence=min(line.confidence, 1 - confidence / 2))
        # One model agreeing with itself is worth its better score; only another engine is fresh evidence.
        confidence = max(confidence, line.confidence)
        if confidence < 0.95:  # So is ink that matches the reading shape for shape, at several sizes.
            exact = read_box(self._recogniser, frame, line.box.grown(4, 2))
            if exact.sure and _plain(exact.text) == text:
                confidence = max(confidence, min(each.confidence for each in exact.lines))
        if confidence < 0.97 and self._cross_check:
            with suppress(TruehandError):
                other, sure = opinion(self._cross_check)
                if other == text:
                    confidence = 1 - (1 - confidence) * (1 - 0.9 * sure)
        return replace(line, confidence=confidence)

    @cached_property
    def _cross_check(self) -> Recogniser | None:
        if isinstance(self._recogniser, PpocrRecogniser):
            for packs in (self._packs, self._packs[:1]):
                with suppress(TruehandError):
                    return TesseractRecogniser(packs)
        return None


def _plain(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())
