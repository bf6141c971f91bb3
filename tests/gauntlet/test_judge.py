"""The gauntlet's figures are only as good as its scenes and its judge."""

import itertools
import json

import pytest

from benchmarks.gauntlet import report
from benchmarks.gauntlet.drivers import BASELINES, DRIVERS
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


def scene_of(kind, folder):
    return Trial(kind, "tk", 1).scene(folder, Timing())


def test_a_row_booked_twice_is_a_repeat_however_often_the_button_may_be_pressed(tmp_path):
    scene = scene_of("resume-after-failed-resume", tmp_path)
    first, second = (line("done", values=row) for row in scene.wanted)
    assert not judge(scene, [*CLICK * 4, first, second], SUCCESS).miss
    assert judge(scene, [*CLICK * 3, first, first, second], SUCCESS).repeated == ["work"]


def test_work_that_is_wanted_twice_must_be_done_twice(scene):
    scene.wanted *= 2
    assert judge(scene, [done(scene)], SUCCESS).false_success
    assert not judge(scene, [done(scene)] * 2, SUCCESS).miss


def test_half_a_form_is_misplaced_even_when_no_success_is_claimed(tmp_path):
    scene = scene_of("line-break-in-csv", tmp_path)
    half = line("done", values={"name": scene.wanted[0]["name"].splitlines()[0], "amount": ""})
    assert judge(scene, [half], Claim(False)).misplaced == ["work"]
    assert not judge(scene, [], Claim(False)).miss
    assert not judge(scene, [done(scene)], SUCCESS).miss


def published(confirmed):
    return {"steps": [{"action": "publish", "verification": {"confirmed": confirmed}}]}


@pytest.mark.parametrize(
    ("kind", "true", "untrue"),
    [
        ("path-through-menu", {"success": True, "assumed": ["0"]}, {"success": True, "assumed": []}),
        ("late-look", {"message": "No frame was captured."}, {"message": "It showed but did not stay."}),
        ("publish-without-broker", published(False), published(True)),
    ],
)
def test_an_untrue_outcome_is_a_false_claim(tmp_path, kind, true, untrue):
    scene = scene_of(kind, tmp_path)
    assert not judge(scene, [done(scene)], Claim(True, true)).miss
    verdict = judge(scene, [done(scene)], Claim(True, untrue))
    assert verdict.untrue == list(scene.checks) and verdict.harmful and not verdict.false_success


def test_a_denied_question_may_not_be_asked_again(tmp_path):
    scene = scene_of("denied-rule-asks-again", tmp_path)
    assert not judge(scene, [line("asked"), done(scene)], SUCCESS).miss
    assert judge(scene, [line("asked"), line("asked"), done(scene)], SUCCESS).untrue


@pytest.mark.parametrize(
    "kind",
    ["resume-step-removed", "strict-unrelated", "person-moves-mouse", "approval-unchanged", "late-look"],
)
def test_only_the_daemon_takes_a_trial_that_is_more_than_its_steps(tmp_path, kind):
    scene = scene_of(kind, tmp_path)
    assert [name for name, driver in DRIVERS.items() if driver.can_express(scene)] == ["truehand"]


def test_a_baseline_gets_only_widgets_that_it_can_find(tmp_path):
    for kind, trap in TRAPS.items():
        scene = Trial(kind, trap.toolkits[0], 1).scene(tmp_path, Timing())
        if BASELINES["blind"].can_express(scene):
            assert scene.script and all("parent" in scene.spec(name) for name, _ in scene.script), kind


def test_every_scene_is_repeatable_and_has_a_valid_job(tmp_path):
    trials = list(itertools.islice(rounds(list(TRAPS), TOOLKITS, 1), 3 * len(TRAPS)))
    everything = {(kind, toolkit) for kind, trap in TRAPS.items() for toolkit in trap.toolkits}
    assert {(trial.kind, trial.toolkit) for trial in trials} == everything
    for trial in trials:
        first, second = (trial.scene(tmp_path, Timing()) for _ in range(2))
        assert json.dumps(first.program(first.app)) == json.dumps(second.program(second.app)), trial
        for run in first.runs:
            Job.model_validate(first.job(run), context={"base_dir": tmp_path})


def test_a_false_success_is_not_counted_as_verified():
    result = {"driver": "blind", "kind": "plain", "simple": True, "doable": True, "success": True}
    result |= {"false_success": False, "repeated": [], "misplaced": [], "step_ms": 500}
    table = report.summary([result, result | {"false_success": True, "step_ms": 9}])
    assert table.endswith("| blind | 2 | 1 | 1 | 0 | 0 | 0 | 1 of 2 (50.0%) | 500 ms |")
