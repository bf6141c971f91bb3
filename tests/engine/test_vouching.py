"""What a later check may, and may not, say of an input that nothing checked."""

import pytest

from tests.scripted import ending, on_every_desktop, with_and_without_tree
from tests.scripted.programs import dialog
from truehand.model.geometry import Rect

NEW_TAB = "{press: ctrl+t, expect: New tab}"


@pytest.fixture(autouse=True)
def _tabs(ledger):
    ledger.window.keys["ctrl+t"] = lambda: ledger.window.label("New tab", 400, 300)


@pytest.fixture
def mail(rig):
    pane = rig.screen.open("Mail", Rect(430, 30, 330, 150))
    pane.button("Send", 20, 20, lambda: pane.label("Sent", 20, 100))
    return pane


def asks(rig, question="Sure?"):
    def show():
        pane = dialog(rig.screen, question, "Yes", parent=rig.ledger.window)
        pane.controls[-1].on_click = lambda: (pane.close(), rig.ledger.status.show("Booked"))

    rig.ledger.book.on_click = show


@on_every_desktop
def test_a_button_that_did_nothing_is_not_vouched_for(rig, ledger):
    ledger.answers()
    outcome = rig.run(f"[{{click: Book}}, {NEW_TAB}]")
    assert (
        ending(outcome) == "unverified no_expectation" and "nothing on the screen changed" in outcome.message
    )
    assert outcome.assumed == ()


@with_and_without_tree
def test_a_ticking_clock_is_no_reaction(rig, ledger):
    clock = ledger.window.label("10:15:07", 500, 20)
    ledger.book.on_click = lambda: clock.show("10:15:08")
    assert rig.run(f"[{{click: Book}}, {NEW_TAB}]").status == "unverified"


@on_every_desktop
def test_a_button_that_did_something_is_assumed_and_counted_apart(rig):
    outcome = rig.run(f"[{{click: Book}}, {NEW_TAB}]")
    assert (ending(outcome), outcome.assumed) == ("verified", ("0",))
    assert outcome.message.startswith("1 verified, 1 assumed")


@with_and_without_tree
def test_a_slow_reaction_counts_until_the_next_input(rig, ledger):
    def show():
        ledger.window.button("Finish", 300, 250, lambda: ledger.status.show("Booked"))

    ledger.book.on_click = lambda: rig.later(3, show)
    assert ending(rig.run("[{click: Book}, {click: Finish, expect: Booked}]")) == "verified"


@with_and_without_tree
@pytest.mark.parametrize("words", ["Could not book", "Amount is required", "保存失败"])
@pytest.mark.parametrize("check", [NEW_TAB, "{wait: {gone: Ready}}"])
def test_an_input_that_drew_a_complaint_is_not_vouched_for(rig, ledger, words, check):
    ledger.answers(words)
    outcome = rig.run(f"[{{click: Book}}, {check}]")
    assert outcome.status == "unverified" and words in outcome.message


def test_closing_the_complaint_does_not_vouch_for_what_drew_it(rig, ledger):
    ledger.book.on_click = lambda: dialog(rig.screen, "Booking failed", "OK", parent=ledger.window)
    assert rig.run("[{click: Book}, {click: OK, expect: {gone: Booking failed}}]").status == "unverified"


def test_a_complaint_that_the_job_waits_for_is_its_proof(rig, ledger):
    ledger.answers("Invalid payee")
    assert ending(rig.run("[{click: Book}, {wait: Invalid payee}]")) == "verified"


@with_and_without_tree
@pytest.mark.parametrize("question", ["Sure?", "This cannot be undone", "It is not saved. Go on?"])
@pytest.mark.parametrize("strict", ["true", "false"])
def test_a_click_that_opened_the_checked_dialog_is_vouched_for(rig, question, strict):
    asks(rig, question)
    outcome = rig.run(
        f"{{window: Ledger, strict: {strict}, steps: [{{click: Book}}, {{click: 'Yes', expect: Booked}}]}}"
    )
    assert (ending(outcome), outcome.assumed) == ("verified", ("0",))


@pytest.mark.parametrize("first", ["click: Book", "press: f5"])
def test_a_check_in_another_program_vouches_for_nothing(rig, mail, first):
    outcome = rig.run(f"[{{{first}}}, {{click: Send, expect: Sent, window: Mail}}]")
    assert outcome.status == "unverified" and "another program" in outcome.message


def test_a_check_in_its_own_program_may_still_come(rig, mail):
    assert (
        ending(rig.run(f"[{{click: Book}}, {{click: Send, expect: Sent, window: Mail}}, {NEW_TAB}]"))
        == "verified"
    )


def test_a_wait_that_was_false_before_the_input_may_be_anywhere(rig, mail):
    outcome = rig.run("[{press: ctrl+c}, {click: Send, window: Mail}, {wait: Sent, window: Mail}]")
    assert (ending(outcome), outcome.assumed) == ("verified", ("0", "1"))


def test_a_wait_proves_the_click_before_it_without_any_reaction(rig, ledger):
    ledger.book.on_click = lambda: rig.later(2, lambda: (rig.folder / "out.txt").write_text("x"))
    assert (
        ending(rig.run("{window: Ledger, strict: true, steps: [{click: Book}, {wait: {file: out.txt}}]}"))
        == "verified"
    )


def test_a_checkpoint_stops_at_a_dead_click_before_a_live_one(rig, ledger):
    ledger.window.button("Post", 300, 180)
    outcome = rig.run(f"[{{click: Post}}, {{click: Book}}, {{checkpoint: Booked}}, {NEW_TAB}]")
    assert ending(outcome) == "unverified checkpoint_not_proven" and len(outcome.steps) == 3


@with_and_without_tree
@pytest.mark.parametrize("strict", ["true", "false"])
def test_a_click_that_focused_the_field_is_vouched_for(rig, ledger, strict):
    point = ledger.payee.rect.center
    steps = f"[{{click: {{at: [{point.x}, {point.y}]}}}}, {{type: Ada}}, {{click: Book, expect: Booked}}]"
    assert ending(rig.run(f"{{window: Ledger, strict: {strict}, steps: {steps}}}")) == "verified"


@pytest.mark.parametrize("first", ["click: Book", "press: f5", "command: ['true']"])
def test_a_strict_job_takes_nothing_on_trust(rig, first):
    steps = f"[{{{first}}}, {NEW_TAB}]"
    assert "strict" in rig.run(f"{{window: Ledger, strict: true, steps: {steps}}}").message


def test_a_called_job_is_as_strict_as_its_caller(rig):
    rig.configure(f"jobs: {{inner: {{window: Ledger, steps: [{{press: f5}}, {NEW_TAB}]}}}}")
    assert rig.run("{strict: true, steps: [{job: inner}]}").status == "unverified"


def test_a_program_that_is_slow_to_show_a_click_is_waited_for(rig, ledger):
    row = ledger.window.label("Desk", 300, 250)
    row.on_click = lambda: rig.later(1.0, lambda: ledger.window.label("Chosen", 400, 250))
    assert ending(rig.run("[{click: Desk}, {click: Book, expect: Booked}]")) == "verified"
