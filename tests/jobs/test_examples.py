"""The examples that need a web site, run as they are written and judged by the disk and the server."""

import email
import email.policy
import json
import subprocess
import sys
import threading
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import openpyxl
import pytest

from tests.jobs.test_extract import PAGE, ROWS
from tests.support.programs import chromium_argv
from tests.support.real_jobs import open_program

pytestmark = [pytest.mark.desktop, pytest.mark.slow, pytest.mark.timeout(300)]

EXAMPLES = Path(__file__).parents[2] / "examples"
HEAD = '<!doctype html><meta charset=utf-8><body style="font: 15px sans-serif; margin: 30px">'
REPORTS = """<title>Reports</title><table cellpadding=8><tr><th>Report<th>File
<tr><td>Stock<td><a href=/stock.csv>Download</a><tr><td>Sales<td><a href=/sales.csv>Download</a></table>"""
MAIL = """<title>Mail</title><form method=post enctype=multipart/form-data autocomplete=off>
<p><label>To <input name=to size=40></label><p><label>Subject <input name=subject size=40></label>
<p><label>Attachment <input type=file name=file></label><p><button>Send</button></form>"""


def today():
    return datetime.now().astimezone().date()


def run_example(desktop, folder, name, *options):
    (path := folder / "truehand.yaml").write_bytes((EXAMPLES / f"{name}.yaml").read_bytes())
    command = [sys.executable, "-m", "truehand", "run", name, "--config", path, "--json", *options]
    outcome = json.loads(subprocess.run(command, env=desktop.env, capture_output=True, timeout=280).stdout)
    assert outcome["status"] == "verified", outcome["message"]


def test_a_table_is_exported_from_its_first_page(desktop, tmp_path):
    paging = """<p><button onclick="page = 0; show()">First page</button> <span id=said></span><script>
    const rows = show; show = () => { rows(); said.textContent = `Page ${page + 1} of 2` };
    page = 1; show()</script>"""
    (page := desktop.home / "list.html").write_text(PAGE.replace("ROWS", json.dumps(ROWS)) + paging)
    open_program(desktop, chromium_argv(page.as_uri(), desktop.home / "profile"), "Invoices")

    run_example(desktop, tmp_path, "export-invoices")

    (book,) = (desktop.home / "Exports").iterdir()
    headers, *rows = openpyxl.load_workbook(book).active.values
    assert headers == tuple(ROWS[0])
    assert [(*row[:2], "" if row[2] in (None, "") else f"{float(row[2]):.2f}") for row in rows] == [
        tuple(row.values()) for row in ROWS
    ]


class Office(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path.endswith(".csv"):
            name = f"{self.path[1:-4]}-{today()}.csv"
            self.reply(f"report\n{name}\n", {"Content-Disposition": f"attachment; filename={name}"})
        else:
            self.reply(HEAD + (MAIL if self.path == "/mail" else REPORTS), {"Content-Type": "text/html"})

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        parts = email.message_from_bytes(head + body, policy=email.policy.HTTP).iter_parts()
        self.server.mails.append(
            [(each.get_filename(), each.get_payload(decode=True).decode()) for each in parts]
        )
        self.reply(HEAD + "<title>Mail</title><h2>Message sent</h2>", {"Content-Type": "text/html"})

    def reply(self, body, headers):
        self.send_response(200)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def test_a_report_is_downloaded_and_mailed(desktop, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Office) as server:
        server.mails = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for name in ("Mail", "Reports"):
            url = f"http://127.0.0.1:{server.server_port}/{name.lower()}"
            open_program(desktop, chromium_argv(url, desktop.home / name), name)

        run_example(desktop, tmp_path, "mail-report", "--set", "to=ada@example.org")
        server.shutdown()

    name = f"sales-{today()}.csv"
    subject = f"Sales report for {today()}"
    assert server.mails == [[(None, "ada@example.org"), (None, subject), (name, f"report\n{name}\n")]]
