"""Examples from made-up menus."""

from truehand.goals.learned.examples import Example
from truehand.goals.learned.synthetic import wrong_actions
from truehand.goals.verifier.case import Action, Case, Item, Outline, Pane

COMMANDS = {
    "Zoom In": "Make it larger",
    "Font": "Use another typeface",
    "Find": "Search for a word",
    "Colour": "Paint it red",
    "Settings": "Change the preferences",
    "Help": "Read the manual",
    "Picture": "Put in a photo",
    "Date": "Put in the day and month",
}


def case_of(label: str, sub_goal: str, program: str = "editor", shown=(*COMMANDS, "Ready")) -> Case:
    items = tuple(Item(f"e{number}", text, window="w") for number, text in enumerate(shown))
    scene = Outline((Pane("w", program, program, focused=True),), items)
    return Case(sub_goal, sub_goal, scene, Action("click", f"e{list(shown).index(label)}"))


def right(case: Case) -> Example:
    return Example(source="verified", program=case.pane.app, feasible=True, reasonable=True, case=case)


def examples_for(*programs: str) -> list[Example]:
    rights = [
        right(case_of(label, wish, program)) for program in programs for label, wish in COMMANDS.items()
    ]
    return rights + wrong_actions(rights)
