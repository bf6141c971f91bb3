"""A loopback server for one page, which keeps what the page sends."""

import json
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from benchmarks.field.judge import Judge, records


class Site(ThreadingHTTPServer):
    """`/` is the page, `/lib/` has the npm packages, and a POST of JSON to any path is kept."""

    def __init__(self, page: Path, libraries: dict[str, Path]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.page, self.url = page, f"http://127.0.0.1:{self.server_port}/"
        self.libraries = libraries
        self.received: list[object] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def expects(self, *posts: object) -> Judge:
        """A judge that wants just these to be posted."""
        return Judge(lambda: _counted(self.received), _counted(posts))


def _counted(posts: Any) -> dict[str, int]:
    return records([json.dumps(post, ensure_ascii=False, sort_keys=True)] for post in posts)


class _Handler(SimpleHTTPRequestHandler):
    server: Site

    def translate_path(self, path: str) -> str:
        for name, folder in self.server.libraries.items():
            if path.startswith(f"/lib/{name}/"):
                self.directory = str(folder)
                return super().translate_path(path.removeprefix(f"/lib/{name}"))
        return str(self.server.page)

    def do_POST(self) -> None:
        self.server.received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass
