"""In a dense window only a part is read. What was left unread never decides a step."""

import pytest

from tests.scripted import ending, with_and_without_tree
from tests.scripted.programs import UPDATER_RULE, overlay

BOOK = "{click: Book, expect: Booked}"


@pytest.fixture
def calls(rig):
    rig.ports.dense, made = True, []
    rig.ports.on_call = made.append
    return made


@with_and_without_tree
def test_a_form_is_filled_and_sent_without_one_whole_reading(rig, ledger, calls):
    outcome = rig.run(f"[{{type: Ada, into: Payee}}, {{click: Urgent}}, {BOOK}]")
    assert (ending(outcome), ledger.booked) == ("verified", [("Ada", "")])
    assert "skim" in calls and "read" not in calls


@with_and_without_tree
def test_only_what_came_and_went_is_reported(rig, ledger, calls):
    changes = rig.run(BOOK).steps[0].changes
    assert (changes.appeared, changes.disappeared) == (("Booked",), ("Ready",))


@with_and_without_tree
def test_a_complaint_is_read_although_no_step_asked_for_it(rig, ledger, calls):
    ledger.book.on_click = lambda: (ledger.book.hide(), ledger.status.show("Error: the disk is full"))
    assert not rig.run("{click: Book, expect: {gone: Book}, timeout: 1}").success


@with_and_without_tree
def test_an_old_complaint_that_was_never_read_is_not_new(rig, ledger, calls):
    ledger.status.show("Error: the disk is full")
    ledger.book.on_click = ledger.book.hide
    assert ending(rig.run("{click: Book, expect: {gone: Book}}")) == "verified"


@with_and_without_tree
def test_an_overlay_is_dismissed_without_one_whole_reading(rig, ledger, calls):
    rig.configure(UPDATER_RULE)
    rig.wait(1)
    calls.clear()
    twin = ledger.window.button("Remind me", 450, 30)
    choice = overlay(ledger.window, "New version ready", "Remind me")
    rig.wait(2)
    assert (choice.clicks, twin.clicks, rig.popups()) == (1, 0, ["seen", "dismissed"])
    assert "read" not in calls
