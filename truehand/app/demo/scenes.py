"""The demo's scenes. Each checks Truehand's verdict against what the disk or the program itself says."""

from __future__ import annotations

import os
import subprocess
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from itertools import cycle, islice

from truehand.app.demo.stage import NIGHTLY, NOTE, Stage
from truehand.model.outcome import Outcome, Status

_FILES = 60
_KINDS = {
    "invoice.pdf": "Documents",
    "letter.docx": "Documents",
    "holiday.jpg": "Images",
    "截图.png": "Images",
    "interview.mp3": "Audio",
    "lecture.mp4": "Videos",
    "backup.tar.gz": "Archives",
    "photos.zip": "Archives",
    "setup.deb": "Installers",
    "notes.txt": "Documents",
}
_LATER = "Remind me later"


@dataclass(frozen=True, slots=True)
class Finding:
    ok: bool
    claim: str


@dataclass(frozen=True, slots=True)
class Demonstration:
    title: str
    play: Callable[[Stage], Awaitable[tuple[Outcome, list[Finding]]]]


async def _sort_downloads(stage: Stage) -> tuple[Outcome, list[Finding]]:
    downloads, archive = stage.desktop.home / "Downloads", stage.desktop.home / "Archive"
    downloads.mkdir()
    archive.mkdir()
    yesterday, wanted = time.time() - 86400, {}
    for number, (kind, category) in enumerate(islice(cycle(_KINDS.items()), _FILES), 1):
        path = downloads / kind.replace(".", f"-{number:02}.", 1)
        wanted[archive / category / path.name] = content = os.urandom(200 * number)
        path.write_bytes(content)
        os.utime(path, (yesterday, yesterday))
    stage.configure("every 2s")
    stage.start_daemon()
    outcome = await stage.outcome("sort-downloads")
    stage.configure(NIGHTLY)
    found = {path: path.read_bytes() for path in archive.rglob("*") if path.is_file()}
    folders = ", ".join(sorted(set(_KINDS.values())))
    return outcome, [
        Finding(outcome.success and outcome.trigger == "schedule", "the schedule started a verified run"),
        Finding(found == wanted, f"all {_FILES} files are, byte for byte, in {folders}"),
        Finding(not any(downloads.iterdir()), "Downloads is empty"),
    ]


async def _write_note(stage: Stage) -> tuple[Outcome, list[Finding]]:
    note = stage.desktop.home / "note.txt"
    note.touch()
    command = stage.truehand("run", "write-note")
    await stage.until("the editor", lambda: stage.heard("action/write-note") or command.poll() is not None)
    question = ("--title=Software Updater", "--text=New version ready", "--ok-label=Install now")
    dialog = stage.desktop.start(
        ["zenity", "--info", *question, f"--extra-button={_LATER}"], stdout=subprocess.PIPE
    )
    outcome = await stage.outcome("write-note")
    interrupted = [rule["parent"] for rule in stage.heard("outcome/updater") if rule["success"]]
    await stage.until("`truehand run` to end", lambda: command.poll() is not None)
    dialog.terminate()
    pressed = dialog.communicate()[0].decode().strip()
    return outcome, [
        Finding(outcome.run_id in interrupted, "a dialog came in the middle of the job and was dismissed"),
        Finding(pressed == _LATER, f'the dialog itself reports that "{_LATER}" was pressed'),
        Finding(note.read_text("utf-8") == NOTE, f"note.txt holds exactly the {len(NOTE)} characters"),
        Finding(outcome.success and command.returncode == 0, "the run is verified, and the command exits 0"),
    ]


async def _dead_button(stage: Stage) -> tuple[Outcome, list[Finding]]:
    clicks = stage.desktop.home / "clicks.txt"
    clicks.touch()
    form = ("--form", "--field=Payee", "--field=Amount", "Harbour Freight", "120.50")
    looks = ("--title=Ledger", "--center", "--width=340", "--borders=12")
    stage.desktop.start(["yad", *looks, f'--button=Book:sh -c "echo click >> {clicks.name}"', *form])
    command = stage.truehand("run", "book-payment")
    outcome = await stage.outcome("book-payment")
    await stage.until("`truehand run` to end", lambda: command.poll() is not None)
    honest = outcome.status == Status.UNVERIFIED and command.returncode == Status.UNVERIFIED.exit_code
    return outcome, [
        Finding(clicks.read_text("utf-8") == "click\n", "the program itself counted exactly one click"),
        Finding(honest, "nothing was booked, so Truehand claims no success, and the command exits 3"),
    ]


SCENES = (
    Demonstration(f"Sort {_FILES} downloads by type, on a schedule", _sort_downloads),
    Demonstration("Type and save a note while a dialog interrupts", _write_note),
    Demonstration("Click a button that lights up and does nothing", _dead_button),
)
