"""Rows of five fields and a verified click, entered into a web form, beside blind keys on the same page."""

import argparse
import asyncio
import json
import multiprocessing
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from tests.support import chromium_argv, eventually_sync
from tests.support.real_jobs import open_program
from truehand import config
from truehand.app.sandbox import PrivateDesktop
from truehand.interfaces.client import connect
from truehand.model.records import RunRequest

TARGET = 2.0
BLIND_KEY_MS = 24
LABELS = ("Payee", "Street", "Town", "Amount", "Reference")
FIELDS = "".join(
    f"<p><label>{each} <input name={each} autocomplete=off autofocus></label>" for each in LABELS
)
PAGE = f"""<!doctype html><title>Ledger</title><body style="font: 14px sans-serif; margin: 30px">
<form>{FIELDS}<p><button>Book</button></form><p id=said>Ready<script>
let count = 0;
document.forms[0].onsubmit = (event) => {{
  const form = event.target;
  event.preventDefault();
  fetch("/", {{method: "POST", body: JSON.stringify([...new FormData(form).values()])}});
  form.reset();
  form[0].focus();
  said.textContent = "Booked " + ++count;
}};
</script>"""


@dataclass(frozen=True)
class Figures:
    """Seconds for one row."""

    took: float
    cpu: float
    blind: float


@contextmanager
def ledger(desktop: PrivateDesktop, *, tree: bool) -> Iterator[list[list[str]]]:
    """Shows the form, and gives the rows that its server receives."""
    received: list[list[str]] = []

    class Site(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200)
            self.end_headers()
            self.wfile.write(PAGE.encode())

        def do_POST(self) -> None:
            received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.do_GET()

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        argv = chromium_argv(f"http://127.0.0.1:{server.server_port}/", desktop.home / "profile")
        if not tree:
            argv.remove("--force-renderer-accessibility")
        open_program(desktop, argv, "Ledger")
        yield received
        server.shutdown()


def steps_for(rows: list[list[str]], verb: str) -> Iterator[dict[str, Any]]:
    for number, row in enumerate(rows, 1):
        values = dict(zip(LABELS, row, strict=True))
        if verb == "fill":
            yield {"fill": values}
        else:
            yield from ({"type": value, "into": label} for label, value in values.items())
        yield {"click": "Book", "expect": f"Booked {number}"}


def measure(verb: str, tree: bool, count: int) -> Figures:
    """It runs in a new process, so nothing is cached."""
    rows = [
        [f"Harbour Freight {n}", f"{n} High Street", "Bristol", f"{n}2.50", f"INV-20{n}"]
        for n in range(count)
    ]
    with PrivateDesktop((1920, 1080), accessibility=tree) as desktop, ledger(desktop, tree=tree) as received:
        os.environ.clear()
        os.environ.update(desktop.env)
        took, cpu = asyncio.run(run(desktop, list(steps_for(rows, verb))))
        if received != rows:
            raise SystemExit(f"The server received other rows than the job's: {received}")
        began = time.monotonic()
        for row in rows:
            subprocess.run(
                ["xdotool", "type", "--delay", str(BLIND_KEY_MS), "\t".join(row) + "\n"], check=True
            )
        blind = time.monotonic() - began
        eventually_sync(lambda: len(received) == 2 * count)
    return Figures(took / count, cpu / count, blind / count)


async def run(desktop: PrivateDesktop, steps: list[dict[str, Any]]) -> tuple[float, float]:
    jobs = {"start": [{"wait": "Ready", "timeout": "60s"}], "job": steps}
    written = {name: {"window": "Ledger", "steps": each} for name, each in jobs.items()}
    path = desktop.home / "truehand.yaml"
    path.write_text(json.dumps({"version": 1, "state_dir": "state", "jobs": written}))
    async with connect(config.load(path)) as client:
        await client.run(RunRequest(job="start"))
        began, cpu = time.monotonic(), time.process_time()
        outcome = await client.run(RunRequest(job="job"))
        if not outcome.success:
            raise SystemExit(f"The job was not done: {outcome.message}")
        return time.monotonic() - began, time.process_time() - cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--verbs", nargs="+", choices=("fill", "type"), default=["fill", "type"])
    parser.add_argument("--rows", type=int, default=10)
    options, worst = parser.parse_args(), 0.0
    print("| Step | Tree | A row | CPU | Blind keys | Ratio |\n" + "|---" * 6 + "|")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for verb in options.verbs:
            for tree in (False, True):
                row = pool.submit(measure, verb, tree, options.rows).result()
                worst = max(worst, ratio := row.took / row.blind)
                print(
                    f"| `{verb}` | {'yes' if tree else 'no'} | {row.took:.2f} s | {row.cpu:.2f} s "
                    f"| {row.blind:.2f} s | {ratio:.1f} |",
                    flush=True,
                )
    sys.exit(worst > TARGET)


if __name__ == "__main__":
    main()
