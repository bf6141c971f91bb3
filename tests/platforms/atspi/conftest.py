import asyncio
import json
import subprocess

import pytest

from tests.support import eventually
from truehand.model.screen import WindowKind
from truehand.platforms.atspi import open_accessibility
from truehand.platforms.atspi.bus import Bus
from truehand.platforms.desktops import open_desktop


class AccessibleDesktop:
    def __init__(self, private, ports, tree):
        self.private, self.input, self.windows, self.tree = private, ports.input, ports.windows, tree

    def start(self, argv, **env):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.program = self.private.start(argv, env=self.private.env | env, **pipes)

    async def said(self):
        return await asyncio.to_thread(self.program.stdout.readline)

    async def run(self, code):
        print(code, file=self.program.stdin, flush=True)
        return json.loads(await self.said())

    async def showing(self, role, name, menu=False):
        """Waits for a window with this control, and gives all its nodes by role and name."""

        async def look():
            for window in await self.windows.stack():
                self.window = window
                if (self.window.kind == WindowKind.MENU) == menu:
                    self.listing = await self.tree.nodes(self.window)
                    nodes = {(n.role, n.name): n for n in self.listing or ()}
                    if (role, name) in nodes and not self.listing.unread:
                        return nodes
            return None

        return await eventually(look)

    async def cells(self, table, within=None):
        return {node.cell: node for node in await self.tree.cells(table, self.window, within)}

    async def texts(self, table, within=None):
        return {place: node.name for place, node in (await self.cells(table, within)).items()}

    async def press(self, *keys):
        await self.input.chord(keys, into=None)

    async def type(self, text):
        for character in text:
            await self.input.type_character(character, into=None)

    async def focus_on(self, role, name=None):
        async def look():
            line = await self.tree.focus(self.window)
            return line if line and line[-1].role == role and name in (None, line[-1].name) else None

        return await eventually(look)

    async def click(self, node):
        await self.input.click(node.rect.center, over=None)


@pytest.fixture
async def scene(desktop):
    async with open_desktop("x11", desktop.env) as ports, open_accessibility(desktop.env) as tree:
        yield AccessibleDesktop(desktop, ports, tree)


@pytest.fixture
def calls(monkeypatch):
    made, call = [], Bus.call
    monkeypatch.setattr(Bus, "call", lambda *args: made.append(args[2]) or call(*args))
    return made
