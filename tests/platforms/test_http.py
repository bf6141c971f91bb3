import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from truehand.platforms.hosts.http import Unreachable, post


async def test_a_redirect_is_not_followed_and_a_long_reply_is_not_kept():
    class Moved(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.wfile.write(b"HTTP/1.0 307 Moved\r\nLocation: /elsewhere\r\n\r\n" + b"x" * 200_000)

    with HTTPServer(("127.0.0.1", 0), Moved) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        status, reply = await post(f"http://127.0.0.1:{server.server_port}/", b"{}", {}, by_proxy=False)
    assert status == 307 and 0 < len(reply) < 200_000


async def test_a_failure_does_not_tell_the_address():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for url in (f"http://127.0.0.1:{closed.getsockname()[1]}/hunter2", "http://127.0.0.1:hunter2/"):
            with pytest.raises(Unreachable) as failure:
                await post(url, b"{}", {}, by_proxy=False)
            assert str(failure.value) and "hunter2" not in str(failure.value)
