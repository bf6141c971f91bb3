"""What `truehand run` must do on every desktop, judged by the program's own log."""

import json
import subprocess

import pytest

from tests.support import eventually_sync

pytestmark = [pytest.mark.desktop, pytest.mark.timeout(600)]

POPUPS = [{"name": "updater", "when": "New version ready", "steps": [{"click": "Remind me"}]}]


@pytest.fixture
def run(workplace, tmp_path):
    """Runs steps on the ledger, and gives the outcome and what the ledger then has done."""
    log = tmp_path / "ledger.log"
    workplace.open_ledger(log)
    eventually_sync(log.exists, 120)

    def run(*steps):
        job = {"window": "Ledger", "timeout": "60s", "steps": steps}
        settings = {"state_dir": "state", **workplace.settings, "popups": POPUPS, "jobs": {"job": job}}
        (tmp_path / "truehand.yaml").write_text(json.dumps(settings))
        command = [*workplace.truehand, "run", "job", "--config", "truehand.yaml", "--json"]
        done = subprocess.run(
            command, cwd=tmp_path, env=workplace.env, input=b"", capture_output=True, timeout=400
        )
        assert done.stdout, done.stderr.decode(errors="replace")
        return json.loads(done.stdout), log.read_text("utf-8").splitlines()[1:]

    return run


def test_a_job_that_a_popup_interrupts_is_verified(run):
    outcome, done = run(
        {"click": "New payment"},
        {"type": "Harbour Freight 42", "into": "Payee"},
        {"click": "Book", "expect": "Booked"},
    )
    assert outcome["status"] == "verified", json.dumps(outcome, indent=1)
    assert done == ["new", "Remind me", "book Harbour Freight 42"]


def test_a_dead_button_is_pressed_once_and_not_verified(run):
    outcome, done = run({"wait": "Export"}, {"click": "Export", "expect": "Exported", "timeout": "15s"})
    assert (outcome["status"], outcome["reason"]) == ("unverified", "expectation_not_met"), outcome
    assert done == ["export"]


def test_the_self_test_finds_that_all_works(workplace, tmp_path):
    (tmp_path / "truehand.yaml").write_text(json.dumps({"state_dir": "state", **workplace.settings}))
    command = [*workplace.truehand, "doctor", "--self-test", "--json"]
    done = subprocess.run(
        command, cwd=tmp_path, env=workplace.env, input=b"", capture_output=True, timeout=500
    )
    assert done.stdout, done.stderr.decode(errors="replace")
    report = json.loads(done.stdout)
    levels = {check["name"]: check["level"] for check in report["checks"]}
    assert levels.items() >= workplace.self_test.items(), json.dumps(report, indent=1)
    assert done.returncode == ("problem" in workplace.self_test.values())
