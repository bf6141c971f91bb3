"""A value counts once the program has committed it, and for as long as it is still there to be submitted."""

import pytest

from tests.scripted import ending, with_and_without_tree
from truehand.model.geometry import Rect
from truehand.model.screen import WindowKind

BOOK = "{click: Book, expect: Booked}"
every_reader = pytest.mark.parametrize("rig", ["tree", "pixels", "eyes"], indirect=True)


@every_reader
@pytest.mark.parametrize(
    "entry",
    ["{type: '5', into: Amount}", "{fill: {Amount: '5', Payee: Ada}}", "{fill: {Payee: Ada, Amount: '5'}}"],
)
def test_a_value_that_the_field_drops_when_left_is_never_submitted(rig, ledger, entry):
    ledger.amount.commits = lambda text: "20"
    assert not rig.run(f"[{entry}, {BOOK}]").success and ledger.booked == []


@every_reader
def test_a_value_that_is_only_reformatted_is_the_same(rig, ledger):
    ledger.amount.commits = lambda text: f"{float(text):.2f}"
    outcome = rig.run(f"[{{type: '80', into: Amount}}, {BOOK}]")
    assert (ending(outcome), ledger.booked) == ("verified", [("", "80.00")])
    assert 'shows it as "80.00"' in outcome.steps[0].message


@every_reader
def test_the_keyboard_is_back_in_the_field_for_the_next_step(rig, ledger):
    assert rig.run("[{type: Ada, into: Payee}, {type: ' King'}]").steps[0].status == "verified"
    assert ledger.payee.value == "Ada King"


@with_and_without_tree
@pytest.mark.parametrize("submit", [BOOK, "{press: enter, expect: Booked}"])
def test_a_value_that_a_later_step_spoils_is_never_submitted(rig, ledger, submit):
    ledger.window.keys["enter"] = ledger.book.on_click
    ledger.urgent.on_click = lambda: ledger.amount.set("99")
    outcome = rig.run(f"[{{type: '12', into: Amount}}, {{check: Urgent}}, {submit}]")
    assert (ending(outcome), ledger.booked) == ("failed read_back_differs", [])
    assert [step.status for step in outcome.steps] == ["failed", "verified", "refused"]


@with_and_without_tree
def test_a_tick_that_typing_clears_is_never_submitted(rig, ledger):
    ledger.payee.on_click = lambda: setattr(ledger.urgent, "checked", False)
    assert not rig.run(f"[{{check: Urgent}}, {{type: Ada, into: Payee}}, {BOOK}]").success
    assert ledger.booked == []


@with_and_without_tree
def test_the_later_of_two_values_counts_and_a_submitted_form_may_empty(rig, ledger):
    ledger.window.button("Next", 300, 180, lambda: ledger.status.show("Next entry"))
    steps = (
        "{type: Bo, into: Payee}, {type: Ada, into: Payee}, {click: Book}, {click: Next, expect: Next entry}"
    )
    assert (ending(rig.run(f"[{steps}]")), ledger.booked) == ("verified", [("Ada", "")])


@with_and_without_tree
def test_a_list_of_suggestions_is_left_open_for_the_job_to_choose_from(rig, ledger):
    def suggest(text):
        if text == "Ber":
            menu = rig.screen.open("", Rect(140, 98, 240, 50), app="Ledger", kind=WindowKind.MENU)
            menu.button("Berlin", 5, 5, lambda: (menu.close(), ledger.payee.set("Berlin")))
        return text

    ledger.payee.accepts = suggest
    assert ending(rig.run(f"[{{type: Ber, into: Payee}}, {{click: Berlin}}, {BOOK}]")) == "verified"
    assert ledger.booked == [("Berlin", "")] and "tab" not in [each.what for each in rig.sent]


@with_and_without_tree
@pytest.mark.parametrize("value", ["12 High St\tFlat 3", "12 High St\nFlat 3", "Leeds\r"])
@pytest.mark.parametrize(
    "step", ["{type: '{v}', into: Payee}", "{type: '{v}'}", "{fill: {Amount: '1', Payee: '{v}'}}"]
)
def test_a_tab_or_line_break_in_data_is_refused_before_any_input(rig, value, step):
    assert (ending(rig.run(step, variables={"v": value})), rig.sent) == ("refused cannot_type", [])


def test_a_line_break_in_a_file_of_values_is_data(rig):
    (rig.folder / "entry.json").write_text('{"Payee": "Ada\\nKing"}')
    assert (ending(rig.run("{fill: entry.json}")), rig.sent) == ("refused cannot_type", [])


def test_a_line_break_in_data_goes_into_a_field_of_several_lines(rig, ledger):
    ledger.payee.multiline = True
    assert ending(rig.run("{type: '{v}', into: Payee}", variables={"v": "Ada\r\nKing"})) == "verified"
    assert ledger.payee.value == "Ada\nKing"


def test_a_line_break_in_data_does_not_follow_a_tab_to_another_field(rig, ledger):
    ledger.payee.multiline = True
    outcome = rig.run('{type: "Ada\\t{v}", into: Payee}', variables={"v": "1\n2"})
    assert (ending(outcome), rig.sent) == ("refused cannot_type", [])


def test_a_line_break_that_the_job_has_is_a_key(rig, ledger):
    ledger.window.keys["enter"] = ledger.book.on_click
    outcome = rig.run('{type: "{v}\\n", into: Payee, expect: Booked}', variables={"v": "Ada"})
    assert (ending(outcome), ledger.booked) == ("verified", [("Ada", "")])


@with_and_without_tree
@pytest.mark.parametrize(
    ("text", "editor", "ended"),
    [
        ("if x:\\ngo", str, "verified"),
        ("say(1)", str, "verified"),
        ("if x:\\ngo", lambda value: value.replace("\ng", "\n  g"), "failed read_back_differs"),
        ("say(1", lambda value: value + ")" * value.endswith("("), "failed read_back_differs"),
    ],
)
def test_what_an_editor_adds_at_the_caret_is_noticed(rig, ledger, text, editor, ended):
    field = ledger.window.focus = ledger.payee
    field.multiline, insert = True, field.insert

    def assisted(character):
        insert(character)
        behind = len(field.value) - field.caret
        closes = editor(field.value).startswith(field.value)
        field.value = editor(field.value)
        field.caret = field.anchor = field.caret if closes else len(field.value) - behind

    field.insert = assisted
    assert ending(rig.run(f'{{type: "{text}"}}')) == ended


@with_and_without_tree
@pytest.mark.parametrize("key", ["\\t", "\\n"])
def test_the_value_before_a_key_in_the_text_is_read_back_first(rig, ledger, key):
    ledger.window.keys["enter"], ledger.amount.commits = ledger.book.on_click, lambda text: "20"
    assert ending(rig.run(f'[{{type: "5{key}", into: Amount}}, {BOOK}]')) == "failed read_back_differs"
    assert ledger.booked == []


@with_and_without_tree
def test_enter_in_the_text_does_not_submit_a_spoilt_value(rig, ledger):
    ledger.window.keys["enter"], ledger.payee.on_click = ledger.book.on_click, lambda: ledger.amount.set("99")
    assert not rig.run('[{type: "45", into: Amount}, {type: "Lamp\\n", into: Payee, expect: Booked}]').success
    assert ledger.booked == []


@with_and_without_tree
def test_a_form_may_empty_after_enter_in_the_text(rig, ledger):
    ledger.window.keys["enter"] = ledger.book.on_click
    ledger.window.button("Next", 300, 180, lambda: ledger.status.show("Next entry"))
    steps = '{type: "4", into: Amount}, {type: "Ada\\n", into: Payee, expect: Booked}'
    assert ending(rig.run(f"[{steps}, {{click: Next, expect: Next entry}}]")) == "verified"


@with_and_without_tree
def test_a_value_that_outlasts_a_click_is_still_watched(rig, ledger):
    ledger.window.button("Add", 300, 180, lambda: ledger.status.show("Added"))
    ledger.payee.on_click = lambda: ledger.amount.set("10")
    steps = "{type: '50', into: Amount}, {click: Add, expect: Added}, {type: Ada, into: Payee}"
    assert not rig.run(f"[{steps}, {BOOK}]").success and ledger.booked == []


def test_a_value_typed_at_the_caret_is_watched_too(rig, ledger):
    ledger.window.focus, ledger.amount.commits = ledger.amount, lambda text: "20"
    assert not rig.run(f"[{{type: '5'}}, {{press: tab}}, {BOOK}]").success and ledger.booked == []


@with_and_without_tree
def test_an_editor_that_opened_in_place_is_not_left_before_its_enter(rig, ledger):
    def edit():
        field = ledger.window.focus = ledger.window.field("Name", 300, 260)
        ledger.window.keys |= {"tab": field.hide, "enter": lambda: ledger.status.show(f"Now {field.value}")}

    ledger.window.button("Rename", 300, 180, edit)
    outcome = rig.run("[{click: Rename}, {type: Budget, into: Name}, {press: enter, expect: Now Budget}]")
    assert ending(outcome) == "verified"
