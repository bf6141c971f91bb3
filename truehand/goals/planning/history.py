"""What has been done on the way to a goal, what the observers saw of it, and what the model is told."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from truehand.goals.observing import Observation
from truehand.goals.verifier.case import Attempt, Case, Item, Outline
from truehand.model.outcome import Json, Status, StepResult
from truehand.model.screen import Window
from truehand.policies.proof import UNCHECKED

SETTING = ("type", "check", "uncheck", "select", "fill")
_HISTORY_TOLD, _ITEMS_TOLD, _LONGEST_LINE, _LONGEST_FIELD = 40, 400, 300, 2000


@dataclass(frozen=True, slots=True)
class Entry:
    """A value that a form holds."""

    label: str
    value: str
    kind: str = "field"
    """Or `text` for several lines, `secret`, `tick`, `added` for a tag, or `file` for an attachment."""
    window: int = 0
    options: tuple[str, ...] | None = field(default=None, compare=False)
    """For a drop-down list, what it offers, as far as that is known."""

    def __str__(self) -> str:
        value = "••••••" if self.kind == "secret" else self.value[:_LONGEST_LINE]
        lead = self.label.rstrip(":： ") or {"file": "Attached", "added": "Added"}.get(self.kind, "Text")
        return f"{lead}: {value}" if self.kind == "tick" else f'{lead}: "{value}"'


@dataclass(slots=True, eq=False)
class Taken:
    """An action, filled in as it is prepared, sent and observed."""

    case: Case
    step: Json
    lasting: bool
    """The step would find its target another day."""
    effect: str | None = None
    """What the model says that it does for good."""
    label: str = ""
    window: Window | None = None
    before: Observation | None = None
    after: Observation | None = None
    activates: bool = False
    sends: bool = False
    approved: bool = False
    follows: Taken | None = None
    """The sending action whose question or last page this one answers."""
    form: list[Entry] = field(default_factory=list)
    """What the program held just before it."""
    rows_to_come: list[list[str]] = field(default_factory=list)
    """The other rows whose button the plan is to press. A yes to this one covers them."""
    result: StepResult = field(default_factory=lambda: StepResult(action="", status=Status.SKIPPED))
    attempt: Attempt = field(default_factory=lambda: Attempt("", ""))
    entered: dict[str, str] = field(default_factory=dict)
    """Values by their fields' labels."""
    complaint: str | None = None
    message: str = ""

    @property
    def do(self) -> str:
        return self.case.action.do

    @property
    def client(self) -> int | None:
        return self.window.client if self.window else None

    @property
    def went_well(self) -> bool:
        return self.result.status.good or self.result.reason == UNCHECKED

    @property
    def chain(self) -> list[Taken]:
        return [*(self.follows.chain if self.follows else ()), self]


@dataclass(slots=True)
class History:
    goal: str
    actions: list[Taken] = field(default_factory=list)
    facts: dict[str, str] = field(default_factory=dict)
    """What `read` found, by its name."""
    documents: dict[str, list[list[str]]] = field(default_factory=dict)
    """The rows of each file that the model was shown. A line of prose is a row of one cell."""
    folders: dict[Path, list[str]] = field(default_factory=dict)
    """The files in each folder from which one was chosen."""
    lists: dict[str, Entry] = field(default_factory=dict)
    """Each drop-down list as it was last read, by its label."""
    impressions: list[str] = field(default_factory=list)
    """What a vision model described."""
    screens: list[Outline] = field(default_factory=list)
    note: str = ""

    @property
    def attempts(self) -> tuple[Attempt, ...]:
        return tuple(each.attempt for each in self.actions)

    @property
    def inputs(self) -> list[Taken]:
        return [each for each in self.actions if each.attempt.sent]

    @property
    def typed(self) -> list[str]:
        return [value for each in self.actions for value in each.entered.values() if value.strip()]

    @property
    def ever_shown(self) -> set[str]:
        """Outside fields."""
        items = (item for screen in self.screens for item in screen.items if "editable" not in item.states)
        return {item.text for item in items} | {w.title for screen in self.screens for w in screen.windows}

    def briefing(self, outline: Outline) -> Json:
        done = [f"{each.attempt.action}: {each.message}"[:_LONGEST_LINE] for each in self.actions]
        extras = {
            "documents": {name: ["\t".join(row) for row in rows] for name, rows in self.documents.items()},
            "history": done[-_HISTORY_TOLD:],
            "facts": list(self.facts.values()),
            "names_of_facts": list(self.facts),
            "impressions": self.impressions[-_HISTORY_TOLD:],
            "note": self.note,
        }
        told = {"goal": self.goal, "screen": screen_in_words(outline)}
        return told | {key: value for key, value in extras.items() if value}


def screen_in_words(outline: Outline) -> list[Json]:
    items = outline.items[:_ITEMS_TOLD]
    return [
        {"id": pane.id, "title": pane.title, "kind": pane.kind}
        | {state: True for state in ("focused", "blocked") if getattr(pane, state)}
        | {
            "elements": [
                f"{item.id} {item}"[: _LONGEST_FIELD if item.value else _LONGEST_LINE]
                for item in items
                if item.window == pane.id
            ]
        }
        for pane in outline.windows
    ]


def differs(before: Outline, after: Outline) -> bool:
    """In anything but the focus."""

    def contents(outline: Outline) -> Counter[object]:
        items = ((i.window, i.text, i.value, frozenset(i.states) - {"focused"}) for i in outline.items)
        return Counter([*items, *((pane.id, pane.title) for pane in outline.windows)])

    return contents(before) != contents(after)


def new_items(before: Outline, after: Outline) -> list[Item]:
    """What shows more often than it did, outside fields and menus."""
    old = Counter((item.window, item.text) for item in before.items if "editable" not in item.states)
    menus, new = {pane.id for pane in after.windows if pane.kind == "menu"}, list[Item]()
    for item in after.items:
        if "editable" not in item.states and item.window not in menus and item.text.strip():
            old[item.window, item.text] -= 1
            new += [item] if old[item.window, item.text] < 0 else []
    return new
