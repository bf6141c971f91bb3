"""Menus, grabs, helper windows and lock screens."""

import asyncio
import signal
from contextlib import closing

import psutil
import pytest
from dbus_fast import Message
from dbus_fast.aio import MessageBus
from Xlib import X, Xatom
from Xlib.ext import shape

from tests.contract.stage import window_where
from tests.contract.x11_stage import TkProgram
from tests.support import eventually
from tests.support.person import connect
from truehand.model.errors import Misdirected
from truehand.model.geometry import Rect
from truehand.model.screen import PersonInput, WindowKind

pytestmark = pytest.mark.desktop


@pytest.fixture
def other(x11):
    """A second program, speaking plain X."""
    with closing(connect(x11.private.env)) as x:
        yield x


def overlay(x, area: Rect, kind=X.InputOutput):
    window = x.root.create_window(*area.as_tuple(), 0, 0, kind, override_redirect=True)
    window.map()
    x.sync()
    return window


def grab_keyboard(window):
    assert window.grab_keyboard(False, X.GrabModeAsync, X.GrabModeAsync, X.CurrentTime) == X.GrabSuccess


async def test_a_dialog_its_geometry_and_a_minimised_window(x11):
    main, dialog = await x11.show("Main"), await x11.show("Ask", 500, 100)
    x11.tcl("wm transient .pad1 .pad0")
    dialog = await window_where(x11.desktop, id=dialog.id, parent=main.id, kind=WindowKind.DIALOG)
    assert (main.app, main.pid) == ("Probe", x11.tcl.process.pid)
    assert x11.tcl("list [winfo rootx .pad0] [winfo rooty .pad0]") == f"{main.rect.x} {main.rect.y}"
    assert main.outer.y < main.rect.y
    x11.tcl("destroy .pad1; wm iconify .pad0")
    await window_where(x11.desktop, id=main.id, visible=False, focused=False)
    await x11.desktop.windows.activate(main.id)
    await window_where(x11.desktop, id=main.id, visible=True, focused=True)


async def test_a_dialog_that_a_program_runs_a_helper_for_is_its_own_and_anothers_is_not(x11):
    main = await x11.show("Main")
    x11.private.start(["zenity", "--info", "--title=Stranger"])
    x11.tcl("exec zenity --info --title=Helper --timeout=60 >& /dev/null &")
    await window_where(x11.desktop, title="Helper", parent=main.id)
    assert (await window_where(x11.desktop, title="Stranger")).parent is None


async def test_a_gtk_menu_takes_input_meant_for_its_window_and_hides_nothing_from_the_person(x11):
    pad = await x11.show("Pad", 900, 500)
    x11.private.start(["mousepad", "--disable-server"])
    editor = await window_where(x11.desktop, app="Mousepad", focused=True)
    hands, inputs = x11.desktop.input, x11.desktop.person.inputs()
    await hands.chord(["alt", "f"], into=editor.id)
    menu = await window_where(x11.desktop, kind=WindowKind.MENU)
    assert (menu.parent, menu.client) == (editor.id, editor.client) != (pad.id, pad.client)
    await window_where(x11.desktop, id=editor.id, focused=True)
    x11.person_presses("f9")
    assert await anext(inputs) == PersonInput("key", "f9")
    with pytest.raises(Misdirected):
        await hands.click(pad.rect.moved(100, 60).center, over=pad.id)
    await hands.chord(["down"], into=menu.id)
    await hands.chord(["escape"], into=editor.id)

    async def closed():
        return menu.id not in [window.id for window in await x11.desktop.windows.stack()]

    await eventually(closed)
    assert x11.received() == []


async def test_a_grab_by_the_window_itself_is_fine_and_by_another_program_is_not(x11, other):
    window = await x11.show()
    x11.tcl("grab -global .pad0")
    await x11.desktop.windows.stack()
    await x11.desktop.input.type_character("a", into=window.id)
    await x11.desktop.input.click(window.rect.center, over=window.id)
    await eventually(lambda: len(x11.received()) == 2)
    x11.tcl("grab release .pad0")
    grab_keyboard(other.root)
    await x11.desktop.windows.stack()
    with pytest.raises(Misdirected, match="taken the keyboard"):
        await x11.desktop.input.type_character("b", into=window.id)
    assert x11.text(window) == "a"


async def test_a_grab_between_two_parts_of_a_window_is_its_own_until_another_takes_it(x11, other):
    """As Swing's is, for a menu that it draws inside the window."""
    window, hands = await x11.show(), x11.desktop.input
    own = other.create_resource_object("window", window.id)
    proxy, content = (own.create_window(0, 0, 2, 2, 0, 0, X.InputOnly) for _ in range(2))
    proxy.map()
    content.map()
    proxy.set_input_focus(X.RevertToParent, X.CurrentTime)
    other.sync()
    await hands.chord(["escape"], into=window.id)
    grab_keyboard(content)
    assert content.grab_pointer(True, 0, X.GrabModeAsync, X.GrabModeAsync, 0, 0, 0) == X.GrabSuccess
    await hands.click(window.rect.center, over=window.id)
    grab_keyboard(other.root)
    with pytest.raises(Misdirected, match="taken the pointer"):
        await hands.click(window.rect.center, over=window.id)


async def test_helper_windows_are_not_covers(x11, other):
    window = await x11.show()
    clear = overlay(other, window.rect)
    clear.shape_rectangles(shape.SO.Set, shape.SK.Input, 0, 0, 0, [])
    other.own_window.set_selection_owner(other.atom("_NET_WM_CM_S0"), X.CurrentTime)
    faded = overlay(other, window.rect.moved(400, 0))
    faded.change_property(other.atom("_NET_WM_WINDOW_OPACITY"), Xatom.CARDINAL, 32, [0])
    overlay(other, window.rect.moved(0, 300), X.InputOnly)
    assert [each.id for each in await x11.desktop.windows.stack()] == [window.id]
    await x11.desktop.input.click(window.rect.center, over=window.id)

    tooltip = [other.atom("_NET_WM_WINDOW_TYPE_TOOLTIP")]
    clear.change_property(other.atom("_NET_WM_WINDOW_TYPE"), Xatom.ATOM, 32, tooltip)
    clear.change_property(other.atom("_GTK_FRAME_EXTENTS"), Xatom.CARDINAL, 32, [9, 9, 9, 9])
    other.sync()
    top = (await x11.desktop.windows.stack())[0]
    assert (top.id, top.kind, top.outer) == (clear.id, WindowKind.TOOLTIP, window.rect.grown(-9))


async def test_locked_and_blanked_screens_are_obstacles(x11, other):
    capture = x11.desktop.capture
    locker = overlay(other, Rect(0, 0, *x11.private.size))
    assert await capture.obstacle() is None
    grab_keyboard(locker)
    assert await capture.obstacle() == "the screen is locked"
    locker.destroy()
    other.sync()
    assert await capture.obstacle() is None
    x11.run("xset", "s", "activate")
    assert await capture.obstacle() == "the screen is blanked"
    x11.run("xset", "s", "reset")
    assert await capture.obstacle() is None


async def test_a_stalled_program_does_not_respond_and_a_plain_window_cannot_be_asked(x11, other):
    window, plain = await x11.show(), overlay(other, Rect(600, 0, 50, 50))
    assert await x11.desktop.windows.responds(window.id, 60) is True
    assert await x11.desktop.windows.responds(plain.id, 60) is None
    x11.tcl.process.send_signal(signal.SIGSTOP)
    assert await x11.desktop.windows.responds(window.id, 0.1) is False
    asking = asyncio.create_task(x11.desktop.windows.responds(window.id, 600))
    await asyncio.sleep(0)
    await x11.desktop.windows.stack()
    x11.tcl.process.kill()
    assert await asking is None


async def test_a_left_handed_mouse_still_clicks_left(x11):
    window = await x11.show()
    x11.run("xmodmap", "-e", "pointer = 3 2 1")
    await x11.desktop.input.click(window.rect.center, over=window.id)
    assert (await eventually(x11.received))[0].startswith("down 1")


async def test_programs_are_told_apart(x11):
    first = await x11.show()
    second = TkProgram(x11.private)
    second("pad .pad Second 300x200+500+100")
    assert (await window_where(x11.desktop, title="Second")).client != first.client


async def test_a_lock_screen_without_a_window_is_known_from_the_session(x11, other):
    locked = False
    bus = await MessageBus(x11.private.env["DBUS_SESSION_BUS_ADDRESS"]).connect()
    bus.add_message_handler(lambda m: m.member == "GetActive" and Message.new_method_return(m, "b", [locked]))
    await bus.request_name("org.gnome.ScreenSaver")
    grab_keyboard(other.root)
    descriptors = psutil.Process().num_fds()
    for _ in range(10):
        assert await x11.desktop.capture.obstacle() is None
    await eventually(lambda: psutil.Process().num_fds() <= descriptors)
    locked = True
    assert await eventually(x11.desktop.capture.obstacle) == "the screen is locked"
    bus.disconnect()


async def test_another_programs_synthetic_input_is_a_persons_and_our_own_is_not(x11):
    window = await x11.show()
    inputs = x11.desktop.person.inputs()
    await x11.desktop.input.click(window.rect.center, over=window.id)
    await x11.desktop.input.chord(["ctrl", "f8"], into=window.id)
    x11.run("xdotool", "key", "F9")
    assert await anext(inputs) == PersonInput("key", "f9")
