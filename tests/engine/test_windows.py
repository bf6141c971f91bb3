"""A name means the window that it fits best, and doubt is a refusal."""

import os

import pytest

from tests.scripted import ending, with_and_without_tree
from tests.scripted.programs import dialog
from truehand.model.geometry import Rect
from truehand.model.screen import WindowKind
from truehand.observers import processes

BOOK = "{click: Book, expect: Booked}"
LOOK_ALIKES = ["Ledger - TEST COPY", "notes on Ledger import"]


def twin(rig, title, app="Other", **options):
    pane = rig.screen.open(title, Rect(380, 200, 300, 200), app, **options)
    pane.button("Book", 20, 20, lambda: pane.label("Booked", 20, 100))
    return pane


def reached(rig):
    return {sent.window for sent in rig.sent}


@pytest.mark.parametrize("title", LOOK_ALIKES)
@pytest.mark.parametrize("app", ["Other", "Ledger"])
@pytest.mark.parametrize(
    "job",
    [BOOK, "{steps: [{click: {text: Book, window: Ledger}, expect: Booked}]}", "press: f5", "close: Ledger"],
)
def test_a_minimised_exact_match_beats_a_visible_look_alike(rig, ledger, title, app, job):
    ledger.window.visible = False
    twin(rig, title, app)
    assert rig.run(job).success == (job != "press: f5") and reached(rig) == {ledger.window}


@pytest.mark.parametrize("step", ["focus: Ledger", "{launch: 'true', window: Ledger}"])
def test_focus_and_launch_restore_the_exact_match(rig, ledger, step):
    ledger.window.visible = False
    twin(rig, "Ledger - TEST COPY")
    assert rig.run(step).success and rig.screen.focused is ledger.window


@pytest.mark.parametrize("title", ["notes on Ledger import", "Ledgers of 2020"])
def test_a_mention_in_a_title_is_enough_to_work_in_the_only_window_but_not_to_close_it(rig, ledger, title):
    ledger.window.close()
    pane = twin(rig, title)
    assert (ending(rig.run("close: Ledger")), rig.sent) == ("refused window_not_found", [])
    assert rig.run(f"[{{wait: {{window: Ledger}}}}, {BOOK}, {{close: Ledger}}]").success and not pane.is_open


def test_a_titles_first_words_close_nothing_if_another_begins_with_them(rig, ledger):
    ledger.window.close()
    twin(rig, "Ledger - 817", "Books"), twin(rig, "Ledger 2025", "Accounts")
    assert (ending(rig.run("close: Ledger")), rig.sent) == ("refused ambiguous", [])


@pytest.mark.parametrize("name", ["march.txt", "march", "Mousepad"])
def test_a_document_or_its_program_can_be_closed_by_name(rig, name):
    twin(rig, "*march.txt - Mousepad", "Mousepad")
    assert rig.run(f"close: {name}").success


@pytest.mark.parametrize(
    "step",
    [BOOK, "press: f5", "type: Ada", "scroll: down", "focus: Ledger", "close: Ledger", "{read: Payee, as: x}",
     "{launch: 'true', window: Ledger}"],
)  # fmt: skip
def test_two_programs_that_fit_equally_are_refused_and_listed(rig, step):
    twin(rig, "Ledger")
    outcome = rig.run(step)
    assert (ending(outcome), rig.sent) == ("refused ambiguous", [])
    assert '"Ledger" of Other, "Ledger" of Ledger' in outcome.message


def test_neither_of_two_such_programs_answers_a_condition(rig):
    twin(rig, "Ledger")
    assert not rig.run("wait: Ready").success and not rig.run("wait: {gone: Nothing}").success


@pytest.mark.parametrize("first", ["{focus: Other}", "{launch: 'true', new: true}"])
def test_the_program_that_the_run_chose_settles_a_tie(rig, first):
    panes = []
    rig.later(0 if "focus" in first else 1, lambda: panes.append(twin(rig, "Ledger")))
    assert rig.run(f"[{first}, {BOOK}]").success and reached(rig) == set(panes)


def test_working_in_a_look_alike_does_not_give_it_the_name(rig, ledger):
    twin(rig, "Ledger - TEST COPY")
    assert rig.run(f"[{{focus: TEST COPY}}, {BOOK}]").success and reached(rig) == {ledger.window}


def test_launching_a_look_alike_does_not_give_it_the_name(rig, ledger):
    rig.later(1, lambda: twin(rig, "notes on Ledger import", "true"))
    assert rig.run(f"[{{launch: 'true', new: true}}, {BOOK}]").success and reached(rig) == {ledger.window}


def test_a_better_window_takes_the_name_only_until_the_run_has_acted(rig, ledger):
    ledger.window.title, ledger.window.app = "notes on Ledger import", "Notes"
    panes = []
    rig.later(1, lambda: panes.append(twin(rig, "Ledger - March", "March")))
    rig.later(4, lambda: twin(rig, "Ledger").label("Late", 20, 150))
    job = f"[{{wait: {{window: March}}}}, {BOOK}, {{wait: {{text: Late, window: Other}}}}, {{press: f5}}]"
    rig.run(job)
    assert [sent.window for sent in rig.sent] == panes * 2


def test_a_window_keeps_its_name_when_its_title_changes(rig, ledger):
    twin(rig, "Ledger - TEST COPY")
    ledger.urgent.on_click = lambda: setattr(ledger.window, "title", "Urgent")
    ledger.window.app = "Tk"
    assert rig.run(f"[{{check: Urgent}}, {BOOK}]").success and reached(rig) == {ledger.window}


def test_a_dialog_with_its_programs_name_does_not_outrank_the_program(rig, ledger):
    ledger.window.title, ledger.window.app = "Ledger 2.1", "Tk"
    dialog(rig.screen, "Welcome", "OK", parent=ledger.window).title = "Ledger"
    assert rig.run(f"[{{click: OK, expect: {{gone: Welcome}}}}, {BOOK}]").success


@pytest.mark.parametrize("title", LOOK_ALIKES)
def test_a_look_alike_does_not_stand_in_for_a_hidden_or_closed_window(rig, ledger, title):
    twin(rig, title)
    ledger.window.visible = False
    assert ending(rig.run("wait: {window: Ledger}")) == "failed expectation_not_met"
    outcome = rig.run(f"[{{close: Ledger}}, {{wait: {{gone: {{window: Ledger}}}}}}, {BOOK}]")
    assert [ending(step) for step in outcome.steps] == ["verified", "verified", "refused window_not_found"]


@pytest.mark.parametrize("title", LOOK_ALIKES)
def test_a_look_alike_is_not_the_program_running(rig, ledger, title):
    ledger.window.close()
    twin(rig, title)
    assert ending(rig.run("{launch: 'true', window: Ledger}")) == "unverified no_window"


SPLASHES = {
    "declared": {"kind": WindowKind.SPLASH},
    "frameless": {"framed": False, "pid": os.getpid()},
    "unmanaged": {"kind": WindowKind.MENU, "framed": False, "pid": os.getpid()},
}


@pytest.fixture
def young(monkeypatch, rig):
    began = rig.loop.time()
    monkeypatch.setattr(processes, "age", lambda pid: rig.loop.time() - began)


@with_and_without_tree
@pytest.mark.usefixtures("young")
@pytest.mark.parametrize("splash", SPLASHES)
@pytest.mark.parametrize("starts", [True, False])
@pytest.mark.parametrize("step", ["{launch: 'true', window: Ledger}", "{wait: {window: Ledger}}"])
def test_a_splash_is_not_the_program_being_up(rig, ledger, splash, starts, step):
    ledger.window.close()

    def start():
        pane = rig.screen.open("Ledger", Rect(50, 50, 300, 120), "Starter", **SPLASHES[splash])
        pane.label("Loading", 20, 20)
        rig.later(3, pane.close)
        if starts:
            rig.later(2.5, lambda: twin(rig, "March - Ledger"))

    rig.later(0.5, start)
    outcome = rig.run(f"[{step}, {BOOK}]")
    assert (outcome.steps[0].status == "verified", outcome.success) == (starts, starts)


@pytest.mark.usefixtures("young")
def test_a_frameless_window_with_controls_or_of_an_old_program_is_no_splash(rig):
    twin(rig, "Kiosk", **SPLASHES["frameless"])
    rig.screen.open("Clock", Rect(50, 50, 300, 120), **SPLASHES["frameless"])
    assert rig.run("wait: {window: Kiosk}").success and not rig.run("wait: {window: Clock}").success
    rig.wait(15)
    assert rig.run("wait: {window: Clock}").success


def test_a_program_that_is_still_starting_is_not_started_again(rig):
    splash = rig.screen.open("Mail", Rect(50, 50, 300, 120), "true", kind=WindowKind.SPLASH)
    rig.later(3, lambda: [splash.close(), twin(rig, "Inbox", "true")])
    assert rig.run("{steps: [{launch: 'true'}]}").steps[0].already
