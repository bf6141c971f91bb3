"""A real browser, and `truehand ui` for it to visit."""

import contextlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 90_000
OFFLINE = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@contextlib.contextmanager
def chromium():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[OFFLINE])
        with contextlib.closing(browser):
            yield browser


@contextlib.contextmanager
def watched_page(browser, **options):
    """It fails on a script's error, on a breach of the security policy and on any outside request."""
    faults = []
    with contextlib.closing(browser.new_context(**options)) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE_MS)
        local = ("http://127.0.0.1:", "file:", "data:", "blob:")
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
        yield page
    assert faults == []


def truehand(folder: Path, *arguments, env=None) -> subprocess.CompletedProcess:
    argv = [sys.executable, "-m", "truehand", *arguments]
    return subprocess.run(argv, cwd=folder, env=env, capture_output=True, text=True, timeout=170)


@contextlib.contextmanager
def dashboard(folder: Path, env=None, *options: str):
    """The link that it prints, and its process."""
    argv = [sys.executable, "-m", "truehand", "ui", "--port", "0", "--json", *options]
    with subprocess.Popen(argv, env=env, cwd=folder, stdout=subprocess.PIPE) as server:
        try:
            yield json.loads(server.stdout.readline())["url"], server
        finally:
            server.terminate()
    assert server.returncode == 0
