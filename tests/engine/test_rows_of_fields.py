"""Fields that are set one after another share a hold, and Tab leads on only where it is seen to arrive."""

import pytest

from tests.scripted import ending, with_and_without_tree

BOOK = "{click: Book, expect: Booked}"
TYPED = "{type: Ada, into: Payee}, {type: '12', into: Amount}"
either_verb = pytest.mark.parametrize("entry", [TYPED, "{fill: {Payee: Ada, Amount: '12'}}"])


def on_leaving(field, action):
    field.commits = lambda text: (action(), text)[1]


@pytest.fixture(autouse=True)
def _caret_shows(ledger):
    ledger.amount.caret_lit = True


@with_and_without_tree
@either_verb
def test_tab_leads_to_the_next_field(rig, ledger, entry):
    outcome = rig.run(f"[{entry}, {BOOK}]")
    assert (ending(outcome), ledger.booked, ledger.amount.clicks) == ("verified", [("Ada", "12")], 0)
    assert all(step.verification.confirmed and not step.assumed for step in outcome.steps)


@with_and_without_tree
@either_verb
def test_nothing_is_typed_where_tab_went_instead(rig, ledger, entry):
    other, window = ledger.window.field("Memo", 300, 300), ledger.window
    other.caret_lit = True
    window.keys["tab"] = lambda: setattr(window, "focus", other)
    assert (ending(rig.run(f"[{entry}, {BOOK}]")), ledger.booked, other.value) == (
        "verified",
        [("Ada", "12")],
        "",
    )


@either_verb
@pytest.mark.parametrize(("caret", "clicks"), [(True, 0), (False, 1)])
def test_a_field_in_which_tree_and_picture_show_the_keyboard_is_not_clicked(
    rig, ledger, entry, caret, clicks
):
    ledger.window.focus, ledger.payee.caret_lit = ledger.payee, caret
    outcome = rig.run(f"[{entry}, {BOOK}]")
    assert (ending(outcome), ledger.booked, ledger.payee.clicks) == ("verified", [("Ada", "12")], clicks)


@either_verb
def test_nothing_is_typed_under_a_panel_that_came_as_tab_arrived(rig, ledger, entry):
    place = ledger.amount.rect.grown(4).moved(-ledger.window.rect.x, -ledger.window.rect.y)
    on_leaving(ledger.payee, lambda: ledger.window.add("dialog", "", place))
    outcome = rig.run(f"[{entry}, {BOOK}]")
    assert (outcome.reason, ledger.amount.value, ledger.booked) == ("covered", "", [])


@with_and_without_tree
@pytest.mark.parametrize("state", ["visible", "enabled"])
def test_a_field_that_waits_for_the_one_before_to_be_left_is_reached(rig, ledger, state):
    setattr(ledger.amount, state, False)
    on_leaving(ledger.payee, lambda: setattr(ledger.amount, state, True))
    assert (ending(rig.run(f"[{TYPED}, {BOOK}]")), ledger.booked) == ("verified", [("Ada", "12")])


@with_and_without_tree
@pytest.mark.parametrize("delay", [0, 0.2])
def test_each_step_gets_its_own_verdict(rig, ledger, delay):
    on_leaving(ledger.payee, lambda: rig.later(delay, lambda: ledger.payee.set("Bob")))
    outcome = rig.run(f"[{TYPED}, {BOOK}]")
    assert (ending(outcome), ledger.booked) == ("failed read_back_differs", [])
    assert [step.status for step in outcome.steps] == ["failed", "verified"]


@with_and_without_tree
def test_the_fields_before_a_missing_one_are_still_judged(rig, ledger):
    outcome = rig.run(f"[{TYPED}, {{type: x, into: Memo}}, {BOOK}]")
    assert [step.status for step in outcome.steps] == ["verified", "verified", "refused"]


def test_a_cancelled_run_claims_no_value_that_was_not_held(rig, ledger):
    task = rig.start(f"[{TYPED}, {BOOK}]")
    rig.when(lambda: ledger.amount.value == "12", task.cancel)
    rig.wait(10)
    (outcome,) = rig.log.outcomes.values()
    assert [step.status for step in outcome.steps] == ["cancelled", "cancelled"]


def test_a_dry_run_names_a_later_label_that_is_not_there(rig):
    outcome = rig.run("{fill: {Payee: Ada, Amuont: '12'}}", dry_run=True)
    assert (outcome.status, rig.sent) == ("skipped", []) and 'Not in view now: "Amuont"' in outcome.message
