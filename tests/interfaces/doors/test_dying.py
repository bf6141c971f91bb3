"""A client that is killed in the middle of a drag."""

import json
import os
import signal
import subprocess
import sys

import psutil
import pytest
from Xlib import X

from tests.interfaces.doors.support import PATIENT, TRUEHAND, serving
from tests.support.person import connect
from tests.support.waiting import eventually_sync

pytestmark = [pytest.mark.desktop, pytest.mark.timeout(400)]
DRAG = {"drag": "Amount", "to": "Ready", **PATIENT}
DRAGS = {"steps": [DRAG] * 100}
"""So many that the client is still in its call, however slowly the test notices the press."""


def mcp_messages():
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    messages = (
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "batch", "arguments": DRAGS}},
    )
    return "".join(json.dumps({"jsonrpc": "2.0", **each}) + "\n" for each in messages).encode()


@pytest.mark.slow
def test_nothing_stays_pressed_and_the_run_is_cancelled(wide, ledger, tmp_path):
    x = connect(wide.env)
    script = f"import truehand\nwith truehand.connect() as desk: desk.do(*[{DRAG!r}] * 100)"

    def pressed():
        return x.screen().root.query_pointer().mask & X.Button1Mask

    def kill(process):
        os.killpg(process.pid, signal.SIGKILL)

    def runs():
        return http.curl("/runs")[1]["runs"]

    with serving(wide.env, tmp_path) as http:
        clients = (
            ("api", [sys.executable, "-c", script], kill),  # This one has started the service.
            ("mcp", [*TRUEHAND, "mcp"], lambda process: process.stdin.close()),
            ("mcp", [*TRUEHAND, "mcp"], kill),
            ("http", http.argv("/act", {"steps": DRAGS["steps"][1:]}), kill),
        )
        for number, (trigger, argv, die) in enumerate(clients, 1):
            process = wide.start(argv, cwd=tmp_path, stdin=subprocess.PIPE)
            process.stdin.write(mcp_messages())
            process.stdin.flush()
            eventually_sync(pressed, 120)
            die(process)
            process.wait(60)
            assert http.curl("/observe")[0] == 200
            eventually_sync(lambda number=number: len(runs()) == number)
            last = runs()[0]
            assert (last["status"], last["trigger"], last["input_sent"]) == ("cancelled", trigger, True)
            assert not pressed()

    def services():
        mine = (p for p in psutil.process_iter(["cmdline", "cwd"]) if p.info["cwd"] == str(tmp_path))
        return [p for p in mine if "truehand.app.on_demand" in p.info["cmdline"]]

    eventually_sync(lambda: not services() and ledger.count("down") == ledger.count("up") >= len(clients))
