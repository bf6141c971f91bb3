"""A yes is for what the person saw, and no key presses a destructive button without one."""

from contextlib import closing

import pytest

from tests.scripted import ending, from_pixels, on_every_desktop, with_and_without_tree
from tests.scripted.programs import clicked, dialog
from tests.scripted.rig import Rig
from truehand.engine.run.attempt import Attempt
from truehand.model.geometry import Rect
from truehand.model.screen import WindowKind

DELETE = "{click: Delete, expect: Booked}"
AHEAD = "[{approve: 'Delete it?'}, {click: Delete, expect: Booked, approved: true}]"


def arrange(rig):
    rig.ledger.book.text = "Delete"
    return rig.ledger.window.label("Record 17", 400, 40)


@pytest.fixture
def record(rig):
    return arrange(rig)


def answer(rig, approved=True, after=3):
    rig.wait(after)
    (question,) = rig.engine.approvals.pending()
    rig.engine.approvals.answer(question.id, approved)


def questions(rig):
    return sum(data["state"] == "waiting" for data in rig.data("approval"))


@on_every_desktop
@pytest.mark.parametrize("again", [True, False])
@pytest.mark.parametrize(
    ("job", "options"),
    [
        (DELETE, {}),
        (AHEAD, {}),
        ("{press: f8, irreversible: true}", {}),
        ("{type: x, irreversible: true}", {}),
        ("{click: Urgent}", {"stepwise": True}),
    ],
)
def test_another_record_needs_another_yes(rig, record, job, options, again):
    run = rig.start(job, **options)
    rig.wait(1)
    record.show("Record 18")
    answer(rig)
    rig.wait(3)
    assert rig.sent == []
    answer(rig, again)
    outcome = rig.finish(run)
    assert (bool(rig.sent), outcome.reason == "approval_denied", questions(rig)) == (again, not again, 2)


@pytest.mark.parametrize("tree", [True, False])
@pytest.mark.parametrize("job", [DELETE, AHEAD, "{press: f8, irreversible: true}"])
@pytest.mark.slow
def test_a_change_counts_up_to_the_last_look(tmp_path, monkeypatch, tree, job):
    look = Attempt.look
    monkeypatch.setattr(Attempt, "look", lambda self: rig.ports.on_call("look") or look(self))
    for moment in range(1, 200):
        with closing(Rig(tmp_path, tree=tree)) as rig:
            record, calls = arrange(rig), []
            run = rig.start(job)
            answer(rig)
            rig.ports.on_call = calls.append
            rig.when(lambda calls=calls, n=moment: len(calls) == n, lambda r=record: r.show("Record 18"))
            rig.finish(run)
            if rig.sent:
                assert "look" not in calls[moment - 1 : calls.index("gesture")]
                return
    pytest.fail("The input was never sent.")


def _other_value(rig, rows):
    rig.ledger.payee.set("Bo")


def _other_selection(rig, rows):
    rows[0].highlighted, rows[1].highlighted = False, True


def _other_row(rig, rows):
    rig.ledger.book.place = rig.ledger.book.place.moved(0, 40)


def _other_order(rig, rows):
    rows[0].text, rows[1].text = rows[1].text, rows[0].text


@with_and_without_tree
@pytest.mark.parametrize("change", [_other_value, _other_selection, _other_row, _other_order])
def test_values_selection_and_rows_are_part_of_what_was_shown(rig, ledger, record, change):
    rows = [ledger.window.label("Ada", 400, 188, highlighted=True), ledger.window.label("Eve", 400, 228)]
    run = rig.start(DELETE)
    rig.wait(1)
    change(rig, rows)
    answer(rig)
    assert (ending(rig.finish(run)), rig.sent, questions(rig)) == ("refused approval_expired", [], 2)


@with_and_without_tree
def test_the_window_behind_a_dialog_is_part_of_it(rig, ledger, record):
    record.place = record.place.moved(100, 0)
    dialog(rig.screen, "Are you sure?", "Erase", parent=ledger.window)
    run = rig.start("click: Erase")
    rig.wait(1)
    record.show("Record 18")
    answer(rig)
    assert (ending(rig.finish(run)), rig.sent) == ("refused approval_expired", [])


def _clock(rig):
    label = rig.ledger.window.label("", 400, 380)
    for second in range(50):
        rig.later(second, lambda s=second: label.show(f"12:00:{s:02}"))


def _notification(rig):
    def show():
        pane = rig.screen.open("Mail", Rect(390, 60, 250, 60), kind=WindowKind.NOTIFICATION)
        rig.later(9, pane.close)

    rig.later(1, show)


def _terminal(rig):
    rig.later(1, lambda: rig.screen.open("Terminal", Rect(390, 60, 250, 90)))


def _caret(rig):
    rig.later(1, lambda: setattr(rig.ledger.window, "focus", rig.ledger.payee))
    rig.later(2, lambda: setattr(rig.ledger.payee, "caret_lit", True))


def _moved(rig):
    rig.later(1, lambda: setattr(rig.ledger.window, "rect", rig.ledger.window.rect.moved(30, 10)))


@with_and_without_tree
@pytest.mark.parametrize("job", [DELETE, AHEAD])
@pytest.mark.parametrize("happening", [_clock, _notification, _terminal, _caret, _moved])
def test_what_is_no_change_of_content_does_not_ask_twice(rig, record, job, happening):
    happening(rig)
    rig.wait(0.3)
    run = rig.start(job)
    answer(rig)
    assert (ending(rig.finish(run)), questions(rig)) == ("verified", 1)


@from_pixels
def test_a_change_under_a_notification_is_not_missed(rig, record):
    _notification(rig)
    run = rig.start(DELETE)
    rig.later(2, lambda: record.show("Record 18"))
    answer(rig)
    assert (ending(rig.finish(run)), rig.sent) == ("refused approval_expired", [])


@pytest.mark.parametrize("job", ["{click: Delete, retries: 3}", AHEAD])
@pytest.mark.parametrize("ignored", [False, True])
def test_a_window_that_never_rests_is_refused(rig, record, job, ignored):
    rig.configure(stability={"ignore": [record.rect.grown(20).as_tuple()] if ignored else []})
    for second in range(60):
        rig.later(second, lambda n=second: record.show(f"Record {n}"))
    run = rig.start(job)
    for _ in range(1 if ignored else 3):
        answer(rig, after=4)
    assert (ending(rig.finish(run)) == "refused approval_outdated", bool(rig.sent)) == (not ignored, ignored)


def test_a_question_that_answers_for_no_later_step_lets_the_screen_change(rig, record):
    run = rig.start("[{approve: 'Signed in?'}, {check: Urgent}]")
    rig.later(1, lambda: record.show("Welcome"))
    answer(rig)
    assert rig.finish(run).success


@pytest.mark.parametrize("approved", [True, False])
@pytest.mark.parametrize(
    ("focus", "step"),
    [
        ("book", "press: enter"),
        ("book", "press: space"),
        ("book", 'type: "\\n"'),
        ("book", 'type: " "'),
        ("amount", 'type: "12\\t "'),
        ("amount", '{type: "12\\t\\n", into: Amount}'),
        ("payee", "press: enter"),
        ("payee", '{type: "Ada\\n", into: Payee}'),
    ],
)
def test_a_key_that_presses_delete_waits_for_a_yes(rig, ledger, record, focus, step, approved):
    ledger.window.focus, ledger.book.default = getattr(ledger, focus), focus == "payee"
    run = rig.start(step)
    rig.wait(3)
    assert ledger.book.clicks == 0
    rig.screen.open("Terminal", Rect(690, 60, 70, 90))
    answer(rig, approved)
    rig.finish(run)
    assert (ledger.book.clicks, questions(rig)) == (approved, 1)


def test_each_record_that_keys_delete_needs_its_own_yes(rig, ledger, record):
    ledger.window.focus, ledger.book.on_click = ledger.book, lambda: record.show("Record 18")
    run = rig.start('type: "  "')
    answer(rig)
    answer(rig, False)
    rig.finish(run)
    assert ledger.book.clicks == 1


def test_a_calculator_takes_digits_while_a_button_has_the_focus(rig, ledger):
    ledger.window.focus = ledger.book
    rig.run("type: 12+3")
    assert ([each.what for each in rig.sent][:4], ledger.book.clicks) == (list("12+3"), 0)


def test_text_is_not_typed_at_a_button(rig, ledger):
    ledger.window.focus = ledger.book
    assert (ending(rig.run("type: Harbour Freight")), rig.sent) == ("refused no_focus", [])
    assert not rig.run('{type: "1\\tHarbour Freight", into: Amount}').success and ledger.book.clicks == 0


def test_spaces_in_a_field_ask_neither_a_person_nor_for_a_fresh_tree(rig, ledger, record, monkeypatch):
    asked, nodes = [], rig.ports.nodes
    monkeypatch.setattr(
        rig.ports, "nodes", lambda window, fresh=False, within=None: asked.append(fresh) or nodes(window)
    )
    ledger.book.default = True
    assert rig.run("{type: a b c d e f g h, into: Payee}").success and asked and not any(asked)


def test_enter_is_not_sent_while_the_tree_does_not_say_what_it_would_press(rig, ledger, record):
    ledger.window.focus, ledger.window.silent = ledger.book, [ledger.window.rect]
    outcome = rig.run("press: enter")
    assert not outcome.success and not rig.sent and "does not say what" in repr(outcome)


RULE = "popups: [{name: cleaner, when: Old files found, steps: [{click: Remove}]}]"


def cleaner(rig, at=(385, 290), **options):
    rig.configure(RULE)
    rig.wait(0.3)
    pane = dialog(rig.screen, "Old files found", "Remove", at=at, **options)
    rig.wait(1)
    return pane


@pytest.mark.parametrize("denied", [True, False])
def test_a_rule_that_got_no_yes_does_not_ask_again_until_its_popup_has_gone(rig, denied):
    pane = cleaner(rig)
    if denied:
        answer(rig, False)
    rig.wait(300)
    assert (questions(rig), clicked(pane)) == (1, [])
    pane.close()
    pane = cleaner(rig)
    answer(rig)
    rig.wait(3)
    assert clicked(pane) == ["Remove"]


@with_and_without_tree
def test_jobs_and_other_rules_go_on_while_a_rule_waits_for_a_person(rig):
    pane = cleaner(rig)
    outcome = rig.run("[{type: Ada, into: Payee}, {click: Book, expect: Booked}]")
    assert outcome.success and clicked(pane) == []
    answer(rig)
    rig.wait(3)
    assert clicked(pane) == ["Remove"] and rig.screen.focused is rig.ledger.window


@pytest.mark.parametrize("job", ["{click: Book, expect: Booked}", "press: f5", "{steps: [{press: f5}]}"])
def test_a_job_that_the_popup_is_in_the_way_of_waits_for_the_answer(rig, ledger, job):
    pane = cleaner(rig, at=(30, 60), parent=ledger.window)
    run = rig.start(job)
    answer(rig, after=30)
    rig.finish(run)
    assert [sent.window for sent in rig.sent] == [pane, ledger.window]


def test_a_rule_that_is_stopped_while_it_waits_leaves_the_input_free(rig):
    cleaner(rig).close()
    rig.engine.stop("a command")
    rig.wait(1)
    rig.engine.resume()
    assert rig.run("{click: Book, expect: Booked}").success
