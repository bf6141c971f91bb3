"""The dashboard with no daemon and no display, and who may use it."""

import asyncio
import json
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from tests.interfaces.doors.support import Http, serving
from tests.interfaces.web.pages import MARKUP, assert_only_text, ends, press, visit
from tests.support import eventually_sync
from tests.support.browsing import dashboard, truehand
from truehand.journal.journal import Journal
from truehand.model.events import Event, timestamp
from truehand.model.outcome import Outcome, Status

pytestmark = pytest.mark.timeout(400)
ENTER = 'echo "$0" >> booked'
JOBS = {
    "tidy": {"description": MARKUP, "steps": [{"archive": "in", "to": "out", "quiet_for": "0s"}]},
    "book": {
        "triggers": {"file": "tray"},
        "hold": 0,
        "steps": [
            {
                "for_each": ["a", "b"],
                "steps": [{"command": ["sh", "-c", ENTER, "{file}{item}"], "expect": {"file": "booked"}}],
            },
            {"wait": {"file": "gate"}, "timeout": "100ms"},
        ],
    },
    "sift": {"steps": [{"archive": "sieve", "to": "out", "older_than": "1d", "quiet_for": 0}]},
    "greet": {"variables": {"who": "nobody"}, "steps": [{"approve": "Greet {who}?", "timeout": "5m"}]},
}
CONFIGURATION = json.dumps({"state_dir": "state", "jobs": JOBS}, indent=1)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("site")).joinpath("in").mkdir()
    (folder / "truehand.yaml").write_text(CONFIGURATION)
    return folder


@pytest.fixture(scope="module")
def link(folder):
    with dashboard(folder) as (printed, _):
        yield printed


@pytest.fixture(scope="module")
def http(link):
    return Http(*link.split("/#key="))


@pytest.mark.slow
def test_dry_run_run_and_undo(page, link, folder):
    names = {f"{MARKUP}.txt", "发票.pdf", *(f"{number}.txt" for number in range(120))}
    for name in names:
        (folder / "in" / name).write_text(name)
    page.goto(link)
    expect(page.get_by_role("alert")).to_contain_text("No daemon is running.")
    expect(page.locator(".job", has_text="tidy")).to_contain_text(MARKUP)
    assert "key" not in page.url
    page.get_by_role("button", name="Dry run tidy").click()
    ends(page, "skipped")
    assert not (folder / "out").exists()
    expect(page.locator(".file-totals")).to_contain_text("122 would move")

    press(page, "Run tidy")
    ends(page, "verified")
    assert {path.name for path in (folder / "out").iterdir()} == names
    expect(page.locator(".files tbody tr")).to_have_count(len(names))
    page.get_by_label("Find a file").fill("planted")
    expect(page.locator(".files tbody bdi")).to_have_text([f"{MARKUP}.txt"] * 2)
    assert_only_text(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Save this trace as a file").click()
    assert "发票.pdf" in download.value.path().read_text("utf-8")

    page.get_by_role("button", name="Undo…").click()
    page.get_by_role("button", name="Preview").click()
    expect(page.locator(".verdict")).to_contain_text("Would restore 122 files")
    press(page, "Undo")
    expect(page.locator(".verdict")).to_contain_text("Restored 122 files")
    assert {path.name for path in (folder / "in").iterdir()} == names
    visit(page, "runs?job=tidy&status=verified")
    expect(page.locator(".run")).to_have_count(1)
    page.locator(".run").click()
    expect(page.locator(".verdict .actions")).to_contain_text("undone")


@pytest.mark.slow
def test_run_again_keeps_the_variables_and_can_skip_the_rows_of_a_finished_loop(page, link, folder):
    first = json.loads(truehand(folder, "run", "book", "--set", "file=x", "--json").stdout)["run_id"]
    (folder / "gate").write_text("open")
    page.goto(link)
    visit(page, f"runs/{first}")
    press(page, "Run book")
    page.get_by_role("button", name="Skip what was verified").click()
    ends(page, "verified")
    assert (folder / "booked").read_text().split() == ["xa", "xb"]
    press(page, "Run book")
    eventually_sync(lambda: (folder / "booked").read_text().split() == ["xa", "xb"] * 2)
    visit(page, "")
    press(page, "Run book")
    expect(page.get_by_role("dialog").get_by_label("file")).to_have_value("")


@pytest.mark.slow
def test_files_that_were_passed_over_are_found_by_the_words_on_the_page(page, link, folder):
    (folder / "sieve").mkdir()
    (folder / "sieve/fresh.txt").write_text("fresh")
    page.goto(link)
    press(page, "Run sift")
    page.get_by_label("Find a file").fill("Too new")
    expect(page.locator(".files tbody tr")).to_contain_text("fresh.txt")


@pytest.mark.slow
def test_a_cut_off_run_went_wrong_and_back_finds_the_place_in_the_history(page, tmp_path):
    async def fill():
        async with Journal(tmp_path / "state") as journal:
            for number in range(130):
                ended = (Status.VERIFIED, None) if number else (Status.CANCELLED, "shutting_down")
                times = dict.fromkeys(("started_at", "finished_at"), timestamp())
                outcome = Outcome(run_id=f"r{number}", job="tidy", status=ended[0], reason=ended[1], **times)
                await journal.close_run(outcome, Event("outcome", {}))

    (tmp_path / "truehand.yaml").write_text(CONFIGURATION)
    with ThreadPoolExecutor() as thread:
        thread.submit(asyncio.run, fill()).result()
    with dashboard(tmp_path) as (link, _):
        page.goto(link)
        expect(page.locator("h1")).to_contain_text("1 of 130 runs went wrong")
        expect(page.locator(".heading")).to_contain_text("Times in UTC")
        page.get_by_role("link", name="In the history").click()
        expect(page.locator(".run")).to_have_count(1)
        visit(page, "runs")
        page.get_by_role("button", name="Show older runs").click()
        (oldest := page.locator("a.run[href$='/r0']")).click()
        ends(page, "cancelled")
        page.go_back()
        expect(oldest).to_be_in_viewport()


@pytest.mark.slow
def test_a_goal_is_listed_by_its_words(page, link, folder):
    (folder / "loose").mkdir()
    goal = f"sort {folder / 'loose'} by type"
    truehand(folder, "do", goal, "--dry-run")
    page.goto(link)
    visit(page, "runs?job=do")
    expect(page.locator(".run").first).to_contain_text(goal)


@pytest.mark.slow
def test_an_agents_token_neither_approves_nor_resumes(page, link, http, folder):
    page.goto(link)
    press(page, "Run greet")
    page.get_by_label("who").fill("世界")
    page.keyboard.press("Enter")
    expect(page.get_by_role("region", name="Approval")).to_contain_text("Greet 世界?")
    (waiting,) = http.curl("/api/now")[1]["approvals"]
    with serving(os.environ, folder) as agent:
        for path, body in (
            ("/api/answer", {"approval": waiting["id"], "approved": True}),
            ("/api/resume", {}),
        ):
            assert agent.curl(path, body)[0] == 404
            assert Http(http.url, agent.token).curl(path, body)[0] == 401
    assert http.curl("/api/now")[1]["approvals"] == [waiting]
    kept = [path.read_bytes() for path in folder.rglob("*") if path.is_file()]
    assert not any(http.token.encode() in content for content in kept)
    page.evaluate("document.querySelector('.page').style.minHeight = '5000px'; scrollTo(0, 4000)")
    expect(page.get_by_role("button", name="Approve")).to_be_in_viewport()
    press(page, "Approve")
    ends(page, "verified")


@pytest.mark.parametrize(
    ("code", "header", "key"),
    [
        (401, "Accept: */*", False),
        (401, "Authorization: Bearer null", False),
        (403, "Host: rebound.example:{port}", True),
        (403, "Origin: https://page.example", True),
        (403, "Origin: http://127.0.0.1:1", True),
    ],
)
def test_strangers_see_and_do_nothing(http, folder, code, header, key):
    header = header.format(port=http.url.rpartition(":")[2])
    for path, body in (
        ("/api/stop", {}),
        ("/api/runs", None),
        ("/api/screen", None),
        ("/api/reports/last", None),
    ):
        assert http.curl(path, body, "-H", header, token=key)[0] == code
    assert not (folder / "state/stopped").exists()


@pytest.mark.parametrize(
    ("path", "body", "code", "words"),
    [
        ("/api/stop", None, 405, "Not Allowed"),
        ("/api/run", {"job": "tidi"}, 400, 'did you mean "tidy"'),
        ("/api/run", {"job": "tidy", "dryrun": True}, 400, "dryrun"),
        ("/api/run", {"job": "tidy", "self": 1}, 400, "self"),
        ("/api/run", "[", 400, "not JSON"),
        ("/api/answer", {"approval": "none", "approved": True}, 400, "no longer waiting"),
        ("/api/rule", {"window": 1, "when": "a", "click": "b", "save": True}, 400, "no longer showing"),
        ("/api/runs?status=good", None, 400, "no status"),
        ("/api/runs?before=99999999999999999999", None, 400, "before"),
        ("/api/trace?run=none", None, 400, "no run"),
        ("/api/pictures/%2E%2E/beside.png", None, 404, "no longer kept"),
    ],
)
def test_mistakes_are_named(http, folder, path, body, code, words):
    (folder / "state/evidence").mkdir(exist_ok=True)
    (folder / "state/beside.png").write_text("not evidence")
    got, answer = http.curl(path, body, "--path-as-is")
    assert got == code and words in answer["message"]


def test_the_page_is_locked_without_its_key_and_runs_no_inline_script(page, http):
    policy = page.goto(http.url).headers["content-security-policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
    expect(page.get_by_role("alert")).to_contain_text("This page needs its key.")
    with pytest.raises(Exception, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<u>'")


def test_a_bad_edit_is_shown_and_the_stop_still_works(page, link, folder):
    page.goto(link)
    (folder / "truehand.yaml").write_text(CONFIGURATION.replace("quiet_for", "quiet_four"))
    expect(page.get_by_role("alert")).to_contain_text("quiet_four")
    page.get_by_role("button", name="Stop").click()
    expect(page.locator(".standing")).to_have_text("Stopped")
    page.get_by_role("button", name="Resume").click()
    (folder / "truehand.yaml").write_text(CONFIGURATION)
    expect(page.get_by_role("alert")).not_to_contain_text(re.compile("quiet_four|Stopped"))


@pytest.mark.slow
def test_a_first_start_opens_a_browser_with_a_link_that_works_once(page, tmp_path):
    opened = tmp_path / "opened"
    (fake := tmp_path / "browser").write_text(
        f"#!{sys.executable}\nimport sys\nopen('{opened}', 'w').write(sys.argv[1])"
    )
    fake.chmod(0o700)
    with dashboard(tmp_path, {**os.environ, "BROWSER": str(fake)}, "--open") as (link, _):
        url = eventually_sync(lambda: opened.exists() and opened.read_text())
        server, key = link.split("/#key=")
        page.goto(url)
        expect(page.get_by_role("heading", level=1)).to_contain_text("Nothing ran")
        expect(page.locator(".page")).to_contain_text("There are no jobs yet")
        again = Http(server, "").curl("/api/enter", {"ticket": url.partition("=")[2]}, token=False)
        assert key not in url and again[0] == 401
    expect(page.locator(".standing")).to_have_text("No connection")
