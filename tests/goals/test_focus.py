"""Which control the rules take a goal's keys to go to."""

import pytest

from truehand.goals.verifier.case import Action, Case, Item, Outline, Pane
from truehand.goals.verifier.rules import by_rules

TAB = Item("1", "todo.txt", "tab", ("focused", "selected"), window="w")
TEXT = Item("2", "", "textbox", ("editable", "focused", "multiline"), "call Ada", "w")


@pytest.mark.parametrize(("items", "feasible"), [((TAB, TEXT), True), ((TEXT, TAB), True), ((TAB,), False)])
def test_an_open_tab_that_claims_the_focus_does_not_take_it_from_the_text(items, feasible):
    scene = Outline((Pane("w", "todo.txt", focused=True),), items)
    case = Case(goal="Add stamps", sub_goal="Type it", scene=scene, action=Action("type", text="stamps"))
    assert by_rules(case).feasible is feasible
