import asyncio
import json
import sys
from contextlib import nullcontext
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support.daemons import GATED, QUICK, Site
from tests.support.waiting import eventually
from truehand.app.wiring import open_service
from truehand.daemon.addresses import Addresses
from truehand.interfaces.client import connect
from truehand.journal.journal import Journal
from truehand.model.errors import BadInput, TruehandError
from truehand.model.outcome import Status
from truehand.model.records import RunRequest


async def until_active(service, count, *, begun=1):
    async def reached():
        runs = (await service.status()).runs
        return len(runs) == count and sum(not run.waiting for run in runs) == begun

    await eventually(reached)


@pytest.mark.parametrize("daemon", [False, True])
async def test_a_job_runs_the_same_embedded_and_through_a_daemon(tmp_path, daemon):
    site = Site(tmp_path)
    (tmp_path / "in" / "a.txt").write_text("a")
    async with (
        open_service(site.configuration, daemon=True) if daemon else nullcontext(),
        connect(site.configuration) as client,
    ):
        outcome = await client.run(RunRequest(job="quick", key="once"))
        assert outcome.success
        assert (tmp_path / "out" / "a.txt").exists()
        assert (await client.run(RunRequest(job="quick", key="once"))).run_id == outcome.run_id
        assert (await client.run(RunRequest(job="ad-hoc"), QUICK)).success
        assert (await client.run(RunRequest(job="ad-hoc"), {"steps": [{"click": "OK"}]})).status == "refused"
        assert (await client.status()).daemon == daemon
        with pytest.raises(BadInput, match='did you mean "quick"'):
            await client.run(RunRequest(job="quik"))
        with pytest.raises(BadInput, match="unknown step"):
            await client.run(RunRequest(job="ad-hoc"), {"steps": [{"clik": "OK"}]})


async def test_a_watcher_sees_a_stand_alone_run_that_starts_later(tmp_path):
    site = Site(tmp_path)

    async def first_outcome():
        async with connect(site.configuration) as watcher:
            events = watcher.events()
            while (event := await anext(events)).kind != "outcome":
                pass
            await events.aclose()
            return event

    watching = asyncio.create_task(first_outcome())
    await eventually(Addresses.of(site.configuration).watchers)
    async with connect(site.configuration) as client:
        outcome = await client.run(RunRequest(job="quick"))
    assert (await watching).data["run_id"] == outcome.run_id


@pytest.mark.parametrize(
    ("overlap", "trigger", "expected"),
    [
        ("auto", "manual", ["verified", "verified"]),
        ("auto", "schedule", ["verified", "missed"]),
        ("skip", "manual", ["verified", "missed"]),
        ("restart", "manual", ["cancelled", "verified"]),
    ],
)
async def test_overlap(tmp_path, overlap, trigger, expected):
    site = Site(tmp_path, jobs={"gated": {**GATED, "overlap": overlap}})
    async with open_service(site.configuration) as service:
        runs = [asyncio.create_task(service.run(RunRequest(job="gated")))]
        await until_active(service, 1)
        runs.append(asyncio.create_task(service.run(RunRequest(job="gated", trigger=trigger))))
        await eventually(lambda: any(run.done() for run in runs) or len(service.dispatcher.active) == 2)
        site.open_gate()
        assert [(await run).status for run in runs] == expected


async def test_a_client_that_goes_away_cancels_its_run(tmp_path):
    site = Site(tmp_path)
    async with open_service(site.configuration, daemon=True), connect(site.configuration) as client:
        run = asyncio.create_task(client.run(RunRequest(job="gated")))
        await until_active(client, 1)
        run.cancel()
        assert [each.status for each in await eventually(site.outcomes)] == ["cancelled"]


async def test_the_stop_reaches_a_stand_alone_run_and_holds_until_resume(tmp_path):
    site = Site(tmp_path)
    async with connect(site.configuration) as runner, connect(site.configuration) as person:
        runs = [asyncio.create_task(runner.run(RunRequest(job="gated"))) for _ in range(2)]
        await until_active(runner, 2)
        await person.stop()
        assert [(await run).status for run in runs] == ["cancelled", "cancelled"]
    async with open_service(site.configuration, daemon=True), connect(site.configuration) as client:
        assert not (await client.run(RunRequest(job="quick"))).status.good
        await client.resume()
        assert (await client.run(RunRequest(job="quick"))).success
    async with connect(site.configuration) as client:
        assert not (await client.status()).stopped


async def test_an_edit_is_taken_up_and_a_bad_one_is_not(tmp_path):
    site = Site(tmp_path)
    async with open_service(site.configuration, daemon=True), connect(site.configuration) as client:
        with pytest.raises(TruehandError, match="already running"):
            await open_service(site.configuration, daemon=True).__aenter__()
        site.write(jobs={"new": QUICK})
        assert (await client.run(RunRequest(job="new"))).success
        site.write(jobs={"new": QUICK, "timed": {**QUICK, "schedule": {"every": "200ms"}}})
        assert (await eventually(lambda: site.outcomes(job="timed")))[0].trigger == "schedule"
        site.path.write_text("jobz: 1")
        assert (await client.run(RunRequest(job="new"))).success
        status = await client.status()
        assert "jobz" in status.configuration_error
        assert list(status.next_runs) == ["timed"]


async def test_a_new_file_starts_a_chain_that_cannot_loop(tmp_path):
    first = {**QUICK, "triggers": [{"file": "in", "quiet_for": "0s"}, {"after": "second"}]}
    jobs = {
        "first": first,
        "second": {**QUICK, "triggers": {"after": "first"}},
        "alarm": {**QUICK, "triggers": {"after": "first", "status": ["failed", "missed"]}},
    }
    site = Site(tmp_path, jobs=jobs)
    async with open_service(site.configuration, daemon=True) as service:
        count = "SELECT count(*) FROM marks WHERE name LIKE 'files/%'"
        await eventually(lambda: service.journal.database.read(lambda db: db.execute(count).fetchone()[0]))
        (tmp_path / "in" / "a.txt").write_text("a")
        await eventually(lambda: site.outcomes(job="first", status=Status.MISSED))
        await until_active(service, 0, begun=0)
    assert [(each.job, each.trigger, each.status) for each in await site.outcomes()] == [
        ("first", "file", "verified"),
        ("second", "job", "verified"),
        ("first", "job", "missed"),
    ]


@pytest.mark.parametrize("source", ["{file}", "in"])
async def test_a_watched_file_is_archived_at_once_and_stays_where_an_undo_puts_it(tmp_path, source):
    job = {"triggers": {"file": "in", "quiet_for": "0s"}, "steps": [{"archive": source, "to": "out"}]}
    site, watched = Site(tmp_path, jobs={"filing": job}), tmp_path / "in"
    async with (
        open_service(site.configuration, daemon=True) as service,
        connect(site.configuration) as client,
    ):
        count = "SELECT count(*) FROM marks WHERE name LIKE 'files/%'"
        await eventually(lambda: service.journal.database.read(lambda db: db.execute(count).fetchone()[0]))
        (watched / "a.txt").write_text("a")
        await eventually(lambda: site.outcomes(job="filing"))
        (filed,) = await site.outcomes(job="filing")
        assert (tmp_path / "out" / "a.txt").exists()
        assert (await client.run(RunRequest(job="undo"), {"steps": [{"undo": filed.run_id}]})).success
        (watched / "b.txt").write_text("b")  # Files are taken in the order of their arrival.
        await eventually(lambda: (tmp_path / "out" / "b.txt").exists())
        await until_active(service, 0, begun=0)
    assert (len(await site.outcomes(job="filing")), (watched / "a.txt").exists()) == (2, True)


@pytest.mark.slow
async def test_waiting_files_outlast_an_edit_of_match_and_a_killed_run_sets_off_its_followers(tmp_path):
    def jobs(*match):
        watch = {**QUICK, "triggers": {"file": "in", "quiet_for": "0s", "match": match}}
        alarm = {**QUICK, "triggers": {"after": "gated", "status": ["unverified", "missed"]}}
        return {"watch": watch, "gated": GATED, "alarm": alarm}

    site = Site(tmp_path, jobs=jobs("*.pdf"))
    async with site.daemon() as daemon, connect(site.configuration) as client:
        run = asyncio.create_task(client.run(RunRequest(job="gated")))
        await until_active(client, 1)
        async with Journal(site.configuration.state_dir) as journal:
            count = "SELECT count(*) FROM marks WHERE name LIKE 'files/%'"
            await eventually(lambda: journal.database.read(lambda db: db.execute(count).fetchone()[0]))
        (tmp_path / "in" / "old.png").write_text("a")
        daemon.kill()
        await asyncio.gather(daemon.wait(), run, return_exceptions=True)
    (tmp_path / "in" / "waiting.pdf").write_text("b")
    site.write(jobs=jobs("*.pdf", "*.png"))
    async with open_service(site.configuration, daemon=True) as service:
        for job in ("watch", "alarm"):
            await eventually(lambda job=job: site.outcomes(job=job))
        first, *_ = await site.outcomes(job="watch")
        assert (await service.journal.history.variables(first.run_id))["file"].endswith("waiting.pdf")


async def test_a_kill_is_unverified_for_the_client_and_the_journal_and_holds_the_job(tmp_path):
    site = Site(tmp_path, jobs={"gated": {**GATED, "hold_after_unverified": True}})
    async with site.daemon() as daemon, connect(site.configuration) as client:
        runs = [asyncio.create_task(client.run(RunRequest(job="gated"))) for _ in range(2)]
        await until_active(client, 2)
        async with open_service(site.configuration) as bystander:
            count = "SELECT count(*) FROM open_runs"
            read = bystander.journal.database.read
            await eventually(lambda: read(lambda db: db.execute(count).fetchone()[0] == 2))
        assert await site.outcomes() == []
        daemon.kill()
        for run in runs:
            assert ((await run).status, (await run).safe_to_retry) == ("unverified", False)
    site.open_gate()
    async with open_service(site.configuration, daemon=True) as service:
        assert sorted(each.status for each in await site.outcomes()) == ["missed", "unverified"]
        assert (await service.run(RunRequest(job="gated", trigger="schedule"))).reason == "held"
        assert (await service.run(RunRequest(job="gated"))).success
        assert (await service.status()).held == {"gated": await service.clear("gated")}
        assert (await service.run(RunRequest(job="gated", trigger="schedule"))).success


async def test_a_kill_just_after_a_firing_leaves_a_missed_outcome(tmp_path):
    site = Site(tmp_path)
    script = """if True:
        import asyncio, os, sys
        from truehand.app.wiring import open_service
        from truehand.config import load
        from truehand.model.records import RunRequest

        async def main():
            async with open_service(load(sys.argv[1])) as service:
                service.dispatcher.start(RunRequest(job="quick", trigger="schedule"))
                await service.journal.database.run(lambda _: os._exit(9))

        asyncio.run(main())
    """
    process = await asyncio.create_subprocess_exec(sys.executable, "-c", script, site.path)
    assert await process.wait() == 9
    async with open_service(site.configuration):
        assert [(each.status, each.reason) for each in await site.outcomes()] == [("missed", "interrupted")]


async def test_a_loop_that_was_killed_goes_on_from_its_row(tmp_path):
    row = {"wait": {"file": "{item}"}, "timeout": "60s", "hold": "0s"}
    site = Site(tmp_path, jobs={"rows": {"steps": [{"for_each": ["first", "gate"], "steps": [row]}]}})
    (tmp_path / "first").write_text("there")
    async with site.daemon() as daemon, connect(site.configuration) as client:
        run = asyncio.create_task(client.run(request := RunRequest(job="rows")))

        async def first_row_is_done():
            async with Journal(site.configuration.state_dir) as journal:
                return any("row" in step.details for step in await journal.history.steps(request.run_id))

        await eventually(first_row_is_done)
        daemon.kill()
        await run
    site.open_gate()
    async with open_service(site.configuration) as service:
        assert f"--resume {request.run_id}" in (await site.outcomes())[0].suggestion
        outcome = await service.run(RunRequest(job="rows", resume=request.run_id))
    assert [step.status for step in outcome.steps if "row" in step.details] == ["skipped", "verified"]


async def test_a_queued_run_whose_job_is_removed_is_missed(tmp_path):
    site = Site(tmp_path)
    async with open_service(site.configuration) as service:
        runs = [asyncio.create_task(service.run(RunRequest(job="gated"))) for _ in range(2)]
        await until_active(service, 2)
        site.write(jobs={"quick": QUICK})
        await service.live.refresh()
        site.open_gate()
        assert [(await run).reason for run in runs] == [None, "job_removed"]


async def test_a_key_belongs_to_the_run_that_began_with_it(tmp_path):
    site = Site(tmp_path)
    async with open_service(site.configuration) as one, open_service(site.configuration) as other:
        first = asyncio.create_task(one.run(RunRequest(job="gated", key="k")))
        count = "SELECT count(key) FROM runs"
        await eventually(lambda: one.journal.database.read(lambda db: db.execute(count).fetchone()[0]))
        with pytest.raises(BadInput, match="in another process"):
            await other.run(RunRequest(job="gated", key="k"))
        twin = asyncio.create_task(one.run(request := RunRequest(job="gated", key="k")))
        await until_active(one, 2)
        await one.cancel(request.run_id)
        assert (await twin).status == "cancelled"
        site.open_gate()
        assert (await first).run_id == (await other.run(RunRequest(job="gated", key="k"))).run_id


async def test_resuming_one_run_twice_enters_no_row_twice(tmp_path):
    enter = {"command": ["sh", "-c", 'test -e "$0" && echo "$0" >> entered', "{row.name}"]}
    steps = [{**enter, "expect": {"file": "entered"}, "hold": "0s"}]
    site = Site(tmp_path, jobs={"rows": {"steps": [{"for_each": {"csv": "rows.csv"}, "steps": steps}]}})
    (tmp_path / "rows.csv").write_text("name\na\nb\nc\n")
    async with open_service(site.configuration) as service:
        first = None
        for name in "abc":
            (tmp_path / name).touch()
            outcome = await service.run(RunRequest(job="rows", resume=first))
            first = first or outcome.run_id
    assert outcome.success
    assert (tmp_path / "entered").read_text().split() == ["a", "b", "c"]


async def test_an_outcome_that_cannot_be_written_is_still_told(tmp_path):
    site = Site(tmp_path)
    async with open_service(site.configuration) as service:
        run = asyncio.create_task(service.run(RunRequest(job="gated")))
        await eventually(lambda: service.engine.running)
        await service.journal.database.read(lambda db: db.execute("PRAGMA query_only = ON").close())
        site.open_gate()
        with pytest.raises(TruehandError, match=r"cannot be used.* ended verified and sent no input"):
            await run


async def test_sigterm_ends_runs_and_exits_cleanly_with_json_logs(tmp_path):
    site = Site(tmp_path)
    async with site.daemon() as daemon, connect(site.configuration) as client:
        run = asyncio.create_task(client.run(RunRequest(job="gated")))
        await until_active(client, 1)
        daemon.terminate()
        assert ((await run).status, (await run).reason) == ("cancelled", "shutting_down")
        assert await daemon.wait() == 0
    lines = [json.loads(line) for line in site.log.read_text().splitlines()]
    assert lines[-1]["event"] == "daemon stopped"
    assert not [line for line in lines if line["level"] == "error"]


async def test_an_approval_is_announced_by_webhook_and_answered_by_a_client(tmp_path):
    posted = []

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            posted.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        server.timeout = 30
        site = Site(tmp_path, guards={"approval": {"webhook": f"http://127.0.0.1:{server.server_port}/"}})
        (tmp_path / "in" / "a.txt").write_text("a")
        async with connect(site.configuration) as runner, connect(site.configuration) as person:
            run = asyncio.create_task(runner.run(RunRequest(job="quick", stepwise=True)))
            await asyncio.to_thread(server.handle_request)
            (waiting,) = await person.approvals()
            assert posted[0]["data"]["id"] == waiting.id
            assert not await person.answer("no such approval", True)
            assert await person.answer(waiting.id, True)
            assert (await run).success
