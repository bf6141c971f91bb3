"""What a verifier is shown and what it answers: plain values, which the journal keeps as JSON."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

THRESHOLD = 0.85
"""A candidate runs unasked only above this confidence."""

POINTING = ("click", "double_click", "right_click")
ON_ELEMENTS = (*POINTING, "check", "uncheck", "select", "read", "describe", "drag", "hover")
VERBS = (
    *(*ON_ELEMENTS, "type", "press", "scroll", "launch", "focus", "close", "fill", "files", "point"),
    *("menu", "choose_file", "wait"),
)


@dataclass(frozen=True, slots=True)
class Item:
    """An element on the screen."""

    id: str
    text: str
    role: str = ""
    """Empty where there is no accessibility tree."""
    states: tuple[str, ...] = ()
    value: str | None = None
    window: str = ""
    """Its window's id."""
    caption_of: str = ""
    """Without a tree, the role of the field that this text is the label of."""

    @property
    def kind(self) -> str:
        return self.role or self.caption_of or "text"

    def __str__(self) -> str:
        value = f' = "{self.value}"' if self.value is not None else ""
        states = f" ({', '.join(self.states)})" if self.states else ""
        return f'{self.kind} "{self.text}"{value}{states}'


@dataclass(frozen=True, slots=True)
class Pane:
    """A window."""

    id: str
    title: str
    app: str = ""
    kind: str = "normal"
    focused: bool = False
    blocked: bool = False
    """A modal dialog keeps input from it."""


@dataclass(frozen=True, slots=True)
class Outline:
    """The screen in words."""

    windows: tuple[Pane, ...] = ()
    """Topmost first."""
    items: tuple[Item, ...] = ()

    def item(self, item_id: str) -> Item | None:
        return next((item for item in self.items if item.id == item_id), None)

    def pane(self, pane_id: str) -> Pane | None:
        return next((pane for pane in self.windows if pane.id == pane_id), None)


@dataclass(frozen=True, slots=True)
class Action:
    do: str
    """One of `VERBS`."""
    element: str = ""
    """An item's id; for `focus`, `close` and `press`, a window's."""
    text: str = ""
    """What is typed, pressed, chosen or launched; for a click, the keys that are held."""


@dataclass(frozen=True, slots=True)
class Attempt:
    """An earlier action of the same goal."""

    action: str
    """As `Case.action_text` gave it."""
    status: str
    sent: bool = False
    changed: bool = False
    """Whether the screen's text or windows differed afterwards."""
    sets: bool = False
    """It set a value, so doing it again does no harm."""
    commits: bool = False
    """It may have made the program do something for good."""
    entered: str = ""
    """What it typed or chose."""
    into: str = ""
    """That field's label."""


@dataclass(frozen=True, slots=True)
class Case:
    goal: str
    sub_goal: str
    scene: Outline
    action: Action
    history: tuple[Attempt, ...] = ()
    facts: tuple[str, ...] = ()
    """Values that the observers have read for this goal."""
    confirm: tuple[str, ...] = ()
    """The words of `guards.confirm`."""

    @property
    def item(self) -> Item | None:
        return self.scene.item(self.action.element)

    @property
    def pane(self) -> Pane | None:
        """The window that would get the input."""
        named = self.scene.pane(self.item.window if self.item else self.action.element)
        return named or next((pane for pane in self.scene.windows if pane.focused), None)

    @property
    def focused(self) -> Item | None:
        """The control that keys would go to, where the tree says. A current tab may claim the focus too."""
        items = (item for item in self.scene.items if self.pane and item.window == self.pane.id)
        claims = (item for item in items if "focused" in item.states)
        return min(claims, key=lambda item: (item.role == "tab", "editable" not in item.states), default=None)

    @property
    def action_text(self) -> str:
        """Without ids, such as `type "Ada" into textbox "Payee"`."""
        action, item, pane = self.action, self.item, self.scene.pane(self.action.element)
        place = f'{item.kind} "{item.text}"' if item else action.element
        place = f'window "{pane.title}"' if pane else place
        if action.do in (*POINTING, "read") or not action.text:
            return f"{action.do} {place}"
        if action.do == "drag":
            goal = self.scene.item(action.text)
            return f'drag {place} to "{goal.text if goal else action.text}"'
        link = {"type": "into", "select": "from", "choose_file": "with"}.get(action.do, "in")
        return f'{action.do} "{action.text}"' + (f" {link} {place}" if place else "")

    @property
    def state_text(self) -> str:
        """Each window with what it shows, the one that would get the input first."""
        panes = sorted(self.scene.windows, key=lambda pane: pane != self.pane)
        return "\n".join(
            f'{pane.kind} "{pane.title}": '
            + "; ".join(str(i) for i in self.scene.items if i.window == pane.id)
            for pane in panes
        )


@dataclass(frozen=True, slots=True)
class Rating:
    feasible: bool
    reasonable: bool
    safe: bool
    confidence: float
    """That the action should run: 0 if any of the three is false."""
    reason: str
    by: str = "rules"
    caution: str | None = None
    """Why a person must approve it, however good it is."""


@dataclass(frozen=True, slots=True)
class Opinion:
    """A classifier's two probabilities."""

    feasible: float
    reasonable: float


class Classifier(Protocol):
    async def __call__(self, case: Case) -> Opinion:
        """Raises `TruehandError` if it has no answer."""
