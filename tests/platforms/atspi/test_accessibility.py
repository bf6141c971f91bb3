"""The accessibility port on real programs. A click at a node's centre proves its coordinates."""

import asyncio
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.support import TK_PYTHON, chromium_argv, eventually
from truehand.model.geometry import Rect
from truehand.model.screen import Window
from truehand.platforms.atspi import open_accessibility
from truehand.platforms.atspi.bus import Bus
from truehand.platforms.atspi.changes import Changes
from truehand.platforms.atspi.placement import on_menu
from truehand.platforms.atspi.tree import Tree
from truehand.platforms.atspi.vocabulary import ICON, SHOWING, TOGGLE, states_of

pytestmark = pytest.mark.desktop
HERE = Path(__file__).parent
TRICKY = " Ünï 中 😀 "


def uses(program, library):
    path = shutil.which(program)
    return bool(path) and library in subprocess.run(["ldd", path], capture_output=True, text=True).stdout


async def until(probe, wanted):
    async def is_wanted():
        return await probe() == wanted

    await eventually(is_wanted)


@pytest.mark.parametrize("scale", ["1", "1.5"])
async def test_qt_form(scene, scale):
    scene.start([sys.executable, HERE / "qt_form.py"], QT_SCALE_FACTOR=scale)
    nodes = await scene.showing("cell", "Row 0")
    main = scene.window
    assert nodes["textbox", "Payee"].value == TRICKY
    assert nodes["textbox", "Password"].value is None and "masked" in nodes["textbox", "Password"].states
    assert nodes["combobox", "Country"].value == "Norway"
    assert "disabled" in nodes["button", "Void"].states and "disabled" not in nodes["button", "Book"].states
    assert not {"Surprise", "Choice 5", "Row 20", "Open", "Peru"} & {name for _, name in nodes}
    assert nodes["button", "Choice 1"].rect.bottom < nodes["table", ""].rect.y
    x, y = await scene.run("center(book)")
    assert Rect(x - 2, y - 2, 5, 5).contains(nodes["button", "Book"].rect.center)

    await scene.run("status.setText('Saved'), hidden.show(), urgent.click(), payee.setText('Quay')")
    nodes = await scene.showing("label", "Saved")
    assert ("label", "Surprise") in nodes and ("label", "Not saved") not in nodes
    assert "checked" in nodes["checkbox", "Urgent"].states and nodes["textbox", "Payee"].value == "Quay"
    surprise = nodes["label", "Surprise"]
    await scene.run("hidden.hide(), table.scrollToItem(table.item(4000, 0))")
    nodes = await scene.showing("cell", "Row 4000")
    assert len(nodes) < 50 and await scene.tree.refresh(surprise, main) is None

    assert await scene.tree.invoke(nodes["button", "Book"])
    await until(lambda: scene.run("clicks"), ["Book"])
    assert not await scene.tree.invoke(nodes["label", "Saved"])

    await scene.click(nodes["menuitem", "File"])
    menu = await scene.showing("menuitem", "Recent", menu=True)
    assert ("menuitem", "Recent") not in await scene.showing("button", "Book")
    await scene.click(menu["menuitem", "Recent"])
    assert list(await scene.showing("menuitem", "March", menu=True)) == [("menuitem", "March")]


async def test_repeats_and_small_changes_read_little_and_a_flood_loses_nothing(scene, calls):
    scene.start([sys.executable, HERE / "qt_form.py"])
    await scene.showing("cell", "Row 0")

    async def cost(**options):
        calls.clear()
        return len(calls) if await scene.tree.nodes(scene.window, **options) else 0

    async def is_cheap(change):
        await scene.run(change)
        return 0 < await cost() < whole / 5

    whole = await eventually(lambda: cost(fresh=True))
    await eventually(lambda: is_cheap("None"))
    await eventually(lambda: is_cheap("payee.insert('x')"))
    await scene.run("[payee.setText(str(n)) for n in range(2000)] and status.setText('Done')")
    assert (await scene.showing("label", "Done"))["textbox", "Payee"].value == "1999"


async def test_a_slow_program_is_listed_in_part_and_read_on_between_calls(scene, monkeypatch, calls):
    scene.start([sys.executable, HERE / "qt_form.py"])
    whole, window = await scene.showing("cell", "Row 0"), scene.window
    table, gate, read_cells = whole["table", ""], asyncio.Event(), Tree._read_cells

    async def held(*args):
        await gate.wait()
        await read_cells(*args)

    monkeypatch.setattr(Tree, "_read_cells", held)
    async with open_accessibility(scene.private.env) as tree:

        async def menus():
            part = await tree.nodes(window)
            return part if whole["menuitem", "File"] in part else None

        part = await eventually(menus)
        assert table not in part and not part.covers(table.rect)
        assert part.covers(whole["menuitem", "File"].rect)
        assert all(node in part or not part.covers(node.rect) for node in whole.values())
        calls.clear()
        gate.set()
        await eventually(lambda: "Table.GetAccessibleAt" in calls)
        assert await tree.nodes(window, within=window.rect) == scene.listing


async def test_the_focus_costs_little_and_is_known_though_it_was_not_announced(scene, calls, monkeypatch):
    scene.start([sys.executable, HERE / "qt_form.py"])
    nodes = await scene.showing("cell", "Row 0")
    await scene.click(nodes["textbox", "Payee"])
    await scene.focus_on("textbox", "Payee")
    calls.clear()
    await scene.type("x")
    assert (await scene.focus_on("textbox"))[-1].name == "Payee"
    assert len(calls) < 40 and not any(call.startswith("Table.") for call in calls)
    monkeypatch.setattr(Changes, "hear", lambda *_: None)
    await scene.run("book.setFocus()")
    assert (await scene.tree.focus(scene.window))[-1].name == "Book"


async def test_what_is_displaced_is_found_in_its_new_place(scene):
    scene.start([sys.executable, HERE / "qt_form.py"])
    before = await scene.showing("cell", "Row 0")
    await scene.run("form.insertRow(0, widgets.QPushButton('First'))")
    await scene.showing("button", "First")
    await scene.run("scroller.verticalScrollBar().setValue(10000)")
    after = await scene.showing("button", "Choice 19")
    assert after["button", "Book"].rect.y > before["button", "Book"].rect.y
    assert scene.listing == await scene.tree.nodes(scene.window, fresh=True)


async def test_a_stalled_program_is_waited_for_once_and_read_when_it_wakes(scene, monkeypatch):
    scene.start([sys.executable, HERE / "qt_form.py"])
    book = (await scene.showing("button", "Book"))["button", "Book"]
    scene.program.send_signal(signal.SIGSTOP)
    await eventually(lambda: psutil.Process(scene.program.pid).status() == psutil.STATUS_STOPPED)
    assert (await scene.tree.nodes(scene.window)).unread == (scene.window.rect,)
    with monkeypatch.context() as patch:
        patch.delattr(Bus, "_exchange")  # The only place that waits for an answer.
        silent = await scene.tree.nodes(scene.window)
        assert silent == () and not silent.covers(book.rect)
        assert not await scene.tree.invoke(book)
    asyncio.get_running_loop().call_later(0.1, scene.program.send_signal, signal.SIGCONT)
    await scene.showing("button", "Book")
    assert await scene.run("clicks") == []


async def test_programs_and_the_bus_may_restart(scene):
    scene.start(["zenity", "--info", "--text=First"])
    await scene.showing("label", "First")
    scene.program.kill()
    await until(lambda: scene.tree.nodes(scene.window), None)
    ours = []
    for process in psutil.process_iter(["cmdline", "environ"]):
        runtime = (process.info["environ"] or {}).get("XDG_RUNTIME_DIR")
        if runtime == scene.private.env["XDG_RUNTIME_DIR"] and "at-spi" in " ".join(process.info["cmdline"]):
            ours.append(process)
    assert ours
    for process in ours:
        process.kill()
    await eventually(lambda: all(not p.is_running() or p.status() == psutil.STATUS_ZOMBIE for p in ours))
    scene.private.start(["xprop", "-root", "-remove", "AT_SPI_BUS"]).wait()
    scene.start(["zenity", "--info", "--text=Second"])
    assert ("label", "First") not in await scene.showing("label", "Second")


@pytest.mark.parametrize(
    "env", [{}, {"DBUS_SESSION_BUS_ADDRESS": "nonsense"}, {"XDG_RUNTIME_DIR": "/nowhere"}]
)
async def test_no_bus_means_no_tree(env):
    async with open_accessibility(env) as tree:
        assert await tree.nodes(Window(1, "Title", "App", 1, Rect(0, 0, 9, 9), Rect(0, 0, 9, 9))) is None


async def test_mousepad_at_double_scale_with_its_menu_and_dialog(scene):
    scene.start(["mousepad"], GDK_SCALE="2")
    nodes = await scene.showing("menuitem", "Search")
    await scene.click(nodes["textbox", ""])
    for character in "ab":
        await scene.input.type_character(character, into=None)

    async def text():
        return getattr(await scene.tree.refresh(nodes["textbox", ""], scene.window), "value", None)

    await until(text, "ab")
    await scene.click(nodes["menuitem", "Search"])
    await scene.click((await scene.showing("menuitem", "Go to...", menu=True))["menuitem", "Go to..."])
    assert ("menuitem", "Search") not in await scene.showing("button", "Jump to")
    assert ("button", "Jump to") not in await scene.showing("menuitem", "Search")


@pytest.mark.skipif(uses("zenity", "libgtk-4"), reason="This form is that of zenity for GTK 3")
async def test_zenity_form(scene):
    scene.start(["zenity", "--forms", "--add-password=Pin", "--add-combo=Size", "--combo-values=S|M"])
    nodes = await scene.showing("combobox", "")
    assert "masked" in nodes["textbox", ""].states
    await scene.click(nodes["combobox", ""])
    assert await scene.tree.invoke((await scene.showing("menuitem", "M", menu=True))["menuitem", "M"])
    assert (await scene.showing("combobox", "M"))["combobox", "M"].value == "M"


@pytest.mark.skipif(uses("pcmanfm", "libgtk-3"), reason="Built for GTK 3, it gives no files at all")
async def test_pcmanfm_gives_only_the_files_in_view(scene, tmp_path):
    for n in range(600):
        (tmp_path / f"file-{n:03}").touch()
    scene.start(["pcmanfm", tmp_path], GTK_MODULES="gail:atk-bridge")
    nodes = await scene.showing("listitem", "file-000")
    assert 4 < sum(role == "listitem" for role, _ in nodes) < 60
    await scene.click(nodes["menuitem", "File"])
    await scene.showing("menuitem", "New Window", menu=True)


async def test_icons_that_were_asked_for_before_they_had_a_place_are_listed(scene):
    scene.start([TK_PYTHON, HERE / "gtk_icons.py"])
    nodes = await scene.showing("listitem", "file-00")
    assert ("listitem", "file-01") in nodes and ("listitem", "file-99") not in nodes


def test_a_file_manager_need_not_call_its_icons_enabled():
    assert "disabled" not in states_of(SHOWING, ICON) and "disabled" in states_of(SHOWING, TOGGLE)


@pytest.mark.parametrize(("top", "height", "placed"), [(23, 500, 41), (41, 500, 41), (23, 900, 23)])
def test_items_that_just_fill_a_menu_are_put_on_it(top, height, placed):
    items = Rect(78, top, 283, height)
    assert on_menu([items], 1, Rect(77, 39, 285, 504)).to_desktop(items).y == placed


async def test_gtk4_at_double_scale(scene):
    scene.start([TK_PYTHON, HERE / "gtk4_form.py"], GDK_SCALE="2")
    nodes = await scene.showing("button", "Book")
    assert nodes["textbox", ""].value == "Harbour" and "checked" in nodes["checkbox", "Urgent"].states
    assert ("label", "Surprise") not in nodes
    await scene.click(nodes["button", "Book"])
    assert await scene.said() == "Book\n"


@pytest.mark.slow
async def test_chromium_at_double_scale(scene):
    options = "--force-device-scale-factor=2", "--window-size=600,360"
    scene.start(chromium_argv(HERE / "page.html", scene.private.home / "profile", *options))
    nodes = await scene.showing("label", "Row 1")
    assert nodes["textbox", "Payee"].value == TRICKY and nodes["textbox", "Password"].value is None
    assert nodes["combobox", "Country"].value == "Peru" and "checked" in nodes["switch", "Backups"].states
    assert ("label", "Not saved yet") in nodes and ("checkbox", "Pens") in nodes
    assert nodes["textbox", "Room"].states == {"readonly"} and ("textbox", "Days") not in nodes
    assert not {"saved", "Surprise", "Beneath", "Row 99", "Togo"} & {name for _, name in nodes}
    assert nodes["button", "Half"].rect.height == 60

    book, page = nodes["button", "Book"], scene.window
    await until(lambda: scene.tree.on_top(book, page, book.rect.center), True)
    await scene.click(book)
    assert ("label", "Not saved yet") not in await scene.showing("label", "Booked")

    await scene.click(nodes["combobox", "Country"])
    await scene.click((await scene.showing("menuitem", "Togo", menu=True))["menuitem", "Togo"])

    async def country():
        return (await scene.showing("combobox", "Country"))["combobox", "Country"].value

    await until(country, "Togo")
    assert await scene.tree.invoke(nodes["button", "Cover"])
    await until(lambda: scene.tree.on_top(book, page, book.rect.center), False)
    assert await scene.tree.invoke(nodes["button", "Far down"])
    nodes = await scene.showing("label", "Row 1500")
    assert len(nodes) < 40 and ("button", "Book") not in nodes
