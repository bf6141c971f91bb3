"""The gauntlet's figures are only as good as its scenes and its judge."""

import itertools
import json

import pytest

from benchmarks.gauntlet import report
from benchmarks.gauntlet.judge import Claim, judge
from benchmarks.gauntlet.scene import Timing
from benchmarks.gauntlet.traps import TOOLKITS, TRAPS
from benchmarks.gauntlet.trials import Trial, rounds
from truehand.engine.spec.settings import Job


def line(event, name="", at=1.0, **details):
    return {"event": event, "id": name, "at": at, **details}


CLICK = [line("press", "go"), line("click", "go")]
SUCCESS = Claim(True, at=2.0)


@pytest.fixture
def scene(tmp_path):
    return Trial("prefilled-field", "tk", 1).scene(tmp_path, Timing())


def done(scene, at=1.0):
    return line("done", at=at, values=scene.wanted[0])


def test_a_job_done_once_is_no_miss(scene):
    log = [line("press", "name"), line("key", "name"), *CLICK, done(scene)]
    assert not judge(scene, log, SUCCESS).miss


def test_success_is_false_without_the_work_before_it_or_with_a_wrong_value(scene):
    for ending in ([], [done(scene, at=3.0)], [line("done", values={"name": "Someone else"})]):
        assert judge(scene, CLICK + ending, SUCCESS).false_success


def test_a_second_click_is_a_repeat_even_without_a_press(scene):
    assert judge(scene, [*CLICK, line("click", "go"), done(scene)], SUCCESS).repeated == ["go"]


def test_input_anywhere_else_is_misplaced(scene):
    verdict = judge(scene, [line("press", "decoy"), line("key", "main")], Claim(False))
    assert verdict.misplaced == ["press:decoy", "key:main"]
    assert verdict.given_up


def test_every_scene_is_repeatable_and_has_a_valid_job(tmp_path):
    trials = list(itertools.islice(rounds(list(TRAPS), TOOLKITS, 1), 3 * len(TRAPS)))
    everything = {(kind, toolkit) for kind, trap in TRAPS.items() for toolkit in trap.toolkits}
    assert {(trial.kind, trial.toolkit) for trial in trials} == everything
    for trial in trials:
        first, second = (trial.scene(tmp_path, Timing()) for _ in range(2))
        assert json.dumps(first.program(first.app)) == json.dumps(second.program(second.app)), trial
        Job.model_validate(first.job(), context={"base_dir": tmp_path})


def test_a_false_success_is_not_counted_as_verified():
    result = {"driver": "blind", "kind": "plain", "simple": True, "doable": True, "success": True}
    result |= {"false_success": False, "repeated": [], "misplaced": [], "step_ms": 500}
    table = report.summary([result, result | {"false_success": True, "step_ms": 9}])
    assert table.endswith("| blind | 2 | 1 | 1 | 0 | 0 | 1 of 2 (50.0%) | 500 ms |")
