"""Writes a job, runs it against the model program, edits it and resumes it, and checks every claim.

The long run is `python -m tests.proof.machine SEQUENCES [SEED]`.
"""

import itertools
import sys
from collections import Counter
from dataclasses import dataclass, replace

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.proof import program
from truehand.model.outcome import Status, StepResult, Verification
from truehand.policies import attribution, proof, resumption, step_state
from truehand.policies.attribution import Check, Unchecked
from truehand.policies.proof import Account, Result, Verdict
from truehand.policies.resumption import Action, Record, Role, State
from truehand.policies.step_state import Move, Sequel


@dataclass(frozen=True)
class Step:
    does: str
    program: int
    check: str
    """`expect`, `wait`, a `late wait` that has no baseline before earlier steps, or `none`."""
    retries: bool
    repeatable: bool
    meant: int = 0
    """What the person means by it, which stays the same when they correct its value."""


# How an input with no check of its own turns out. The last leaves no sign on the screen.
UNCHECKED = ("works", "opens the next dialog", "does nothing", "draws a complaint", "fails silently")
STEPS = [
    Step(*each)
    for each in itertools.product(
        "abcdef", (0, 1), ("expect", "none", "wait", "none", "late wait"), (False, True), (False, False, True)
    )
]


def one_of(choices):
    return st.sampled_from(range(len(choices))).map(lambda index: choices[index])


GOOD = program.Scene("works")
LUCK = st.lists(
    st.tuples(st.just(GOOD) | one_of(program.SCENES), st.just("works") | st.sampled_from(UNCHECKED)),
    min_size=1,
    max_size=4,
)
PLACE = st.integers(0, 5)


class Office(RuleBasedStateMachine):
    sequences = resumes = 0

    @initialize(steps=st.lists(one_of(STEPS), min_size=1, max_size=4), strict=st.booleans(), luck=LUCK)
    def write_and_run(self, steps, strict, luck):
        Office.sequences += 1
        self.numbers, self.strict = itertools.count(1), strict
        self.job = [self._new(step) for step in steps]
        self.done, self.paid_for, self.chain, self.finished = Counter(), {}, [], False
        self._run(luck)

    @rule(place=PLACE, step=one_of(STEPS))
    def insert(self, place, step):
        # To correct a step and put its old self back is only to add a step.
        if not any(each.does[0] == step.does != each.does for each in self.job):
            self.job.insert(place, self._new(step))

    @precondition(lambda self: len(self.job) > 1)
    @rule(place=PLACE, to=st.none() | PLACE)
    def remove_or_move(self, place, to):
        step = self.job.pop(place % len(self.job))
        if to is not None:
            self.job.insert(to, step)

    @rule(place=PLACE)
    def correct_a_value(self, place):
        step = self.job[place := place % len(self.job)]
        if self._is_unique(step):
            self.job[place] = replace(step, does=f"{step.does}{next(self.numbers)}")

    @rule(luck=LUCK)
    def resume(self, luck):
        Office.resumes += 1
        self._run(luck)

    def _new(self, step):
        """Steps that do the same are alike in every way."""
        twin = next((each for each in getattr(self, "seen", ()) if each.does == step.does), step)
        self.seen = [*getattr(self, "seen", ()), replace(twin, meant=next(self.numbers))]
        return self.seen[-1]

    def _is_unique(self, step):
        return sum(each.does == step.does[0] for each in self.seen) == 1

    def _run(self, luck):
        actions = [Action(n, step.does, Role.ACTS, step.repeatable) for n, step in enumerate(self.job)]
        decision, identities = resumption.decide(actions, self.chain), resumption.identify(actions)
        if decision.unclear:
            return
        self.luck, self.unchecked, self.results, self.worked = itertools.cycle(luck), {}, {}, set()
        for number, step in enumerate(self.job):
            if number not in decision.done and not self._perform(number, step):
                break
        else:
            self._check_whole_run()
        records = []
        for number, result in self.results.items():
            step, verified = self.job[number], result.status == Status.VERIFIED
            assert number in self.worked or not verified, f"false success: {step}"
            state = State.DONE if verified else State.SENT if result.input_sent else State.UNSENT
            records.append(Record(identities[number], state, repeatable=step.repeatable))
            # Before resuming, the person takes out what was not verified, as the outcome tells them to.
            if verified:
                self.done[step.does] += 1
                self.paid_for[step.meant] = step.does
        self.chain.append(records)

    def _check_whole_run(self):
        if proof.conclude(list(self.results.values())).status.good:
            did = self.done + Counter(self.job[number].does for number in self.worked)
            assert Counter(step.does for step in self.job) <= did, "false success: a step was left out"

    def _perform(self, number, step):
        phase = step_state.Phase.PREPARING
        for attempt in (0, 1):
            scene, turn = next(self.luck)
            self._check_not_repeated(step, attempt)
            for move in (Move.JOURNAL, Move.SEND, Move.JUDGE):
                phase = step_state.advance(phase, move)
            verdict = (
                self._unchecked(number, step, turn)
                if step.check == "none"
                else self._checked(number, step, scene)
            )
            self._record(number, step, verdict)
            ending = step_state.ending_of(
                verdict.status, verdict.reason, sent=True, repeatable=step.repeatable
            )
            sequel = step_state.SEQUELS[ending]
            if sequel is not Sequel.RETRY or attempt or not step.retries:
                return sequel is Sequel.GO_ON
            phase, late = step_state.advance(phase, Move.RETRY), program.finding(scene, after_recovery=True)
            if late.result in (Result.HELD, Result.OTHER_CAUSE):
                self._record(number, step, _verdict(late))
                return late.held
        return False

    def _check_not_repeated(self, step, sent):
        if not step.repeatable:
            owed = sum(each.does == step.does for each in self.job) - self.done[step.does]
            owed -= sum(self.job[number].does == step.does for number in self.results) - bool(sent)
            corrected = self.paid_for.get(step.meant, step.does) != step.does
            assert not sent and owed > 0 and not corrected, f"repeated input: {step}"

    def _unchecked(self, number, step, turn):
        if turn in UNCHECKED[:2]:
            self.worked.add(number)
        complaint = "Failed" if turn == "draws a complaint" else None
        facts = Unchecked(frozenset({step.program}), turn == "does nothing", complaint, turn == UNCHECKED[1])
        self.unchecked[number] = (facts, turn)
        return Verdict.sent(step.does)

    def _checked(self, number, step, scene):
        # A silent failure shows only in what depends on it. A job is made strict when nothing need.
        silent = [facts for facts, turn in self.unchecked.values() if turn == "fails silently"]
        if not self.strict and any(step.program in each.programs or step.check == "wait" for each in silent):
            scene = replace(scene, button="dead", intrusion="none")
        if scene.works:
            self.worked.add(number)
        found = program.finding(scene)
        shows, goes = program.BUTTONS[scene.button]
        assert found.held or not scene.provable, f"gave up: {scene}"
        stayed = scene.works and goes - shows >= 2 * program.HOLD - program.TICK and not scene.pointer_leaves
        assert not (found.result is Result.WITHDRAWN and stayed), f"untrue message: {scene}"
        return _verdict(found)

    def _record(self, number, step, verdict):
        result = StepResult(action="click", status=verdict.status, reason=verdict.reason, input_sent=True)
        self.results[number] = result
        check = Check(frozenset({step.program}), foreseen=step.check == "wait", strict=self.strict)
        for earlier, (facts, _) in list(self.unchecked.items()) if verdict.vouches else ():
            if attribution.objection(facts, check) is None:
                self.results[earlier] = proof.assumed(self.results[earlier], result)
                del self.unchecked[earlier]


def _verdict(finding):
    return proof.of_condition(finding, Account("Clicked", Verification(expected="Done", seen="it is there")))


def explore(sequences, number=1):
    """Raises `AssertionError` with the first fault."""
    program.finding.cache_clear()
    options = settings(
        max_examples=sequences,
        stateful_step_count=5,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(number)(lambda: Office()), settings=options)


if __name__ == "__main__":
    explore(*map(int, sys.argv[1:]))
    print(f"No fault in {Office.sequences:,} sequences, with {Office.resumes:,} resumes.")
