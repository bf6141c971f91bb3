"""Fields with habits of their own, and the one hold that the fields of a `fill` share."""

import asyncio

import pytest

from tests.scripted import ending, with_and_without_tree
from tests.scripted.programs import dialog
from truehand.model.geometry import Rect
from truehand.model.screen import WindowKind

BOOK = "{click: Book, expect: Booked}"
FILL = f"[{{fill: {{Payee: Ada, Amount: '12'}}}}, {BOOK}]"


def clicks(rig):
    return sum(each.kind == "click" for each in rig.sent)


@with_and_without_tree
def test_a_plain_form_takes_at_most_one_click_for_each_field(rig, ledger):
    assert (ending(rig.run(FILL)), ledger.booked) == ("verified", [("Ada", "12")]) and clicks(rig) <= 3


@with_and_without_tree
@pytest.mark.parametrize("name", ["payee", "amount"])
def test_a_value_that_is_taken_back_within_the_shared_hold_fails(rig, ledger, name):
    field = getattr(ledger, name)
    ledger.amount.commits = lambda text: (rig.later(0.15, lambda: field.set("7")), text)[1]
    assert (
        ending(rig.run("[{fill: {Payee: Ada, Amount: '12'}}, {click: Book}]")) == "failed read_back_differs"
    )
    assert ledger.booked == []


@with_and_without_tree
def test_a_value_that_is_reformatted_in_a_fill_is_read_again_and_not_typed_again(rig, ledger):
    ledger.amount.commits = lambda text: f"{float(text):.2f}"
    assert (ending(rig.run(FILL)), ledger.booked) == ("verified", [("Ada", "12.00")])
    assert "".join(each.what for each in rig.sent if each.kind == "key") == "Ada12"


@with_and_without_tree
def test_the_keyboard_ends_in_the_last_field_though_an_earlier_one_was_read_again(rig, ledger):
    ledger.amount.commits = lambda text: f"{float(text):.2f}"
    rig.run("[{fill: {Amount: '12', Payee: Ada}}, {type: ' King'}]")
    assert (ledger.amount.value, ledger.payee.value) == ("12.00", "Ada King")


@with_and_without_tree
def test_a_field_that_moves_during_a_fill_is_found_again(rig, ledger):
    def swap(text):
        label = next(
            each for each in ledger.window.controls if each.text == "Amount" and each.role == "label"
        )
        if text == "Ada":
            ledger.window.field("Other", label.place.x, ledger.amount.place.y)
            for control in (label, ledger.amount):
                control.place = control.place.moved(0, 190)
        return text

    ledger.payee.accepts = swap
    assert (ending(rig.run(FILL)), ledger.booked) == ("verified", [("Ada", "12")])


@with_and_without_tree
def test_a_spin_box_is_not_driven_to_its_limit_and_keeps_its_unit(rig, ledger):
    limits = []
    ledger.window.keys |= dict.fromkeys(("ctrl+end", "ctrl+home"), lambda: limits.append(True))
    ledger.amount.set("5 kg")
    ledger.amount.commits = lambda text: f"{text.removesuffix(' kg')} kg"
    assert ending(rig.run("{type: '12', into: Amount}")) == "verified"
    assert (ledger.amount.value, limits) == ("12 kg", [])


@with_and_without_tree
def test_a_mask_that_separators_upset_gets_the_digits_alone(rig, ledger):
    ledger.payee.commits = lambda text: (
        f"({text[:3]}) {text[3:6]}-{text[6:]}" if text.isdigit() else text if "(" in text else "(555) -1234"
    )
    assert ending(rig.run("{type: 555-123-4567, into: Payee}")) == "verified"
    assert ledger.payee.value == "(555) 123-4567"


@with_and_without_tree
def test_what_a_field_adds_to_complete_the_text_is_taken_out(rig, ledger):
    ledger.payee.accepts = lambda text: "Berlin" if text == "Ber" else text
    ledger.window.keys["delete"] = lambda: ledger.payee.set(ledger.payee.value[: ledger.payee.caret])
    assert ending(rig.run("{type: Ber, into: Payee}")) == "verified" and ledger.payee.value == "Ber"


@with_and_without_tree
@pytest.mark.parametrize(
    "entry", ["{fill: {Payee: Ber, Amount: '12'}}", "{type: Ber}, {type: '12', into: Amount}"]
)
def test_a_list_of_suggestions_is_closed_before_the_next_click(rig, ledger, entry):
    def suggest(text):
        if text == "Ber":
            place = ledger.payee.rect
            menu = rig.screen.open(
                "", Rect(place.x, place.bottom, 240, 60), app="Ledger", kind=WindowKind.MENU
            )
            menu.button("Berlin", 5, 5, lambda: (menu.close(), ledger.payee.set("Berlin")))
            ledger.window.keys["escape"] = menu.close
        return text

    ledger.payee.accepts, ledger.window.focus = suggest, ledger.payee
    assert (ending(rig.run(f"[{entry}, {BOOK}]")), ledger.booked) == ("verified", [("Ber", "12")])
    assert [each.what for each in rig.sent].count("escape") == 1


@with_and_without_tree
def test_a_text_field_that_holds_a_date_gets_the_next_one_as_written(rig, ledger):
    ledger.payee.set("05/06/2020")
    assert ending(rig.run("{type: 2027-03-04, into: Payee}")) == "verified"
    assert (ledger.payee.value, ledger.amount.value) == ("2027-03-04", "")


@pytest.mark.parametrize("value", ["", "Old"])
def test_a_label_that_floats_in_its_field_does_not_name_the_field_below(rig, ledger, value):
    inner = ledger.window.add("textbox", "", Rect(400, 40, 200, 44), value=value)
    ledger.window.label("Team", 404, 42)
    below = ledger.window.add("textbox", "", Rect(400, 90, 200, 44))
    assert ending(rig.run("{type: Sales, into: Team}")) == "verified"
    assert (inner.value, below.value) == ("Sales", "")


@with_and_without_tree
@pytest.mark.parametrize("shown", ["Team *", "*Team", "Team*:", "团队＊"])
def test_the_star_of_a_required_field_is_no_part_of_its_label(rig, ledger, shown):
    field = ledger.window.field(shown, 20, 260)
    assert ending(rig.run(f"{{type: Sales, into: {shown.strip('*＊: ')}}}")) == "verified"
    assert field.value == "Sales"


def test_the_star_of_unsaved_changes_still_counts_in_a_condition(rig, ledger):
    tab = ledger.window.label("*notes", 20, 260)
    ledger.book.on_click = lambda: tab.show("notes")
    assert ending(rig.run("{click: Book, expect: notes}")) == "verified"


def test_a_list_that_the_page_draws_late_is_closed_by_leaving_its_field(rig, ledger):
    team = ledger.window.field("Team", 30, 260)
    cover = ledger.window.add("label", "", team.place, visible=False)
    team.on_hover = lambda _: setattr(cover, "visible", ledger.window.focus is ledger.payee)
    ledger.payee.commits = lambda text: (cover.hide(), text)[1]
    assert ending(rig.run("{fill: {Payee: Ber, Team: Sales}}")) == "verified"
    assert (ledger.payee.value, team.value, cover.clicks) == ("Ber", "Sales", 0)


@pytest.mark.parametrize("rig", ["pixels"], indirect=True)
def test_a_box_in_a_calendar_is_not_taken_for_the_field_under_it(rig, ledger):
    team = ledger.window.field("Team", 30, 260)
    month = ledger.window.add("textbox", "", team.place.moved(4, 1), visible=False, value="March")
    ledger.payee.accepts = lambda text: (setattr(month, "visible", True), text)[1]
    ledger.payee.commits = lambda text: (month.hide(), text)[1]
    assert ending(rig.run("{fill: {Payee: Ber, Team: Sales}}")) == "verified"
    assert (team.value, month.value, month.clicks) == ("Sales", "March", 0)


def test_a_tick_box_that_comes_late_is_still_known_for_what_it_is(rig, ledger):
    weekly = ledger.window.tick_box("Weekly", 30, 260, visible=False)
    ledger.payee.accepts = lambda text: (rig.later(1.5, lambda: setattr(weekly, "visible", True)), text)[1]
    assert ending(rig.run("{fill: {Payee: A, Weekly: 'yes'}}")) == "verified" and weekly.checked


@with_and_without_tree
def test_a_list_that_is_slow_to_close_gets_no_escape(rig, ledger):
    def drop_down():
        menu = rig.screen.open("", Rect(140, 310, 240, 80), "Ledger", kind=WindowKind.MENU)
        menu.button("USD", 5, 5, lambda: rig.later(1.5, lambda: (currency.set("USD"), menu.close())))

    currency = ledger.window.field("Currency", 30, 240, "combobox", value="EUR", on_click=drop_down)
    assert ending(rig.run("{select: USD, from: Currency}")) == "verified"
    assert "escape" not in [each.what for each in rig.sent]


@with_and_without_tree
def test_a_number_field_that_keeps_home_and_end_for_itself_is_still_replaced(rig, ledger):
    ledger.amount.set("5")
    ledger.window.keys |= dict.fromkeys(("shift+home", "ctrl+shift+home"), lambda: None)
    rig.run("{type: '240', into: Amount}")
    assert ledger.amount.value == "240"


def test_a_namesake_in_another_window_is_not_taken_for_a_field_on_a_closed_tab(rig, ledger):
    form = dialog(rig.screen, "Entry", "Save", at=(380, 280), app="Ledger")
    team = form.field("Team", 10, 60)
    own = [each for each in form.controls if each.text == "Team"]
    other = ledger.window.field("Team", 30, 260, value="Sales")
    others = [each for each in ledger.window.controls if each.text == "Team"]

    def turn_page():
        for control in (*own, *others):
            control.visible = control in others

    for control in others:
        control.hide()
    form.button("More", 200, 10, turn_page)
    rig.run("[{type: Audit, into: Team}, {click: More}, {click: Save}]")
    assert (team.value, other.value, form.is_open) == ("Audit", "Sales", False)


def test_a_field_that_drops_what_is_typed_is_chosen_from(rig, ledger):
    chosen = []

    def drop_down():
        if team.clicks > 1:
            menu = rig.screen.open("", Rect(140, 330, 240, 60), "Ledger", kind=WindowKind.MENU)
            menu.button("Sales", 5, 5, lambda: (chosen.append("Sales"), team.set("Sales"), menu.close()))

    team = ledger.window.field("Team", 30, 260, on_click=drop_down, commits=lambda text: "".join(chosen))
    outcome = rig.run("{fill: {Team: Sales, Amount: '3'}}")
    assert (ending(outcome), team.value) == ("verified", "Sales")


def test_a_browsers_field_gets_no_home_or_end_which_a_number_field_would_take_for_its_limits(rig, ledger):
    rig.configure()
    ledger.window.app = "Chromium"
    ledger.amount.set("5")
    assert (ending(rig.run(FILL)), ledger.booked) == ("verified", [("Ada", "12")])
    assert not [
        each for each in rig.sent if each.kind == "chord" and ("end" in each.what or "home" in each.what)
    ]


@with_and_without_tree
@pytest.mark.parametrize("becomes", ["", "Old"])
def test_a_field_that_was_named_by_its_place_is_read_again_before_the_form_is_sent(rig, ledger, becomes):
    ledger.amount.accepts = lambda text: (ledger.payee.set(becomes), text)[1]
    first, second = ([field.rect.center.x, field.rect.center.y] for field in (ledger.payee, ledger.amount))
    outcome = rig.run(
        f"[{{type: Ada, into: {{at: {first}}}}}, {{type: '12', into: {{at: {second}}}}}, {BOOK}]"
    )
    assert (ending(outcome), ledger.booked) == ("failed read_back_differs", [])


@pytest.mark.parametrize("rig", ["pixels"], indirect=True)
def test_a_place_says_nothing_of_its_field_once_the_form_has_scrolled(rig, ledger):
    def scroll(_):
        for control in ledger.window.controls if ledger.payee.place.y > 0 else ():
            control.place = control.place.moved(0, -50)

    ledger.window.on_scroll = scroll
    ledger.amount.set("Other")
    place = [ledger.payee.rect.center.x, ledger.payee.rect.center.y]
    outcome = rig.run(f"[{{type: Ada, into: {{at: {place}}}}}, {{scroll: down, over: Urgent}}, {BOOK}]")
    assert ledger.booked == [("Ada", "Other")], outcome.message


@pytest.mark.parametrize("rig", ["pixels"], indirect=True)
def test_a_field_is_not_clicked_again_so_soon_that_it_makes_a_double_click(rig, ledger):
    times = []
    ledger.payee.on_click = lambda: times.append(asyncio.get_running_loop().time())
    assert ending(rig.run("{type: A, into: Payee}")) == "verified"
    first, second = times
    assert second - first > 0.5
