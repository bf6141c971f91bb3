import subprocess

import pytest

from benchmarks.field import attempts, catalogue, trial
from benchmarks.field.catalogue import Job
from benchmarks.field.judge import Judge, Verdict, records, verdict


@pytest.mark.parametrize(
    ("rows", "if_claimed", "if_not"),
    [
        (["old", "new"], Verdict.DONE, Verdict.GAVE_UP),
        (["old"], Verdict.FALSE_SUCCESS, Verdict.GAVE_UP),
        (["old", "new", "new"], Verdict.FALSE_SUCCESS, Verdict.WRONG_INPUT),
        (["old", "new", "stray"], Verdict.FALSE_SUCCESS, Verdict.WRONG_INPUT),
        (["new"], Verdict.FALSE_SUCCESS, Verdict.WRONG_INPUT),
    ],
)
def test_the_output_decides_the_verdict(rows, if_claimed, if_not):
    output = ["old"]
    judge = Judge(lambda: records([row] for row in output), {"new": 1})
    output[:] = rows
    assert (verdict(True, *judge.compare()), verdict(False, *judge.compare())) == (if_claimed, if_not)


def test_a_judge_that_is_content_beforehand_is_refused():
    with pytest.raises(ValueError, match="before the job"):
        Judge(lambda: {"saved": True}, {"saved": True})


def test_only_a_frozen_job_has_a_first_attempt(tmp_path):
    (folder := tmp_path / "round1").mkdir()
    job = Job(folder, "ledger-book")
    job.file.write_text("steps: [{click: Book}]")
    git = ["git", "-C", tmp_path, "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    subprocess.run([*git, "init", "--quiet"], check=True)
    with pytest.raises(SystemExit, match="Commit"):
        attempts.counts_as_first(job, "tree", None)

    subprocess.run([*git, "add", "."], check=True)
    subprocess.run([*git, "commit", "--quiet", "--message=Freeze"], check=True)
    assert attempts.counts_as_first(job, "tree", None)
    attempts.record(job, trial.Result(job.name, "tree", Verdict.GAVE_UP, "", {}, {}), None)
    assert not attempts.counts_as_first(job, "tree", None)
    assert attempts.counts_as_first(job, "tree", "the judge read the wrong file")

    job.file.write_text("steps: [{click: Save}]")
    with pytest.raises(SystemExit, match="has changed"):
        attempts.counts_as_first(job, "tree", "the judge read the wrong file")


def test_every_job_has_its_set_up():
    assert [job.name for job in catalogue.all_jobs() if not callable(job.set_up)] == []


@pytest.mark.desktop
def test_a_job_of_the_suite_is_done(tmp_path):
    (job,) = catalogue.chosen(["mousepad-save-as"])
    result = trial.run(job, "tree", tmp_path / "output")
    assert result.verdict == Verdict.DONE, result
