"""What has happened so far on the way to a goal, and what of it the model is told."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from truehand.goals.models.replies import MOST_CHECKS, MOST_SUB_GOALS, at_most
from truehand.goals.verifier.case import Attempt, Scene
from truehand.goals.words import demands_of
from truehand.model.outcome import Json

_LIKE_FAILURES = 3
_HISTORY_TOLD, _ITEMS_TOLD, _LONGEST_ITEM = 12, 250, 300
_CANDIDATES, _SPARE_STAGES, _SPARE_CHARACTERS = 3, 2, 30


@dataclass(slots=True, eq=False)
class Deed:
    """An action that was taken, and what the observers saw of it."""

    do: str
    attempt: Attempt
    step: Json | None
    """As a job would have it; None if its target has no lasting name."""
    label: str = ""
    """The words for what it set off."""
    about: str = ""
    """The labels and the window that it had to do with."""
    entered: dict[str, str] = field(default_factory=dict)
    """Values by the field that they were put in."""
    client: int | None = None
    appeared: list[str] = field(default_factory=list)
    """Text that was new afterwards, outside fields and menus."""
    message: str = ""
    secret: bool = False


@dataclass(slots=True)
class Tracker:
    goal: str
    deeds: list[Deed] = field(default_factory=list)
    facts: dict[str, str] = field(default_factory=dict)
    """What `read` found, by its variable."""
    impressions: list[str] = field(default_factory=list)
    """What a vision model described. It is never typed."""
    failures: Counter[str] = field(default_factory=Counter)
    """By verb, in this sub-goal."""
    wrong_values: dict[str, str] = field(default_factory=dict)
    """Why, by the field that does not hold what was entered."""
    note: str = ""

    @property
    def history(self) -> tuple[Attempt, ...]:
        return tuple(deed.attempt for deed in self.deeds)

    @property
    def worn_out(self) -> list[str]:
        return [verb for verb, count in self.failures.items() if count >= _LIKE_FAILURES]

    def add(self, deed: Deed, *, worked: bool) -> None:
        self.deeds.append(deed)
        if worked:
            self.failures.clear()
        else:
            self.failures[deed.do] += 1

    def briefing(self, scene: Scene) -> Json:
        told: Json = {"goal": self.goal, "screen": screen_in_words(scene)}
        history = [f"{d.attempt.action}: {d.message}"[:_LONGEST_ITEM] for d in self.deeds[-_HISTORY_TOLD:]]
        extras = {
            "history": history,
            "facts": list(self.facts.values()),
            "impressions": self.impressions[-_HISTORY_TOLD:],
            "use_another_method_than": self.worn_out,
            "note": self.note,
        }
        return told | {key: value for key, value in extras.items() if value}

    def limits(self, scene: Scene) -> Json:
        """What a reply can sensibly hold. A small model goes on until the schema stops it."""
        demands = demands_of(self.goal)
        stages = max(len(demands.deeds) + len(demands.topics), len(demands.values) // 2) + _SPARE_STAGES
        ids = [each.id for each in scene.windows] + [each.id for each in scene.items[:_ITEMS_TOLD]]
        given = at_most(len(self.goal) + sum(map(len, self.facts.values())) + _SPARE_CHARACTERS)
        return {
            "sub_goals": {"maxItems": min(stages, MOST_SUB_GOALS)},
            "final_check": {"maxItems": min(stages, MOST_CHECKS)},
            "candidates": {"maxItems": _CANDIDATES},
            "element": {"enum": [*ids, ""]},
            **dict.fromkeys(("text", "target", "value", "window"), given),
        }


def screen_in_words(scene: Scene) -> list[Json]:
    items = scene.items[:_ITEMS_TOLD]
    return [
        {"id": pane.id, "title": pane.title, "kind": pane.kind}
        | {state: True for state in ("focused", "blocked") if getattr(pane, state)}
        | {"elements": [f"{item.id} {item}"[:_LONGEST_ITEM] for item in items if item.window == pane.id]}
        for pane in scene.windows
    ]


def differences(before: Scene, after: Scene) -> tuple[bool, list[str]]:
    """Whether anything but the focus changed, and which texts are new outside fields and menus."""

    def contents(scene: Scene) -> Counter[object]:
        items = (
            (i.window, i.text, i.value, tuple(s for s in i.states if s != "focused")) for i in scene.items
        )
        return Counter([*items, *((pane.id, pane.title) for pane in scene.windows)])

    old = {(item.window, item.text) for item in before.items}
    menus = {pane.id for pane in after.windows if pane.kind == "menu"}
    new = [i for i in after.items if (i.window, i.text) not in old and i.window not in menus]
    return contents(before) != contents(after), [item.text for item in new if "editable" not in item.states]
