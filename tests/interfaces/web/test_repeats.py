"""Run again, in a real browser, judged by the rows that the program received."""

import json
import sys
from subprocess import Popen

import pytest
from playwright.sync_api import expect

from tests.interfaces.doors.support import Http
from tests.interfaces.web.pages import ends, press, visit
from tests.support import eventually_sync
from tests.support.browsing import dashboard, truehand

pytestmark = pytest.mark.timeout(400)
NAMES = ("twice", "buried", "old", "stale", "queued", "agreed")


def rows(name):
    book = ["sh", "-c", f'echo "$0" >> {name}.booked', "{item}"]
    steps = [
        {"wait": {"file": f"{name}.{{item}}"}, "timeout": "60s" if name == "queued" else "200ms"},
        {"command": book, "expect": {"file": f"{name}.booked"}},
    ]
    return {"hold": 0, "steps": [{"for_each": list("abc"), "steps": steps}]}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ledger")
    settings = {"state_dir": "state", "notifications": False, "jobs": {name: rows(name) for name in NAMES}}
    (folder / "truehand.yaml").write_text(json.dumps(settings, indent=1))
    command = [sys.executable, "-m", "truehand", "daemon"]
    with (
        (log := folder / "daemon.log").open("w") as errors,
        Popen(command, cwd=folder, stderr=errors) as daemon,
    ):
        try:
            eventually_sync(lambda: "daemon ready" in log.read_text())
            with dashboard(folder) as (link, _):
                yield folder, link
        finally:
            daemon.terminate()


class Job:
    def __init__(self, site, page, name, allowed="a"):
        (self.folder, link), self.page, self.name = site, page, name
        self.allow(allowed)
        page.goto(link)

    def allow(self, items):
        for item in items:
            (self.folder / f"{self.name}.{item}").write_text("yes")

    @property
    def booked(self):
        file = self.folder / f"{self.name}.booked"
        return "".join(file.read_text().split()) if file.exists() else ""

    def elsewhere(self, *options):
        return json.loads(truehand(self.folder, "run", self.name, "--json", *options).stdout)["run_id"]

    def open(self, run_id):
        visit(self.page, f"runs/{run_id}")
        expect(self.page.locator(".verdict code").first).to_have_text(run_id)

    def run(self, choice=None):
        """Returns once the new run's page shows."""
        before = self.page.url
        press(self.page, f"Run {self.name}")
        if choice:
            self.page.get_by_role("button", name=choice).click()
        self.page.wait_for_url(lambda url: url != before)
        run_id = self.page.url.rpartition("/")[2]
        expect(self.page.locator(".verdict code").first).to_have_text(run_id)
        return run_id


def test_after_a_second_failed_resume(site, page):
    job = Job(site, page, "twice")
    job.open(job.elsewhere())
    for _ in range(2):
        job.run("Skip what was verified")
        ends(page, "failed")
        expect(page.locator(".verdict")).to_contain_text("could repeat")
    job.allow("bc")
    job.run("Skip what was verified")
    ends(page, "verified")
    assert job.booked == "abc"


@pytest.mark.slow
def test_after_many_later_outcomes(site, page):
    job = Job(site, page, "buried")
    job.elsewhere()
    http = Http(*site[1].split("/#key=")).curl
    for _ in range(21):
        assert http("/api/run", {"job": "buried", "dry_run": True})[0] == 200
    eventually_sync(lambda: http("/api/runs?job=buried")[1]["total"] == 22)
    job.allow("bc")
    page.reload()
    job.run("Skip what was verified")
    ends(page, "verified")
    assert job.booked == "abc"


@pytest.mark.slow
def test_from_the_page_of_a_run_that_has_been_made_up_for(site, page):
    job = Job(site, page, "old")
    first = job.elsewhere()
    job.allow("bc")
    job.elsewhere("--resume", first)
    job.open(first)
    press(page, "Run old")
    expect(page.get_by_role("dialog")).to_contain_text("This could repeat an action")
    assert job.booked == "abc"


@pytest.mark.slow
def test_from_a_page_that_has_gone_stale(site, page):
    job = Job(site, page, "stale", allowed="")
    job.open(job.elsewhere())
    expect(page.locator(".verdict")).to_contain_text("It is safe to run again.")
    job.allow("a")
    job.elsewhere()
    job.run()
    ends(page, "refused")
    assert job.booked == "a"
    job.allow("bc")
    job.run("Skip what was verified")
    ends(page, "verified")
    assert job.booked == "abc"


@pytest.mark.parametrize("cancelled", [False, True])
@pytest.mark.slow
def test_when_queued(site, page, cancelled):
    for file in site[0].glob("queued.*"):
        file.unlink()
    job = Job(site, page, "queued")
    first = job.run()
    eventually_sync(lambda: job.booked == "a")
    visit(page, "")
    job.run()
    if cancelled:
        truehand(job.folder, "cancel", first)
    job.allow("bc")
    ends(page, "refused")
    assert job.booked == ("a" if cancelled else "abc")
    press(page, "Run queued")
    expect(page.get_by_role("dialog")).to_contain_text("This could repeat an action")


@pytest.mark.slow
def test_a_person_may_still_choose_to_run_all_of_it(site, page):
    job = Job(site, page, "agreed")
    job.open(job.elsewhere())
    job.allow("bc")
    job.run("Run all of it")
    ends(page, "verified")
    job.run()
    ends(page, "verified")
    assert job.booked == "aabcabc"
