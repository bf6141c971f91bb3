"""A disk that is full or locked, a damaged journal, and a slice of the fault sweep."""

import asyncio
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support.daemons import GATED, QUICK, Site
from tests.support.waiting import eventually
from truehand.app.wiring import open_service
from truehand.config import load
from truehand.interfaces.cli import execute
from truehand.journal import database
from truehand.journal.journal import Journal
from truehand.model.errors import BadInput, TruehandError
from truehand.model.records import RunRequest

ENTER = {"command": ["sh", "-c", "echo x >> entered"], "expect": {"file": "entered"}, "hold": 0}


def journal_of(site):
    return closing(sqlite3.connect(site.folder / "state" / "journal.db", isolation_level=None))


def test_a_slice_of_the_fault_sweep():
    done = subprocess.run(
        [sys.executable, "-m", "tests.daemon.fault_sweep", "12"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("nothing lost") == 5 and " 0 trials" not in done.stdout


async def test_work_waits_out_a_real_lock(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "_BUSY_SECONDS", 0.05)
    monkeypatch.setattr(database, "RETRY_SECONDS", 0.05)
    jobs = {"gated": GATED, "scan": {"triggers": {"file": "in", "quiet_for": "0s"}, "steps": [ENTER]}}
    site = Site(tmp_path, jobs={**jobs, "next": {**QUICK, "triggers": {"after": "gated"}}})
    async with open_service(site.configuration, daemon=True) as service:
        with journal_of(site) as db:
            run = asyncio.create_task(service.run(RunRequest(job="gated")))
            watching = "SELECT 1 FROM open_runs, marks WHERE name LIKE 'files/%'"
            await eventually(lambda: db.execute(watching).fetchall())
            db.execute("BEGIN IMMEDIATE")
            (tmp_path / "in" / "a.pdf").write_text("a")
            site.open_gate()
            with pytest.raises(TruehandError, match=r"locked.*ended verified"):
                await run
            await eventually(lambda: service.dispatcher.active)
            assert "locked" in (await service.status()).journal_problem
            assert not (tmp_path / "entered").exists()
            db.execute("ROLLBACK")
            await eventually(lambda: len(db.execute("SELECT 1 FROM outcomes").fetchall()) == 3)
    assert {each.job for each in await site.outcomes() if each.success} == {"gated", "scan", "next"}


@pytest.mark.parametrize("size", [0, 1, 4096])
async def test_a_journal_that_was_cut_short_is_not_begun_afresh(tmp_path, size):
    site = Site(tmp_path)
    async with open_service(site.configuration) as service:
        await service.run(RunRequest(job="quick", key="k"))
    path = tmp_path / "state" / "journal.db"
    path.write_bytes(path.read_bytes()[:size])
    with pytest.raises(TruehandError, match="is damaged"):
        async with open_service(site.configuration) as service:
            await service.run(RunRequest(job="quick", key="k"))
    assert path.stat().st_size == size
    path.unlink()
    assert await site.outcomes() == []


@pytest.mark.parametrize("bad", ["'{\"run'", "'[]'", '\'{"status": "fine"}\'', "CAST(x'ff00' AS TEXT)"])
async def test_a_damaged_row_spares_the_others_and_repeats_nothing(tmp_path, bad):
    site = Site(tmp_path, jobs={"enter": {"steps": [ENTER]}, "quick": QUICK})
    async with open_service(site.configuration) as service:
        first = await service.run(RunRequest(job="enter", key="k"))
        with journal_of(site) as db:
            db.executescript(
                f"UPDATE outcomes SET outcome = {bad}; UPDATE steps SET result = {bad};"
                f"UPDATE sources SET lines = {bad}"
            )
        assert (await service.run(RunRequest(job="enter", key="k"))).reason == "record_damaged"
        assert "damaged" in (await service.run(RunRequest(job="enter", resume=first.run_id))).message
        await service.run(RunRequest(job="quick"))
    assert [each.status for each in await site.outcomes()] == ["unverified", "refused", "verified"]
    assert (tmp_path / "entered").read_text() == "x\n"
    for words in (["runs"], ["show", first.run_id], ["report", first.run_id, "-o", str(tmp_path / "r.html")]):
        assert await asyncio.to_thread(execute, [*words, "-c", str(site.path)]) == 0
    async with Journal(tmp_path / "state") as journal:
        assert len(await journal.history.last_of(["enter", "quick"])) == 2


@pytest.mark.parametrize("order", [1, -1])
def test_jobs_that_call_each_other_too_deeply_get_a_message(tmp_path, order):
    site = Site(tmp_path)
    jobs = [f"  j{n}: {{steps: [{{job: j{n + 1}}}]}}\n" for n in range(150)][::order]
    site.path.write_text(f"jobs:\n{''.join(jobs)}  j150: {{steps: [{{publish: x}}]}}\n")
    with pytest.raises(BadInput, match="more than 100 deep"):
        load(site.path)


async def test_jobs_may_call_each_other_as_deeply_as_is_allowed(tmp_path):
    jobs = {f"j{n}": {"steps": [{"job": f"j{n + 1}"}]} for n in range(99)} | {"j99": {"steps": [ENTER]}}
    async with open_service(Site(tmp_path, jobs=jobs).configuration) as service:
        assert (await service.run(RunRequest(job="j0"))).success
