"""A slice of the gauntlet. Its traps are ones whose fairness does not depend on how fast the machine is."""

import pytest

from benchmarks.gauntlet import report
from benchmarks.gauntlet.drivers import DRIVERS
from benchmarks.gauntlet.scene import Timing
from benchmarks.gauntlet.stage import open_stage
from benchmarks.gauntlet.trials import Trial, run_trials

pytestmark = [pytest.mark.desktop, pytest.mark.timeout(600)]

SLICE = {
    "tk": """plain dead-button negation-wrapped stale-uncovered popup-before unicode-typing twins-narrowed
        csv-rows closed-by-recovery vouched-by-other-button resume-step-inserted""",
    "qt": """slow-program press-effect message-elsewhere focus-theft field-truncates box-already-on
        gone-by-crash commit-raises-to-minimum exact-title-minimised approval-other-record""",
    "chromium": """stale-elsewhere near-number covered-button popup-in-page disabled-then-enabled
        popup-expected tab-in-csv commit-pads-then-enter""",
}


async def results_of(driver, trials, folder):
    with open_stage(folder) as stage:
        timing = Timing(timeout=2.5, patience=45)
        return [result async for result in run_trials(stage, DRIVERS[driver], trials, timing)]


async def test_no_false_success_no_stray_input_and_every_doable_job_done(tmp_path):
    trials = [Trial(kind, toolkit, 1) for toolkit, kinds in SLICE.items() for kind in kinds.split()]
    # A panel's words lie across the hidden button, and a button is disabled when its form has been left.
    trials += [Trial("popup-endless", "qt", 901), Trial("rerun-after-blocked-resume", "chromium", 901)]
    results = await results_of("truehand", trials, tmp_path)

    assert len(results) == len(trials)
    assert [(report.name(r), report.faults(r), r["message"]) for r in results if report.faults(r)] == []


async def test_the_traps_do_catch_a_blind_click(tmp_path):
    trials = [Trial("dead-button", "tk", 1), Trial("covered-button", "qt", 1)]
    dead, covered = await results_of("blind", trials, tmp_path)

    assert dead["false_success"] and dead["pressed"]
    assert covered["misplaced"]
