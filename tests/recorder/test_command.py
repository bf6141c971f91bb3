"""Where `truehand record` puts a job, and what it does when it cannot."""

import json

import pytest

from tests.support.daemons import Site
from tests.support.programs import TK_PYTHON
from tests.support.waiting import eventually
from truehand.config import load
from truehand.interfaces.cli import execute
from truehand.recorder.job import Recording
from truehand.recorder.saving import save

JOB = {"steps": [{"click": {"image": "pictures/icon.png"}, "expect": "Done"}]}
RECORDING = Recording(JOB, {"pictures/icon.png": b"picture"}, (), ())
NAGGING_FORM = """
import tkinter as tk
root = tk.Tk()
root.title("Counter")
root.geometry("320x160+40+60")
def nag():
    box = tk.Toplevel(root)
    box.transient(root)
    box.geometry("+600+400")
    tk.Label(box, text="New version ready").pack(padx=30, pady=10)
    tk.Button(box, text="Remind me", command=lambda: (box.destroy(), open("dismissed", "w"))).pack()
said = tk.Label(root, text="Ready")
tk.Button(root, text="Prepare", command=nag).pack(pady=10)
tk.Button(root, text="Book", command=lambda: said.config(text="Booked")).pack(pady=10)
said.pack()
root.mainloop()
"""


def test_a_taken_name_gets_a_number_unless_it_is_to_be_replaced(tmp_path):
    path = tmp_path / "new/truehand.yaml"
    names = [save(RECORDING, "pay", path, replace=replace).name for replace in (False, False, False, True)]
    assert names == ["pay", "pay-2", "pay-3", "pay"]
    assert list(load(path).jobs) == ["pay", "pay-2", "pay-3"]


@pytest.mark.parametrize("trouble", ["read-only", "broken meanwhile", "no folder"])
def test_a_file_that_cannot_take_it_loses_nothing(tmp_path, trouble):
    text = "jobs: [" if trouble == "broken meanwhile" else "version: 1\n"
    (file := tmp_path / "truehand.yaml").write_text(text)
    file.chmod(0o444 if trouble == "read-only" else 0o644)
    path = file / "inside.yaml" if trouble == "no folder" else file

    saved = save(RECORDING, "pay", path, replace=False, spare=[tmp_path / "state"])

    assert saved.trouble
    assert file.read_text() == text
    assert list(load(saved.path).jobs) == ["pay"]
    assert (saved.path.parent / "pictures/icon.png").read_bytes() == b"picture"


@pytest.mark.parametrize(
    "arguments, code, words",
    [
        ([], 4, "DISPLAY"),
        (["--stop-key", "ctrl+banana"], 2, "not a key"),
        (["--duration", "x"], 2, "duration"),
    ],
)
def test_it_says_why_it_cannot_begin(tmp_path, monkeypatch, capsys, arguments, code, words):
    monkeypatch.chdir(tmp_path)
    assert execute(["record", "--json", *arguments]) == code
    assert words in json.dumps(json.loads(capsys.readouterr().out)["error"])
    assert not list(tmp_path.iterdir())


@pytest.mark.desktop
@pytest.mark.timeout(420)
@pytest.mark.slow
async def test_a_daemon_goes_on_beside_it_and_stays_out_of_the_job(studio):
    rule = {
        "name": "updater",
        "when": "New version ready",
        "steps": [{"click": "Remind me"}],
        "timeout": "40s",
    }
    site = Site(studio.folder, popups=[rule])
    await studio.open([TK_PYTHON, "-c", NAGGING_FORM], "Counter")
    async with site.daemon(studio.desktop.env), studio.recording():
        await studio.click("Prepare")
        await eventually((studio.desktop.home / "dismissed").exists)
        await studio.click("Book")
        await studio.find("Booked")
    assert studio.report["steps"] == [{"click": "Prepare"}, {"click": "Book", "expect": "Booked"}]
    assert list(load(site.path).jobs) == ["quick", "gated", "task"]
