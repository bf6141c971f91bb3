"""The first attempt at each job of a blind round. Lines are only ever added to a round's record."""

import hashlib
import json
import subprocess
from dataclasses import asdict
from pathlib import Path
from typing import Any

from benchmarks.field.catalogue import Job
from benchmarks.field.trial import Result

RECORD = "first-attempts.jsonl"


def first_attempts(folder: Path) -> dict[tuple[str, str], dict[str, Any]]:
    """By job and mode. A later line, which names the fault in the set-up that was mended, stands instead."""
    lines = (folder / RECORD).read_text("utf-8").splitlines() if (folder / RECORD).exists() else []
    return {(attempt["job"], attempt["mode"]): attempt for attempt in map(json.loads, lines)}


def counts_as_first(job: Job, mode: str, mended: str | None) -> bool:
    """Whether the coming run is to be recorded. It exits if that run would not be blind."""
    attempts = first_attempts(job.folder)
    if job.round == 0 or ((job.name, mode) in attempts and not mended):
        return False
    if any(name == job.name and one["digest"] != _digest(job) for (name, _), one in attempts.items()):
        raise SystemExit(f"{job.file.name} has changed since it first ran, so this is no first attempt.")
    if _git(job, "status", "--porcelain", "--", job.file.name):
        raise SystemExit(f"Commit {job.file.name} before its first run.")
    return True


def record(job: Job, result: Result, mended: str | None) -> None:
    line = asdict(result) | {"digest": _digest(job)} | ({"mended": mended} if mended else {})
    with (job.folder / RECORD).open("a", encoding="utf-8") as file:
        print(json.dumps(line, ensure_ascii=False, default=str), file=file)


def _digest(job: Job) -> str:
    return hashlib.sha256(job.file.read_bytes()).hexdigest()[:16]


def _git(job: Job, *words: str) -> str:
    return subprocess.check_output(["git", *words], cwd=job.folder, text=True)
