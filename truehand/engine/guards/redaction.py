"""The one place where secrets and sensitive windows are taken out of whatever leaves the engine."""

from __future__ import annotations

import json
import re
from collections import deque
from collections.abc import Callable, Collection, Sequence
from dataclasses import fields, is_dataclass, replace
from difflib import SequenceMatcher
from enum import Enum
from typing import Any, TypeVar

from truehand.model.frame import Pixels, window_on
from truehand.model.geometry import PixelBox, Rect
from truehand.model.payloads import WindowInfo
from truehand.model.screen import Element, Window
from truehand.model.windows import DASHBOARD_TITLE, belongs_to, is_dashboard, is_named, place_in, window_info
from truehand.observers.sight import Look

T = TypeVar("T")
MASK = "••••••"
_NOT_TEXT = frozenset(
    {
        "run_id",
        "job",
        "path",
        "action",
        "reason",
        "method",
        "source",
        "state",
        "id",
        "trigger",
        "parent",
        "kind",
        "identity",
    }
    | {"pictures", "picture", "picture_boxes", "started_at", "finished_at", "expires_at", "timings", "rule"}
)
_SHORTEST_FRAGMENT, _LONGEST_HARMLESS = 5, 16


class Redactor:
    def __init__(self, sensitive: Callable[[], Sequence[str]]) -> None:
        self._sensitive = sensitive
        self._secrets: list[str] = []
        self._telling: re.Pattern[str] | None = None
        self._places: deque[tuple[Window, Rect]] = deque(maxlen=64)

    @property
    def hides_anything(self) -> bool:
        return bool(self._secrets or self._sensitive())

    @property
    def knows_secrets(self) -> bool:
        return bool(self._secrets)

    def learn(self, secret: str) -> None:
        if secret not in self._secrets:
            self._secrets.append(secret)
            parts = {part for each in self._secrets for form in _forms(each) for part in _telling_parts(form)}
            self._telling = re.compile("|".join(map(re.escape, sorted(parts, key=len, reverse=True))), re.I)

    def typed_in(self, window: Window, rect: Rect) -> None:
        """A secret went here, and a misreading of it would not be recognised."""
        self._places.append((window, rect))

    def is_sensitive(self, look: Look, window: Window) -> bool:
        if look.snapshot.windows is None:  # Any part of the screen may be one.
            return bool(self._sensitive())
        return DASHBOARD_TITLE in window.title or belongs_to(look.stack, window, self._sensitive())

    def value(self, value: T) -> T:
        """A copy of a dataclass or a JSON value without secrets."""
        telling = self._telling
        return rewritten(value, lambda text: telling.sub(MASK, text)) if telling else value

    def document(self, value: Any) -> Any:
        """`value`, for JSON that a job wrote: there a key or a number may be a secret too."""
        if isinstance(value, dict):
            return {self.document(key): self.document(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.document(item) for item in value]
        if type(value) in (int, float) and self.value(str(value)) != str(value):
            return MASK
        return self.value(value)

    def concealed(self, look: Look) -> set[str]:
        """What has been read in sensitive windows, and nowhere else."""
        inside: set[str] = set()
        outside: set[str] = set()
        for window in look.stack if self._sensitive() else ():
            read = look.already_read([window])
            texts = {window.title, *(e.text for e in read), *(e.node.value or "" for e in read if e.node)}
            (inside if self.is_sensitive(look, window) else outside).update(texts)
        return inside - outside - {""}

    def window(self, window: Window) -> WindowInfo:
        info = window_info(window)
        return replace(info, title=MASK) if is_named(window, self._sensitive()) else info

    def element(self, look: Look, element: Element) -> Element | None:
        """The element as it may be shown; None in a sensitive window."""
        if element.window and self.is_sensitive(look, element.window):
            return None
        in_place = any(place.contains(element.rect.center) for place in self._secret_places(look))
        node, element = element.node, replace(element, parts=())
        if node and node.value and (in_place or self.gives_away(node.value)):
            element = replace(element, node=replace(node, value=MASK))
        if (in_place and element.source == "ocr") or self.gives_away(element.text):
            return replace(element, text=MASK, centers=())
        return element

    def texts(self, look: Look, elements: Sequence[Element]) -> list[str]:
        return [shown.text for element in elements if (shown := self.element(look, element)) and shown.text]

    async def picture(self, look: Look, area: Rect) -> Pixels:
        box = look.pixels(area)
        windows = [window for window in look.stack if window.visible and window.outer.overlaps(area)]
        masked = [w.outer for w in windows if self.is_sensitive(look, w) and not is_dashboard(w)]
        if self._secrets:
            masked += self._secret_places(look)
            masked += [e.rect.grown(3) for e in await look.elements(windows) if self.gives_away(e.text)]
            masked += [_title_bar(window) for window in windows if self.gives_away(window.title)]
        return _blacked_out(
            _without_dashboard(look, box, windows), box, [look.pixels(rect) for rect in masked]
        )

    def _secret_places(self, look: Look) -> list[Rect]:
        return [place_in(rect, then, now) for then, rect in self._places if (now := look.window(then.id))]

    def gives_away(self, text: str) -> bool:
        """Also a part or a misreading of a secret."""
        seen = text.casefold().replace(" ", "")
        for secret in self._secrets:
            hidden = secret.casefold().replace(" ", "")
            runs = SequenceMatcher(None, seen[:500], hidden[:500], autojunk=False).get_matching_blocks()
            shared = sum(run.size for run in runs if run.size >= 2)
            if hidden in seen or shared >= max(_SHORTEST_FRAGMENT, 0.7 * len(hidden)):
                return True
        return False


def rewritten(value: T, rewrite: Callable[[str], str]) -> T:
    """A copy of a dataclass or a JSON value, with every text for people rewritten."""

    def copy(part: Any) -> Any:
        if isinstance(part, str) and not isinstance(part, Enum):
            return rewrite(part)
        if is_dataclass(part) and not isinstance(part, type):
            names = [field.name for field in fields(part) if field.name not in _NOT_TEXT]
            return replace(part, **{name: copy(getattr(part, name)) for name in names})
        if isinstance(part, dict):
            return {key: copy(item) for key, item in part.items()}
        return type(part)(map(copy, part)) if isinstance(part, list | tuple) else part

    result: T = copy(value)
    return result


def without_quotes(text: str, concealed: Collection[str]) -> str:
    """Messages put whatever they take from the screen in quotes."""
    for quote in concealed:
        text = text.replace(f'"{quote}"', f'"{MASK}"')
    long = [quote for quote in concealed if len(quote) >= _SHORTEST_FRAGMENT]
    return re.sub(r'"[^"]*"', lambda q: f'"{MASK}"' if any(each in q[0] for each in long) else q[0], text)


def _forms(secret: str) -> set[str]:
    """A table is kept as JSON, and a message may quote one line of a program's output."""
    escaped = (json.dumps(secret, ensure_ascii=ascii_only)[1:-1] for ascii_only in (False, True))
    return {secret, *escaped, *(line for line in secret.splitlines() if len(line) >= _SHORTEST_FRAGMENT)}


def _telling_parts(secret: str) -> set[str]:
    """A field may cut a secret short at either end, and so may a message."""
    shortest = min(len(secret), _LONGEST_HARMLESS, max(_SHORTEST_FRAGMENT, round(0.7 * len(secret))))
    lengths = {*range(shortest, min(len(secret), 256)), len(secret)}
    return {part for length in lengths for part in (secret[:length], secret[-length:])}


def _without_dashboard(look: Look, box: PixelBox, windows: Sequence[Window]) -> Pixels:
    """It often fills the screen behind the program that is driven, so what lies on top of it stays."""
    pixels, hiding = look.frame.crop(box), False
    for window in reversed(windows):
        part = look.pixels(window.outer).clip(box)
        hiding = hiding or is_dashboard(window)
        if hiding and part.area:
            window_on(pixels, box, part)[:] = 40 if is_dashboard(window) else look.frame.crop(part)
    return pixels


def _title_bar(window: Window) -> Rect:
    return Rect.from_edges(window.outer.x, window.outer.y, window.outer.right, window.rect.y)


def _blacked_out(pixels: Pixels, box: PixelBox, parts: Sequence[PixelBox]) -> Pixels:
    for part in parts:
        if part.overlaps(box):
            window_on(pixels, box, part.clip(box))[:] = 40
    return pixels
