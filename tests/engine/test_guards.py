"""The emergency stop, what is allowed, approvals and rehearsals."""

from datetime import UTC, datetime

import pytest

from tests.scripted import ending, without_window_list
from tests.scripted.programs import UPDATER_RULE, updater

BOOK = "{click: Book, expect: Booked}"
LONG = f"{{type: {'x' * 200}, into: Payee, pace: human}}"


def answer(rig, approved):
    rig.wait(3)
    (question,) = rig.engine.approvals.pending()
    rig.engine.approvals.answer(question.id, approved)
    return question.effect


@pytest.mark.parametrize(
    "stop",
    [
        lambda rig: [rig.ports.person_presses("f9") for _ in range(5)],
        lambda rig: rig.ports.person_moves(0, 0),
        lambda rig: rig.engine.stop("a command"),
    ],
    ids=["key", "corner", "call"],
)
def test_the_emergency_stop_ends_every_run_and_holds_until_resume(rig, stop):
    running, queued = rig.start(LONG), rig.start(LONG)
    rig.wait(0.8)
    stop(rig)
    stopped_at = rig.loop.time()
    assert ending(rig.finish(running)) == ending(rig.finish(queued)) == "cancelled emergency_stop"
    rig.wait(60)
    assert ending(rig.run(BOOK)) == "refused stopped" and rig.sent[-1].time < stopped_at + 0.1
    rig.engine.resume()
    assert rig.run(BOOK).success
    assert [data["stopped"] for data in rig.data("state")][-2:] == [True, False]


def test_slow_presses_and_an_idle_corner_stop_nothing(rig):
    rig.ports.person_moves(0, 0)
    for _ in range(6):
        rig.ports.person_presses("f9")
        rig.wait(1)
    assert rig.run(BOOK).success


@pytest.mark.parametrize(
    ("guards", "step", "expected"),
    [
        ("windows: [Ledger]", BOOK, "verified"),
        ("windows: [Mail]", BOOK, "refused window_not_allowed"),
        ("windows: [Mail]", "press: enter", "refused window_not_allowed"),
        ("windows: [Mail]", "type: Ada", "refused window_not_allowed"),
        ("windows: [Mail]", "close: Ledger", "refused window_not_allowed"),
        ("regions: [[0, 200, 300, 100]]", BOOK, "verified"),
        ("regions: [[0, 0, 700, 150]]", BOOK, "refused region_not_allowed"),
        ("regions: [[0, 0, 700, 150]]", "{drag: Payee, to: Book}", "refused region_not_allowed"),
        ("sensitive: [Ledger]", BOOK, "refused sensitive_window"),
        ("sensitive: [Ledger]", "{read: Payee, as: x}", "refused sensitive_window"),
        ("max_steps: 1", f"[{{wait: Ready}}, {BOOK}]", "refused too_many_steps"),
        ("max_time: 2s", "{wait: Never, timeout: 1h}", "failed time_limit"),
    ],
)
def test_limits(rig, guards, step, expected):
    rig.configure(f"guards: {{{guards}}}")
    assert (ending(rig.run(step)), bool(rig.sent)) == (expected, expected == "verified")


@without_window_list
def test_window_guards_that_cannot_be_kept_refuse(rig):
    rig.configure("guards: {windows: [Ledger]}")
    assert (ending(rig.run(BOOK)), rig.sent) == ("refused window_not_allowed", [])


@pytest.mark.parametrize(("start", "expected"), [(-1, "verified"), (3, "refused outside_hours")])
def test_hours(rig, start, expected):
    hour = datetime.now(UTC).hour + start
    rig.configure(f"{{timezone: UTC, guards: {{hours: '{hour % 24}-{(hour + 3) % 24}'}}}}")
    assert ending(rig.run(BOOK)) == expected


@pytest.mark.parametrize(
    ("label", "step"),
    [
        ("Pay now", "click: Pay now"),
        ("删除", "click: 删除"),
        ("Delete all", "click: {contains: all}"),
        ("Delete", "click: {at: [50, 195], window: Ledger}"),
        ("Delete", "{drag: Payee, to: Delete}"),
        ("Book", "{click: Book, irreversible: true}"),
        ("Book", "{command: ['true'], irreversible: true}"),
        ("Book", "approve: Go on?"),
    ],
)
def test_no_answer_means_no(rig, ledger, label, step):
    ledger.book.hide()
    ledger.window.button(label, 30, 180)
    assert (ending(rig.run(step)), rig.sent) == ("refused approval_expired", [])
    assert [data["state"] for data in rig.data("approval")] == ["waiting", "expired"]


def test_the_question_of_a_stopped_run_is_withdrawn_and_not_expired(rig, ledger):
    run = rig.start("{click: Book, irreversible: true}")
    rig.wait(1)
    assert rig.engine.cancel("main") and ending(rig.finish(run)) == "cancelled cancelled"
    assert ([data["state"] for data in rig.data("approval")], rig.sent) == (["waiting", "withdrawn"], [])


@pytest.mark.parametrize(("approved", "expected"), [(True, "verified"), (False, "refused approval_denied")])
def test_an_approval_states_the_effect_and_is_asked_once(rig, ledger, approved, expected):
    ledger.book.text = "Pay"
    run = rig.start("{click: Pay, expect: Booked, retries: 2, timeout: 1s}")
    assert 'Click "Pay" in "Ledger"' in answer(rig, approved)
    assert (ending(rig.finish(run)), ledger.book.clicks, len(rig.data("approval"))) == (expected, approved, 2)


def test_approved_steps_and_harmless_labels_do_not_ask(rig, ledger):
    ledger.book.text = "Pay"
    assert rig.run("[{click: Payee}, {click: Pay, expect: Booked, approved: true}]").success


def test_the_target_is_found_again_after_an_approval(rig, ledger):
    run = rig.start("{click: Book, expect: Booked, irreversible: true}")
    rig.wait(1)
    ledger.book.place = ledger.book.place.moved(200, 50)
    answer(rig, True)
    assert rig.finish(run).success and len(rig.sent) == 1


def test_stepwise_asks_before_each_step(rig, ledger):
    run = rig.start(f"[{{fill: {{Payee: A, Amount: 1}}}}, {BOOK}]", stepwise=True)
    answer(rig, True)
    answer(rig, False)
    assert (ending(rig.finish(run)), ledger.amount.value, ledger.booked) == (
        "failed approval_denied",
        "1",
        [],
    )


def test_a_dry_run_sends_nothing_and_shows_where_it_would_click(rig, ledger):
    steps = """[{click: Book, expect: Booked}, {wait: Booked}, {fill: {Payee: A}}, {type: B}, {check: Urgent},
        {press: enter}, {drag: Payee, to: Book}, {scroll: down, until: Nope}, {hover: Book}, {click: Later},
        {close: Ledger}, {command: [mkdir, made]}, {launch: [mkdir, made]}, {publish: x}, {approve: Sure}]"""
    pointer, center = rig.ports.pointer, ledger.book.rect.center
    outcome = rig.run(steps, dry_run=True)
    assert (ending(outcome), outcome.input_sent, len(outcome.steps)) == ("skipped dry_run", False, 15)
    assert outcome.steps[0].point == (center.x, center.y)
    assert (rig.sent, rig.ports.pointer, rig.data("message"), list(rig.folder.iterdir())) == (
        [],
        pointer,
        [],
        [],
    )


def test_a_dry_run_dismisses_no_popup(rig):
    rig.configure(UPDATER_RULE)
    rig.later(0.1, lambda: updater(rig.screen))
    rig.run("[{click: Later}, {click: Book}]", dry_run=True)
    assert rig.sent == []


@pytest.mark.parametrize("key", ["enter", "space"])
def test_a_key_that_would_press_a_destructive_button_needs_approval(rig, ledger, key):
    ledger.window.focus = ledger.window.button("Delete", 200, 180)
    running = rig.start(f"press: {key}")
    assert '"Delete"' in answer(rig, approved=False)
    assert ending(rig.finish(running)) == "refused approval_denied" and not rig.sent
