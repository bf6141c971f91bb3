"""Steps while they are being written, and what is known of the texts in them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from truehand.config.writing import free_name
from truehand.model.geometry import Point
from truehand.model.screen import Element, Window
from truehand.model.text import squeezed
from truehand.recorder.wording import shared_length


@dataclass(slots=True, eq=False)
class Draft:
    keys: dict[str, Any]
    window: Window
    scope: str | None
    start: float
    end: float
    at: Point | None = None
    element: Element | None = None
    """What was clicked, or the field that was typed into."""
    notes: list[str] = field(default_factory=list)
    clicks: int = 0
    sure: bool = False
    """It reads its own result back, and needs no later expectation."""
    decisive: float | None = None
    """When the gesture began that did its work, if others led up to that."""

    @property
    def verb(self) -> str:
        return next(iter(self.keys))

    @property
    def acted(self) -> float:
        return self.start if self.decisive is None else self.decisive

    @property
    def label(self) -> str:
        """Of what it clicks."""
        return self.element.text if self.element and self.verb in ("click", "double_click", "menu") else ""

    @property
    def texts(self) -> list[str]:
        """What it types or chooses, other than secrets."""
        keys = self.keys
        values = [
            keys.get("type"),
            keys.get("select"),
            keys.get("choose_file"),
            *keys.get("fill", {}).values(),
        ]
        return [value for value in values if isinstance(value, str)]


def joined(drafts: Sequence[Draft], keys: dict[str, Any], *, sure: bool = False) -> Draft:
    """One step in place of several."""
    first, last = drafts[0], drafts[-1]
    notes = list(dict.fromkeys(note for draft in drafts for note in draft.notes))
    return replace(
        last,
        keys=keys,
        window=first.window,
        scope=first.scope,
        start=first.start,
        decisive=last.acted,
        notes=notes,
        clicks=0,
        sure=sure,
    )


class Secrets:
    """The passwords of one recording. They are held only to be kept out of it."""

    def __init__(self, job: str) -> None:
        self._job = job
        self._names: dict[str, str] = {}

    def __contains__(self, text: str) -> bool:
        return text in self._names

    def name_for(self, text: str, label: str = "") -> str:
        if text not in self._names:
            kind = free_name(label if len(label) <= 24 else "", fallback="password")
            self._names[text] = free_name(f"{self._job}-{kind}", self._names.values())
        return self._names[text]

    def hidden_in(self, text: str, mask: str) -> str:
        """A short or plain password, such as "admin" in "admin@example.org", is there by chance."""
        for secret in self._names:
            if len(secret) >= 6 and not secret.isalpha():
                text = text.replace(secret, mask)
        return text

    def given_away_by(self, text: str) -> bool:
        """Also a part or a misreading. A word that a password merely contains, such as "Password", is not."""
        seen = squeezed(text)
        for secret in self._names:
            hidden = squeezed(secret)
            if len(hidden) >= 4 and hidden in seen and (secret in text or not secret.isalpha()):
                return True
            odd = not text.replace(" ", "").rstrip(":：").isalpha()
            if odd and shared_length(text, secret) >= max(5, 0.7 * len(hidden)):
                return True
        return False
