"""When `doctor --self-test` must not say that all is well. tests/contract/test_jobs.py has the good case."""

from pathlib import Path

import pytest

from truehand.app.self_test.report import report
from truehand.app.self_test.trial import _judged, _window, self_test
from truehand.config import Configuration
from truehand.daemon.addresses import StopFile
from truehand.model.errors import TruehandError
from truehand.model.outcome import Outcome, Status


@pytest.mark.parametrize(
    ("status", "got", "said"),
    [
        (Status.VERIFIED, [], 'got nothing, not "Greet"'),
        (Status.VERIFIED, ["Greet", "Greet"], 'got "Greet", "Greet", not "Greet"'),
        (Status.UNVERIFIED, ["Greet"], "unverified"),
    ],
)
def test_the_outcome_and_the_window_must_agree(status, got, said):
    check = _judged("clicking", Outcome(run_id="1", job="self-test", status=status), "Good.", got, ["Greet"])
    assert check.level == "problem" and said in check.message


async def test_an_emergency_stop_holds(tmp_path):
    StopFile(tmp_path).set("the person at the desk")
    (check,) = [check async for check in self_test(Configuration(state_dir=tmp_path))]
    assert check.level == "problem" and "truehand resume" in check.suggestion


async def test_a_window_that_cannot_open_says_why(tmp_path):
    with pytest.raises(TruehandError, match="did not open: GTK cannot open the display"):
        async with _window("Title", tmp_path / "log"):
            pass


async def test_a_report_without_a_display_has_the_versions_and_not_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    checks = {check.name: check async for check in report(None)}
    assert "onnxruntime" in checks["versions"].message and checks["self-test"].level == "problem"
    assert checks["folders"].message.startswith("~/") and str(Path.home()) not in str(checks)
