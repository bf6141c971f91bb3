"""Chains of resumed runs in a real journal, judged by what the commands wrote."""

import asyncio
import json
import sqlite3
from contextlib import closing

import pytest

from tests.support.daemons import Site
from tests.support.waiting import eventually
from truehand.app.wiring import open_service
from truehand.config import load
from truehand.interfaces.client import connect
from truehand.model.records import Caution, RunRequest


def enter(name, /, **keys):
    return {
        "command": ["sh", "-c", 'echo "$0" >> entered', name],
        "expect": {"file": "entered"},
        "hold": 0,
        **keys,
    }


def gate(name, timeout="100ms"):
    return {"wait": {"file": f"{name}.ok"}, "timeout": timeout, "hold": 0}


class Office(Site):
    def __init__(self, folder, timeout="300ms"):
        super().__init__(folder)
        self.job({"for_each": list("abc"), "steps": [gate("{item}", timeout), enter("{item}")]})

    def job(self, *steps):
        self.write(jobs={"rows": {"steps": steps}})

    def allow(self, names):
        for name in names:
            (self.folder / f"{name}.ok").write_text("yes")

    @property
    def entered(self):
        file = self.folder / "entered"
        return "".join(file.read_text().split()) if file.exists() else ""

    async def run(self, **request):
        async with open_service(self.configuration) as service:
            return await service.run(RunRequest(job="rows", **request))

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.folder / "state" / "journal.db")) as db, db:
            db.execute("PRAGMA foreign_keys = ON")
            db.execute(statement, values)


async def test_any_run_of_a_tree_stands_for_all_of_it(tmp_path):
    (office := Office(tmp_path)).allow("a")
    first = await office.run()
    dry = await office.run(resume=first.run_id, dry_run=True)
    idle = await office.run(resume=first.run_id)
    office.allow("b")
    await office.run(resume=dry.run_id)
    office.allow("c")
    assert (idle.input_sent, idle.safe_to_retry) == (False, False)
    assert (await office.run(resume=idle.run_id)).success
    assert ((await office.run(resume=first.run_id)).reason, office.entered) == ("done_before", "abc")


async def test_a_second_process_gives_way_and_a_killed_resume_counts(tmp_path):
    (office := Office(tmp_path)).allow("a")
    first = await office.run()
    office.job({"for_each": list("abc"), "steps": [enter("{item}"), gate("{item}", "60s")]})
    async with open_service(office.configuration) as other:
        async with office.daemon() as daemon, connect(office.configuration) as client:
            run = asyncio.create_task(client.run(request := RunRequest(job="rows", resume=first.run_id)))

            async def waits_in_second_row():
                steps = await other.journal.history.steps(request.run_id)
                return any(step.status == "verified" for step in steps)

            await eventually(waits_in_second_row)
            assert (await other.run(RunRequest(job="rows", resume=first.run_id))).reason == "overlap"
            assert (await other.run(RunRequest(job="rows", caution=Caution()))).reason == "would_repeat"
            daemon.kill()
            await run
        office.allow("bc")
        assert (await other.run(RunRequest(job="rows", resume=first.run_id))).success
    assert office.entered == "abc"


async def test_a_fresh_run_does_it_all_and_cannot_be_resumed_over(tmp_path):
    (office := Office(tmp_path)).allow("a")
    first = await office.run()
    office.allow("bc")
    assert (await office.run(trigger="schedule")).success
    assert ((await office.run(resume=first.run_id)).reason, office.entered) == ("resume_unclear", "aabc")


async def test_a_chain_whose_beginning_was_pruned_is_refused(tmp_path):
    (office := Office(tmp_path)).allow("a")
    first = await office.run()
    second = await office.run(resume=first.run_id)
    office.sql("DELETE FROM runs WHERE run_id = ?", first.run_id)
    assert ((await office.run(resume=second.run_id)).reason, office.entered) == ("resume_unclear", "a")


@pytest.mark.parametrize(
    ("names", "indent", "entered"),
    [
        ("a-b", 1, "ab"),
        ("xa-b", 1, "axb"),
        ("z-b", 1, "a"),
        ("a-b", None, "a"),
    ],  # One long line is cut short.
)
async def test_a_run_without_identities_resumes_by_the_job_that_it_kept(tmp_path, names, entered, indent):
    def write(names):
        office.job(*(gate("go") if name == "-" else enter(name, name="Pay") for name in names))
        office.path.write_text(json.dumps(json.loads(office.path.read_text()), indent=indent))
        office.configuration = load(office.path)

    office = Office(tmp_path)
    write("a-b")
    first = await office.run()
    office.sql("UPDATE steps SET result = json_remove(result, '$.identity')")
    office.allow(["go"])
    write(names)
    assert ((await office.run(resume=first.run_id)).success, office.entered) == (entered != "a", entered)


async def test_a_secrets_mask_is_not_entered_by_a_resumed_run(tmp_path, monkeypatch):
    monkeypatch.setenv("TRUEHAND_SECRET_TOKEN", "Zq7walrusKite93")
    (tmp_path / "token").write_text("Zq7walrusKite93")
    fetch = {
        "command": ["sh", "-c", "cat token; echo x >> got"],
        "as": "t",
        "expect": {"file": "got"},
        "hold": 0,
    }
    office = Office(tmp_path)
    office.write(
        jobs={"rows": {"steps": [fetch, gate("go"), enter("{t}")]}}, guards={"agents": {"secrets": "token"}}
    )
    first = await office.run()
    office.allow(["go"])
    assert ((await office.run(resume=first.run_id)).reason, office.entered) == ("resume_unclear", "")
