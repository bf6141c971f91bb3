"""Menus, file dialogs, tables, groups, drags and loops on a real page, through MCP, HTTP and Python."""

import asyncio
import contextlib
import json
from pathlib import Path

import pytest

import truehand
from tests.interfaces.doors.support import call, ending, mcp_client, serving
from tests.support import chromium_argv
from truehand.model.serial import to_json

pytestmark = [pytest.mark.desktop, pytest.mark.slow, pytest.mark.timeout(1200)]
PLACE = {"window": "Invoices", "timeout": "60s"}
POSITIONAL = ("text", "path", "file", "target", "to")


@contextlib.asynccontextmanager
async def by_mcp(desktop, folder):
    """As a host that sends every argument as a string."""
    async with mcp_client(desktop.env, folder) as client:

        async def act(tool, **arguments):
            texts = {k: v if isinstance(v, str) else json.dumps(v) for k, v in arguments.items()}
            return await call(client, tool, **texts)

        yield act


@contextlib.asynccontextmanager
async def by_http(desktop, folder):
    with serving(desktop.env, folder) as http:

        async def act(tool, **arguments):
            if tool == "observe":
                return http.curl("/observe?window=Invoices")[1]
            return http.curl("/act" if tool == "batch" else f"/act/{tool}", arguments)[1]

        yield act


@contextlib.asynccontextmanager
async def by_python(desktop, folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for name, value in desktop.env.items():
            patch.setenv(name, value)
        async with truehand.connect(check=False) as desk:

            async def act(tool, **arguments):
                if tool == "batch":
                    return to_json(await desk.do(*arguments.pop("steps"), **arguments))
                keyed = ("to",) if tool == "extract" else ()
                values = [
                    arguments.pop(name) for name in POSITIONAL if name in arguments and name not in keyed
                ]
                return to_json(await getattr(desk, tool)(*values, **arguments))

            yield act


@pytest.mark.parametrize("interface", [by_mcp, by_http, by_python])
async def test_each_kind_of_step(interface, desktop, tmp_path):
    papers = desktop.home / "papers"
    papers.mkdir()
    (papers / "receipt.pdf").write_text("receipt")
    page = Path(__file__).with_name("invoices.html")
    await asyncio.to_thread(desktop.start, chromium_argv(page, tmp_path / "profile", "--window-size=900,700"))
    (folder := tmp_path / "configuration").mkdir()

    async with interface(desktop, folder) as act:

        async def verified(tool, **arguments):
            result = await act(tool, **arguments, **PLACE)
            assert ending(result) == "verified", result["message"]
            return result

        await verified("batch", steps=[{"wait": "Ready"}])
        if interface is not by_python:
            check_listing(await act("observe", window="Invoices"))
            outside = await act("choose_file", file="/etc/hostname", target="Receipt", **PLACE)
            assert (ending(outside), outside["input_sent"]) == ("refused not_allowed", False)
            outside = await act("extract", target="Customer", to="~/rows.csv", **PLACE)
            assert ending(outside) == "refused not_allowed" and "folder inside" in outside["suggestion"]

        await verified("menu", path="Tools > Recount", expect="Recounted")
        await verified("click", target="Overview", modifiers=["ctrl"], expect="Pinned")
        await verified("drag", target="Draft", to="Cabinet", expect="Filed")
        await verified("click", target={"text": "Remind", "row": "Contoso"}, expect="Reminded Contoso")
        await verified("type", text="Leeds", target={"text": "City", "within": "Shipping"})
        await verified("extract", target="Customer", to="~/papers/rows.csv")
        assert "INV-1032,上海贸易,3" in (papers / "rows.csv").read_text("utf-8")

        credit = {"type": "{credit}", "into": {"row": "{row.Customer}", "column": "Credit"}}
        loop = {
            "for_each": {"table": "~/papers/rows.csv"},
            "steps": [
                {
                    "if": {"test": "row.Quantity != ''"},
                    "then": [{"let": {"credit": "number(row.Quantity) * 10"}}, credit],
                }
            ],
        }
        shown = [{"press": "f2"}, {"wait": "10 none 30 none Leeds"}]
        assert (await verified("batch", steps=[loop, *shown], strict=True))["assumed"] == ["1"]

        await verified(
            "choose_file", file="~/papers/receipt.pdf", target="Receipt", expect="Attached receipt.pdf"
        )
        failed = await act(
            "click", target="Overview", expect="Opened", fail_if={"contains": "Opened"}, **PLACE
        )
        assert ending(failed) == "failed fail_if"


def check_listing(seen):
    (table,) = seen["tables"]
    assert [row[:3] for row in table["rows"]] == [
        ["Invoice", "Customer", "Quantity"],
        ["INV-1030", "Northwind", "1"],
        ["INV-1031", "Contoso", ""],
        ["INV-1032", "上海贸易", "3"],
    ]
    in_table = [(each["role"], each["cell"]) for each in seen["elements"] if "table" in each]
    assert sorted(in_table) == [
        (role, [row, x]) for role, x in (("button", 4), ("textbox", 3)) for row in (1, 2, 3)
    ]
    assert [each["role"] for each in seen["elements"] if each["label"] == "City"] == ["textbox"] * 2
