"""A real browser drives the dashboard of a real daemon, which drives a real program."""

import json
import shutil
import signal
import subprocess
import sys
from contextlib import closing
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.interfaces.doors.support import Http
from tests.interfaces.web.pages import MARKUP, assert_fits, assert_only_text, ends, press, visit
from tests.support import TK_PYTHON, eventually_sync
from tests.support.browsing import OFFLINE, dashboard, truehand, watched_page
from truehand.app.sandbox import PrivateDesktop
from truehand.config import load
from truehand.config.writing import add_job
from truehand.formats.yaml import parse_yaml

pytestmark = [pytest.mark.desktop, pytest.mark.timeout(400)]

CONFIGURATION = """\
# The shop's desktop.
version: 1
state_dir: state   # beside this file
mqtt: {url: local, node: shop}
guards: {approval: {timeout: 5m}}
jobs:
  delete:
    window: Shop
    schedule: "30 2 29 2 *"
    timeout: 60s
    steps:
      - click: Delete
        expect: Deleted
  print:
    window: Shop
    steps:
      - wait: Print
        timeout: 60s
      - click: Print     # it never works
        expect: Printed
        timeout: 3s
  rows:
    schedule: "30 2 29 2 *"
    hold_after_unverified: true
    steps:
      - for_each: {csv: rows.csv}
        steps:
          - command: [mkdir, "{row.folder}"]
            expect: {file: "{row.proof}"}
            timeout: 3s
  patient:
    steps:
      - wait: {file: never}
        timeout: 5m
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    (file := folder / "truehand.yaml").write_text(CONFIGURATION)
    (folder / "rows.csv").write_text("folder,proof\none,one\ntwo,none\n")
    (log := folder / "shop.log").touch()
    with PrivateDesktop((1024, 640), folder, accessibility=False) as desktop:
        program = [TK_PYTHON, Path(__file__).with_name("shop.py"), log, MARKUP]
        shop = desktop.start(program, stdin=subprocess.PIPE, bufsize=0)
        start_daemon = partial(desktop.start, [sys.executable, "-m", "truehand", "daemon", "--config", file])
        daemon = start_daemon()
        with dashboard(folder, desktop.env) as (link, _):
            eventually_sync(
                lambda: log.read_text() and "daemon ready" in (folder / "desktop.log").read_text()
            )
            yield SimpleNamespace(
                folder=folder,
                file=file,
                link=link,
                env=desktop.env,
                daemon=daemon,
                start_daemon=start_daemon,
                clicks=lambda: log.read_text().splitlines(),
                tell=lambda order: shop.stdin.write(f"{order}\n".encode()),
            )


@pytest.fixture
def page(page, site):
    site.tell("reset")
    page.goto(site.link)
    expect(page.locator(".standing")).to_have_text("Daemon running")
    return page


def test_a_failure_is_on_the_first_page_and_its_trace_shows_why(page, site):
    press(page, "Run print")
    ends(page, "unverified")
    visit(page, "")
    problem = page.locator("a.problem", has_text="print")
    expect(problem).to_contain_text('"Printed" did not appear')
    expect(page.locator(".job", has_text="print")).to_contain_text("0%")
    expect(page.locator(".job", has_text="delete").locator("time")).to_contain_text("Feb")
    problem.click()

    expect(page.get_by_role("option", selected=True)).to_contain_text('click "Print"')
    expect(page.locator(".comparison")).to_contain_text("<u>Not printed</u>")
    expect(page.locator(".scores")).to_contain_text("<u>Not printed</u>")
    expect(page.locator(".facts")).to_contain_text(f"Shop {MARKUP}")
    expect(page.locator(".source .own").first).to_contain_text("click: Print     # it never works")
    before, after = page.locator("figure").all()
    expect(before.locator(".mark.target, .mark.point")).to_have_count(2)
    assert after.locator(".mark.changed").count() and after.locator(".mark.near").count()
    expect(after.locator("img")).to_have_js_property("complete", True)
    page.keyboard.press("ArrowUp")
    expect(page.locator(".detail .mark.evidence")).to_have_count(1)
    assert_only_text(page)

    press(page, "Run print")
    expect(page.get_by_role("dialog")).to_contain_text("This could repeat an action")
    page.get_by_role("button", name="Do not run").click()
    assert site.clicks().count("print") == 1


def test_an_approval_shows_its_picture_and_only_a_yes_clicks(page, site):
    for answer, status, clicks in (("Deny", "refused", 0), ("Approve", "verified", 1)):
        press(page, "Run delete")
        request = page.get_by_role("region", name="Approval")
        expect(request).to_contain_text(f'Click "Delete" in "Shop {MARKUP}"')
        expect(request.locator("img[src] + .mark.target")).to_have_count(1)
        assert_only_text(page)
        press(page, answer)
        ends(page, status)
        assert site.clicks().count("deleted") == clicks
    expect(page.locator(".timeline [data-delay=approval]")).to_have_count(1)
    expect(page.locator(".spans")).to_contain_text("Approved: Click")
    visit(page, "events")
    expect(page.locator(".feed")).to_contain_text("delete refused, not sent")


@pytest.mark.slow
def test_cancel_and_the_emergency_stop(page, site):
    press(page, "Run patient")
    ends(page, "running")
    page.get_by_role("button", name="Cancel patient").click()
    ends(page, "cancelled")
    press(page, "Run patient")
    ends(page, "running")
    page.get_by_role("button", name="Stop").click()
    expect(page.locator(".verdict")).to_contain_text("Stopped by the dashboard.")
    assert json.loads(truehand(site.folder, "status", "--json", env=site.env).stdout)["stopped"]
    page.get_by_role("button", name="Resume").click()
    expect(page.locator(".standing")).to_have_text("Daemon running")
    visit(page, "events")
    expect(page.locator(".feed")).to_contain_text("patient cancelled")
    visit(page, "nodes")
    expect(page.locator(".node", has_text="shop")).to_contain_text("online")


@pytest.mark.slow
def test_a_held_loop_is_resumed_and_released(page, site):
    press(page, "Run rows")
    ends(page, "unverified")
    for made in ("one", "two"):
        (site.folder / made).rmdir()
    (site.folder / "rows.csv").write_text("folder,proof\none,one\ntwo,two\n")
    press(page, "Run rows")
    page.get_by_role("button", name="Skip what was verified").click()
    ends(page, "verified")
    assert [(site.folder / made).exists() for made in ("one", "two")] == [False, True]

    visit(page, "")
    job = page.locator(".job", has_text="rows")
    expect(job).to_contain_text("On hold")
    press(page, "Release rows")
    expect(job.locator(".due time")).to_contain_text("Feb")
    status = json.loads(truehand(site.folder, "status", "--json", env=site.env).stdout)
    assert status["held"] == {}


@pytest.mark.slow
def test_a_picked_target_and_a_cropped_template_work_in_a_job(page, site):
    visit(page, "screen")
    page.locator(".box[title=Order]").nth(1).wait_for()
    page.get_by_role("button", name="Pause", exact=True).click()
    max(page.locator(".box[title=Order]").all(), key=lambda box: box.bounding_box()["y"]).click()
    step = page.locator(".snippet", has_text="Step").locator("pre").inner_text()
    expect(page.locator(".snippet", has_text="In its window only")).to_contain_text("window:")
    page.get_by_role("button", name="Save template").click()
    expect(page.locator(".template")).to_contain_text("on the screen 2 times")
    assert not (site.folder / "pictures").exists()
    label = page.locator(".box[title=Apples]").bounding_box()
    page.mouse.move(label["x"] - 4, label["y"] - 4)
    page.mouse.down()
    page.mouse.move(label["x"] + label["width"] + 4, label["y"] + label["height"] + 4, steps=3)
    page.mouse.up()
    page.get_by_label("The template's name").fill("../Fruit")
    page.get_by_role("button", name="Save template").click()
    expect(page.locator(".template pre")).to_have_text("{image: pictures/fruit.png}")

    click = {**parse_yaml(step, "step")[0], "expect": "Ordered"}
    add_job(
        site.file, "pasted", {"timeout": "60s", "steps": [{"wait": {"image": "pictures/fruit.png"}}, click]}
    )
    visit(page, "")
    press(page, "Run pasted")
    ends(page, "verified")
    assert site.clicks()[-1] == "Pears"


@pytest.mark.slow
def test_what_moves_is_marked(page, site):
    visit(page, "screen")
    site.tell("spin")
    expect(page.locator(".live .mark.moving")).to_have_count(1)
    site.tell("reset")
    expect(page.locator(".live .mark.moving")).to_have_count(0)


def test_an_unknown_popup_becomes_a_rule_in_two_clicks(page, site):
    before = site.file.read_text()
    site.tell("popup")
    request = page.get_by_role("region", name="Unknown popup")
    expect(request).to_contain_text(f"Offer {MARKUP}")
    request.get_by_role("button", name="Not now").click()
    assert "Not now" not in site.clicks()
    request.get_by_role("button", name="Add this rule").click()

    expect(page.get_by_role("region", name="Popup rules")).to_contain_text("100%")
    expect(request).to_have_count(0)
    assert (site.clicks().count("Not now"), "Subscribe" in site.clicks()) == (1, False)
    assert load(site.file).popups[0].window == f"Offer {MARKUP}"
    remaining = iter(site.file.read_text().splitlines())
    assert all(line in remaining for line in before.splitlines())
    visit(page, "events")
    expect(page.locator(".feed")).to_contain_text(f"Offer {MARKUP}")
    assert_only_text(page)


def test_a_popup_is_taught_in_a_browser_that_covers_it(browser, site):
    def popups():
        return Http(*site.link.split("/#key=")).curl("/api/now")[1]["popups"]

    labels = ["Install", "Postpone", "Details", "Settings", "Feedback", "Website", "Remove", "Help"]
    site.tell("update 2.1.0 Wait")
    eventually_sync(popups)
    site.tell(f"update 2.1.0 {' '.join(labels)}")
    eventually_sync(lambda: "Postpone" in popups()[0]["text"])
    flags = ["--window-position=0,0", "--window-size=1024,640", OFFLINE]
    options = {"executable_path": shutil.which("chromium"), "headless": False, "env": site.env, "args": flags}
    with (
        closing(browser.browser_type.launch(**options)) as shown,
        watched_page(shown, no_viewport=True) as page,
    ):
        page.goto(site.link)
        expect(page.locator(".standing")).to_have_text("Daemon running")
        visit(page, "screen")
        expect(page.locator(".veil")).to_contain_text("This dashboard")
        visit(page, "")
        request = page.get_by_role("region", name="Unknown popup")
        expect(request.locator("button.choice")).to_have_count(len(labels))
        request.get_by_role("button", name="Remove").click()
        expect(request).to_contain_text("will wait for your approval")
        request.get_by_role("button", name="Postpone").click()
        expect(request.locator("pre")).to_contain_text("Postpone")
        request.get_by_role("button", name="Add this rule").click()
        expect(request).to_contain_text("is in truehand.yaml")
        assert "Postpone" not in site.clicks()
    eventually_sync(lambda: "Postpone" in site.clicks() and not popups())
    site.tell(f"update 3.0 {' '.join(labels)}")
    eventually_sync(lambda: site.clicks().count("Postpone") == 2)
    assert set(site.clicks()) & set(labels) == {"Postpone"}


@pytest.mark.slow
def test_a_hung_daemon_is_not_shown_as_live(page, site):
    visit(page, "screen")
    expect(page.locator(".heading .fate")).to_have_text("Live")
    site.daemon.send_signal(signal.SIGSTOP)
    try:
        expect(page.locator(".heading .fate")).to_contain_text("Out of date")
    finally:
        site.daemon.send_signal(signal.SIGCONT)


def test_every_page_fits_a_narrow_window(page):
    page.set_viewport_size({"width": 360, "height": 700})
    for path, part in {
        "": ".job",
        "runs": ".history > *",
        "screen": ".box",
        "events": ".feed",
        "nodes": ".node",
    }.items():
        visit(page, path)
        page.locator(part).first.wait_for()
        assert_fits(page)
        expect(page.get_by_role("button", name="Stop")).to_be_in_viewport()


@pytest.mark.slow
def test_a_killed_daemon_shows_and_so_does_the_run_that_it_left(page, site):
    press(page, "Run patient")
    ends(page, "running")
    site.daemon.kill()
    ends(page, "unverified")
    expect(page.get_by_role("alert")).to_contain_text("No daemon is running.")
    site.daemon = site.start_daemon()
    expect(page.locator(".standing")).to_have_text("Daemon running")
