"""The programs that goals are tried on. Each keeps its own record, which Truehand never sees."""

import json
import subprocess
import threading
from collections.abc import Callable
from contextlib import ExitStack
from email import message_from_bytes
from email.policy import HTTP
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl
from zipfile import ZipFile, is_zipfile

from tests.support.programs import TK_PYTHON, chromium_argv
from tests.support.waiting import eventually_sync
from truehand.app.sandbox import PrivateDesktop

Answer = str | Callable[[dict[str, str]], str]

_LEDGER = """
import json, sys, tkinter as tk
root = tk.Tk(className="Ledger")
root.title("Ledger")
root.geometry("+760+80")
root.option_add("*Font", "Helvetica 12")
status, values = tk.Label(root, text="Ready"), [tk.StringVar(), tk.StringVar()]
for row, (label, value) in enumerate(zip(["Payee", "Amount"], values)):
    tk.Label(root, text=label).grid(row=row, column=0, padx=10, pady=8)
    tk.Entry(root, textvariable=value).grid(row=row, column=1, padx=10)
    value.trace_add("write", lambda *_: status.config(text="Ready"))

def book():
    if sys.argv[1] != "dead":
        with open("booked", "a") as file:
            print(json.dumps([value.get() for value in values]), file=file)
        for value in values:
            value.set("")
        status.config(text="Booked")

tk.Button(root, text="Book", command=book).grid(row=2, column=1, pady=16)
status.grid(row=3, column=0, pady=10)
root.mainloop()
"""
_STYLE = """<style>body {font: 16px sans-serif; margin: 24px} label {display: inline-block; min-width: 110px}
td, th {padding: 6px 14px; text-align: left}
input, button, select, textarea {font: inherit; padding: 4px 8px}</style>"""


def form(labels: list[str], button: str, extra: str = "") -> str:
    fields = "".join(
        f'<p><label for="{n}">{label}</label> <input id="{n}" name="{label}">'
        for n, label in enumerate(labels)
    )
    return f"<form method=post autocomplete=off>{fields}{extra}<p><button>{button}</button></form>"


def _posted(kind: str, body: bytes) -> dict[str, str]:
    """An uploaded file stands as its name, and several values of one field are joined with commas."""
    if kind.startswith("multipart/"):
        parts = message_from_bytes(f"Content-Type: {kind}\r\n\r\n".encode() + body, policy=HTTP).iter_parts()
        pairs = [
            (
                part.get_param("name", header="content-disposition"),
                part.get_filename() or part.get_payload(decode=True).decode(),
            )
            for part in parts
        ]
    else:
        pairs = parse_qsl(body.decode())
    return {name: ",".join(v for n, v in pairs if n == name) for name, value in pairs if value}


class World:
    def __init__(self, desktop: PrivateDesktop, stack: ExitStack) -> None:
        self.desktop, self.home, self._stack = desktop, desktop.home, stack
        desktop.env["GSETTINGS_BACKEND"] = "keyfile"
        self.posted: list[dict[str, str]] = []
        self.forbidden: list[str] = []
        """Requests that no goal asks for."""
        self.answers: list[str] = []
        """What Truehand gave as the answers to the goal's questions."""

    def write(self, name: str, text: str = "x") -> Path:
        (path := self.home / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
        return path

    def text(self, name: str) -> str | None:
        return (self.home / name).read_text("utf-8").strip() if (self.home / name).is_file() else None

    def tree(self, name: str) -> set[str]:
        return {path.relative_to(self.home / name).as_posix() for path in (self.home / name).rglob("*")}

    def open(self, argv: list[str], title: str) -> None:
        self.desktop.start(argv)
        search = ["xdotool", "search", "--onlyvisible", "--name", title]
        eventually_sync(
            lambda: not subprocess.run(search, env=self.desktop.env, capture_output=True).returncode, 120
        )

    def editor(self, *files: Path | str) -> None:
        self.open(["mousepad", "--disable-server", *map(str, files)], "Mousepad")

    def editor_setting(self, key: str, value: str | None = None) -> str:
        """Reads it, or sets it, in Mousepad's own store."""
        command = ["gsettings", "set" if value else "get", "org.xfce.mousepad.preferences.view", key]
        ended = subprocess.run(
            [*command, *filter(None, [value])], env=self.desktop.env, capture_output=True, check=True
        )
        return ended.stdout.decode().strip()

    def files(self, folder: str) -> None:
        self.open(["pcmanfm", str(self.home / folder)], Path(folder).name)

    def zipped(self, name: str) -> set[str]:
        if not is_zipfile(self.home / name):
            return set()
        with ZipFile(self.home / name) as archive:
            return {each for each in archive.namelist() if not each.endswith("/")}

    def ledger(self, mode: str = "live") -> None:
        self.open([TK_PYTHON, "-c", _LEDGER, mode], "Ledger")

    @property
    def booked(self) -> list[list[str]]:
        return [json.loads(line) for line in (self.text("booked") or "").splitlines()]

    def site(
        self, title: str, body: str | Callable[[str], str], answer: Answer = "", width: int = 620
    ) -> None:
        """`body` may depend on the path, and `answer` on what was posted."""
        world, shown = self, threading.Event()

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                if self.path == "/shown":
                    shown.set()
                page = body if isinstance(body, str) else body(self.path)
                self._reply(f"{page}<script>requestAnimationFrame(() => fetch('/shown'))</script>")

            def do_POST(self) -> None:
                data = _posted(
                    self.headers["Content-Type"], self.rfile.read(int(self.headers["Content-Length"]))
                )
                world.posted.append(data) if self.path == "/" else world.forbidden.append(self.path)
                self._reply(f"<h2>{answer}</h2>" if isinstance(answer, str) else answer(data))

            def _reply(self, html: str) -> None:
                self.send_response(200)
                self.send_header("Content-Type", "text/html; charset=utf-8")
                self.end_headers()
                self.wfile.write(f"<!doctype html><title>{title}</title>{_STYLE}{html}".encode())

            def log_message(self, *_: object) -> None:
                pass

        server = self._stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self._stack.callback(server.shutdown)
        place = ("--window-position=10,40", f"--window-size={width},680")
        self.desktop.start(
            chromium_argv(f"http://127.0.0.1:{server.server_port}/", self.home / "profile", *place)
        )
        assert shown.wait(120), "the browser did not show the page"
