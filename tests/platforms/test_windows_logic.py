"""The Windows adapter's decisions, with made-up answers from Windows."""

import asyncio
import ctypes
import struct
import threading
import time
from dataclasses import replace
from types import SimpleNamespace

import pytest

from truehand.model.errors import InputRefused
from truehand.model.geometry import PixelBox, Point, Rect
from truehand.model.screen import PersonInput, Window, WindowKind
from truehand.platforms.desktops import walks
from truehand.platforms.desktops.windows import accessibility, aim, describe, keys, kinds
from truehand.platforms.desktops.windows.api import HookedKey, MouseInput
from truehand.platforms.desktops.windows.capture import layout_of
from truehand.platforms.desktops.windows.controls import Control, nodes_of
from truehand.platforms.desktops.windows.own_input import OwnInput
from truehand.platforms.desktops.windows.reports import Reports
from truehand.platforms.desktops.windows.session import Session, obstacle_from

VIEW = Rect(0, 0, 400, 300)
WINDOW = Window(1, "Form", "form", 1, VIEW, VIEW)
BUTTON, CHECK_BOX, EDIT, RADIO, TEXT, DOCUMENT, DIALOG, PANE = (
    50000 + n for n in (0, 2, 4, 13, 20, 30, 32, 33)
)
DATA_GRID, DATA_ITEM, GROUP, HEADER_ITEM = 50028, 50029, 50026, 50035


def control(number, kind, name="", area=(10, 10, 80, 20), children=(), **facts):
    basics = {"RuntimeId": (42, number), "ControlType": kind, "Name": name, "BoundingRectangle": area}
    return Control({**basics, **facts}, children)


def test_a_monitor_left_of_and_above_the_main_one_has_its_own_pixels():
    layout = layout_of([Rect(0, 0, 1920, 1080), Rect(-2560, -200, 2560, 1440)])
    assert layout.to_pixels(Rect(-2560, -200, 10, 10)) == PixelBox(0, 0, 10, 10)
    assert layout.to_desktop(PixelBox(2560, 200, 10, 10)) == Rect(0, 0, 10, 10)


@pytest.mark.parametrize(
    ("flags", "desktop", "expected"),
    [(0, "Default", "locked"), (1, None, "sign-in"), (1, "Screen-saver", "saver"), (1, "Default", None)],
)
def test_what_keeps_the_desktop_from_use(flags, desktop, expected):
    found = obstacle_from(struct.pack("<I4xIIi", 1, 2, 0, flags), desktop)
    assert expected in found if expected else found is None
    assert obstacle_from(b"", "Default") is None


@pytest.mark.parametrize(("error", "refused"), [(5, True), (1400, False)])
def test_a_window_that_runs_as_administrator_is_refused(monkeypatch, error, refused):
    monkeypatch.setattr(aim, "user32", SimpleNamespace(RegisterWindowMessageW=len, PostMessageW=lambda *_: 0))
    monkeypatch.setattr(ctypes, "get_last_error", lambda: error, raising=False)
    try:
        aim.check_reachable(7)
    except InputRefused as refusal:
        assert refused and "administrator" in refusal.message
    else:
        assert not refused


@pytest.mark.parametrize(
    ("name", "style", "extended", "owned", "modal", "kind"),
    [
        ("Notepad", kinds.CAPTION, 0, False, False, WindowKind.NORMAL),
        ("Kiosk", kinds.POPUP, 0, False, False, WindowKind.NORMAL),
        ("#32770", kinds.POPUP | kinds.CAPTION, 0, False, False, WindowKind.DIALOG),
        ("#32770", kinds.CAPTION | kinds.MINIMISE_BOX, 0, False, False, WindowKind.NORMAL),
        ("Chrome_WidgetWin_1", kinds.POPUP, kinds.TOOL, True, False, WindowKind.MENU),
        ("Skinned", kinds.POPUP, 0, True, True, WindowKind.DIALOG),
        ("tooltips_class32", kinds.POPUP, kinds.TOOL, True, False, WindowKind.TOOLTIP),
        (kinds.SHELL_SURFACE, kinds.POPUP, kinds.TOPMOST, False, False, WindowKind.NOTIFICATION),
    ],
)
def test_kinds_of_window(name, style, extended, owned, modal, kind):
    assert kinds.kind_of(name, style, extended, owned=owned, modal=modal) is kind


def test_chords_follow_the_layout_but_shortcuts_work_on_any():
    french = {"1": 0x131, "@": 0x630}
    scan = lambda character: french.get(character, -1)  # noqa: E731
    assert keys.codes_of(["1"], scan) == [keys.SHIFT, 0x31]
    assert keys.codes_of(["ctrl", "1"], scan) == [keys.CTRL, 0x31]
    assert keys.codes_of(["ctrl", "@"], scan) == [keys.CTRL, keys.ALT, 0x30]
    assert keys.codes_of(["ctrl", "s"], scan) == [keys.CTRL, ord("S")]
    with pytest.raises(InputRefused, match="layout"):
        keys.codes_of(["ctrl", "ß"], scan)


@pytest.fixture
def desk():
    down, own, heard = set(), OwnInput(), []
    keyboard = SimpleNamespace(
        is_down=down.__contains__,
        text=lambda code, scan, held: ("@" if "altgr" in held else "q") if code == ord("Q") else None,
        label=lambda code: chr(code).lower(),
    )
    return SimpleNamespace(down=down, own=own, heard=heard, reports=Reports(own, keyboard, heard.append))


def test_a_real_key_counts_even_while_truehand_presses_the_same_one(desk):
    desk.own.sending("escape")
    for flags in (0x10, 0x90, 0x00, 0x80):
        desk.reports.key(0, HookedKey(0x1B, 1, flags))
    assert desk.heard == [PersonInput("key", "escape")]


def test_altgr_is_not_taken_for_ctrl_and_alt(desk):
    for code, scan in ((0xA2, 0x21D), (0xA5, 0x38), (ord("Q"), 0x10)):
        desk.reports.key(0, HookedKey(code, scan, 0))
        desk.down.add(code)
    assert desk.heard[0].key == "altgr"
    assert desk.heard[1:] == [PersonInput("key", "q", text="@", modifiers=frozenset({"altgr"}))]


def test_an_emoji_from_a_touch_keyboard_is_one_character_and_a_touchpad_adds_up_to_notches(desk):
    for unit in (0xD83D, 0xDE00):
        desk.reports.key(0, HookedKey(keys.PACKET, unit, 0x10))
    for _ in range(4):
        desk.reports.mouse(0x20A, MouseInput(data=-40 << 16))
    assert [each.text or each.wheel[1] for each in desk.heard] == ["😀", 0, 0, 1, 0]


def test_controls_get_the_shared_roles_states_and_values():
    children = [
        control(1, BUTTON, "Save", children=[control(2, TEXT, "Save")], IsEnabled=False),
        control(3, CHECK_BOX, "Urgent", ToggleToggleState=2),
        control(4, RADIO, "Euro", SelectionItemIsSelected=True),
        control(5, DOCUMENT, "Note", ValueValue="a\r\nb", ValueIsReadOnly=False),
        control(6, EDIT, "PIN", ValueValue="1234", ValueIsReadOnly=False, IsPassword=True),
        control(7, EDIT, "Silent"),
    ]
    found = nodes_of(control(0, DIALOG, children=[control(9, PANE, children=children)]), VIEW)
    assert [(node.role, node.name, set(node.states), node.value) for node in found] == [
        ("button", "Save", {"disabled"}, None),
        ("checkbox", "Urgent", {"mixed"}, None),
        ("radio", "Euro", {"checked"}, None),
        ("textbox", "Note", {"editable", "multiline"}, "a\nb"),
        ("textbox", "PIN", {"editable", "masked"}, None),
        ("textbox", "Silent", set(), None),
    ]


def test_only_what_shows_in_this_window_is_reported_and_a_sentence_stays_whole():
    page = [
        control(1, TEXT, "Not ", (10, 10, 30, 20)),
        control(2, TEXT, "saved", (40, 10, 40, 20)),
        control(3, TEXT, "Scrolled away", (10, 150, 80, 20)),
        control(4, TEXT, "Hidden", (10, 50, 80, 20), IsOffscreen=True),
    ]
    children = [
        control(5, DOCUMENT, "Page", (0, 0, 400, 100), page, IsScrollPatternAvailable=True),
        control(6, DIALOG, "Its dialog", children=[control(7, BUTTON, "OK")], NativeWindowHandle=77),
    ]
    found = nodes_of(control(0, DIALOG, children=children), VIEW, [77])
    assert [node.name for node in found] == ["Page", "Not saved"]


class Program:
    """Stands in for `Automation`."""

    def __init__(self):
        self.hit, self.pressed, self.answering = [], 0, threading.Event()
        self.answering.set()
        self.slow, self.opened = None, []
        buttons = [control(1, BUTTON, "Save"), control(2, BUTTON, "Cover")]
        self.top = control(0, DIALOG, children=buttons, NativeWindowHandle=WINDOW.id)

    def window(self, handle):
        return self.top

    def focused(self):
        return next(each for each in self.top.walk() if each.facts.get("HasKeyboardFocus"))

    def read(self, element, *, deep=False):
        if self.slow in (None, element):
            self.answering.wait()
        self.opened.append(element)
        return self._copy(element, 99 if deep else 1)

    def line(self, element):
        self.answering.wait()
        above = [each for each in self.top.walk() if any(inner is element for inner in each.walk())]
        return [self._copy(each, 0) for each in reversed(above)]

    def item(self, table, row, column):
        places = {(c.facts.get("GridItemRow"), c.facts.get("GridItemColumn")): c for c in table.walk()}
        return self._copy(places[row, column], 0)

    def _copy(self, element, levels):
        showing = [each for each in element.children if levels and not each.facts.get("IsOffscreen")]
        return replace(element, children=[self._copy(each, levels - 1) for each in showing], element=element)

    def refs_at(self, point):
        return self.hit

    def default_action(self, element):
        def press():
            self.pressed += 1
            raise OSError("the reply was lost")

        return press


@pytest.fixture
async def tree():
    session, program = Session(), Program()
    port = accessibility.WindowsAccessibility(session, SimpleNamespace(stack=lambda: asyncio.sleep(0, ())))
    assert await port.start(lambda: program)
    yield port, program, session
    program.answering.set()
    session.close()


async def test_the_tree_is_read_again_after_any_stir_and_a_hung_program_is_unknown(tree, monkeypatch):
    port, program, session = tree
    save, _ = await port.nodes(WINDOW)
    program.top.children[0] = control(1, BUTTON, "Saved")
    session.stir()
    assert (await port.nodes(WINDOW))[0].name == "Saved"
    program.answering.clear()
    monkeypatch.setattr(accessibility, "_DEADLINE", 0.05)
    assert await port.refresh(save, WINDOW) is None
    session.stir()
    assert (await port.nodes(WINDOW)).unread == (await port.focus(WINDOW)).unread == (VIEW,)


async def test_the_hit_test_and_an_action_whose_reply_is_lost(tree):
    port, program, _ = tree
    save, cover = await port.nodes(WINDOW)
    for program.hit, expected in ((["9", "42.1", "42.0"], True), (["42.2", "42.0"], False), (["42.0"], None)):
        assert await port.on_top(save, WINDOW, Point(20, 20)) is expected
    assert await port.invoke(save) and not await port.invoke(replace(cover, ref="gone"))
    assert program.pressed == 1


def cell(row, column, name, text, **facts):
    area, place = (100 * column, 20 + 20 * row, 100, 20), {"GridItemRow": row, "GridItemColumn": column}
    return control(100 + 10 * row + column, DATA_ITEM, name, area, ValueValue=text, **place, **facts)


async def test_a_slow_tree_comes_in_parts_and_the_focus_needs_none_of_it(tree, monkeypatch):
    port, program, session = tree
    group = control(3, GROUP, "Billing", children=[control(4, EDIT, "City", HasKeyboardFocus=True)])
    area = (0, 100, 400, 200)
    slow = control(5, PANE, "", area, [control(6, BUTTON, "Late", area)], IsScrollPatternAvailable=True)
    program.top.children = [group, slow]
    assert [node.name for node in await port.focus(WINDOW)] == ["Billing", "City"] and not program.opened
    program.slow = slow
    program.answering.clear()
    monkeypatch.setattr(walks, "_GLANCE", 0.3)
    part = await port.nodes(WINDOW)
    assert ([node.name for node in part], part.unread) == (["Billing", "City"], (slow.rect,))
    session.stirred_at = time.monotonic()  # A caret blinks.
    program.answering.set()
    whole = await port.nodes(WINDOW, within=slow.rect)
    assert (whole[-1].name, whole.unread, program.opened.count(group)) == ("Late", (), 1)


async def test_a_table_gives_its_rows_headers_and_empty_cells(tree):
    port, program, _ = tree
    headers = [control(7 + n, HEADER_ITEM, name, (100 * n, 0, 100, 20)) for n, name in enumerate("AB")]
    row = control(
        9, DATA_ITEM, "", (0, 20, 200, 20), [cell(0, 0, "A Row 0", "-7"), cell(0, 1, "B Row 0", "")]
    )
    program.top.children = [control(3, DATA_GRID, "", (0, 0, 200, 100), [*headers, row])]
    table, *rest = await port.nodes(WINDOW)
    assert [node.role for node in rest] == ["columnheader", "columnheader", "row", "cell", "cell"]
    cells = await port.cells(table, WINDOW)
    assert {n.cell: n.name for n in cells} == {(-1, 0): "A", (-1, 1): "B", (0, 0): "-7", (0, 1): ""}
    assert [await port.refresh(node, WINDOW) for node in cells] == list(cells)


async def test_a_spreadsheet_is_not_walked_and_its_cells_go_by_their_addresses(tree):
    port, program, _ = tree
    cells = [cell(0, 0, "", ""), cell(1, 1, "A1", "Item"), cell(2, 2, "B2", "-12.5")]
    cells += [cell(8, 0, "8", ""), cell(9, 1, "A9", "far", IsOffscreen=True)]
    sheet = control(3, DATA_GRID, "Grid", (0, 0, 400, 100), cells, GridColumnCount=16385)
    program.top.children = [sheet]
    nodes = await port.nodes(WINDOW)
    assert nodes.sheets == nodes and sheet not in program.opened
    assert {n.cell: n.name for n in await port.cells(nodes[0], WINDOW)} == {(0, 0): "Item", (1, 1): "-12.5"}
    assert (await port.cell(nodes[0], WINDOW, 1, 1)).name == "-12.5"
    far = await port.cell(nodes[0], WINDOW, 8, 0)
    assert (far.name, far.cell, far.rect.area) == ("far", (8, 0), 0)


def test_packaged_apps_are_told_apart_although_one_process_frames_them(monkeypatch):
    inside = {10: 11, 20: 21}
    pids = {10: 7, 20: 7, 30: 7, 11: 100, 21: 200, 40: 400}
    windows = SimpleNamespace(
        GetClassNameW=lambda window: "Notepad" if window == 40 else kinds.APP_FRAME,
        FindWindowExW=lambda frame, *_: inside.get(frame),
        IsWindow=pids.__contains__,
    )
    monkeypatch.setattr(describe, "user32", windows)
    monkeypatch.setattr(describe, "text_of", lambda read, window: read(window))
    monkeypatch.setattr(describe, "pid_of", pids.get)
    programs = describe.Programs()
    assert describe.process_of(40) == 400
    assert [programs.behind(frame) for frame in (10, 20, 30)] == [100, 200, None]
    del inside[10]  # It has been minimised.
    assert programs.behind(10) == 100
