"""`truehand report`: one file, opened from the disk in a real browser."""

import asyncio
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.interfaces.web.pages import MARKUP, assert_fits, assert_only_text
from tests.support import browsing
from truehand.config import Configuration
from truehand.interfaces.cli import execute
from truehand.interfaces.web import report
from truehand.interfaces.web.dashboard.snippets import lasting, rule_for
from truehand.journal.journal import Journal
from truehand.model.events import Event
from truehand.model.outcome import Changes, Delay, Outcome, Sighting, Status, StepResult, Verification
from truehand.model.payloads import PopupData, WindowInfo

HOSTILE = f"</script><!--<script>{MARKUP}</title></noscript> 已保存 \u2028"
BEGAN = datetime(2026, 3, 1, tzinfo=UTC)
AREA = (-300, 100, 200, 100)


def step(number, status=Status.VERIFIED, **fields):
    started_at = (BEGAN + timedelta(seconds=number)).isoformat()
    timings = {"prepare": 300.0, "send": 100.0, "verify": 500.0, "total": 900.0}
    known = {"action": "click", "path": str(number), "summary": f"step {number}", "input_sent": True}
    return StepResult(status=status, started_at=started_at, timings=timings, **known | fields)


@pytest.fixture
def truehand(tmp_path, monkeypatch, capsys):
    """In a thread, because the browser has this one's event loop."""
    (tmp_path / "truehand.yaml").write_text("state_dir: state")
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        with ThreadPoolExecutor() as thread:
            return thread.submit(execute, list(arguments)).result(), capsys.readouterr()

    return command


@pytest.fixture
def opened(page, truehand, tmp_path):
    """Records a run whose steps each have two pictures, and opens its report away from the journal."""

    async def record(steps, pictured, fields):
        async with Journal(tmp_path / "state") as journal:
            for index, each in enumerate(steps if pictured else ()):
                pixels = np.full((200, 400, 3), index, np.uint8)  # at twice the desktop's scale
                pictures = {
                    n: journal.keep_picture("r1", f"{index}-{n}", pixels) for n in ("before", "after")
                }
                steps[index] = replace(each, pictures=pictures, picture_boxes=dict.fromkeys(pictures, AREA))
            outcome = Outcome(
                run_id="r1", job="job", steps=tuple(steps), started_at=BEGAN.isoformat(), **fields
            )
            await journal.close_run(outcome, Event("outcome", {}))

    def open_report(steps, *, pictured=True, prune=False, **fields):
        with ThreadPoolExecutor() as thread:
            thread.submit(asyncio.run, record(list(steps), pictured, fields)).result()
        if prune:
            shutil.rmtree(tmp_path / "state/evidence")
        code, printed = truehand("report", "last", "--json")
        file = tmp_path / "trace-r1.html"
        assert (code, json.loads(printed.out)["file"], file.stat().st_mode & 0o777) == (0, str(file), 0o600)
        shutil.rmtree(tmp_path / "state")
        page.goto(file.as_uri())
        return page

    return open_report


def test_it_opens_at_the_step_that_went_wrong_and_works_by_keyboard(opened):
    steps = [step(0), step(1, Status.UNVERIFIED, reason="no_expectation"), step(2), step(4)]
    steps.insert(3, step(3, Status.FAILED, reason="fail_if", message="It said no."))
    page = opened(steps, status=Status.FAILED, reason="fail_if", message="It said no.")
    title = page.locator(".detail h2")
    expect(title).to_have_text("step 3")
    for key, number in (("p", 1), ("ArrowUp", 0), ("k", 0), ("j", 1), ("n", 3), ("End", 4), ("Home", 0)):
        page.keyboard.press(key)
        expect(title).to_have_text(f"step {number}")
    for key, picture in (("Enter", "after"), ("ArrowLeft", "before")):
        page.keyboard.press(key)
        expect(page.get_by_role("dialog").get_by_alt_text(picture)).to_have_js_property("naturalWidth", 400)
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_the_output_may_be_a_new_folder_and_is_always_private(truehand, tmp_path):
    async def record():
        async with Journal(tmp_path / "state") as journal:
            await journal.close_run(Outcome(run_id="r", job="j", status=Status.MISSED), Event("outcome", {}))

    with ThreadPoolExecutor() as thread:
        thread.submit(asyncio.run, record()).result()
    (loose := tmp_path / "loose.html").touch(0o644)
    assert [truehand("report", "-o", output)[0] for output in ("new/", "loose.html")] == [0, 0]
    files = [loose, *tmp_path.glob("new/trace-*.html")]
    assert [file.stat().st_mode & 0o777 for file in files] == [0o600] * 2


def test_marks_lie_where_the_step_saw_them(opened):
    target, proof = (
        Sighting("Go", (-250, 125, 50, 10), 1, "ocr"),
        Sighting("Done", (-200, 150, 20, 25), 1, "ocr"),
    )
    verification = Verification(True, "ocr", 1, '"Done"', "it shows", (proof,))
    page = opened(
        [step(0, target=target, point=(-225, 130), verification=verification)], status=Status.VERIFIED
    )
    for mark, shares in {"target": [0.25, 0.25], "point": [0.375, 0.3], "evidence": [0.5, 0.5]}.items():
        picture = page.locator(f".shot:has(.{mark})").bounding_box()
        box = page.locator(f".mark.{mark}").bounding_box()
        found = [(box["x"] - picture["x"]) / picture["width"], (box["y"] - picture["y"]) / picture["height"]]
        assert found == pytest.approx(shares, abs=0.01)


def test_markup_anywhere_stays_text(opened):
    seen = Sighting(HOSTILE, (-250, 120, 50, 10), 0.7, "ocr", HOSTILE)
    texts = dict.fromkeys(("summary", "message", "suggestion", "reason"), HOSTILE)
    bad = step(
        0,
        Status.UNVERIFIED,
        **texts,
        target=seen,
        candidates=(seen,),
        verification=Verification(False, HOSTILE, 0.5, HOSTILE, HOSTILE, (seen,)),
        changes=Changes(0.1, (seen.box,), *[(HOSTILE,)] * 4),
        delays=(Delay("approval", HOSTILE, 0, 200), Delay(HOSTILE, HOSTILE, 200, 50)),
        log=(HOSTILE,),
        details={"output": HOSTILE},
    )
    ended = {"message": HOSTILE, "screen_text": (HOSTILE,), "variables": {HOSTILE: HOSTILE}}
    page = opened([bad], status=Status.UNVERIFIED, **ended)
    for part in (".message", ".steps", ".comparison", ".scores", ".log", ".spans"):
        expect(page.locator(part)).to_contain_text(MARKUP)
    assert_only_text(page)
    page.set_viewport_size({"width": 360, "height": 700})
    assert_fits(page)


def test_a_goal_shows_its_plan_its_candidates_and_the_verifiers_reasons(opened):
    rating = {"feasible": True, "reasonable": False, "safe": True, "confidence": 0.2, "by": "rules"}
    candidates = [
        {"summary": 'click "Cancel"', "why": MARKUP, "rating": rating | {"reason": "It undoes the work."}},
        {"summary": 'click "Book"', "rating": rating | {"reasonable": True, "reason": "It names the goal."}},
    ]
    details = {
        "version": 1,
        "goal": "Book it",
        "plan": [{"intent": "Send the form", "milestone": '"Booked"', "state": "reached"}],
        "turns": [{"sub_goal": "Send the form", "candidates": candidates, "chosen": 1, "step": "0/1/0"}],
    }
    steps = [
        step(0, action="goal", details=details),
        step(1, Status.REFUSED, path="0/0/0"),
        step(2, path="0/1/0"),
    ]
    page = opened(steps, pictured=False, status=Status.VERIFIED)
    expect(page.locator(".plan")).to_contain_text('Send the formMilestone: "Booked"')
    expect(page.locator(".candidate").first).to_contain_text("not reasonable")
    expect(page.locator(".candidate").first).to_contain_text("It undoes the work.")
    assert_only_text(page)
    page.get_by_role("button", name="See the step").click()
    expect(page.locator(".detail h2")).to_have_text("step 2")
    expect(page.locator(".candidate.chosen")).to_contain_text("It names the goal.")


def test_a_long_run_keeps_the_pictures_nearest_its_failure(opened, monkeypatch):
    monkeypatch.setattr(report, "PICTURE_BYTES", 1)
    page = opened([step(0), step(1, Status.FAILED)], status=Status.FAILED)
    expect(page.locator("figure img").first).to_have_js_property("naturalWidth", 400)
    page.keyboard.press("Home")
    expect(page.locator("figure").first).to_contain_text("left out")


def test_thousands_of_steps_open_at_the_bad_one(opened):
    steps = [step(number, Status.FAILED if number == 1500 else Status.VERIFIED) for number in range(3000)]
    page = opened(steps, pictured=False, status=Status.FAILED)
    expect(page.get_by_role("option", selected=True)).to_be_in_viewport()
    expect(page.locator(".detail h2")).to_have_text("step 1500")
    page.keyboard.press("End")
    expect(page.get_by_role("option", selected=True)).to_contain_text("step 2999")


def test_pictures_that_are_no_longer_kept_are_said_to_be(opened):
    page = opened([step(0)], prune=True, status=Status.VERIFIED)
    expect(page.locator("figure").first).to_contain_text("no longer kept")


def test_a_run_with_no_steps_says_why(opened):
    page = opened([], status=Status.MISSED, message="Run r0 had not finished.")
    expect(page.locator(".verdict")).to_contain_text("Run r0 had not finished.")


def test_mistakes_exit_2_and_write_nothing(truehand, tmp_path):
    (tmp_path / "truehand.yaml").write_text("{state_dir: state, jobs: {a: {steps: [{command: ['true']}]}}}")
    code, printed = truehand("report", "nothing")
    assert (code, 'There is no run "nothing"' in printed.err) == (2, True)
    browsing.truehand(tmp_path, "run", "a")
    code, printed = truehand("report", "last", "--output", "truehand.yaml/trace.html")
    assert (code, "cannot be written" in printed.err, list(tmp_path.glob("*.html"))) == (2, True, [])


@pytest.mark.parametrize(
    ("words", "kept"),
    [
        ("Updater 2.1.0", "Updater"),
        ("Backup Tool v3 - Update", "Backup Tool"),
        ("Version 10.2 (build 7) is ready to install", "is ready to install"),
        ("发现新版本3.9.12，是否更新", "发现新版本"),
        ("MP3 Studio", "MP3 Studio"),
    ],
)
def test_a_taught_rule_leaves_out_what_will_change(words, kept):
    assert lasting(words) == kept


def test_a_rule_taught_from_a_dialog_with_no_title_keeps_to_its_program():
    popup = PopupData("unknown", "", window=WindowInfo(1, "", "L3afpad", "dialog", (0, 0, 9, 9), True))
    assert rule_for(Configuration(), popup, ["Save changes?"], "Save", "No")["window"] == "L3afpad"
