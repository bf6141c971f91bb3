"""Fails each commit of a busy daemon in turn, and checks that every start ends in exactly one outcome.

    python -m tests.daemon.fault_sweep [COMMIT ...]

The daemon gets a watched file, a schedule to catch up, a command from a real broker, a run with a key and
an `after` trigger. What was done is judged from the files that the jobs wrote and what a subscriber heard.
"""

import asyncio
import contextlib
import itertools
import json
import logging
import multiprocessing
import os
import socket
import sqlite3
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import structlog

from tests.support.daemons import Site, listen
from tests.support.waiting import eventually, eventually_sync
from truehand.app.wiring import open_service
from truehand.daemon import triggers
from truehand.daemon.broker import find_mosquitto
from truehand.daemon.tasks import race
from truehand.journal import database
from truehand.model.errors import TruehandError
from truehand.model.records import RunRequest

FAULTS = {"one error": 1, "outage": 8, "outage until shutdown": 10**9, "kill before": 1, "kill after": 1}
"""How many commits in a row each one hits."""
STARTS = ("scan", "nightly", "asked", "keyed")
KILLED = 9


def enter(word):
    return {
        "command": ["sh", "-c", 'echo "$0" >> "$0.log"', word],
        "expect": {"file": f"{word}.log"},
        "hold": 0,
    }


JOBS = {
    "scan": {
        "triggers": {"file": "in", "quiet_for": "0s"},
        "steps": [{"for_each": ["a", "b"], "steps": [enter("{item}"), {"publish": "{item}"}]}],
    },
    "tidy": {"triggers": {"after": "scan"}, "steps": [{"archive": "pile", "to": "out", "quiet_for": "0s"}]},
    "nightly": {"schedule": "daily at 02:30", "steps": [enter("nightly")]},
    "asked": {"steps": [enter("asked")]},
    "keyed": {"steps": [enter("keyed")]},
}


def sql(site, query):
    with contextlib.closing(sqlite3.connect(site.folder / "state" / "journal.db")) as db, db:
        return db.execute(query).fetchall()


def inject(site, fault, first):
    commits, transact = itertools.count(1), database.Database._transact

    def faulty(self, transaction, begin):
        if begin == "BEGIN" or not first <= next(commits) < first + FAULTS[fault]:
            return transact(self, transaction, begin)
        (site.folder / "hit").touch()

        def doomed(db):
            transaction(db)
            raise sqlite3.OperationalError("database or disk is full")

        if fault == "kill after":
            transact(self, transaction, begin)
        return os._exit(KILLED) if fault.startswith("kill") else transact(self, doomed, begin)

    database.Database._transact = faulty


async def work(site, shut_down):
    """Its callers ask again until they get an answer, as real ones do."""
    mqtt = site.configuration.mqtt
    async with listen(mqtt.port) as caller, open_service(site.configuration, daemon=True) as service:

        async def commanded():
            reply = await caller.command({"id": "1", "run": "asked"}, f"truehand/{mqtt.node}/command")
            return reply["state"] != "rejected"

        async def keyed():
            with contextlib.suppress(TruehandError):
                # A run that was turned away has no key, and one that the disk stopped later has used it.
                return (await service.run(RunRequest(job="keyed", key="k"))).run_id in keys(site)

        async def idle():
            ended = {job for (job,) in sql(site, "SELECT job FROM outcomes")}
            busy = service.journal.database.backlog or sql(site, "SELECT 1 FROM open_runs")
            return ended >= set(STARTS) and not busy and not await service.journal.outbox.size()

        async def everything():
            await eventually(lambda: service.bridge.status.connected)
            for wait in (commanded, keyed, idle):
                await eventually(wait, 20)

        async def a_while_after_the_fault():
            await eventually((site.folder / "hit").exists)
            await asyncio.sleep(0.3)

        await race(everything(), *([a_while_after_the_fault()] if shut_down else []))


async def prepare(site):
    async with open_service(site.configuration, daemon=True):
        await eventually(lambda: len(sql(site, "SELECT 1 FROM marks")) == 3)
    sql(
        site,
        "UPDATE marks SET value = json_set(value, '$.handled', '2020-01-01T00:00Z') WHERE name LIKE 's%'",
    )
    (site.folder / "in" / "new.pdf").write_text("new")
    (site.folder / "pile").mkdir()
    (site.folder / "pile" / "old.txt").write_text("old")
    os.utime(site.folder / "pile" / "old.txt", (0, 0))


def life(site, fault=None, first=0):
    """One life of the daemon, in a process of its own. Returns its exit code."""

    def live():
        if fault:
            asyncio.run(prepare(site))
            inject(site, fault, first)
        asyncio.run(work(site, shut_down=fault == "outage until shutdown"))

    (process := multiprocessing.get_context("fork").Process(target=live)).start()
    process.join()
    return process.exitcode


def check(site, fault, heard):
    outcomes = [json.loads(text) for (text,) in sql(site, "SELECT outcome FROM outcomes")]
    # A caller who is turned away has an outcome for that, and asks again.
    outcomes_of = {job: [each for each in outcomes if each["job"] == job] for job in JOBS}
    outcomes_of["keyed"] = [each for each in outcomes_of["keyed"] if each["run_id"] in keys(site)]
    wanted = dict.fromkeys(STARTS, 1) | {"tidy": outcomes_of["scan"][0]["success"]}
    assert {job: len(each) for job, each in outcomes_of.items()} == wanted, outcomes
    assert sql(site, "SELECT run_id FROM runs EXCEPT SELECT run_id FROM outcomes") == []

    done = Counter(word for log in site.folder.glob("*.log") for word in log.read_text().split())
    assert set(done.values()) <= {1}, done
    for job in STARTS:
        (outcome,), words = outcomes_of[job], {"a", "b"} if job == "scan" else {job}
        assert words <= set(done) or not outcome["success"], outcome
        assert outcome["input_sent"] or not words & set(done), outcome
        if fault in ("one error", "outage"):  # The journal then lacks nothing, so a resume repeats nothing.
            assert outcome["success"] or "disk is full" in outcome["message"], outcome
            query = f"""SELECT 1 FROM steps WHERE run_id = '{outcome["run_id"]}'
                AND result ->> 'action' = 'command' AND result ->> 'status' = 'verified'"""
            assert len(sql(site, query)) == len(words & set(done)), outcome
    assert len(list(site.folder.glob("*/old*.txt"))) == 1

    def events(kind):
        prefix = f"truehand/{site.configuration.mqtt.node}/{kind}/"
        lines = (line for line in heard.read_text().splitlines(keepends=True) if line.endswith("\n"))
        return {each["id"]: each for line in lines if line.startswith(prefix) for each in [payload(line)]}

    eventually_sync(lambda: len(events("outcome")) >= len(outcomes), 10)
    told = [(each["runid"], each["data"]["status"]) for each in events("outcome").values()]
    assert sorted(told) == sorted((each["run_id"], each["status"]) for each in outcomes)
    published = [step for step in outcomes_of["scan"][0]["steps"] if step["action"] == "publish"]
    assert len(published) <= len(events("message")) <= 2


def keys(site):
    return [run_id for (run_id,) in sql(site, "SELECT run_id FROM runs WHERE key NOTNULL")]


def payload(line):
    return json.loads(line.split(" ", 1)[1])


@contextlib.contextmanager
def running(*command, output=subprocess.DEVNULL):
    with subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.terminate()


def sweep(folder, port, heard, commits):
    for offset, fault in enumerate(FAULTS):
        trials = 0
        for first in commits or itertools.count(1):
            node = f"n{offset}-{first}"
            mqtt = {"url": f"mqtt://127.0.0.1:{port}", "node": node, "commands": True, "command_rate": 1000}
            site = Site(folder / node, jobs=JOBS, mqtt=mqtt, notifications=False)
            code = life(site, fault, first)
            if not (site.folder / "hit").exists():
                assert code == 0
                break
            assert code == (KILLED if fault.startswith("kill") else 0), (fault, first)
            if fault in ("one error", "outage"):
                check(site, fault, heard)  # These must need no restart.
            assert life(site) == 0, (fault, first)
            check(site, fault, heard)
            trials += 1
        print(f"{fault}: {trials} trials, with nothing lost or repeated", flush=True)


def main(*commits):
    database.RETRY_SECONDS = triggers._PAUSE_SECONDS = 0.02
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.CRITICAL))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as name, running(find_mosquitto(), "-p", str(port)):
        heard, at = Path(name) / "heard", ("-h", "127.0.0.1", "-p", str(port), "-q", "1", "-t")
        ready = ["mosquitto_pub", *at, "truehand/ready", "-r", "-m", "1"]
        eventually_sync(lambda: subprocess.run(ready, capture_output=True).returncode == 0)
        with heard.open("w") as output, running("mosquitto_sub", "-v", *at, "truehand/#", output=output):
            eventually_sync(heard.read_text)
            sweep(Path(name), port, heard, commits)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
