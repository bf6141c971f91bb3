"""What a person does without thinking: scrolling to a target, and telling which of two is meant."""

import pytest

from tests.scripted import ending
from tests.scripted.programs import clicked, dialog
from truehand.model.geometry import Rect


@pytest.fixture
def page(ledger):
    """Ten notches long. The amount and the button are at its end."""
    at = [0]

    def scroll(notches):
        at[0] = max(0, min(10, at[0] + notches))
        ledger.status.show(f"Page {'x' * at[0]}")
        for control in ledger.window.controls:
            if control.text in ("Amount", "Book"):
                control.visible = at[0] == 10

    scroll(0)
    ledger.window.on_scroll = scroll
    ledger.window.add("scrollbar", "", Rect(645, 0, 12, 420))
    return at


def test_a_target_is_scrolled_into_view_with_the_wheel_on_the_bar(rig, ledger, page):
    outcome = rig.run("[{fill: {Payee: Ada, Amount: '5'}}, {click: Book, expect: Booked}]")
    assert ending(outcome) == "verified" and ledger.booked == [("Ada", "5")]
    assert {each.at.x for each in rig.sent if each.kind == "wheel"} == {671}


@pytest.mark.parametrize("entry", ["{fill: {Team: Sales}}", "{type: Sales, into: Team}"])
def test_a_dialog_is_scrolled_although_it_covers_its_window(rig, ledger, entry):
    form = dialog(rig.screen, "Details", parent=ledger.window)
    team = form.field("Team", 10, 90)
    form.add("scrollbar", "", Rect(365, 0, 12, 210))

    def scroll(notches):
        for control in (each for each in form.controls if each.text == "Team"):
            control.visible = notches > 0

    scroll(0)
    form.on_scroll = scroll
    assert (ending(rig.run(entry)), team.value) == ("verified", "Sales")


def test_a_search_that_finds_nothing_goes_back(rig, page):
    assert ending(rig.run("click: Nonesuch")) == "refused not_found"
    assert page == [0] and {each.kind for each in rig.sent} == {"wheel"}


def test_a_message_that_was_scrolled_past_proves_nothing(rig, ledger, page):
    old, scroll = ledger.window.label("Booked", 300, 300), ledger.window.on_scroll
    ledger.window.on_scroll = lambda notches: (scroll(notches), old.hide())
    ledger.book.on_click = lambda: old.show("Booked")
    assert ending(rig.run("{click: Book, expect: Booked}")) == "refused already_true"


def test_scrolling_is_not_taken_for_the_effect_of_a_dead_click(rig, ledger, page):
    ledger.window.button("Check", 300, 180)
    assert rig.run("[{click: Check}, {click: Book, expect: Booked}]").status == "unverified"


def test_a_numbered_match_is_not_scrolled_to(rig, page):
    assert ending(rig.run("click: {text: Book, index: 0}")) == "refused not_found"
    assert rig.sent == []


def test_a_page_that_did_not_move_has_no_end(rig):
    message = rig.run("{scroll: down, until: Zimmer}").message
    assert "nothing moved" in message and "the end" not in message


def test_the_dialog_that_blocks_a_window_is_meant(rig, ledger):
    question = dialog(rig.screen, "Sure?", "Book", at=(280, 230), parent=ledger.window)
    rig.run("click: Book")
    assert clicked(question) == ["Book"] and ledger.booked == []


def test_the_label_with_the_same_capitals_is_meant(rig, ledger):
    ledger.window.button("BOOK", 300, 180)
    assert ending(rig.run("{click: Book, expect: Booked}")) == "verified"


def test_twins_that_stand_still_are_refused_without_waiting(rig, ledger):
    ledger.window.button("Book", 300, 180)
    began = rig.loop.time()
    assert ending(rig.run("{timeout: 60s, steps: [{click: Book}]}")) == "refused ambiguous"
    assert rig.loop.time() - began < 5


def test_a_job_with_no_window_says_that_its_program_is_covered(rig):
    rig.screen.open("Mail", Rect(10, 30, 700, 450)).label("Inbox", 20, 20)
    assert '"Ledger" is covered by "Mail"' in rig.run("steps: [{click: Book}]").message
