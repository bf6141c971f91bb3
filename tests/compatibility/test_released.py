"""What was written against, or stored with, the last release keeps working."""

import base64
import json
import shutil
from pathlib import Path

import pytest

from tests.compatibility.surface import surface
from truehand import config
from truehand.goals.learned.card import read_card
from truehand.goals.learned.examples import read_examples
from truehand.interfaces.cli import execute

RELEASED = Path(__file__).with_name("released")
OUTCOMES = json.loads((RELEASED / "office" / "outcomes.json").read_text("utf-8"))
RUNS = {outcome["job"]: outcome["run_id"] for outcome in OUTCOMES}
FIRST = '      - {command: [sh, -c, "echo first >> done.txt"], expect: {file: done.txt}}\n'


@pytest.fixture
def office(tmp_path, monkeypatch):
    """A folder in which the release ran five jobs. `outcomes.json` is what it then listed."""
    monkeypatch.chdir(shutil.copytree(RELEASED / "office", tmp_path / "office"))
    return Path.cwd()


def answer(capsys, *words):
    execute([*words, "--json"])
    return json.loads(capsys.readouterr().out)


def within(old, new):
    if isinstance(old, dict):
        return {key: within(value, new[key]) for key, value in old.items()}
    return [within(*pair) for pair in zip(old, new, strict=True)] if isinstance(old, list) else new


def test_no_released_name_has_gone():
    assert set((RELEASED / "surface.txt").read_text("utf-8").splitlines()) - surface() == set()


def test_the_journal_opens_whole(office, capsys):
    assert within(OUTCOMES, answer(capsys, "runs")) == OUTCOMES


def test_a_trace_has_its_pictures(office):
    assert execute(["report", RUNS["print"], "-o", "trace.html"]) == 0
    held = (office / "trace.html").read_text("utf-8").partition('id="trace">')[2].partition("</script>")[0]
    trace = json.loads(held)
    assert len(trace["picture_places"]) >= 2
    assert {base64.b64decode(each)[:4] for each in trace["pictures"]} == {b"\x89PNG"}


def test_a_run_resumes_after_its_last_verified_row(office, capsys):
    (office / "Bo.ok").touch()
    assert answer(capsys, "run", "rows", "--resume", RUNS["rows"])["status"] == "verified"
    assert (office / "done.txt").read_text().split() == ["opened", "Ada", "Bo", "Cy"]


@pytest.mark.parametrize(
    ("file", "old", "new", "done"),
    [
        ("truehand.yaml", "  rows:\n    steps:\n", f"  rows:\n    steps:\n{FIRST}", "opened Ada first Bo Cy"),
        ("truehand.yaml", "timeout: 1s}", "timeout: 2s, name: Wait}", "opened Ada Bo Cy"),
        ("truehand.yaml", "echo opened", "echo edited", "opened Ada"),
        ("rows.csv", "Ada\nBo\nCy", "Cy\nBo\nAda", "opened Ada Cy Bo"),
        ("rows.csv", "Ada", "Ada.", "opened Ada"),
    ],
)
def test_a_run_resumes_safely_after_an_edit(office, capsys, file, old, new, done):
    (office / "Bo.ok").touch()
    (office / file).write_text((office / file).read_text().replace(old, new))
    outcome = answer(capsys, "run", "rows", "--resume", RUNS["rows"])
    assert outcome["reason"] == (None if "Bo" in done else "resume_unclear")
    assert (office / "done.txt").read_text().split() == done.split()


def test_a_saved_goal_is_still_a_job(office):
    (saved,) = office.glob("state/goals/**/*.yaml")
    (job,) = config.load(saved).jobs.values()
    assert [step.summary() for step in job.steps] == ['type "Ada" into "Payee"']


def test_the_verifiers_files_open(office):
    lines = (office / "examples.jsonl").read_text("utf-8").splitlines()
    assert len(read_examples([office / "examples.jsonl"])) == len(lines) > 0
    assert read_card(office / "verifier").verbs == ("click",)
