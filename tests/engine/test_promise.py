"""Success only when the declared condition was false before the input, true after it, and held."""

import pytest

from tests.scripted import ending, on_every_desktop, with_and_without_tree
from tests.scripted.programs import dialog
from tests.scripted.rig import every_moment
from truehand.model.geometry import Rect
from truehand.model.screen import WindowKind

BOOK = "{click: Book, expect: Booked}"


@on_every_desktop
def test_a_click_that_works_is_verified_with_its_evidence(rig, ledger):
    outcome = rig.run(BOOK)
    assert (ending(outcome), outcome.success, ledger.book.clicks) == ("verified", True, 1)
    assert (outcome.input_sent, outcome.safe_to_retry) == (True, False)
    (step,) = outcome.steps
    assert step.verification.confirmed and "ocr" in step.verification.method
    assert step.changes.appeared == ("Booked",) and step.changes.share > 0
    assert set(step.pictures) == {"before", "after"}
    assert [record.phase for record in rig.log.records] == ["sending", "judged"]
    assert rig.data("outcome")[0]["status"] == rig.data("action")[0]["status"] == "verified"


@on_every_desktop
def test_a_dead_button_is_clicked_once_and_unverified(rig, ledger):
    ledger.answers("Ledger is locked")
    outcome = rig.run("{click: Book, expect: Booked, retries: 3}")
    assert (ending(outcome), ledger.book.clicks) == ("unverified expectation_not_met", 1)
    assert (outcome.success, outcome.input_sent, outcome.safe_to_retry) == (False, True, False)
    assert "Ledger is locked" in outcome.screen_text and outcome.suggestion


def test_a_slow_program_gets_one_click(rig, ledger):
    ledger.delay = 4.5
    assert (ending(rig.run(BOOK)), ledger.book.clicks) == ("verified", 1)


@pytest.mark.parametrize("answer", ["Not booked", "Unbooked", "Booked?", "未Booked", "Booked: failed"])
@pytest.mark.parametrize("expect", ["Booked", "{contains: booked}"])
def test_a_negation_proves_nothing(rig, ledger, answer, expect):
    ledger.answers(answer)
    assert rig.run(f"{{click: Book, expect: {expect}, timeout: 1s}}").status == "unverified"


def test_a_message_that_is_withdrawn_proves_nothing(rig, ledger):
    ledger.answers((0.05, "Booked"), (0.2, "Ready"))
    assert ending(rig.run(BOOK)) == "unverified expectation_withdrawn"


def test_a_longer_hold_catches_a_later_withdrawal(rig, ledger):
    ledger.answers((0.05, "Booked"), (1.5, "Ready"))
    assert rig.run("{click: Book, expect: Booked, hold: 2s}").status == "unverified"


def hovering_says_booked(rig):
    """After a while, as a tooltip does, so that it is not there yet when the click is sent."""
    ledger = rig.ledger
    ledger.answers()

    def show():
        if ledger.book.rect.contains(rig.ports.pointer):
            ledger.status.show("Booked")

    ledger.book.on_hover = lambda over: rig.later(0.3, show) if over else ledger.status.hide()


@on_every_desktop
@pytest.mark.parametrize("job", [BOOK, "[{click: Book}, {wait: Booked}]"])
def test_a_hover_effect_proves_nothing(rig, job):
    hovering_says_booked(rig)
    assert rig.run(job).status == "unverified"


def test_a_hover_effect_proves_nothing_whenever_the_person_interrupts(tmp_path):
    job = "{click: Book, expect: Booked, timeout: 1s}"
    for _, outcome in every_moment(
        tmp_path, job, lambda r: r.ports.person_presses("a"), hovering_says_booked
    ):
        assert not outcome.success


@pytest.mark.parametrize("window", ["window: Ledger,", ""])
@pytest.mark.parametrize(
    "steps",
    [
        BOOK,
        "{click: Book}, {wait: Booked}",
        "{click: Book}, {if: Payee, then: [{wait: Booked}]}",
        "{click: Book}, {for_each: [once], steps: [{wait: Booked}]}",
    ],
)
def test_a_message_in_another_program_proves_nothing(rig, ledger, window, steps):
    def elsewhere():
        dialog(rig.screen, "Booked", at=(380, 290), kind=WindowKind.NOTIFICATION)

    ledger.book.on_click = lambda: rig.later(2, elsewhere)
    assert rig.run(f"{{{window} steps: [{steps}]}}").status == "unverified"


def test_a_negation_proves_nothing_to_a_wait_in_a_branch(rig, ledger):
    ledger.answers((2, "Not booked"))
    outcome = rig.run("[{click: Book}, {if: Payee, then: [{wait: {contains: booked}}]}]")
    assert outcome.status == "unverified"


@pytest.mark.parametrize(
    "expect",
    [
        "{changed: true}",
        "{all: [Payee, {changed: true}]}",
        "{any: [Nope, {changed: true}]}",
        "{not: {changed: false}}",
    ],
)
def test_changed_pixels_never_verify_alone(rig, expect):
    assert rig.run(f"{{click: Book, expect: {expect}, timeout: 1s}}").status == "unverified"


def test_an_expectation_that_is_already_true_is_refused(rig, ledger):
    ledger.status.show("Booked")
    outcome = rig.run(BOOK)
    assert (ending(outcome), outcome.safe_to_retry, rig.sent) == ("refused already_true", True, [])


def test_the_step_waits_for_an_old_message_to_clear(rig, ledger):
    ledger.status.show("Booked")
    rig.later(2, ledger.status.hide)
    assert (ending(rig.run(BOOK)), ledger.book.clicks) == ("verified", 1)


@pytest.mark.parametrize("step", ["click: Book", "press: f5"])
def test_a_message_that_comes_by_itself_before_the_input_proves_nothing(tmp_path, step):
    def booked(rig):
        if not rig.sent:
            rig.ledger.status.show("Booked")

    job = f"{{{step}, expect: Booked, timeout: 500ms}}"
    runs = every_moment(tmp_path, job, booked, lambda rig: rig.ledger.answers())
    # Only what comes after the very last look cannot be told from an effect.
    assert sum(outcome.success for _, outcome in runs) <= 1


@with_and_without_tree
def test_a_message_that_was_only_covered_proves_nothing(rig, ledger):
    ledger.status.show("Booked")
    rig.wait(0.5)
    cover = rig.screen.open("Toast", Rect(30, 400, 200, 50), kind=WindowKind.NOTIFICATION)
    ledger.book.on_click = cover.close
    assert not rig.run(BOOK).success


@pytest.mark.parametrize(
    ("answers", "status"), [([(0.1, "Saving"), (0.4, "Booked")], "verified"), ([], "unverified")]
)
def test_again_asks_for_it_to_go_and_come_back(rig, ledger, answers, status):
    ledger.status.show("Booked")
    ledger.answers(*answers)
    assert rig.run("{click: Book, expect: {again: Booked}}").status == status


def test_all_needs_every_part_true_and_one_part_new(rig, ledger):
    step = '{click: Book, expect: {all: [Booked, {field: Payee, value: ""}]}, timeout: 1s}'
    ledger.status.show("Booked")
    assert ending(rig.run(step)) == "refused already_true"
    ledger.payee.set("Ada")
    assert rig.run(step).status == "verified"
    ledger.payee.set("Ada")
    ledger.answers("Booked")
    assert rig.run(step).status == "unverified"


def test_fail_if_is_evidence_against(rig, ledger):
    ledger.answers("Disk error")
    outcome = rig.run("{click: Book, expect: Booked, fail_if: {contains: error}}")
    assert ending(outcome) == "failed fail_if" and "Disk error" in outcome.message


def test_fail_if_wins_over_an_expectation_that_also_holds(rig, ledger):
    ledger.book.on_click = lambda: (ledger.status.show("Booked"), ledger.window.label("An error", 300, 300))
    assert rig.run("{click: Book, expect: Booked, fail_if: {contains: error}}").status == "failed"


def test_an_old_error_does_not_fail_a_new_click(rig, ledger):
    ledger.window.label("Last error: none", 300, 300)
    assert rig.run("{click: Book, expect: Booked, fail_if: {contains: error}}").status == "verified"


@with_and_without_tree
@pytest.mark.parametrize(
    ("effect", "status"),
    [
        (lambda rig: rig.ledger.status.hide(), "verified"),
        (lambda rig: rig.ledger.window.close(), "unverified"),
        (lambda rig: setattr(rig.ledger.window, "visible", False), "unverified"),
        (lambda rig: rig.screen.open("Other", Rect(30, 400, 200, 50)), "unverified"),
        (lambda rig: rig.ledger.window.add("dialog", "", Rect(10, 330, 300, 80)), "unverified"),
        (lambda rig: setattr(rig.screen, "black", True), "unverified"),
    ],
    ids=["hidden", "crashed", "minimised", "covered", "overlaid", "black"],
)
def test_gone_accepts_only_what_went(rig, ledger, effect, status):
    ledger.book.on_click = lambda: effect(rig)
    assert rig.run("{click: Book, expect: {gone: Ready}, timeout: 1s}").status == status
