"""`extract` on a real page: every row once, or no success."""

import json
import subprocess
import sys

import pytest

from tests.support.programs import chromium_argv
from tests.support.real_jobs import open_program

pytestmark = [pytest.mark.desktop, pytest.mark.timeout(300)]

ROWS = [
    {
        "Number": f"INV-{1000 + n}",
        "Customer": ("Harbour Freight", "北京华联")[n % 2],
        "Amount": f"{n * 37.5 - 300:.2f}" if n % 5 else "",
    }
    for n in range(24)
]
PAGE = """<!doctype html><meta charset=utf-8><title>Invoices</title>
<body style="font: 15px sans-serif; margin: 30px">
<style>table {border-collapse: collapse} td, th {padding: 8px 16px; border-bottom: 1px solid #ddd}
th {position: sticky; top: 0; background: #eee} tr:hover {background: #eef}</style>
<div style="height: 380px; overflow: auto; width: 480px"><table id=list></table></div>
<p><button id=next onclick="page++; setTimeout(show, 200)">Next page</button> <button>Dead end</button>
<script>
let page = 0;
function show() {
  const rows = ROWS.slice(20 * page, 20 * page + 20).map(row => "<tr><td>" + Object.values(row).join("<td>"));
  list.innerHTML = "<tr><th>Number<th>Customer<th>Amount" + rows.join("");
  next.disabled = page > 0;
}
show();
</script>"""


@pytest.mark.slow
def test_a_table_is_read_through_scrolling_and_paging_or_said_to_be_incomplete(desktop, tmp_path):
    (page := desktop.home / "list.html").write_text(PAGE.replace("ROWS", json.dumps(ROWS)))
    argv = chromium_argv(page.as_uri(), desktop.home / "profile")
    argv[argv.index("--force-renderer-accessibility")] = "--disable-renderer-accessibility"
    open_program(desktop, argv, "Invoices")
    steps = [
        {"extract": "Amount", "next": "Next page", "to": "all.json", "timeout": "40s"},
        {"extract": "Amount", "next": "Dead end", "to": "some.json", "timeout": "1s"},
    ]
    path = tmp_path / "truehand.yaml"
    jobs = {"job": {"window": "Invoices", "steps": steps}}
    path.write_text(json.dumps({"version": 1, "state_dir": "state", "jobs": jobs}))

    command = [sys.executable, "-m", "truehand", "run", "job", "--config", path, "--json"]
    outcome = json.loads(subprocess.run(command, env=desktop.env, capture_output=True, timeout=280).stdout)

    endings = [(step["status"], step["reason"]) for step in outcome["steps"]]
    assert endings == [("verified", None), ("failed", "incomplete")], outcome["message"]
    written = json.loads((tmp_path / "all.json").read_text("utf-8"))
    assert written == ROWS and not (tmp_path / "some.json").exists()
