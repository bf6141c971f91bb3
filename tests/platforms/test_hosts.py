"""The parts that stand in for POSIX on Windows, which need nothing of Windows to be tested."""

import asyncio
import contextlib
import json
import socket
import struct
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from truehand.actors.files import names, trash
from truehand.actors.files.faults import blame
from truehand.actors.programs import check_batch_arguments
from truehand.model.errors import TruehandError
from truehand.model.moves import Move
from truehand.platforms.hosts import loopback
from truehand.platforms.hosts.readiness import WatchingLoop
from truehand.policies.agent_access import AllowedPaths


@pytest.fixture
async def channel(tmp_path):
    """The address file of a server, and the callers that it has let in."""
    admitted = []

    def accept(reader, writer):
        admitted.append(writer)
        writer.write(b"welcome")
        writer.close()

    with contextlib.closing(loopback.Server(accept, tmp_path / "a.sock")):
        yield tmp_path / "a.sock", admitted


async def test_whoever_can_read_the_address_file_is_let_in(channel):
    reader, writer = await loopback.open_connection(channel[0])
    assert await reader.read() == b"welcome"
    writer.close()


async def test_a_caller_without_the_key_is_turned_away_and_silent_ones_keep_nobody_out(channel):
    path, admitted = channel
    port = json.loads(path.read_text())["port"]
    callers = [await asyncio.open_connection("127.0.0.1", port) for _ in range(80)]
    reader, writer = callers[-1]
    writer.write(bytes(64))
    assert b"welcome" not in await reader.read() and not admitted
    callers.append(await loopback.open_connection(path))
    assert await callers[-1][0].read() == b"welcome"
    for _, writer in callers:
        writer.close()


@pytest.mark.parametrize("change", [{"key": "00" * 32}, {"pid": 2**22 + 1}, {"port": None}])
async def test_an_address_that_is_stale_or_damaged_is_nobody(channel, change):
    path, admitted = channel
    path.write_text(json.dumps({**json.loads(path.read_text()), **change}))
    with pytest.raises(ConnectionRefusedError):
        await loopback.open_connection(path)
    assert not admitted


async def test_sockets_are_watched_for_a_loop_that_cannot_until_the_last_is_gone():
    watching, got = WatchingLoop(asyncio.get_running_loop()), asyncio.Queue()
    before = asyncio.all_tasks()
    ours, theirs = socket.socketpair()

    def send_once():
        theirs.send(b"ping")
        watching.remove_writer(theirs.fileno())

    with ours, theirs:
        watching.add_reader(ours.fileno(), lambda: got.put_nowait(ours.recv(10)))
        for _ in range(3):
            watching.add_writer(theirs.fileno(), send_once)
            assert await got.get() == b"ping"
        watching.remove_reader(ours.fileno())
    await asyncio.gather(*asyncio.all_tasks() - before)


def test_names_that_windows_reserves():
    bad = ["NUL", "con.txt", "Aux .tar.gz", "COM¹", "a.", "a ", "10:30.txt", "why?", "a\tb"]
    good = ["console.txt", "com10", "a.con", ".nul", "..", "发票 (1).pdf"]
    assert [name for name in bad + good if names.reserved(name, "win32")] == bad
    assert not any(names.reserved(name, "linux") for name in bad)
    assert [names.length("报😀", system) for system in ("win32", "darwin", "linux")] == [3, 3, 7]


def test_a_file_that_windows_says_is_in_use_is_left_and_has_not_failed():
    error = PermissionError(13, "in use")
    error.winerror = 32
    move = blame(Move(action="move", source="a"), error)
    assert (move.state, move.reason) == ("left", "in_use")


def test_the_recycle_bins_note():
    note = trash.recycle_bin_note("C:\\😀", 5, 0)
    assert struct.unpack_from("<3QI", note) == (2, 5, 116_444_736_000_000_000, 6)
    assert note[28:] == "C:\\😀\0".encode("utf-16-le")


@pytest.mark.parametrize("argument", ["a&b", "%PATH%", 'a"b', "a\nb", "a|b"])
def test_an_argument_that_cmd_would_act_on_is_refused_for_batch_files_alone(argument):
    check_batch_arguments(r"C:\tool.exe", [argument])
    check_batch_arguments(r"C:\tool.bat", ["plain text", "发票 (1).pdf"])
    with pytest.raises(TruehandError, match="cmd"):
        check_batch_arguments(r"C:\tool.CMD", ["plain", argument])


@pytest.mark.parametrize(
    ("system", "home", "closed"),
    [
        (
            "win32",
            PureWindowsPath("C:/Users/u"),
            ["APPDATA/Roaming/a", "C:/Windows/a", "//pc/c$/a", "a.txt:b"],
        ),
        ("darwin", PurePosixPath("/Users/u"), ["LIBRARY/Keychains/a", "/private/etc/a"]),
    ],
)
def test_agents_are_kept_from_each_systems_own_folders_in_any_letter_case(system, home, closed):
    reach = AllowedPaths(None, [home / "State"], home / "Jobs", home, system)
    assert reach.may_read(home / "Documents" / "a.txt") and reach.may_rearrange(home / "Downloads")
    assert not any(reach.may_read(home / each) for each in (*closed, "x/TrueHand.YAML", "state/a", ".ssh/a"))
    assert not reach.may_rearrange(home / "JOBS")
