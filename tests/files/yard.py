"""Scratch folders with a real engine and journal to move files between them."""

import os
from datetime import UTC, datetime
from pathlib import Path

from truehand.engine.core import Engine
from truehand.engine.spec.settings import Job, Settings
from truehand.journal.journal import Journal
from truehand.model.records import RunRequest

DAY = 86400
NOON = datetime(2024, 3, 5, 12, tzinfo=UTC).timestamp()


class Yard:
    """`inbox` and `out` below a root; `out` may be a link to another file system."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.inbox = root / "inbox"
        self.out = root / "out"
        self.trash = root / "data" / "Trash"
        self.settings = {"timezone": "UTC"}
        self.journal = Journal(root / "state")
        self.engine = None
        self.inbox.mkdir(exist_ok=True)

    def fill(self, *names):
        """Old files, each holding its own name."""
        for name in names:
            put(self.inbox / name, name)

    async def archive(self, dry_run=False, variables=None, **keys):
        step = {
            key: value
            for key, value in {"archive": "inbox", "to": "out", **keys}.items()
            if value is not None
        }
        return await self.run([step], dry_run=dry_run, variables=variables or {})

    async def undo(self, outcome, dry_run=False):
        return await self.run([{"undo": outcome.run_id}], dry_run=dry_run)

    async def run(self, steps, **request):
        context = {"base_dir": self.root}
        self.engine = Engine(
            Settings.model_validate(self.settings, context=context), self.journal, lambda _: None
        )
        job = Job.model_validate({"steps": steps}, context=context)
        return await self.engine.run(RunRequest(job="job", **request), job)


def put(path, text, modified=NOON):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(os.fsencode(text))
    os.utime(path, (modified, modified))
    return path


def contents(folder):
    return {name: text for name, (text, *_) in exactly(folder).items()}


def exactly(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {
        str(path.relative_to(folder)): (
            os.fsdecode(path.read_bytes()),
            path.stat().st_mtime_ns,
            path.stat().st_mode,
        )
        for path in files
    }


def reasons(outcome):
    files = (file for step in outcome.steps for file in step.details["files"])
    return {Path(file["source"]).name: file["reason"] for file in files if "reason" in file}
