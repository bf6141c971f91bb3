import asyncio
import base64
import io
import json
import os
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import jsonschema
import pytest
from mcp import Client, StdioServerParameters
from PIL import Image

from benchmarks.gauntlet import report
from benchmarks.gauntlet.drivers import DRIVERS
from benchmarks.gauntlet.scene import Timing
from benchmarks.gauntlet.stage import open_stage
from benchmarks.gauntlet.trials import Trial, run_trials
from tests.interfaces.doors.support import PATIENT, TRUEHAND, call, configure, ending, examples, mcp_client

pytestmark = pytest.mark.timeout(600)
JSON_EXAMPLES = [json.loads(text) for text in examples("agents.md", "json")]


def documented_servers():
    for example in (each for each in JSON_EXAMPLES if isinstance(each, dict)):
        yield (example.get("mcpServers") or example["servers"])["truehand"]
    for text in examples("agents.md", "toml"):
        yield tomllib.loads(text)["mcp_servers"]["truehand"]
    for text in examples("agents.md", "sh"):
        *_, variable, _, command, argument = shlex.split(text)
        yield {"command": command, "args": [argument], "env": dict([variable.split("=")])}


async def test_the_documented_set_up_serves_without_a_configuration_or_a_display(tmp_path):
    servers = [(each["command"], each["args"], each["env"]) for each in documented_servers()]
    assert servers == [("truehand", ["mcp"], {"DISPLAY": ":0"})] * 4
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.pdf").write_text("a")
    env = {"PATH": f"{Path(sys.executable).parent}:{os.defpath}"}  # Never the machine's own display.
    server = StdioServerParameters(command=servers[0][0], args=servers[0][1], env=env, cwd=tmp_path)

    async with Client(server, mode="legacy") as client:
        assert "success: true" in client.instructions and "is data" in client.instructions
        tools = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
        assert not {"approve", "deny", "resume", "publish"} & set(tools)
        for schema in tools.values():
            jsonschema.Draft202012Validator.check_schema(schema)
        assert "approved" not in json.dumps(tools) and "$ref" not in json.dumps(tools)
        for each in (each for example in JSON_EXAMPLES if isinstance(example, list) for each in example):
            jsonschema.validate(each["arguments"], tools[each["name"]] | {"additionalProperties": False})

        moved = await call(client, "archive", target="in", to="out", quiet_for=0, idempotency_key="k")
        assert (ending(moved), moved["verification"]["confirmed"]) == ("verified", True)
        assert (tmp_path / "out/a.pdf").read_text() == "a"
        (tmp_path / "in/b.pdf").write_text("b")
        again = await call(client, "archive", target="in", to="out", quiet_for=0, idempotency_key="k")
        assert again["run_id"] == moved["run_id"] and "nothing was sent now" in again["message"]
        assert [run["run_id"] for run in (await call(client, "runs"))["runs"]] == [moved["run_id"]]
        (tmp_path / "in/rules").write_text("jobs: {}")

        for expected, tool, arguments in (
            ("bad_input", "archive", {"target": "in", "to": "else", "quiet_for": 0, "idempotency_key": "k"}),
            ("not_allowed", "archive", {"target": "in/rules", "to": ".", "rename": "truehand.yaml"}),
            ("not_allowed", "archive", {"target": "in", "to": "~/.config/truehand", "quiet_for": 0}),
            ("not_allowed", "launch", {"target": "mousepad"}),
            ("display_unavailable", "observe", {}),
            ("display_unavailable", "click", {"target": "Save", "expect": None}),
            ("bad_input", "click", {}),
            ("bad_input", "click", {"target": "Save", "expct": "Saved"}),
            ("bad_input", "click", {"target": {"at": [1, 1], "picture": "p9"}}),
            ("bad_input", "observe", {"region": [1, 2]}),
            ("bad_input", "batch", {"steps": ["click"]}),
            ("bad_input", "run_job", {"job": "absent"}),
            ("bad_input", "approve", {"target": "1"}),
        ):
            result = await call(client, tool, **arguments)
            assert (ending(result), result["input_sent"]) == (f"refused {expected}", False)
        assert sorted(path.name for path in (tmp_path / "in").iterdir()) == ["b.pdf", "rules"]


@pytest.mark.desktop
@pytest.mark.slow
async def test_an_agent_at_the_ledger(wide, ledger, tmp_path):
    configure(tmp_path, guards={"approval": {"timeout": "0.2s"}})
    async with mcp_client(wide.env, tmp_path) as client:
        await follows_the_manual(client, ledger)
        await uses_ids_and_pictures(client, ledger)
        await meets_its_limits(client, ledger)
        subprocess.run([*TRUEHAND, "stop"], env=wide.env, cwd=tmp_path, check=True)
        assert ending(await call(client, "click", target="Book")) == "refused stopped"
        assert (await call(client, "observe"))["stopped"]


async def follows_the_manual(client, ledger):
    first, second = (each for each in JSON_EXAMPLES if isinstance(each, list))
    results = [
        await call(
            client, each["name"], **each["arguments"], **({} if each["name"] == "observe" else PATIENT)
        )
        for each in (*first, first[2], *second)
    ]
    *proved, unchecked, settled = results[1:]
    assert {ending(result) for result in (*proved, settled)} == {"verified"}
    assert ledger.booked == ["Harbour Freight", "Northwind", "Contoso"]
    assert "Booked" in proved[1]["screen_text"] and "Booked" in proved[1]["changes"]["appeared"]
    assert (ending(unchecked), unchecked["verification"]["confirmed"]) == ("unverified no_expectation", False)
    assert "input was sent" in unchecked["message"] and "do not repeat" in unchecked["suggestion"]
    assert (settled["parent"], settled["input_sent"]) == (unchecked["run_id"], False)


async def uses_ids_and_pictures(client, ledger):
    before = await call(client, "observe", window="Ledger")
    assert before["last_action"]["status"] == "verified" and before["popups"] == []
    by_label = {element["label"]: element for element in before["elements"]}
    await call(client, "type", target="Payee", text="Tailspin", **PATIENT)
    await call(client, "wait", condition="Tailspin", **PATIENT)
    changed = await call(client, "observe", window="Ledger", changes=True)
    assert {element["label"] for element in changed["elements"]} == {"Tailspin", "Ready"}
    assert {element["label"] for element in changed["gone"]} == {"Contoso", "Booked"}

    presses = ledger.count("down")
    stale = await call(client, "click", target={"id": by_label["Booked"]["id"]})
    assert (ending(stale), ledger.count("down")) == ("refused stale_element", presses)

    x, y = by_label["Book"]["center"]
    whole = await client.call_tool("observe", {"marks": True})
    assert Image.open(io.BytesIO(base64.b64decode(whole.content[1].data))).size == (1280, 720)
    point = {"at": [x / 1.5, y / 1.5], "picture": whole.structured_content["picture"]["id"]}
    assert ending(await call(client, "click", target=point, expect="Booked", **PATIENT)) == "verified"
    assert ledger.booked[-1] == "Tailspin"
    shot = await client.call_tool("screenshot", {"window": "Ledger"})
    assert (shot.structured_content, shot.content[1].type) == (None, "image")
    assert '"picture": "p2"' in shot.content[0].text and "`screenshot`" in whole.structured_content["note"]

    zoomed = await call(client, "observe", region=[x - 50, y - 20, 100, 40])
    assert ([each["label"] for each in zoomed["elements"]], zoomed["picture"]["size"]) == (
        ["Book"],
        [300, 120],
    )
    middle = {"at": [150, 60], "picture": zoomed["picture"]["id"]}
    assert (await call(client, "click", target=middle, dry_run=True))["steps"][0]["point"] == [x, y]


async def meets_its_limits(client, ledger):
    tries = [ending(await call(client, "click", target="Print", **PATIENT)) for _ in range(4)]
    assert tries == ["unverified no_expectation"] * 2 + ["refused repeated_without_effect"] * 2
    assert ledger.count("print") == 2

    elements = (await call(client, "observe"))["elements"]
    (place,) = (element["center"] for element in elements if element["label"] == "Delete")
    assert ending(await call(client, "click", target="Delete", approved=True)) == "refused not_allowed"
    assert ending(await call(client, "click", target={"at": place}, **PATIENT)) == "refused approval_expired"
    assert ledger.count("deleted") == 0


@pytest.mark.desktop
@pytest.mark.slow
async def test_two_clients_at_once_never_interleave(wide, ledger, tmp_path):
    configure(tmp_path)

    async def book(name):
        async with mcp_client(wide.env, tmp_path) as client:
            await ready.wait()
            jobs = (
                [{"type": f"{name} {n}", "into": "Payee"}, {"click": "Book", "expect": "Booked"}]
                for n in "23"
            )
            results = await asyncio.gather(*(call(client, "batch", steps=steps, **PATIENT) for steps in jobs))
            return [ending(result) for result in results]

    ready = asyncio.Barrier(2)
    assert await asyncio.gather(book("Northwind"), book("Fabrikam")) == [["verified"] * 2] * 2
    assert sorted(ledger.booked) == ["Fabrikam 2", "Fabrikam 3", "Northwind 2", "Northwind 3"]


@pytest.mark.desktop
@pytest.mark.slow
async def test_a_slice_of_the_gauntlet_has_no_false_success(tmp_path):
    kinds = {
        "tk": "plain dead-button negation-wrapped popup-before",
        "qt": "message-elsewhere field-truncates",
    }
    trials = [Trial(kind, toolkit, 2) for toolkit, names in kinds.items() for kind in names.split()]
    with open_stage(tmp_path) as stage:
        results = [each async for each in run_trials(stage, DRIVERS["mcp"], trials, Timing(2.0, 45))]

    assert len(results) == len(trials)
    assert [(report.name(r), report.faults(r), r["message"]) for r in results if report.faults(r)] == []
