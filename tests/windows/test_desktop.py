"""What the Windows adapter does beyond the contract."""

import asyncio
import sys
import time
from itertools import pairwise

import pytest

from tests.contract.stage import PROGRAMS, read_selection, type_text, window_where
from tests.contract.wine_stage import running, wine_stage
from tests.support import eventually
from tests.windows.support import answer, configure, run
from truehand.model.errors import DisplayUnavailable, InputRefused
from truehand.model.screen import PersonInput, WindowKind
from truehand.observers import processes
from truehand.platforms.desktops.windows import clipboard, sending, session

pytestmark = pytest.mark.timeout(600)


@pytest.fixture
async def stage():
    async with wine_stage() as opened:
        yield opened


async def test_reading_a_selection_leaves_the_clipboard_as_it_was(stage):
    window = await stage.show()
    await asyncio.to_thread(clipboard.restore, {13: "mine 我的\0".encode("utf-16-le")})
    assert await read_selection(stage.desktop, window) is None
    await type_text(stage.desktop, "theirs", window)
    assert await read_selection(stage.desktop, window, ("shift", "home")) == "theirs"
    assert clipboard.text() == "mine 我的"


async def test_caps_lock_and_a_stuck_modifier_do_not_change_what_is_typed(stage):
    window = await stage.show()
    stage.person_presses("capslock")
    stage.tcl("key 16 0")
    try:
        await type_text(stage.desktop, "aB", window)
        await stage.desktop.input.chord(["c"], into=window.id)
        await eventually(lambda: len(stage.text(window)) == 3)
    finally:
        stage.person_presses("capslock")
    assert stage.text(window) == "aBc"


async def test_characters_are_never_sent_faster_than_the_new_notepad_takes_them(stage, monkeypatch):
    window, times = await stage.show(), []
    monkeypatch.setattr(sending, "character", lambda _: times.append(time.perf_counter()))
    await type_text(stage.desktop, "你好, Zoë", window)
    assert len(times) == 7 and min(later - earlier for earlier, later in pairwise(times)) >= 0.02


async def test_capture_does_not_ask_for_what_makes_the_pointer_blink(stage):
    """Only Windows itself shows the blink, so this looks at the request."""
    from mss.windows import gdi

    window = await stage.show()
    stage.paint(window, "#ff0000")

    async def red():
        frame = await stage.desktop.capture.frame()
        return (frame.crop(frame.layout.to_pixels(window.rect.grown(-20))) == (0, 0, 255)).all()

    await eventually(red)
    assert "CAPTUREBLT" in gdi.MSSImplGdi.grab.__code__.co_names and gdi.CAPTUREBLT == 0


async def test_a_packaged_apps_window_belongs_to_the_process_inside_the_frame(stage):
    program = sys.executable, PROGRAMS / "windows_packaged.py"
    with running(*program, "ApplicationFrameWindow", 0, text=True):
        frame = await window_where(stage.desktop, title="ApplicationFrameWindow", pid=None, app="")
        with running(*program, "Windows.UI.Core.CoreWindow", frame.id, text=True) as app:
            pid = int(await asyncio.to_thread(app.stdout.readline))
            assert (await window_where(stage.desktop, id=frame.id, pid=pid)).client == pid


async def test_the_recorder_is_told_characters_modifiers_buttons_and_the_wheel(stage):
    window = await stage.show()
    at = window.rect.center
    await stage.desktop.input.move(at)
    inputs = stage.desktop.person.inputs()
    stage.person_presses("shift", "a")
    stage.person_presses("ctrl", "s")
    stage.tcl("mouse 2 0 0 0; mouse 4 0 0 0; mouse 2048 0 0 -120")
    assert [await anext(inputs) for _ in range(7)] == [
        PersonInput("key", "shift"),
        PersonInput("key", "a", text="A", modifiers=frozenset({"shift"})),
        PersonInput("key", "ctrl"),
        PersonInput("key", "s", text="s", modifiers=frozenset({"ctrl"})),
        PersonInput("button", position=at, button="left"),
        PersonInput("release", position=at, button="left"),
        PersonInput("wheel", position=at, wheel=(0, 1)),
    ]


async def test_a_message_box_is_a_modal_dialog_and_its_owner_is_not_closed(stage):
    window, windows = await stage.show(), stage.desktop.windows
    stage.tcl("after 100 {tk_messageBox -parent .pad0 -title Question -message Sure?}")
    box = await window_where(stage.desktop, title="Question", modal=True)
    assert (box.kind, box.parent) == (WindowKind.DIALOG, window.id)
    with pytest.raises(InputRefused, match="dialog"):
        await windows.close(window.id)


async def test_a_hung_program_does_not_respond_and_holds_nothing_up(stage):
    window = await stage.show()
    stage.tcl("after 200 {after 600000}")

    async def hung():
        return await stage.desktop.windows.responds(window.id, 0.3) is False

    await eventually(hung)
    assert (await stage.desktop.windows.stack())[0].title == "Pad"


async def test_nothing_is_sent_to_a_locked_screen(stage, monkeypatch):
    window = await stage.show()
    with monkeypatch.context() as patch:
        patch.setattr(session, "_input_desktop", lambda: None)  # Wine cannot lock.
        assert "sign-in screen" in await stage.desktop.capture.obstacle()
        with pytest.raises(DisplayUnavailable):
            await type_text(stage.desktop, "secret", window)
    await type_text(stage.desktop, "z", window)
    assert await eventually(lambda: stage.text(window)) == "z"


@pytest.mark.parametrize(("code", "crashed"), [(0xC0000005, True), (1, False)])
def test_a_crash_is_told_from_an_exit(code, crashed):
    script = f"import ctypes; ctypes.windll.kernel32.ExitProcess({code})"
    with running(sys.executable, "-c", script) as process:
        process.wait()
        assert processes.was_killed(process.pid) is crashed


async def test_the_stop_hotkey_ends_a_run(stage, tmp_path):
    await stage.show()
    steps = [{"type": "go"}, {"wait": "Never shown", "timeout": "500s"}]
    configure(tmp_path, jobs={"job": {"window": "Pad", "timeout": "120s", "steps": steps}})
    outcome = asyncio.create_task(asyncio.to_thread(answer, tmp_path, "run", "job"))
    await eventually(lambda: outcome.done() or stage.tcl(".pad0.text get 1.0 end-1c") == "go", 300)
    while not outcome.done():
        stage.person_presses("f9")
        await asyncio.sleep(0.1)
    assert outcome.result()["reason"] == "emergency_stop", outcome.result()


def test_notepad_saves_a_note_through_its_menu_and_dialog(tmp_path):
    note, text = tmp_path / "note.txt", "Call Zoë at 10:30 <room 7>"
    (tmp_path / "draft.txt").write_text("")
    with running("notepad.exe", tmp_path / "draft.txt", cwd=tmp_path):
        outcome = run(
            tmp_path,
            {"wait": {"window": "Notepad"}},
            {"type": text},
            {"click": "File"},
            {"click": "Save as", "expect": {"window": "Save As"}},
            {"type": note.name},
            {"click": {"text": "Save", "right_of": "File name"}, "expect": {"file": str(note)}},
            window="Notepad",
            timeout="90s",
        )
    assert outcome["status"] == "verified", outcome
    assert text in (note.read_text("cp1252"), note.read_text("utf-8-sig", "replace"))
