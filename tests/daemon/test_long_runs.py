"""A long run leaves steps out of its outcome, and nothing that is concluded from them changes."""

import asyncio
import json

import pytest

from tests.files.yard import put
from tests.support.daemons import Site
from truehand.app.wiring import open_service
from truehand.daemon.cloudevents import encode
from truehand.engine.run import omission, resume
from truehand.interfaces.cli import execute
from truehand.model.events import Event
from truehand.model.records import RunRequest

SAY = {"publish": "{item}"}
ENTER = {"command": ["sh", "-c", 'echo "$0" >> entered', "{item}"], "expect": {"file": "entered"}, "hold": 0}


def only(item, step):
    return {"if": {"test": f"item == '{item}'"}, "then": [step]}


JOBS = {
    "plain": [{"for_each": list("abcab" * 4), "steps": [SAY]}],
    "sent early": [{"for_each": list("abcdefghijklmnop"), "steps": [only("c", ENTER), SAY]}],
    "nested": [
        {
            "for_each": ["x", "y"],
            "steps": [{"for_each": list("abcdefghij"), "steps": [only("c", ENTER), SAY]}],
        }
    ],
    "bad rows": [
        {
            "for_each": list("abcdefghijkl"),
            "on_row_failure": "continue",
            "steps": [SAY, only("c", {"wait": {"file": "never"}, "timeout": 0})],
        }
    ],
    "files": [{"for_each": list("abcdefghijkl"), "steps": [{"archive": "in/{item}", "to": "out"}]}],
}


def be_short(monkeypatch):
    for module, name, value in (
        (omission, "WHOLE", 6),
        (omission, "LATEST", 3),
        (resume, "_ROWS_AT_ONCE", 3),
    ):
        monkeypatch.setattr(module, name, value)


async def run(folder, steps):
    site = Site(folder, jobs={"job": {"steps": steps}})
    for name in "abcdefghijkl":
        put(folder / "in" / name, name)
    async with open_service(site.configuration) as service:
        outcome = await service.run(RunRequest(job="job", run_id="r"))
        return site, outcome, await service.journal.chains.steps("r")


@pytest.mark.parametrize("job", JOBS)
async def test_leaving_steps_out_changes_nothing_else(tmp_path, monkeypatch, capsys, job):
    def facts(each):
        return each.status, each.message, each.input_sent, each.safe_to_retry, getattr(each, "identity", None)

    _, whole, recorded = await run(tmp_path / "whole", JOBS[job])
    be_short(monkeypatch)
    site, short, still_recorded = await run(tmp_path / "short", JOBS[job])
    assert facts(short) == facts(whole) and whole.success == (job != "bad rows")
    assert list(map(facts, still_recorded)) == list(map(facts, recorded))
    assert len(short.steps) + short.steps_omitted == len(whole.steps) > len(short.steps)
    capsys.readouterr()
    await asyncio.to_thread(execute, ["show", "--json", "-c", str(site.path)])
    shown = json.loads(capsys.readouterr().out)["steps"]
    assert [(step["path"], tuple(step["turn"])) for step in shown] == [(s.path, s.turn) for s in whole.steps]


async def test_a_long_run_is_resumed_from_the_journal(tmp_path, monkeypatch):
    be_short(monkeypatch)
    gate = only("g", {"wait": {"file": "gate"}, "timeout": 0, "hold": 0})
    site, first, _ = await run(tmp_path, [{"for_each": list("ababefgh"), "steps": [gate, ENTER]}])
    site.open_gate()
    async with open_service(site.configuration) as service:
        assert first.steps_omitted and (await service.run(RunRequest(job="job", resume="r"))).success
    assert (tmp_path / "entered").read_text().split() == list("ababefgh")


def test_huge_variables_do_not_go_to_the_broker():
    data = {"steps": [{}], "steps_omitted": 7, "variables": {"table": "x" * 2_000_000, "total": "3"}}
    sent = json.loads(encode(Event("outcome", data), "n"))
    assert (sent["data"]["variables"], sent["variablesomitted"], sent["stepsomitted"]) == (
        {"total": "3"},
        1,
        7,
    )
