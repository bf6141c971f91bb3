"""What goals leave for the learned verifier, and what it does for them."""

import asyncio
from dataclasses import replace

import pytest

from benchmarks.goals.scripted import Honest, check
from tests.scripted import ending
from truehand.config import Configuration
from truehand.goals import learned
from truehand.goals.learned.export import examples_from
from truehand.goals.verifier.case import Opinion
from truehand.model.geometry import Rect

GOAL = "Book 12.50 to Ada in Ledger"
MOVES = [("type", "Payee", "Ada"), ("type", "Amount", "12.50"), ("click", "Book")]


def book(rig, goal=GOAL, moves=MOVES):
    return rig.do(
        goal, Honest([("Book it", check("text", "Booked"), list(moves))], [check("text", "Booked")])
    )


def exported(rig, outcome, **settings):
    class History:
        async def outcomes(self, before, limit):
            return [] if before else [outcome]

    configuration = Configuration.model_validate(settings, context={"base_dir": rig.folder})
    examples, left_out = asyncio.run(examples_from(History(), configuration, None, synthetic=False))
    return {(e.case.action_text, e.source, e.feasible, e.reasonable) for e in examples}, list(left_out)


def test_the_actions_of_a_verified_goal_are_right(rig):
    assert exported(rig, book(rig))[0] == {
        ('type "Ada" into textbox "Payee"', "verified", True, True),
        ('type "12.50" into textbox "Amount"', "verified", True, True),
        ('click button "Book"', "verified", True, True),
    }


def test_a_dead_button_is_infeasible_and_what_led_to_it_is_not_called_reasonable(rig, ledger):
    ledger.answers()
    examples, _ = exported(rig, book(rig))
    assert ('click button "Book"', "failed", False, None) in examples
    assert not any(reasonable for *_, reasonable in examples)


@pytest.mark.parametrize(("yes", "source"), [(True, "approved"), (False, "denied")])
def test_a_doubt_goes_to_a_person_whose_answer_is_an_example(rig, ledger, monkeypatch, yes, source):
    async def doubting(case):
        return Opinion(1, 0.1 if case.action.do == "click" else 1)

    monkeypatch.setattr(learned, "open_classifier", lambda *_: doubting)
    rig.configure(verifier="trained")
    rig.person_says(yes)
    outcome = book(rig, moves=[*MOVES, MOVES[-1]])  # A person is asked when the model insists.
    assert ending(outcome) == ("verified" if yes else "failed approval_denied")
    assert "learned verifier" in rig.questions[0] and len(ledger.booked) == yes
    assert ('click button "Book"', source, yes or None, yes) in exported(rig, outcome)[0]


def test_what_became_sensitive_or_secret_after_the_run_is_not_exported(rig, ledger, monkeypatch):
    rig.screen.open("Vault", Rect(690, 40, 100, 100)).label("tr0ub4dor", 5, 30)
    outcome = book(rig)
    monkeypatch.setenv("TRUEHAND_SECRET_KEY", "tr0ub4dor")
    nothing = (set(), ["runs with a secret or a sensitive window"])
    assert exported(rig, outcome, guards={"sensitive": ["vault"]}) == nothing
    assert exported(rig, outcome, jobs={"enter": {"steps": [{"type": {"secret": "key"}}]}}) == nothing
    assert exported(rig, outcome)[0] and exported(rig, replace(outcome, dry_run=True)) == (set(), [])


def test_a_password_that_a_goal_spells_out_is_not_exported(rig, ledger):
    ledger.window.field("密码", 300, 130)
    outcome = book(rig, f"{GOAL}, with hunter2", [("type", "密码", "hunter2"), *MOVES])
    assert outcome.input_sent and exported(rig, outcome)[0] == set()
