import importlib
from dataclasses import replace

import pytest

from tests.proof.machine import Office, explore
from truehand.policies import attribution, proof, resumption, step_state

judging = importlib.import_module("truehand.policies.proof.judge")
TABLES = [(judging, "TESTS"), (judging, "OBJECTIONS"), (attribution, "OBJECTIONS")]
RULES = {rule.__name__.strip("_"): (*table, rule) for table in TABLES for rule in getattr(*table)}
ENOUGH = 20_000


def test_no_sequence_has_a_false_success_or_a_repeated_input():
    before = Office.sequences
    explore(1000)
    assert Office.sequences - before >= 1000


@pytest.mark.parametrize("name", RULES)
def test_without_any_one_rule_there_is_a_false_success(monkeypatch, name):
    module, table, rule = RULES[name]
    monkeypatch.setattr(module, table, tuple(each for each in getattr(module, table) if each is not rule))
    with pytest.raises(AssertionError, match="false success"):
        explore(ENOUGH)


def test_without_fail_if_there_is_a_false_success(monkeypatch):
    def heedless(claim, events):
        return judging.judge(
            claim, [replace(e, against=False) if isinstance(e, proof.Read) else e for e in events]
        )

    monkeypatch.setattr(proof, "judge", heedless)
    with pytest.raises(AssertionError, match="false success"):
        explore(ENOUGH)


def test_retrying_what_is_in_doubt_repeats_an_input(monkeypatch):
    monkeypatch.setitem(step_state.SEQUELS, step_state.Ending.IN_DOUBT, step_state.Sequel.RETRY)
    with pytest.raises(AssertionError, match="repeated input"):
        explore(ENOUGH)


def test_resuming_past_an_edited_step_repeats_an_input(monkeypatch):
    monkeypatch.setattr(resumption.matching._Matching, "doubt_about_lost", lambda self: None)
    with pytest.raises(AssertionError, match="repeated input"):
        explore(ENOUGH)


def test_knowing_steps_by_their_place_goes_wrong(monkeypatch):
    def by_place(job, runs):
        done = {r.identity: r for run in runs for r in run if r.state == resumption.State.DONE}
        return resumption.Decision(done)

    monkeypatch.setattr(resumption, "identify", lambda job: {each.id: each.id for each in job})
    monkeypatch.setattr(resumption, "decide", by_place)
    with pytest.raises(AssertionError, match=r"false success|repeated input"):
        explore(ENOUGH)
