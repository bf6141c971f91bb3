"""Turns the recogniser's probabilities, one row for each step along a line, into characters."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from truehand.observers.text.components import Plane

_CAPITAL_I = re.compile(r"(?<![^\s(])l(?!bs?\b)(?=[ '’bcdfgmnpstvDP])|(?<=\b[A-Z])l\b|(?<=[A-Z]{2})l")
"""In most sans-serif fonts I and l are the same bar, and only spelling tells them apart."""
VARIANTS = {"−": "-", "–": "-", "￥": "¥", "￡": "£", "’": "'"}
"""Characters that pixels cannot tell from a plainer one, which means the same."""


class Decoder:
    def __init__(self, symbols: Sequence[str], traditional: bool) -> None:
        self._alphabet = ["", *symbols, " "]
        self._alike = _alike(self._alphabet)
        self._traditional = traditional
        self._v_and_y = self._alphabet.index("v"), self._alphabet.index("y")

    def without_descenders(self, steps: Plane) -> Plane:
        """Text that has none is drawn larger than the model expects, and its v then looks like a y."""
        v, y = self._v_and_y
        doubtful = steps[:, v] > 0.01
        steps[doubtful, v] += steps[doubtful, y]
        steps[doubtful, y] = 0
        return steps

    def decode(self, steps: Plane) -> list[tuple[str, float, float]]:
        """Greedy CTC. A character is as sure as its best step, and no surer than the blanks beside it."""
        best = steps.argmax(axis=1)
        nothing = steps[:, 0] + steps[:, -1]  # spacing never decides a match
        found: list[tuple[str, float, float]] = []
        doubt, start = 1.0, 0
        scripts = [_script(self._alphabet[symbol]) for symbol in set(best.tolist())]
        traditional = self._traditional or scripts.count("traditional") >= max(1, scripts.count("simplified"))
        for end in [*(np.flatnonzero(np.diff(best)) + 1).tolist(), len(best)]:
            symbol = int(best[start])
            text = self._alphabet[symbol]
            if text.strip():
                sure = float(steps[start:end, self._alike.get(symbol, [symbol])].sum(axis=1).max())
                if traditional and _script(text):
                    text, sure = self._traditional_form(steps[start + steps[start:end, symbol].argmax()])
                found.append((text, (start + end - 1) / 2, min(sure, doubt, 1.0)))
                doubt = 1.0
            else:
                quiet = nothing[start:end].copy()
                if start and self._alphabet[best[start - 1]].strip():
                    quiet[0] += steps[start, best[start - 1]]
                if end < len(best) and self._alphabet[best[end]].strip():
                    quiet[-1] += steps[end - 1, best[end]]
                doubt = min(doubt, float(quiet.min()))
                if steps[start:end, -1].max() > 0.15 and found and found[-1][0] != " ":
                    found.append((" ", (start + end - 1) / 2, 1.0))
            start = end
        while found and found[-1][0] == " ":
            found.pop()
        if found:
            found[-1] = (*found[-1][:2], min(found[-1][2], doubt))
        for bar in _CAPITAL_I.finditer("".join(text for text, _, _ in found)):
            found[bar.start()] = ("I", *found[bar.start()][1:])
        return found

    def _traditional_form(self, step: Plane) -> tuple[str, float]:
        """At screen sizes the model wavers between the two forms of a character, such as 刪 and 删."""
        second, first = np.argpartition(step, (-2, -1))[-2:].tolist()
        forms = {_script(self._alphabet[symbol]): self._alphabet[symbol] for symbol in (first, second)}
        if forms.keys() == {"simplified", "traditional"} and (self._traditional or step[second] > 0.02):
            return forms["traditional"], float(step[first] + step[second])
        return self._alphabet[first], float(step[first])


def _script(character: str) -> str | None:
    """The Chinese script that a character belongs to, if to one only."""
    simplified, traditional = (bool(character.encode(codec, "ignore")) for codec in ("gb2312", "big5"))
    if simplified == traditional or not "一" <= character <= "鿿":
        return None
    return "simplified" if simplified else "traditional"


def _alike(alphabet: Sequence[str]) -> dict[int, list[int]]:
    """Symbols that differ only in case or width: a doubt between them is no doubt about the label."""
    groups: dict[str, list[int]] = {}
    for index, text in enumerate(alphabet):
        plain = (
            chr(ord(text) - 0xFEE0)
            if "！" <= text <= "～"
            else {"…": ".", "。": "."}.get(text, VARIANTS.get(text, text))
        )
        if plain and ord(plain[0]) < 0x250:
            groups.setdefault(plain.lower(), []).append(index)
    alike = {index: group for group in groups.values() for index in group}
    bars = alphabet.index("I"), alphabet.index("l")
    return alike | {bar: [*alike[bar], other] for bar, other in (bars, bars[::-1])}
