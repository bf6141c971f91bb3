"""Exact text on any layout, in every toolkit."""

import json
import signal
import sys

import pytest

from tests.contract.stage import read_selection, type_text, window_where
from tests.contract.x11_stage import PROGRAMS
from tests.support import chromium_argv, eventually
from tests.support.person import PersonAtDesk
from truehand.model.errors import InputRefused
from truehand.platforms.desktops import open_desktop
from truehand.platforms.desktops.x11 import input as x11_input

pytestmark = pytest.mark.desktop

AWKWARD = "a1!@/<àÀé中 ^`~|\\{}ß€ Привет Ёж zY.,7\tñ\n"
CHINESE = "".join(map(chr, range(0x4E00, 0x4E00 + 300)))


@pytest.mark.parametrize("layout", ["fr", "de", "ru", "us,ru,de"])
async def test_text_and_chords_on_other_layouts_with_locks_on(x11, layout):
    x11.run("setxkbmap", "-layout", layout, "-option", "grp:sclk_toggle")
    window = await x11.show()
    for key in (
        "capslock",
        "numlock",
        "scrolllock",
    ):  # The last switches to the second group, if there is one.
        await x11.desktop.input.chord([key], into=window.id)
    locks = x11.run("xset", "q")
    assert b"Caps Lock:   on" in locks and b"Num Lock:    on" in locks
    await type_text(x11.desktop, AWKWARD, window)
    for chord in (["ctrl", "s"], ["ctrl", "shift", "s"], ["f20"]):
        await x11.desktop.input.chord(chord, into=window.id)
    await eventually(lambda: len(x11.received()) == 3)
    assert (x11.text(window), x11.received()) == (AWKWARD, ["ctrl+s", "ctrl+shift+s", "f20"])
    assert x11.run("xset", "q") == locks


async def test_a_layout_set_in_the_middle_of_a_text_is_followed(x11):
    window = await x11.show()
    await x11.desktop.input.prepare("中qaz中")
    await x11.desktop.input.type_character("中", into=window.id)
    await eventually(lambda: x11.text(window))
    x11.run("setxkbmap", "fr")
    for character in "qaz中":
        await x11.desktop.input.type_character(character, into=window.id)
    await eventually(lambda: len(x11.text(window)) == 5)
    assert x11.text(window) == "中qaz中"


async def test_a_modifier_that_the_person_holds_does_not_change_the_text(x11):
    window = await x11.show()
    with PersonAtDesk(x11.private.env) as person:
        person.hold("shift")
        await type_text(x11.desktop, "a1B", window)
        person.release("shift")
    await eventually(lambda: len(x11.text(window)) == 3)
    assert x11.text(window) == "a1B"
    assert not x11.anything_pressed()


async def test_keys_are_not_lent_again_while_the_program_is_stalled(x11, monkeypatch):
    window = await x11.show()
    monkeypatch.setattr(x11_input, "_CATCH_UP", 0.2)
    x11.tcl.process.send_signal(signal.SIGSTOP)
    with pytest.raises(InputRefused, match="stopped reading"):
        await type_text(x11.desktop, CHINESE, window)
    monkeypatch.undo()
    x11.tcl.process.send_signal(signal.SIGCONT)
    assert await x11.desktop.windows.responds(window.id, 60)
    typed = x11.text(window)
    assert typed and CHINESE.startswith(typed)
    await type_text(x11.desktop, CHINESE[len(typed) :], window)
    assert await x11.desktop.windows.responds(window.id, 60)
    assert x11.text(window) == CHINESE


async def test_lent_keys_are_given_back_when_idle_and_on_close(x11, monkeypatch):
    def keys():
        return x11.run("xmodmap", "-pke")

    original = keys()
    async with open_desktop(env=x11.private.env) as second:
        await second.input.prepare(CHINESE)
        assert keys() != original
    assert keys() == original
    monkeypatch.setattr(x11_input, "KEEP_LOANS", 0.05)
    await x11.desktop.input.prepare(CHINESE)
    await eventually(lambda: keys() == original)


@pytest.mark.parametrize("toolkit", ["gtk", "qt", "chromium"])
@pytest.mark.slow
async def test_hundreds_of_distinct_characters_in_each_toolkit(x11, toolkit, tmp_path):
    text, saved = AWKWARD + "😀👩‍💻" + CHINESE, tmp_path / "Editor"
    saved.touch()
    x11.run("setxkbmap", "ru")
    x11.private.start(
        {
            "gtk": ["mousepad", "--disable-server", saved],
            "qt": [sys.executable, PROGRAMS / "qt_probe.py", saved],
            "chromium": chromium_argv(PROGRAMS / "editor.html", tmp_path / "profile"),
        }[toolkit]
    )

    async def editor():
        return next((w for w in await x11.desktop.windows.stack() if w.focused and "Editor" in w.title), None)

    window = await eventually(editor)
    await x11.desktop.input.click(window.rect.center, over=window.id)
    await x11.desktop.input.chord(["capslock"], into=window.id)
    await type_text(x11.desktop, text, window)
    await x11.desktop.input.chord(["ctrl", "s"], into=window.id)

    async def reported():
        title = (await window_where(x11.desktop, id=window.id)).title
        return json.loads(title) if title.startswith('"') else saved.read_text("utf-8")

    assert await eventually(reported) == text
    assert await read_selection(x11.desktop, window) == text
