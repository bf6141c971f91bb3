"""The commands, as a person or a script uses them."""

import json
import os
import pty
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageFont

from truehand.interfaces.cli import execute
from truehand.interfaces.cli.outcomes import print_outcome
from truehand.model.outcome import Changes, Outcome, Status, StepResult, Verification

COMMAND = [sys.executable, "-m", "truehand"]
JOBS = """\
state_dir: state
timezone: Europe/Berlin
jobs:
  sort:
    schedule: "30 2 * * *"
    variables: {into: sorted}
    steps:
      - {archive: inbox, to: "{into}/{category}", quiet_for: 0s}
  careful:
    steps:
      - approve: Empty the inbox?
      - {archive: inbox, to: sorted, quiet_for: 0s}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("truehand.yaml").write_text(JOBS)
    Path("inbox").mkdir()
    Path("inbox/[red]a.pdf").write_text("a")
    os.utime("inbox/[red]a.pdf", (1e9, 1e9))


@pytest.fixture
def ask(capsys):
    """Run a command in this process, and give its exit code and its JSON."""

    def run(*arguments):
        code = execute([*arguments, "--json"])
        return code, json.loads(capsys.readouterr().out)

    return run


@pytest.fixture
def start():
    started = []

    def spawn(*arguments, **options):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen([*COMMAND, *arguments], text=True, **pipes | options))
        return started[-1]

    yield spawn
    for process in started:
        process.kill()
        process.communicate()


def finished(process):
    return json.loads(process.communicate(timeout=90)[0]), process.returncode


def until(condition):
    deadline = time.monotonic() + 90
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def test_help_imports_nothing_heavy():
    done = subprocess.run([sys.executable, "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.decode().splitlines()}
    assert b"doctor" in done.stdout
    assert not imported & {"asyncio", "numpy", "rich", "cv2", "truehand.config"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["chekc"], "check"),
        (["run"], "JOB"),
        (["run", "sotr"], 'did you mean "sort"'),
        (["run", "sort", "--set", "into"], "NAME=VALUE"),
        (["run", "sort", "--resume", "last"], "nothing to resume"),
        (["check", "--from", "soon"], "not a time"),
        (["check", "--next", "-1"], "--next"),
        (["check", "--config", "absent.yaml"], "no such file"),
        (["show", "nothing"], "no run"),
        (["approve", "7"], "No approval"),
        (["nodes"], "no broker"),
        (["watch", "--kind", "outcom"], 'did you mean "outcome"'),
        (["schema", "outcom"], 'did you mean "outcome"'),
        (["see", "--image", "truehand.yaml"], "not a picture"),
    ],
)
def test_bad_usage_exits_2_with_json(ask, arguments, words):
    code, document = ask(*arguments)
    assert code == 2
    assert words in document["error"]["message"]


def test_a_bad_configuration_does_not_stand_in_the_way_of_stopping(ask):
    Path("truehand.yaml").write_text(JOBS + "\t- oops\n")
    code, document = ask("check")
    assert (code, document["error"]["file"], document["error"]["line"]) == (2, "truehand.yaml", 13)
    assert ask("stop") == (0, {"stopped": True})
    assert Path("state/stopped").exists()


def test_check_lists_times_across_a_clock_change(ask):
    Path("truehand.yaml").rename("other.yaml")
    code, document = ask("--config", "other.yaml", "check", "--from", "2026-10-24T00:00", "--next", "3")
    days = ["2026-10-24T02:30:00+02:00", "2026-10-25T02:30:00+02:00", "2026-10-26T02:30:00+01:00"]
    assert (code, document["jobs"]) == (0, {"sort": {"next": days}, "careful": {"next": []}})


def test_init_writes_a_valid_file_and_overwrites_none(capsys):
    assert execute(["init"]) == 2
    assert Path("truehand.yaml").read_text() == JOBS
    assert execute(["init", "--config", "new/truehand.yaml"]) == 0
    assert execute(["check", "--config", "new"]) == 0
    assert "sort-downloads" in capsys.readouterr().out


def test_run_and_history(start, ask, capsys):
    preview = start("run", "sort", "--dry-run").communicate()[0]
    assert f"[red]a.pdf → {Path.cwd()}/sorted/Documents/[red]a.pdf" in preview
    assert not Path("sorted").exists()

    arguments = ("run", "sort", "--set", "into=a=b", "--key", "once", "--json")
    outcome, code = finished(start(*arguments))
    assert (code, outcome["status"]) == (0, "verified")
    assert Path("a=b/Documents/[red]a.pdf").exists()
    assert finished(start(*arguments))[0]["run_id"] == outcome["run_id"]

    assert [run["status"] for run in ask("runs")[1]] == ["verified", "skipped"]
    assert ask("show", outcome["run_id"][-8:]) == (0, outcome)
    assert execute(["runs"]) == 0
    assert outcome["run_id"] in capsys.readouterr().out


@pytest.mark.parametrize(("answer", "moved"), [(b"y\n", True), (b"\n", False)])
def test_a_terminal_is_asked_and_earlier_typing_is_no_answer(start, answer, moved):
    ours, theirs = pty.openpty()
    os.write(ours, b"y\n")
    run = start("run", "careful", "--json", stdin=theirs, stderr=theirs)
    shown = b""
    while b"[y/N]" not in shown:
        shown += os.read(ours, 1024)
    assert b"Empty the inbox?" in shown
    os.write(ours, answer)
    assert finished(run)[0]["success"] == moved == Path("sorted").exists()
    os.close(ours)
    os.close(theirs)


def test_ctrl_c_gives_a_cancelled_outcome(start):
    run = start("run", "careful", "--json")
    assert "Approval needed" in run.stderr.readline()
    run.send_signal(signal.SIGINT)
    outcome, code = finished(run)
    assert (code, outcome["status"]) == (5, "cancelled")


def test_a_killed_run_is_in_the_history(start, ask):
    run = start("run", "careful")
    assert "Approval needed" in run.stderr.readline()
    run.kill()
    run.wait()
    assert [(each["job"], each["success"]) for each in ask("runs")[1]] == [("careful", False)]


@pytest.mark.slow
def test_commands_reach_the_daemon(start, ask):
    assert ask("status") == (1, {"daemon": False, "stopped": False})
    daemon = start("daemon", stderr=subprocess.DEVNULL)
    until(lambda: ask("status")[0] == 0)
    watch = start("watch", "--json", "--kind", "state,outcome")
    assert json.loads(watch.stdout.readline())["type"] == "truehand.state"

    run = start("run", "careful", "--json")
    until(lambda: ask("approvals")[1])
    assert [each["job"] for each in ask("status")[1]["runs"]] == ["careful"]
    cancelled = ask("cancel", "careful")[1]["cancelled"]
    outcome, code = finished(run)
    assert (code, [outcome["run_id"]]) == (5, cancelled)
    events = map(json.loads, watch.stdout)
    assert next(event for event in events if event["type"] == "truehand.outcome")["data"] == outcome

    run = start("run", "careful", "--json")
    assert ask("approve", until(lambda: ask("approvals")[1])[0]["id"])[0] == 0
    assert finished(run)[1] == 0

    for command, stopped in (("stop", True), ("resume", False)):
        ask(command)
        assert ask("status")[1]["stopped"] is stopped
    daemon.terminate()
    assert daemon.wait(60) == 0


def test_see_and_find_in_a_picture(ask):
    Path("truehand.yaml").write_text("broken: [")
    picture = Image.new("RGB", (400, 160), "white")
    draw = ImageDraw.Draw(picture)
    draw.text((40, 30), "Harbour Freight", "black", ImageFont.load_default(20))
    draw.text((260, 100), "Book", "navy", ImageFont.load_default(20))
    picture.save("screen.png")
    picture.crop((250, 95, 320, 130)).save("book.png")

    code, seen = ask("see", "--image", "screen.png", "--annotate", "marked.png")
    assert (code, [each["text"] for each in seen["elements"]]) == (0, ["Harbour Freight", "Book"])
    assert Image.open("marked.png").tobytes() != picture.tobytes()
    code, found = ask("find", "--template", "book.png", "--image", "screen.png")
    assert (code, [each["box"] for each in found["matches"]]) == (0, [[250, 95, 70, 35]])
    code, found = ask("find", "--text", "book", "--image", "screen.png")
    assert (code, [each["text"] for each in found["matches"]]) == (0, ["Book"])
    assert ask("find", "--text", "Harbour", "--image", "screen.png") == (1, {"matches": []})
    Image.new("RGB", (400, 160), "white").save("blank.png")
    assert ask("find", "--template", "book.png", "--image", "blank.png") == (1, {"matches": []})


def levels(report):
    return {check["name"]: check["level"] for check in report["checks"]}


def test_doctor_says_how_to_mend(ask):
    Path("truehand.yaml").write_text(JOBS + "  note: {steps: [click: OK]}\n")
    Path("inbox").rename("elsewhere")
    code, report = ask("doctor")
    assert code == 1
    assert levels(report).items() >= {"display": "problem", "ocr": "ok", "folders": "problem"}.items()
    assert ("user" in levels(report)) == (os.geteuid() == 0)
    assert all(check["suggestion"] for check in report["checks"] if check["level"] == "problem")


@pytest.mark.desktop
def test_doctor_and_see_on_a_real_desktop(desktop, start):
    desktop.start(["zenity", "--info", "--no-wrap", "--title=Notice", "--text=Harbour Freight"])

    def labels():
        seen = finished(start("see", "--json", env=desktop.env))[0]
        return [element["text"] for element in seen.get("elements", ())]

    until(lambda: "Harbour Freight" in labels())
    report, code = finished(start("doctor", "--json", env=desktop.env))
    assert code == 0
    assert levels(report).items() >= dict.fromkeys(("display", "capture", "input", "ocr"), "ok").items()


def test_a_bad_outcome_tells_all_and_keeps_screen_text_harmless(capsys):
    step = StepResult(
        action="click",
        status=Status.UNVERIFIED,
        verification=Verification(expected='"Booked"', seen="[bold]Locked\x1b]0;title\x07"),
        changes=Changes(share=0.02, appeared=("Ledger is locked",)),
        pictures={"after": "/evidence/after.png"},
    )
    facts = {"input_sent": True, "safe_to_retry": False, "suggestion": "Unlock it.", "steps": (step,)}
    print_outcome(Outcome(run_id="1", job="book", status=Status.UNVERIFIED, reason="other_cause", **facts))
    printed = capsys.readouterr().out
    for words in ('"Booked"', "[bold]Locked", "2.0%", "Ledger is locked", "Sent", "Unlock it.", "after.png"):
        assert words in printed
    assert "\x1b" not in printed
    assert "Reason other_cause" in " ".join(printed.split())


def test_try_runs_a_step_as_it_is_typed(ask):
    assert ask("try", "write: a.csv, row: {who: '{who}'}", "--dry-run")[1]["reason"] == "dry_run"
    assert ask("try", "write: a.csv, row: {who: '{who}'}", "--set", "who=Ada")[0] == 0
    assert Path("a.csv").read_text() == "who\nAda\n"
    code, answer = ask("try", "clik: Save")
    assert code == 2 and 'did you mean "click"' in answer["error"]["message"]


def test_a_part_of_a_job_says_that_it_is_one(ask):
    code, outcome = ask("run", "careful", "--from", "2", "--until", "2")
    assert (code, outcome["part"]) == (0, "step 2 of 2") and outcome["message"].startswith("Ran only step 2")


def test_check_points_out_input_that_nothing_will_check(ask):
    Path("truehand.yaml").write_text("""\
jobs:
  a:
    steps:
      - click: File
      - for_each: [x]
        steps:
          - {click: Open, expect: Opened}
          - click: Book
      - click: Close
      - {if: Ready, then: [{wait: Closed}]}
      - {type: x, into: Name}
      - {wait: {test: x == 1}}
""")
    code, answer = ask("check")
    assert (code, [each["line"] for each in answer["warnings"]]) == (0, [8, 9])


@pytest.mark.parametrize(
    ("steps", "unchecked"),
    [
        ("[{menu: File > Save As}, {choose_file: a}]", []),
        ("[{press: f2}, {choose_file: a}]", []),
        ("[{press: f2}, {choose_file: a, mode: open}]", ["press", "choose"]),
        ("[{menu: 文件 > 打开}, {choose_file: a}]", ["choose", "choose"]),
        ("[{click: Import}, {choose_file: a, mode: save}]", []),
        ("[{click: Next}, {choose_file: a, from: Attach}]", ["click"]),
        ("[{click: Import}, {choose_file: a, expect: Imported}]", []),
    ],
)
def test_check_takes_a_file_that_is_only_opened_for_no_proof(ask, steps, unchecked):
    Path("truehand.yaml").write_text(f"jobs: {{a: {{steps: {steps}}}}}", "utf-8")
    assert [each["step"].split()[0] for each in ask("check")[1]["warnings"]] == unchecked


@pytest.mark.slow
def test_a_killed_loop_is_resumed_from_the_journal(ask):
    """In the C locale too, which Python takes for ASCII."""
    Path("rows.csv").write_text("who,sum\n张三,1\nBo,2\nCy,4\n", "utf-8")
    Path("truehand.yaml").write_text("""\
state_dir: state
jobs:
  a:
    steps:
      - let: {total: 0}
      - for_each: {table: rows.csv}
        on_row_failure: continue
        results: results.json
        steps:
          - command: [sh, -c, 'echo "$0" >> sent; [ "$0" != Bo ] || kill -9 $PPID', "{row.who}"]
            expect: {file: sent}
          - let: {total: total + number(row.sum)}
""")

    def statuses():
        return [row["status"] for row in json.loads(Path("results.json").read_text("utf-8"))]

    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert subprocess.run([*COMMAND, "run", "a"], env=env).returncode == -signal.SIGKILL
    assert statuses() == ["verified", "unverified", "not_run"]
    code, outcome = ask("run", "a", "--resume", "last")
    assert (code, outcome["reason"], outcome["variables"]) == (3, "row_in_doubt", {"total": "5"})
    assert statuses() == ["verified", "unverified", "verified"]
    assert Path("sent").read_text("utf-8").split() == ["张三", "Bo", "Cy"]
