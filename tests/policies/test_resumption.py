"""Jobs are written as words: `=x` sets a value, `$x` runs, `~x` waits, and others click."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from truehand.policies.resumption import Action, Loop, Record, Role, Row, State, decide, digest, identify

ROLES = {"=": Role.SETS, "$": Role.RUNS, "~": Role.PASSES}


def job(words):
    return [Action(at, word, ROLES.get(word[0], Role.ACTS)) for at, word in enumerate(words.split())]


def run_of(words, done, sent=()):
    """The first `done` steps were verified, but for those in `sent`, and the next was refused."""
    identities = identify(steps := job(words))
    states = [State.SENT if at in sent else State.DONE for at in range(done)] + [State.UNSENT]
    return [
        Record(identities[step.id], state, label=step.does)
        for step, state in zip(steps, states, strict=False)
    ]


def left(words, *runs):
    decision = decide(steps := job(words), runs)
    return None if decision.unclear else " ".join(s.does for s in steps if s.id not in decision.done)


@pytest.mark.parametrize(
    ("before", "done", "after", "expected"),
    [
        ("$a $b $c", 2, "$a $b $c", "$c"),
        ("$a $b $c", 2, "$x $a $b $c", "$x $c"),
        ("$a $b $c", 2, "$c $b $a", "$c"),
        ("$a $b $c", 2, "$a $b $mended", "$mended"),
        ("$a $b $c", 2, "$b $c", "$c"),
        ("$a $b $c", 2, "$edited $b $c", None),
        ("$a $b $c", 2, "$b $c $new", None),
        ("$a $a $a", 2, "$a $a $a", "$a"),
        ("$a $a $b", 2, "$a $x $b", None),
        ("=a pay =b pay", 3, "=a pay =b pay", "=b pay"),
        ("=a pay =b pay", 3, "=x pay =a pay =b pay", "=x pay =b pay"),
        ("=a pay =b pay", 3, "=a pay =mended pay", "=mended pay"),
        ("=a pay =b pay", 3, "=edited pay =b pay", None),
        ("=a $log pay", 2, "=a $log pay", "=a pay"),
        ("a pay b pay", 2, "x pay a pay b pay", "x pay b pay"),
        ("new =a save new =b save", 3, "new =x save new =a save new =b save", None),
        ("pay ~paid print", 2, "pay ~paid print", "print"),
        ("a ~paid print", 2, "x ~paid a ~paid print", "x ~paid print"),
        ("=a =b $c", 2, "=x =b $c", "=x =b $c"),
    ],
)
def test_what_is_left_after_an_edit(before, done, after, expected):
    assert left(after, run_of(before, done)) == expected


def test_unverified_input_is_sent_again_unless_a_later_effect_built_on_it():
    assert left("a =b c", run_of("a =b c", 2, sent=[0])) == "a =b c"
    assert left("a b c", run_of("a b c", 2, sent=[0])) is None


def loop(payees):
    def row(at, payee):
        steps = [Action((at, 0), f"type {payee}", Role.SETS), Action((at, 1), "pay", Role.ACTS)]
        return Row((at, None), digest(payee), steps)

    return [Loop("loop", [row(*each) for each in enumerate(payees)])]


@given(st.lists(st.tuples(st.text("abc", max_size=6), st.integers(0, 6)), min_size=1, max_size=5))
def test_a_chain_of_resumes_over_edited_rows_pays_exactly_what_is_missing(attempts):
    runs, paid = [], []
    for payees, stamina in attempts:
        decision, identities = decide(loop(payees), runs), identify(loop(payees))
        if decision.unclear:
            assert any(paid.count(payee) > payees.count(payee) for payee in paid)
            continue
        rows = [at for at in range(len(payees)) if (at, None) not in decision.done]
        missing = {p: max(0, payees.count(p) - paid.count(p)) for p in payees}
        assert sorted(payees[at] for at in rows) == sorted(p for p, n in missing.items() for _ in range(n))
        paid += [payees[at] for at in rows[:stamina]]
        runs.append(
            [Record(identities[at, i], State.DONE, (at,)) for at in rows[:stamina] for i in (0, 1, None)]
        )
