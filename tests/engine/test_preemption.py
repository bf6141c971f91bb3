"""A popup, a person, a cancel or a crash at every moment of a step."""

import pytest

from tests.scripted import ending, with_and_without_tree
from tests.scripted.programs import UPDATER_RULE, clicked, overlay, updater
from tests.scripted.rig import every_moment
from truehand.policies.proof import conclude

BOOK = "{click: Book, expect: Booked}"
ENTER = f"[{{type: Ada, into: Payee}}, {BOOK}]"
trees = pytest.mark.parametrize("tree", [True, False], ids=["tree", "pixels"])


def with_rule(rig):
    rig.configure(UPDATER_RULE)


def mid_sentence(rig):
    with_rule(rig)
    rig.ledger.payee.set("<>")
    rig.ledger.payee.activate()
    rig.ledger.payee.edit(("left",))


def pop_up(rig):
    rig.popup = updater(rig.screen, parent=rig.ledger.window)


@trees
def test_a_popup_at_any_moment_is_dismissed_and_the_payment_booked_once(tmp_path, tree):
    for rig, outcome in every_moment(tmp_path, ENTER, pop_up, with_rule, most=8, tree=tree):
        rig.wait(2)
        assert (outcome.status, rig.ledger.booked) == ("verified", [("Ada", "")])
        assert clicked(rig.popup) == ["Remind me"]
        assert [sent.kind for sent in rig.sent if sent.window is rig.popup] == ["click"]


@trees
def test_typing_at_the_caret_goes_on_from_what_was_read_back(tmp_path, tree):
    for rig, outcome in every_moment(tmp_path, "[{type: abc}, {type: d}]", pop_up, mid_sentence, tree=tree):
        assert (outcome.status, rig.ledger.payee.value) == ("verified", "<abcd>")


@pytest.mark.parametrize("rig", ["eyes"], indirect=True)
def test_typing_at_the_caret_that_cannot_be_read_back_is_unverified(rig, ledger):
    mid_sentence(rig)
    rig.when(lambda: "ab" in ledger.payee.value, lambda: pop_up(rig))
    assert (ending(rig.run("type: abcd")), ledger.payee.value) == ("unverified interrupted", "<ab>")


def test_a_popup_at_any_moment_does_not_toggle_a_box_twice(tmp_path):
    for rig, outcome in every_moment(tmp_path, "check: Urgent", pop_up, with_rule, most=10, tree=False):
        assert (outcome.status, rig.ledger.urgent.clicks) == ("verified", 1)


@with_and_without_tree
def test_text_with_enter_in_it_is_never_typed_twice(rig, ledger):
    with_rule(rig)
    ledger.window.keys["enter"] = lambda: (ledger.book.activate(), pop_up(rig))
    assert not rig.run('{type: "Ada\\nBo", into: Payee}').success
    assert ledger.booked == [("Ada", "")]


def test_a_click_that_a_popup_swallowed_is_not_sent_again(rig, ledger):
    with_rule(rig)
    ledger.book.on_click = lambda: pop_up(rig)
    assert (rig.run(BOOK).status, ledger.book.clicks, rig.popup.is_open) == ("unverified", 1, False)


def test_the_timeout_pauses_while_the_step_is_preempted(rig, ledger):
    for second in range(8):
        rig.later(second, lambda: rig.ports.person_presses("a"))
    rig.later(10, lambda: ledger.status.show("Done"))
    outcome = rig.run("{wait: Done, timeout: 2s}")
    assert outcome.success and outcome.steps[0].timings["preempted"] > 7000


def test_the_person_at_any_moment_has_the_desk_until_idle(tmp_path):
    def touch(rig):
        rig.touched = rig.loop.time()
        rig.ports.person_moves(300, 400)

    for rig, outcome in every_moment(tmp_path, ENTER, touch, most=12):
        assert (outcome.status, rig.ledger.booked) == ("verified", [("Ada", "")])
        assert not [sent for sent in rig.sent if 0.01 < sent.time - rig.touched < 2]


@pytest.mark.parametrize("job", [ENTER, "{drag: Payee, to: Book, expect: Booked, timeout: 100ms}"])
def test_a_stop_at_any_moment_ends_input_and_tells_the_truth(tmp_path, job):
    def stop(rig):
        rig.stopped_at = rig.loop.time()
        rig.engine.stop("a test")

    for rig, outcome in every_moment(tmp_path, job, stop, most=12):
        rig.wait(1)
        assert (ending(outcome), rig.ports.held) == ("cancelled emergency_stop", None)
        assert all(sent.time < rig.stopped_at + 0.1 for sent in rig.sent)
        assert outcome.input_sent or not rig.sent
        assert not (outcome.safe_to_retry and rig.ledger.booked)
        assert len(rig.data("outcome")) == 1 and rig.engine.running == []


def test_a_crash_at_any_moment_leaves_a_journal_that_tells_the_truth(rig, ledger):
    def recover(_):
        steps = {(record.result.path, record.result.turn): record.result for record in rig.log.records}
        crashes.append(
            (conclude(list(steps.values()), interrupted=True), bool(rig.sent), bool(ledger.booked))
        )

    crashes, rig.ports.on_call = [], recover
    assert rig.run(ENTER).success and len(crashes) > 30
    for verdict, sent, booked in crashes:
        assert verdict.status == "unverified"
        assert verdict.input_sent >= sent and not (verdict.safe_to_retry and booked)


def test_a_crash_after_enter_was_typed_is_not_safe_to_retry(rig, ledger):
    ledger.window.keys["enter"] = lambda: journalled.append(rig.log.records[-1].result)
    journalled = []
    rig.run('{type: "Ada\\n", into: Payee}')
    assert [result.safe_to_retry for result in journalled] == [False]


def test_a_display_lost_at_any_moment_is_never_a_cancel_nor_a_hang(tmp_path):
    def arrange(rig):
        with_rule(rig)
        rig.later(0.31, lambda: pop_up(rig))

    for rig, outcome in every_moment(tmp_path, BOOK, lambda rig: rig.ports.unplug(), arrange):
        assert outcome.status in (
            ("unverified", "verified") if rig.ledger.booked else ("refused", "unverified")
        )


def test_cancelling_by_name_or_by_task_records_the_run(rig):
    named = rig.start("{wait: Never, timeout: 1h}")
    rig.wait(1)
    assert rig.engine.cancel("main") and ending(rig.finish(named)) == "cancelled cancelled"
    task = rig.start("{wait: Never, timeout: 1h}")
    rig.later(1, task.cancel)
    rig.wait(2)
    assert [data["status"] for data in rig.data("outcome")] == ["cancelled"] * 2


def overlay_up(rig):
    overlay(rig.ledger.window, "New version ready", "Remind me")


def thief_up(rig):
    updater(rig.screen)


@pytest.mark.parametrize("happen", [pop_up, overlay_up, thief_up])
def test_a_popup_at_any_moment_never_makes_a_dead_button_verified(tmp_path, happen):
    def dead(rig):
        with_rule(rig)
        rig.ledger.answers()

    job = "[{click: Book}, {wait: {gone: Urgent}, timeout: 600ms}]"
    for rig, outcome in every_moment(tmp_path, job, happen, dead, most=8, tree=False):
        assert not outcome.success and rig.ledger.book.clicks <= 1


def test_a_popup_at_any_moment_gets_none_of_the_jobs_keys(tmp_path):
    def saves(rig):
        with_rule(rig)
        rig.ledger.window.keys["enter"] = rig.ledger.book.activate

    job = "{steps: [{fill: {Payee: A, Amount: 1}}, {press: enter, expect: Booked}]}"
    for rig, outcome in every_moment(tmp_path, job, thief_up, saves, most=6, tree=False):
        assert (outcome.status, rig.ledger.booked) == ("verified", [("A", "1")])
        assert all(sent.window is rig.ledger.window for sent in rig.sent if sent.kind != "click")
