"""Everyday jobs on real programs, for any door to run, each checked on disk or on the test's server."""

import json
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl

from tests.support.programs import chromium_argv
from tests.support.waiting import eventually_sync
from truehand.app.sandbox import PrivateDesktop

PATIENCE = "40s"
NOTE = "Call Zoë at 10:30 <room 7>"
ORDER = {
    "Full name": "Zoë Müller",
    "Email": "zoe@example.org",
    "Street": "深圳市南山区 7 号",
    "Postcode": "00742",
}


@dataclass(frozen=True)
class RealJob:
    window: str
    steps: list[dict[str, Any]]
    result: Callable[[], object]
    """What the program has done so far."""
    wanted: object

    def as_job(self) -> dict[str, Any]:
        return {"window": self.window, "timeout": PATIENCE, "steps": self.steps}


def open_program(desktop: PrivateDesktop, argv: list[str], title: str) -> None:
    desktop.start(argv)
    search = ["xdotool", "search", "--sync", "--onlyvisible", "--name", title]
    # xdotool gives up when some other window goes while it is looking.
    eventually_sync(
        lambda: subprocess.run(search, env=desktop.env, capture_output=True, timeout=120).returncode == 0, 120
    )


@contextmanager
def save_as_in_editor(desktop: PrivateDesktop) -> Iterator[RealJob]:
    note = desktop.home / "note.txt"
    open_program(desktop, ["mousepad", "--disable-server"], "Mousepad")
    steps = [
        {"type": NOTE},
        {"click": "File"},
        {"click": "Save As", "expect": {"window": "Save As"}},
        {"type": note.name, "into": "Name"},
        {"click": "Save", "expect": {"file": str(note)}},
    ]
    yield RealJob("Mousepad", steps, lambda: note.exists() and note.read_text("utf-8"), NOTE)


@contextmanager
def replace_in_editor(desktop: PrivateDesktop) -> Iterator[RealJob]:
    """The search fields are combo boxes that can be typed into."""
    (note := desktop.home / "note.txt").write_text("tea for two")
    open_program(desktop, ["mousepad", "--disable-server", str(note)], "Mousepad")
    dialog = {"element": {"role": "dialog"}}
    steps = [
        {"press": "ctrl+r", "expect": dialog},
        {"type": "tea", "into": "Search for"},
        {"fill": {"Replace with": "茶"}},
        {"click": {"role": "button", "name": "Replace"}},
        {"click": "Close", "expect": {"gone": dialog}},
        {"press": "ctrl+s", "expect": {"file": str(note)}},
    ]
    yield RealJob("Mousepad", steps, lambda: note.read_text("utf-8"), "茶 for two")


@contextmanager
def new_folder_in_file_manager(desktop: PrivateDesktop) -> Iterator[RealJob]:
    (parent := desktop.home / "Projects").mkdir()
    open_program(desktop, ["pcmanfm", str(parent)], parent.name)
    steps = [
        {"click": "File"},
        {"click": "Create New"},
        {"click": "Folder", "expect": {"window": "Creating New Folder"}},
        {"type": "Invoices", "into": "Enter a name for the newly created folder"},
        {"click": "OK", "expect": {"all": [{"gone": "Cancel"}, "Invoices"]}},
    ]
    yield RealJob(
        parent.name, steps, lambda: [(p.name, p.is_dir()) for p in parent.iterdir()], [("Invoices", True)]
    )


_PAGE = """<!doctype html><meta charset=utf-8><title>Order form</title>
<style>body {font: 16px sans-serif; margin: 32px} label {display: inline-block; width: 110px}
input, button {font: inherit; padding: 4px 8px}</style>"""
_FIELDS = "".join(
    f'<p><label for="f{number}">{label}</label> <input id="f{number}" name="{label}">'
    for number, label in enumerate(sorted(ORDER))
)
_FORM = f"""<h2>Delivery address</h2>
<form method=post autocomplete=off>{_FIELDS}<p><button>Send order</button></form>"""


@contextmanager
def _shop(desktop: PrivateDesktop, head: str, form: str, *, tree: bool) -> Iterator[list[dict[str, str]]]:
    """Show a form titled "Order form" in Chromium, and give what the server receives."""
    received: list[dict[str, str]] = []

    class Shop(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self._reply(form)

        def do_POST(self) -> None:
            received.append(dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode())))
            self._reply("<h2>Order received</h2>")

        def log_message(self, *_: object) -> None:
            pass

        def _reply(self, body: str) -> None:
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write((head + body).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Shop) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            argv = chromium_argv(f"http://127.0.0.1:{server.server_port}/", desktop.home / "profile")
            if not tree:
                argv[argv.index("--force-renderer-accessibility")] = "--disable-renderer-accessibility"
            open_program(desktop, argv, "Order form")
            yield received
        finally:
            server.shutdown()


@contextmanager
def web_form_from_document(desktop: PrivateDesktop) -> Iterator[RealJob]:
    document = desktop.home / "order.txt"
    document.write_text("".join(f"{label}: {value}\n" for label, value in ORDER.items()), "utf-8")
    with _shop(desktop, _PAGE, _FORM, tree=True) as received:
        steps = [{"fill": str(document)}, {"click": "Send order", "expect": "Order received"}]
        yield RealJob("Order form", steps, lambda: received, [ORDER])


_BOOKING = """<form method=post autocomplete=off><p>Due <input type=date name=due value=2020-05-06>
<p>Start <input type=time name=start><p>Volume <input type=range name=volume>
<p><button>Send order</button></form>"""


@contextmanager
def dates_and_a_slider(desktop: PrivateDesktop) -> Iterator[RealJob]:
    """The date that is there does not tell its day from its month."""
    with _shop(desktop, _PAGE, _BOOKING, tree=True) as received:
        values = {"Due": "2027-03-04", "Start": "14:30", "Volume": "73"}
        steps = [{"fill": values}, {"click": "Send order", "expect": "Order received"}]
        yield RealJob("Order form", steps, lambda: received, [{k.lower(): v for k, v in values.items()}])


_CRAMPED_FORM = """<form method=post autocomplete=off>
Name: <input name=name value=Old><br>Email<input name=email><br><br>
Country <select name=country><option>Zambia<option>Norway</select>
Size: <select name=size><option>S<option>M<option>L</select><br><br>
Plan: <label><input type=radio name=plan value=month>Monthly</label>
<label><input type=radio name=plan value=year>Yearly</label><br>
<input type=checkbox name=terms> I agree <input type=checkbox name=news checked> Newsletter<br><br>
<input type=submit value=Register></form>"""


@contextmanager
def unstyled_web_form_by_eye(desktop: PrivateDesktop) -> Iterator[RealJob]:
    with _shop(
        desktop, "<meta charset=utf-8><title>Order form</title>", _CRAMPED_FORM, tree=False
    ) as received:
        steps = [
            {"fill": {"Name": "Ada", "Email": "a@b.org"}},
            {"select": "Norway", "from": "Country"},
            {"select": "M", "from": "Size"},
            {"check": "Yearly"},
            {"check": "I agree"},
            {"check": "Newsletter", "to": False},
            {"wait": {"element": {"role": "checkbox", "name": "I agree"}, "checked": True}},
            {"click": {"role": "button", "name": "Register"}, "expect": "Order received"},
        ]
        wanted = {
            "name": "Ada",
            "email": "a@b.org",
            "country": "Norway",
            "size": "M",
            "plan": "year",
            "terms": "on",
        }
        yield RealJob("Order form", steps, lambda: received, [wanted])


_CLASSIC_FORM = """
import json, tkinter as tk
from tkinter import messagebox, ttk
root = tk.Tk()
root.title("Classic form")
payee, urgent, status = tk.Entry(root), tk.IntVar(), tk.Label(root, text="Ready")
currency = ttk.Combobox(root, values=["EUR", "USD", "CNY"], state="readonly", width=8)
for row, (label, field) in enumerate([("Payee:", payee), ("Currency:", currency)]):
    tk.Label(root, text=label).grid(row=row, column=0, padx=4, pady=3)
    field.grid(row=row, column=1, sticky="w")
tk.Checkbutton(root, text="Urgent", variable=urgent).grid(row=2, column=1, sticky="w")

def book():
    if messagebox.askyesno("Confirm", "Book this payment?"):
        print(json.dumps([payee.get(), currency.get(), urgent.get()]), file=open("booked", "a"), flush=True)
        payee.delete(0, "end")
        status.config(text="Booked")

tk.Button(root, text="Book", command=book).grid(row=3, column=1, pady=60)
status.grid(row=4, column=0)
root.mainloop()
"""


@contextmanager
def form_without_a_tree(desktop: PrivateDesktop) -> Iterator[RealJob]:
    booked = desktop.home / "booked"
    open_program(
        desktop, ["env", "-C", str(desktop.home), "/usr/bin/python3", "-c", _CLASSIC_FORM], "Classic form"
    )
    steps = [
        {"fill": {"Payee": "Müller 你好", "Urgent": "yes"}},
        {"select": "CNY", "from": "Currency"},
        {"click": "Book"},
        {"click": "Yes", "expect": {"all": ["Booked", {"field": "Payee", "value": ""}]}},
    ]
    yield RealJob("Classic form", steps, lambda: json.loads(booked.read_text()), ["Müller 你好", "CNY", 1])


_POINTER_PAGE = """<!doctype html><meta charset=utf-8><title>Desk</title><body style="font: 16px sans-serif">
<p id=said>Ready</p><p>Country <select id=lands></select></p>
<p><a href=#>Info</a> <a href=# ondblclick="say('Opened')">Report</a></p>
<p><span draggable=true>Invoice</span></p>
<div style="background: #dde; padding: 24px" ondragover="return false" ondrop="say('Dropped')">Tray</div>
<script>
for (let n = 1; n < 40; n++) lands.add(new Option(n == 30 ? "Zambia" : "Land " + n));
const done = [];
function say(text) { done.push(said.textContent = text); document.title = `Desk ${lands.value} ${done}` }
</script>"""


@contextmanager
def pointer_work_in_browser(desktop: PrivateDesktop) -> Iterator[RealJob]:
    (page := desktop.home / "desk.html").write_text(_POINTER_PAGE)
    open_program(desktop, chromium_argv(page.as_uri(), desktop.home / "profile"), "Desk")
    steps = [
        {"wait": {"element": {"role": "link", "name": "Report"}}},
        {"select": "Zambia", "from": "Country"},
        {"double_click": "Report", "expect": "Opened"},
        {"drag": "Invoice", "to": "Tray", "expect": "Dropped"},
    ]
    title = ["xdotool", "getactivewindow", "getwindowname"]

    def result() -> list[str]:
        return subprocess.check_output(title, env=desktop.env, text=True).split()[:3]

    yield RealJob("Desk", steps, result, ["Desk", "Zambia", "Opened,Dropped"])
