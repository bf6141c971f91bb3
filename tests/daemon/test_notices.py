"""Notifications, shown by dunst on a private desktop."""

import asyncio
import json
import sys

import pytest
from dbus_fast import Message
from dbus_fast.aio import MessageBus

from tests.support.daemons import Site
from tests.support.programs import TK_PYTHON
from tests.support.waiting import eventually
from truehand.platforms.notifications import Notice, open_notifier

FORM = """
import tkinter as tk
root = tk.Tk()
root.title("Corner")
root.geometry("300x120-0+20")
said = tk.Label(root, text="<b>R&D</b>")
tk.Button(root, text="Book", command=lambda: said.config(text="Booked")).pack(pady=20)
said.pack()
root.mainloop()
"""
DUNSTRC = "[global]\nmarkup = full\ndmenu = /bin/grep Approve\n"
SECRET = "s3cr3t-w0rd"
BEGIN = {"command": ["cp", "truehand.yaml", "begun"], "expect": {"file": "begun"}}
JOBS = {
    "leak": {"steps": [{"command": ["false"], "expect": {"file": "never"}}]},
    "ask": {"steps": [{"approve": "Send <b>R&D</b> the word {word}?"}, {"wait": {"file": "truehand.yaml"}}]},
    "learn": {"steps": [{"type": {"secret": "word"}, "skip_if": {"window": "Corner"}}]},
    "slow": {"steps": [{"wait": {"window": "Corner"}}, BEGIN, {"wait": {"file": "gate"}}], "timeout": "120s"},
    "book": {"window": "Corner", "timeout": "40s", "steps": [{"click": "Book", "expect": "Booked"}]},
}


class Desk:
    def __init__(self, desktop, site, bus) -> None:
        self.env, self.site, self.bus = {**desktop.env, "TRUEHAND_SECRET_WORD": SECRET}, site, bus

    async def dunst(self, member, signature="", *body, interface="org.dunstproject.cmd0"):
        where = ("org.freedesktop.Notifications", "/org/freedesktop/Notifications", interface, member)
        return (await self.bus.call(Message(*where, signature=signature, body=list(body)))).body

    async def showing(self) -> int:
        asked = ("Get", "ss", "org.dunstproject.cmd0", "displayedLength")
        (count,) = await self.dunst(*asked, interface="org.freedesktop.DBus.Properties")
        return getattr(count, "value", None)

    async def shows(self, count: int) -> None:
        async def right():
            return await self.showing() == count

        await eventually(right)

    async def history(self) -> list[str]:
        (entries,) = await self.dunst("NotificationListHistory")
        return [f"{entry['summary'].value}\n{entry['body'].value}" for entry in entries]

    async def start(self, job):
        command = (sys.executable, "-m", "truehand", "run", job, "--json", "--config", self.site.path)
        pipes = {"stdin": asyncio.subprocess.DEVNULL, "stdout": asyncio.subprocess.PIPE}
        return await asyncio.create_subprocess_exec(*command, env=self.env, **pipes)

    async def status(self, run) -> str:
        run = await self.start(run) if isinstance(run, str) else run
        return json.loads((await run.communicate())[0])["status"]


@pytest.mark.desktop
@pytest.mark.timeout(420)
@pytest.mark.slow
async def test_the_person_is_told_and_no_job_is_disturbed(desktop, tmp_path):
    (tmp_path / "dunstrc").write_text(DUNSTRC)
    desktop.start(["dunst", "-config", tmp_path / "dunstrc"])
    desktop.start([TK_PYTHON, "-c", FORM])
    site = Site(tmp_path / "site", jobs=JOBS, variables={"word": SECRET})
    desk = Desk(desktop, site, await MessageBus(desktop.env["DBUS_SESSION_BUS_ADDRESS"]).connect())
    await desk.shows(0)
    async with site.daemon(desk.env):
        slow = await desk.start("slow")
        await eventually((site.folder / "begun").exists)
        assert await desk.status("leak") == "failed"
        await asyncio.sleep(2)
        assert await desk.showing() == 0, "it must wait for the job that has the screen"
        site.open_gate()
        assert await desk.status(slow) == "verified"
        await desk.shows(1)

        # It lies over the button, so this needs it to go.
        assert await desk.status("book") == "verified"
        assert await desk.status("learn") == "skipped"

        ask = await desk.start("ask")

        async def approved():
            await desk.dunst("ContextMenuCall")
            await asyncio.sleep(0.3)
            return ask.returncode is not None

        await eventually(approved)
        assert await desk.status(ask) == "verified"
        await desk.dunst("NotificationCloseAll")
    told = await desk.history()
    desk.bus.disconnect()

    assert any(text.startswith("Truehand: leak failed") and "truehand report" in text for text in told)
    assert any("Send &lt;b&gt;R&amp;D&lt;/b&gt; the word ••••••?" in text for text in told)
    assert '"unknown"' not in site.log.read_text()


async def test_a_desktop_without_notifications_is_no_error(tmp_path):
    for system in ("linux", "darwin", "win32"):
        async with open_notifier({"PATH": str(tmp_path)}, system=system) as notifier:
            assert await notifier.show(Notice("key", "Title", "Body"))
            await notifier.withdraw("key")


@pytest.mark.parametrize("system, program", [("darwin", "osascript"), ("win32", "powershell")])
async def test_text_reaches_a_script_only_as_data(tmp_path, system, program):
    body = '" & quit " \'; $(exit) <b>你好'
    dump = f"json.dump([sys.argv[1:], dict(os.environ)], open({str(tmp_path / 'got')!r}, 'w'))"
    (tmp_path / program).write_text(f"#!{sys.executable}\nimport json, os, sys\n{dump}\n")
    (tmp_path / program).chmod(0o700)
    async with open_notifier({"PATH": str(tmp_path), "LANG": "C.UTF-8"}, system=system) as notifier:
        assert await notifier.show(Notice("key", "Title", body)) is None
    arguments, variables = json.loads((tmp_path / "got").read_text())
    assert [text for text in (*arguments, *variables.values()) if "quit" in text] == [body]
