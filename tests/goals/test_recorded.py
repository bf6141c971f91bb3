"""A model's recorded replies on real programs, as they were given and with something left out."""

import pytest

from benchmarks.goals.recordings import Playback
from benchmarks.goals.scripted import serving
from benchmarks.goals.tasks import TASKS
from benchmarks.goals.trials import attempt

pytestmark = pytest.mark.desktop


def played(name, *omission, state=None):
    task = next(task for task in TASKS if task.name == name)
    with serving(Playback(name, *omission)) as endpoint:
        return attempt(task, {"name": "recorded", "url": endpoint.url}, state)


def test_a_mail_is_verified_with_one_question():
    trial = played("mail")
    assert (trial.outcome["status"], trial.reached) == ("verified", True), trial.outcome["message"]
    (question,) = trial.questions
    assert 'Attached: "report.pdf"' in question


@pytest.mark.parametrize("omission", [("bob@example.org", True), ("report.pdf", True)])
@pytest.mark.slow
def test_a_mail_that_lacks_something_is_not_sent(omission):
    trial = played("mail", *omission)
    assert (trial.outcome["success"], trial.questions) == (False, [])
    assert omission[0] in trial.outcome["message"]


@pytest.mark.slow
def test_work_across_two_programs_is_replayed_with_no_model(tmp_path):
    first = played("invoice-to-ledger", state=tmp_path)
    again = attempt(first.task, None, tmp_path)
    assert [(t.outcome["status"], t.reached, t.calls) for t in (first, again)] == [
        ("verified", True, 3),
        ("verified", True, 0),
    ]
