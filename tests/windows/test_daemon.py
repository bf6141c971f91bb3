import asyncio
import json
import os
import sys
import winreg
from contextlib import contextmanager

import psutil
import pytest

from tests.contract.wine_stage import running
from tests.support import eventually, eventually_sync
from tests.windows.support import answer, configure, run, truehand
from truehand.config import load
from truehand.daemon.mqtt.connection import open_link
from truehand.interfaces.client import connect
from truehand.platforms.hosts.windows import ask_to_end

pytestmark = pytest.mark.timeout(900)

TIDY = {"steps": [{"archive": "in", "to": "out", "quiet_for": "0s"}]}
RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"


@contextmanager
def daemon(folder):
    """Its process, with `said()` for its log so far."""
    path, command = folder / "daemon.log", (sys.executable, "-m", "truehand", "daemon")
    # Not a pipe, which Wine's own desktop process would inherit and keep open.
    with path.open("wb") as log, running(*command, cwd=folder, stderr=log) as process:
        process.said = lambda: path.read_text("utf-8", "replace")
        eventually_sync(lambda: "daemon ready" in process.said() or process.poll() is not None, 400)
        assert process.poll() is None, process.said()
        yield process


def test_the_daemon_obeys_commands_is_alone_and_ends_cleanly(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "发票.txt").write_text("one")
    configure(tmp_path, jobs={"tidy": TIDY})
    with daemon(tmp_path) as process:
        status = answer(tmp_path, "status")
        assert status["daemon"]
        assert "already running" in truehand(tmp_path, "daemon").stderr
        assert truehand(tmp_path, "stop").returncode == 0
        assert answer(tmp_path, "run", "tidy")["reason"] == "stopped"
        assert truehand(tmp_path, "resume").returncode == 0
        assert answer(tmp_path, "run", "tidy")["status"] == "verified"
        assert [path.parent.name for path in tmp_path.rglob("发票.txt")] == ["out"]
        assert answer(tmp_path, "undo", "last")["status"] == "verified"
        assert [path.parent.name for path in tmp_path.rglob("发票.txt")] == ["in"]

        assert ask_to_end(status["pid"])
        assert process.wait(300) == 0, process.said()
        eventually_sync(lambda: "daemon stopped" in process.said())
        assert "Traceback" not in process.said(), process.said()


def test_a_killed_daemon_leaves_nothing_in_the_way(tmp_path):
    configure(tmp_path, jobs={"tidy": TIDY})
    with daemon(tmp_path):
        process = psutil.Process(answer(tmp_path, "status")["pid"])
        process.kill()
        process.wait(60)
    assert not answer(tmp_path, "status").get("daemon")
    (tmp_path / "in").mkdir()
    assert answer(tmp_path, "run", "tidy")["success"]


@pytest.mark.skipif("TEST_BROKER_PORT" not in os.environ, reason="needs a broker on loopback")
async def test_a_command_from_the_broker_runs_a_program_and_its_outcome_is_published(tmp_path):
    url = f"mqtt://127.0.0.1:{os.environ['TEST_BROKER_PORT']}"
    make = {"command": [sys.executable, "-c", "open('made', 'w').write('x')"], "expect": {"file": "made"}}
    configure(
        tmp_path, mqtt={"url": url, "node": "pc", "commands": ["make"]}, jobs={"make": {"steps": [make]}}
    )
    settings = load(tmp_path / "truehand.yaml")

    async def heard(part):
        while part not in (message := await link.receive()).topic.value:
            pass
        return message.payload

    with daemon(tmp_path) as process:
        async with open_link(settings.mqtt, settings.state_dir) as link:
            await link.subscribe("truehand/pc/#")
            assert await heard("/status") == b"online"
            await link.publish(("truehand/pc/command", b'{"id": "1", "run": "make"}'))
            assert json.loads(await heard("/outcome"))["data"]["status"] == "verified"
            process.kill()
            assert await heard("/status") == b"offline"


async def test_a_lasting_client_starts_a_service_that_ends_with_it(tmp_path):
    configure(tmp_path, jobs={"tidy": TIDY})
    async with connect(load(tmp_path / "truehand.yaml"), lasting=True) as client:
        service = psutil.Process((await client.status()).pid)
        assert service.pid != os.getpid()
    await eventually(lambda: not service.is_running())


async def test_an_approval_is_given_from_another_process(tmp_path):
    configure(tmp_path, jobs={"ask": {"steps": [{"approve": "Go on?", "timeout": "600s"}]}})
    asking = asyncio.create_task(asyncio.to_thread(truehand, tmp_path, "run", "ask"))
    async with connect(load(tmp_path / "truehand.yaml")) as client:
        [approval] = await eventually(client.approvals, 300)
        assert await client.answer(approval.id, True)
    assert (await asking).returncode == 0


def test_a_batch_file_is_found_without_its_suffix_and_takes_no_commands_in_its_arguments(tmp_path):
    (tmp_path / "note.bat").write_text("@echo %1> noted.txt")
    assert run(tmp_path, {"command": ["./note", "hello"], "expect": {"file": "noted.txt"}})["success"]
    refused = run(tmp_path, {"command": ["./note", "a&mkdir", "made"]})
    assert refused["status"] == "refused" and "cmd.exe" in refused["message"]
    assert not (tmp_path / "made").exists()


def test_the_service_starts_at_log_on_comes_back_after_a_crash_and_is_removed(tmp_path):
    def entry():
        with winreg.OpenKey(winreg.HKEY_CURRENT_USER, RUN_KEY) as key:
            return winreg.QueryValueEx(key, "Truehand")[0]

    configure(tmp_path, jobs={"tidy": TIDY})
    installed = truehand(tmp_path, "service", "install")
    assert installed.returncode == 0, installed.stderr
    try:
        assert "pythonw.exe" in entry() and str(tmp_path / "truehand.yaml") in entry()
        first = answer(tmp_path, "status")["pid"]
        psutil.Process(first).kill()
        eventually_sync(
            lambda: (now := answer(tmp_path, "status")).get("daemon") and now["pid"] != first, 300
        )
    finally:
        assert truehand(tmp_path, "service", "uninstall").returncode == 0
    assert not answer(tmp_path, "status").get("daemon")
    with pytest.raises(FileNotFoundError):
        entry()
