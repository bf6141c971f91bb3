import asyncio
import json
import os
import socket
import stat
from pathlib import Path

import pytest

from truehand.daemon.bus import Bus
from truehand.daemon.cloudevents import decode, encode
from truehand.daemon.mqtt.messages import event_topic
from truehand.daemon.new_files import NewFiles
from truehand.daemon.tasks import Tasks
from truehand.model.events import Event
from truehand.platforms.hosts.services import ServiceManager
from truehand.platforms.hosts.sockets import dial, listening, socket_folder


async def test_a_slow_subscriber_loses_outcomes_last_and_a_broken_one_harms_nobody():
    bus = Bus()
    with bus.listen(lambda event: 1 / 0), bus.subscribe(capacity=2) as events:
        for number, kind in enumerate(("outcome", "screen", "screen", "screen")):
            bus.publish(Event(kind, {"number": number}))
        assert [(await anext(events)).data["number"] for _ in range(2)] == [0, 3]
        assert events.dropped == 2


async def test_a_part_that_crashes_is_started_again():
    starts = []

    async def part():
        starts.append(1)
        if len(starts) == 1:
            raise RuntimeError

    async with Tasks() as tasks:
        await tasks.keep_up("part", part)
    assert len(starts) == 2


def test_a_subject_cannot_break_out_of_its_topic():
    assert event_topic("n", Event("message", {}, "a/b+#\0é\udcff")) == "truehand/n/message/a/b%2B%23%00é%3F"
    assert event_topic("n", Event("outcome", {}, "a/b")) == "truehand/n/outcome/a%2Fb"


def test_an_event_survives_the_wire_and_a_huge_outcome_keeps_its_last_steps():
    event = Event("message", {"file": "名\udcff"}, "subject", "run")
    assert decode(encode(event, "n")) == event
    assert [decode(junk) for junk in (b"", b"[]", b'{"type": 1}', b"\xff")] == [None] * 4

    steps = [{"number": number, "log": "x" * 1000} for number in range(5000)]
    payload = encode(Event("outcome", {"status": "failed", "steps": steps}), "n")
    sent = json.loads(payload)
    assert len(payload) <= 1_000_000
    assert sent["data"]["steps"] == steps[sent["stepsomitted"] :] != []


def test_only_new_and_finished_files_are_offered(tmp_path):
    (tmp_path / "old.pdf").write_text("x")
    files = NewFiles(tmp_path, ["*.pdf"], 0, None)
    assert files.next() is None
    for name in ("a.PDF", "b.txt", ".c.pdf", "d.pdf", "d.pdf.part"):
        (tmp_path / name).write_text("x")
    assert [files.next(), files.next()] == [tmp_path / "a.PDF", None]
    (tmp_path / "a.PDF").rename(tmp_path / "renamed.pdf")
    assert files.next() is None
    (tmp_path / "d.pdf.part").replace(tmp_path / "d.pdf")
    restarted = NewFiles(tmp_path, ["*.pdf"], 0, json.loads(json.dumps(files.known)))
    assert [restarted.next(), restarted.next()] == [tmp_path / "d.pdf", None]
    assert NewFiles(tmp_path, ["*"], 3600, {}).next() is None


def save_over(path, text):
    path.with_suffix(".tmp").write_text(text)
    path.with_suffix(".tmp").replace(path)


def write_anew(path, text):
    path.unlink()
    path.write_text(text)


@pytest.mark.parametrize(
    ("change", "when", "edits", "new"),
    [
        (write_anew, "during its job", False, True),
        (write_anew, "later", False, True),
        (write_anew, "while stopped", False, True),
        (save_over, "during its job", False, False),
        (save_over, "later", False, True),
        (Path.write_text, "later", False, False),
        (Path.write_text, "later", True, True),
        (Path.write_text, "during its job", True, False),
    ],
)
def test_another_file_under_a_known_name_is_new(tmp_path, change, when, edits, new):
    (path := tmp_path / "scan.pdf").write_text("one")
    files = NewFiles(tmp_path, ["*"], 0, {}, edits=edits)
    assert files.next() == path
    assert when == "during its job" or files.next() is None
    change(path, "two")
    if when == "while stopped":
        files = NewFiles(tmp_path, ["*"], 0, json.loads(json.dumps(files.known)))
    assert [files.next(), files.next()] == [path if new else None, None]


@pytest.mark.parametrize("name", ["s", "long-" * 40])
async def test_the_control_socket_is_private_however_long_the_state_folder(tmp_path, name):
    async def greet(reader, writer):
        writer.write(b"hello")

    path = socket_folder(tmp_path / name) / "0123456789ab.sock"
    async with listening(path, greet):
        assert [stat.S_IMODE(each.stat().st_mode) for each in (path, path.parent)] == [0o600, 0o700]
        reader, writer = await dial(path)
        assert await reader.read() == b"hello"
        writer.close()
    assert await dial(path) is None


async def test_systemd_hears_from_the_daemon_and_not_from_its_children(monkeypatch):
    name = f"truehand-test-{os.getpid()}"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0{name}")
        systemd.setblocking(False)
        monkeypatch.setenv("NOTIFY_SOCKET", f"@{name}")
        monkeypatch.setenv("WATCHDOG_USEC", "30000")
        manager = ServiceManager()
        manager.tell("READY=1")
        async with Tasks() as tasks:
            tasks.start("watchdog", manager.feed_watchdog())
            heard = [await asyncio.get_running_loop().sock_recv(systemd, 100) for _ in range(3)]
    assert heard == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
    assert "NOTIFY_SOCKET" not in os.environ
