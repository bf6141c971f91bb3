"""Wrong actions, made by rule from right ones. Nobody has checked that each is really wrong.

A classifier could tell "File" from a stray word without reading the sub-goal. So most wrong actions use a
control that was right for another sub-goal, and each right action also comes with a sub-goal that it is
wrong for.
"""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from truehand.goals.learned.examples import Example
from truehand.goals.verifier.case import POINTING, Case, Item
from truehand.model.text import label_key

_ABSENT_SHARE = 0.25


def wrong_actions(examples: Sequence[Example], seed: int = 0) -> list[Example]:
    """Nothing crosses from one program to another, so a program can be held out cleanly."""
    by_program: dict[str, list[Example]] = defaultdict(list)
    for example in examples:
        if example.right and example.reasonable and example.case.item:
            by_program[example.program].append(example)
    made: list[Example] = []
    for program, rights in by_program.items():
        maker = _Maker([each.case for each in rights], random.Random(f"{seed} {program}"))
        made += [
            replace(example, source=source, case=case, feasible=feasible, reasonable=reasonable)
            for example in rights
            for source, case, feasible, reasonable in maker.spoil(example.case)
        ]
    return made


class _Maker:
    def __init__(self, rights: Sequence[Case], chance: random.Random) -> None:
        self._chance = chance
        self._serving: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._clicked: dict[str, str] = {}
        for case in rights:
            assert case.item
            self._serving[case.goal, case.sub_goal].add(label_key(case.item.text))
            if case.action.do in POINTING and "editable" not in case.item.states:
                self._clicked[label_key(case.item.text)] = case.item.text

    def spoil(self, case: Case) -> Iterator[tuple[str, Case, bool | None, bool | None]]:
        assert case.item
        choose, own = self._chance.choice, self._serving[case.goal, case.sub_goal]
        shown = {label_key(item.text): item for item in case.scene.items if item.text.strip()}
        others = [item for key, item in shown.items() if key not in own]
        controls = [item for item in others if label_key(item.text) in self._clicked]
        if controls and case.action.do == "type":
            yield "type_into_control", _aimed(case, choose(controls)), False, False
        elif controls:
            yield "other_control", _aimed(case, choose(controls)), case.action.do in POINTING or None, False
        if words := [
            item for item in others if item not in controls and sum(map(str.isalpha, item.text)) > 1
        ]:
            yield "other_text", _aimed(case, choose(words)), None, False
        rivals = [
            (goal, sub_goal)
            for (goal, sub_goal), labels in self._serving.items()
            if label_key(case.item.text) not in labels
            and labels & shown.keys()
            and sub_goal.isascii() == case.sub_goal.isascii()  # or the language would give it away
        ]
        if rivals:
            goal, sub_goal = choose(rivals)
            yield "other_sub_goal", replace(case, goal=goal, sub_goal=sub_goal), True, False
        absent = [text for key, text in self._clicked.items() if key not in shown]
        if absent and self._chance.random() < _ABSENT_SHARE:
            yield "absent", replace(case, action=replace(case.action, element=choose(absent))), False, None


def _aimed(case: Case, item: Item) -> Case:
    return replace(case, action=replace(case.action, element=item.id))
