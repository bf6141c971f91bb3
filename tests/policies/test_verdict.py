import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from truehand.model.outcome import Status, StepResult
from truehand.policies.proof import UNCHECKED, conclude


def step(status, *, sent, reason=None):
    return StepResult(
        action="click", status=Status(status), reason=reason, input_sent=sent, safe_to_retry=not sent
    )


STEPS = {
    "verified": step("verified", sent=True),
    "seen": step("verified", sent=False),
    "skipped": step("skipped", sent=False),
    "unchecked": step("unverified", sent=True, reason=UNCHECKED),
    "unproven": step("unverified", sent=True, reason="expectation_not_met"),
    "failed": step("failed", sent=True),
    "refused": step("refused", sent=False),
    "cancelled": step("cancelled", sent=False),
}


@pytest.mark.parametrize(
    ("steps", "status"),
    [
        ("", "skipped"),
        ("skipped skipped", "skipped"),
        ("skipped verified", "verified"),
        ("verified unchecked", "unverified"),
        ("unchecked seen", "unverified"),
        ("seen refused", "refused"),
        ("verified refused", "failed"),
        ("unchecked failed", "failed"),
        ("unproven verified", "unverified"),
        ("failed cancelled", "cancelled"),
    ],
)
def test_conclusions(steps, status):
    assert conclude([STEPS[name] for name in steps.split()]).status == status


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(list(STEPS.values()))), st.booleans())
def test_no_mix_of_steps_breaks_the_promise(steps, interrupted):
    ended, sent = conclude(steps, interrupted=interrupted), any(each.input_sent for each in steps)
    assert ended.status.good == (all(each.status.good for each in steps) and not interrupted)
    assert (ended.input_sent, ended.safe_to_retry) == (sent, not sent)
    assert not (sent and ended.status in (Status.REFUSED, Status.SKIPPED))


def test_exit_codes():
    codes = {
        "verified": 0,
        "skipped": 0,
        "failed": 1,
        "unverified": 3,
        "refused": 4,
        "cancelled": 5,
        "missed": 6,
    }
    assert {status.value: status.exit_code for status in Status} == codes
