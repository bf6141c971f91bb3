"""The texts round an element by which it can be told from its twins."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from truehand.engine.locate.content import SURE
from truehand.engine.locate.describe.trial import same_window
from truehand.model.screen import Element
from truehand.model.text import label_key
from truehand.observers.controls.fusion import is_field
from truehand.policies import layout
from truehand.policies.steady_text import is_wordy, tells_time, tidy

LONGEST_LABEL = 60


class Landmarks:
    """Labels that are in the element's window once. Words come before figures, and then the nearest."""

    def __init__(self, element: Element, others: Sequence[Element]) -> None:
        self._rect = rect = element.rect
        self.texts = [e for e in others if e.source != "accessibility" and same_window(e, element)]
        """All that were read there, fit or not."""
        counts = Counter(label_key(text.text) for text in self.texts)
        self.all = [
            replace(text, text=tidy(text.text))
            for text in self.texts
            if counts[label_key(text.text)] == 1 and _is_fit(text) and not text.rect.overlaps(rect)
        ]
        self.all.sort(key=lambda text: (not has_letters(text), layout.gap(text.rect, rect)))

    def that_it_is(self, relation: str) -> list[Element]:
        return [text for text in self.all if layout.stands(self._rect, relation, text.rect)]

    def row_keys(self) -> list[Element]:
        """A row is known by its first cell."""
        return sorted(self.that_it_is("right_of"), key=lambda text: (not has_letters(text), text.rect.x))


def has_letters(text: Element) -> bool:
    return any(map(str.isalpha, text.text))


def _is_fit(text: Element) -> bool:
    steady = is_wordy(text.text) and not tells_time(text.text) and not (text.node and is_field(text.node))
    return steady and len(text.text.strip()) <= LONGEST_LABEL and text.confidence >= SURE and not text.cut
