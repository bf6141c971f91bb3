"""A condition that comes true proves the step only if nothing else can have made it so."""

import asyncio

import pytest

from tests.scripted import ending, on_every_desktop, with_and_without_tree
from tests.scripted.programs import UPDATER_RULE, dialog, updater
from truehand.model.geometry import Rect
from truehand.model.records import RunRequest
from truehand.model.screen import Listing, WindowKind

BOOK = "{click: Book, expect: Booked}"


def saving(rig):
    """A dialog whose Save is dead, and whose Cancel closes it."""
    pane = dialog(rig.screen, "Keep the entry", "Save", "Cancel", parent=rig.ledger.window)
    pane.controls[1].on_click = None
    return pane


@with_and_without_tree
@pytest.mark.parametrize("expect", ["{gone: Keep the entry}", "{gone: {window: Notice}}"])
def test_what_recovery_did_does_not_prove_the_step(rig, expect):
    pane = saving(rig)
    recovery = "on_failure: [{click: Cancel}], retries: 1, repeatable: true"
    outcome = rig.run(f"{{click: Save, expect: {expect}, timeout: 1s, {recovery}}}")
    assert (ending(outcome), pane.controls[1].clicks) == ("unverified other_cause", 1)


def test_what_recovery_did_does_not_let_a_wait_vouch(rig):
    saving(rig)
    wait = "{wait: {gone: Keep the entry}, timeout: 1s, retries: 1, on_failure: [{click: Cancel}]}"
    assert rig.run(f"[{{click: Save}}, {wait}]").status == "unverified"


def test_a_second_attempt_after_recovery_proves_itself(rig, ledger):
    def complain():
        dialog(rig.screen, "Busy", "OK", parent=ledger.window)
        ledger.answers("Booked")

    ledger.book.on_click = complain
    recovery = "on_failure: [{click: OK}], retries: 1, repeatable: true"
    outcome = rig.run(f"{{click: Book, expect: Booked, timeout: 1s, {recovery}}}")
    assert (ending(outcome), ledger.book.clicks) == ("verified", 2)


def popup_after_book(rig, *, own=True, then=str):
    def show():
        pane = updater(rig.screen, parent=rig.ledger.window if own else None)
        pane.controls[-1].on_click = lambda: (pane.close(), then())

    rig.configure(UPDATER_RULE)
    rig.ledger.book.on_click = lambda: rig.later(0.2, show)


@with_and_without_tree
@pytest.mark.parametrize("job", [BOOK, "[{click: Book}, {wait: Booked}]"])
def test_what_a_popup_rule_did_proves_nothing(rig, ledger, job):
    popup_after_book(rig, then=lambda: rig.later(0.1, lambda: ledger.status.show("Booked")))
    assert rig.run(job).status == "unverified"


@with_and_without_tree
@pytest.mark.parametrize(("own", "delay"), [(True, 0.9), (False, 0.1)])
def test_an_answer_that_is_not_the_popups_doing_still_proves(rig, ledger, own, delay):
    popup_after_book(rig, own=own, then=lambda: rig.later(delay, lambda: ledger.status.show("Booked")))
    assert ending(rig.run(BOOK)) == "verified"


@on_every_desktop
def test_what_the_person_did_proves_nothing(rig, ledger):
    other = ledger.window.button("Post", 300, 180, lambda: rig.later(3, lambda: ledger.status.show("Booked")))
    ledger.book.on_click = lambda: rig.later(0.5, lambda: rig.ports.person_clicks(other))
    assert ending(rig.run(BOOK)) == "unverified other_cause"


def test_a_person_who_works_elsewhere_takes_nothing_away(rig, ledger):
    elsewhere = rig.screen.open("Mail", Rect(690, 60, 70, 60)).button("Go", 2, 2)
    ledger.delay = 2
    rig.later(1, lambda: (rig.ports.person_clicks(elsewhere), rig.ports.person_moves(300, 300)))
    assert ending(rig.run(BOOK)) == "verified"


def test_a_file_that_another_run_wrote_proves_nothing(rig, ledger):
    ledger.answers()
    rig.configure(jobs={"other": {"steps": [{"command": ["touch", "out.txt"]}]}})
    running = rig.start("{click: Book, expect: {file: out.txt, min_size: 0}, timeout: 30s}")
    rig.wait(1)
    rig.finish(rig.engine.run(RunRequest(job="other")))
    assert ending(rig.finish(running)) == "unverified other_cause"


def test_an_earlier_runs_late_answer_proves_nothing(rig, ledger):
    ledger.delay = 3.5
    ledger.window.button("Post", 300, 180)
    assert rig.run("{click: Book, expect: Booked, timeout: 1s}").status == "unverified"
    assert ending(rig.run("{click: Post, expect: Booked}")) == "unverified other_cause"


def test_a_prompt_answer_proves_another_way_to_the_same_end(rig, ledger):
    ledger.window.keys["f5"], ledger.book.on_click = ledger.book.on_click, None
    assert rig.run("{click: Book, expect: Booked, timeout: 1s}").status == "unverified"
    assert ending(rig.run("{press: f5, expect: Booked}")) == "verified"


def test_a_dialog_that_gives_way_to_a_complaint_proves_nothing(rig, ledger):
    pane = saving(rig)
    failure = {"at": (300, 280), "parent": ledger.window}
    pane.controls[1].on_click = lambda: (pane.close(), dialog(rig.screen, "Could not save", "OK", **failure))
    outcome = rig.run("{click: Save, expect: {gone: Keep the entry}, timeout: 1s}")
    assert ending(outcome) == "unverified expectation_not_proven" and "Could not save" in outcome.message


def test_a_name_that_the_tree_leaves_out_is_not_new_for_being_uncovered(rig, ledger, monkeypatch):
    name, nodes = ledger.window.label("Reports", 300, 150), rig.ports.nodes

    async def without_it(window, **options):
        return Listing(node for node in await nodes(window, **options) or () if node.ref != str(name.id))

    monkeypatch.setattr(rig.ports, "nodes", without_it)
    rig.wait(0.5)
    pane = dialog(rig.screen, "Rename", parent=ledger.window, kind=WindowKind.DIALOG)
    pane.keys["escape"] = pane.close
    assert rig.run("{press: escape, expect: Reports, timeout: 1s}").status == "unverified"


@pytest.mark.parametrize("rig", ["pixels"], indirect=True)
@pytest.mark.parametrize(("stays", "ended"), [(0.4, "verified"), (0.15, "unverified expectation_withdrawn")])
def test_a_short_message_is_judged_from_its_pictures_however_late_they_are_read(rig, ledger, stays, ended):
    ledger.answers((0.1, "Booked"), (0.1 + stays, "Ready"))
    rig.when(lambda: rig.sent, lambda: setattr(rig.ports, "reading_takes", 1.0))
    assert ending(rig.run(BOOK)) == ended


def test_a_hold_without_pictures_is_not_called_a_withdrawal(rig, ledger, monkeypatch):
    frame, stalled = rig.ports.frame, asyncio.Event()

    async def stalling():
        if stalled.is_set():
            stalled.clear()
            await asyncio.sleep(2.5)
        return await frame()

    monkeypatch.setattr(rig.ports, "frame", stalling)
    ledger.answers((0.05, "Booked"), (3, "Ready"))
    rig.when(lambda: rig.sent, lambda: rig.later(1, stalled.set))
    outcome = rig.run("{click: Book, expect: Booked, hold: 1500ms}")
    assert ending(outcome) == "unverified hold_not_observed" and "did not stay" not in outcome.message


@with_and_without_tree
def test_a_label_that_gives_way_to_a_complaint_is_not_gone_for_good_reason(rig, ledger):
    ledger.answers("Booking failed")
    assert (
        ending(rig.run("{click: Book, expect: {gone: Ready}, timeout: 1s}"))
        == "unverified expectation_not_proven"
    )
