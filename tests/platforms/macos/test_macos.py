"""The macOS adapter's own decisions. They run on a model, so they prove nothing about a real Mac."""

import os
import plistlib
import threading

import pytest

from tests.contract.macmodel_stage import macmodel_stage
from tests.contract.stage import type_text, window_where
from tests.platforms.macos.model import COMMAND, OPTION, SHIFT, Control, Model, Pane
from truehand.app import launchd
from truehand.config import load
from truehand.model.errors import BadInput, DisplayUnavailable, InputRefused, Misdirected
from truehand.model.geometry import PixelBox, Point, Rect
from truehand.model.screen import PersonInput, WindowKind
from truehand.platforms.desktops import walks
from truehand.platforms.desktops.macos import permissions, windows
from truehand.platforms.desktops.macos.desktop import open_macos


@pytest.fixture
async def stage():
    async with macmodel_stage() as opened:
        yield opened


@pytest.mark.parametrize("missing", ["Screen Recording", "Accessibility"])
async def test_a_missing_permission_is_named_and_keeps_the_desktop_shut(missing):
    model = Model()
    model.allowed.remove(missing)
    (problem,) = [check for check in permissions.checks(model.mac) if check.level != "ok"]
    assert problem.level == "problem" and missing in problem.message and missing in problem.suggestion
    with pytest.raises(DisplayUnavailable, match=missing):
        async with open_macos(lambda: model.mac):
            pass


@pytest.mark.parametrize("allowed", [[], ["Accessibility"], ["Screen Recording", "Input Monitoring"]])
async def test_each_missing_permission_is_asked_for_once(allowed):
    model = Model()
    missing = set(model.allowed) - set(allowed)
    model.allowed = set(allowed)
    for _ in range(2):
        with pytest.raises(DisplayUnavailable):
            async with open_macos(lambda: model.mac):
                pass
    assert sorted(model.prompts) == sorted(missing)


async def test_a_permission_that_is_taken_back_ends_capture(stage):
    stage.model.allowed.remove("Screen Recording")
    with pytest.raises(DisplayUnavailable, match="Screen Recording"):
        await stage.desktop.capture.frame()


async def test_without_input_monitoring_the_person_is_lacking():
    model = Model()
    model.allowed.remove("Input Monitoring")
    async with open_macos(lambda: model.mac) as desktop:
        assert desktop.person is None and "Input Monitoring" in desktop.lacks["person"]


async def test_retina_pixels_map_to_points_across_displays_and_a_change_of_scale(stage):
    stage.model.displays = [Rect(0, 0, 640, 480), Rect(-400, -100, 400, 300), Rect(0, 0, 640, 480)]
    window = await stage.show("Left", -350, -50)
    stage.paint(window, "#ff0000")
    for scale in (2, 1):
        stage.model.scale = scale
        frame = await stage.desktop.capture.frame()
        box = PixelBox(50 * scale, 50 * scale, 300 * scale, 200 * scale)
        assert (len(frame.layout.monitors), frame.layout.to_desktop(box)) == (2, window.rect)
        assert (frame.crop(box) == [0, 0, 255]).all()


async def test_a_locked_screen_is_an_obstacle_and_gets_no_key(stage):
    stage.model.session["CGSSessionScreenIsLocked"] = True
    assert await stage.desktop.capture.obstacle() == "the screen is locked"
    with pytest.raises(InputRefused, match="locked"):
        await stage.desktop.input.type_character("a", into=None)
    assert stage.model.posted == []


@pytest.mark.parametrize(
    ("layout", "code"), [({0: "q", 12: "a"}, 12), ({0: "ф", 12: "й"}, 0)], ids=["fr", "ru"]
)
async def test_a_shortcut_follows_the_layout(stage, layout, code):
    stage.model.layout = layout
    await stage.desktop.input.chord(stage.desktop.select_all, into=None)
    strokes = [(e.fields[Model.kCGKeyboardEventKeycode], e.down, e.flags) for e in stage.model.posted]
    assert strokes == [(55, True, COMMAND), (code, True, COMMAND), (code, False, COMMAND), (55, False, 0)]
    with pytest.raises(InputRefused, match="no key"):
        await stage.desktop.input.chord(["super", "printscreen"], into=None)
    assert len(stage.model.posted) == 4


async def test_a_double_click_is_counted_a_drag_is_dragged_and_an_emoji_is_whole(stage):
    window, hands = await stage.show(), stage.desktop.input
    await hands.click(window.rect.center, count=2, over=window.id)
    assert [event.fields.get(Model.kCGMouseEventClickState) for event in stage.model.posted[1:]] == [
        1,
        1,
        2,
        2,
    ]
    await hands.button_down(window.rect.center, over=window.id)
    await hands.move(Point(5, 5))
    assert stage.model.posted[-1].kind == 6
    await type_text(stage.desktop, "😀A", window)
    assert stage.text(window) == "😀A"


async def test_a_sheet_is_a_modal_dialog_that_has_its_windows_keys(stage):
    sheet = Control("AXSheet", Rect(150, 120, 200, 100))
    main = stage.model.open("Letter", Rect(100, 100, 300, 200), sheet)
    stage.model.panes.insert(0, Pane("", sheet.rect, sheet))
    top, below = await stage.desktop.windows.stack()
    assert (top.kind, top.modal, top.parent, top.focused) == (WindowKind.DIALOG, True, main.number, True)
    with pytest.raises(Misdirected):
        await stage.desktop.input.type_character("a", into=below.id)


async def test_a_minimised_window_is_hidden_not_gone_even_while_its_program_is_busy(stage):
    window = await stage.show()
    stage.model.pane(window.id).showing, stage.model.busy = False, True
    assert [(w.id, w.visible) for w in await stage.desktop.windows.stack()] == [(window.id, False)]
    stage.model.busy = False
    await stage.desktop.windows.activate(window.id)
    await window_where(stage.desktop, id=window.id, visible=True, focused=True)


async def test_the_docks_clear_sheet_covers_nothing_and_the_menu_bar_is_the_front_programs(
    stage, monkeypatch
):
    window = await stage.show()
    monkeypatch.setattr(windows, "_process_name", lambda pid: "Dock" if pid == 7 else "")
    bar, dock = (
        Pane("Menubar", Rect(0, 0, 640, 24), level=24, pid=8),
        Pane("", Rect(0, 0, 640, 480), level=20, pid=7),
    )
    stage.model.panes[:0] = [bar, dock]
    stack = await stage.desktop.windows.stack()
    assert [(w.id, w.client) for w in stack] == [(bar.number, window.client), (window.id, window.client)]


async def test_the_tree_has_names_states_and_only_what_shows(stage):
    label = Control("AXStaticText", Rect(110, 110, 50, 20), Value="Payee")
    payee = Control("AXTextField", Rect(170, 110, 99, 20), Value="Zoë", TitleUIElement=label, Focused=True)
    secret = Control("AXTextField", Rect(170, 140, 99, 20), Subrole="AXSecureTextField", Value="•••")
    tick = Control("AXCheckBox", Rect(110, 190, 80, 20), Title="Urgent", Value=1, Enabled=False)
    scrolled = Control(
        "AXScrollArea", Rect(100, 170, 300, 30), [tick, Control("AXButton", Rect(110, 250, 9, 9))]
    )
    stage.model.open("Form", Rect(100, 100, 300, 200), label, payee, secret, scrolled)
    window, tree = await window_where(stage.desktop, title="Form"), stage.desktop.accessibility
    nodes = await tree.nodes(window)
    assert [(node.role, node.name, node.value, set(node.states)) for node in nodes] == [
        ("label", "Payee", None, set()),
        ("textbox", "Payee", "Zoë", {"editable", "focused"}),
        ("textbox", "", None, {"editable", "masked"}),
        ("checkbox", "Urgent", None, {"checked", "disabled"}),
    ]
    assert (await tree.refresh(nodes[3], window)).rect == Rect(110, 190, 80, 10)
    assert await tree.on_top(nodes[1], window, payee.rect.center) is True
    assert await tree.on_top(nodes[1], window, secret.rect.center) is False
    payee.closed = True
    assert await tree.refresh(nodes[1], window) is None
    stage.model.busy = True
    assert (await tree.nodes(window)).unread == (await tree.focus(window)).unread == (window.rect,)
    assert await tree.invoke(nodes[3])  # It may have been done.


def table_of(texts, **attributes):
    def cell(row, column, text):
        rect = Rect(100 + 100 * column, 140 + 20 * row, 100, 20)
        ranges = {"RowIndexRange": (4, (row, 1)), "ColumnIndexRange": (4, (column, 1))}
        return Control("AXCell", rect, [Control("AXStaticText", rect, Value=text)] if text else [], **ranges)

    rows = [
        Control("AXRow", Rect(100, 140 + 20 * n, 200, 20), [cell(n, *each) for each in enumerate(row)])
        for n, row in enumerate(texts)
    ]
    titles = [
        Control("AXButton", Rect(100 + 100 * n, 120, 100, 20), Subrole="AXSortButton", Title=title)
        for n, title in enumerate(("Name", "Credit"))
    ]
    header = Control("AXGroup", Rect(100, 120, 200, 20), titles)
    return Control(
        "AXTable", Rect(100, 120, 200, 60), rows, VisibleRows=rows[:2], Header=header, **attributes
    )


@pytest.mark.parametrize("columns", [2, 16384])
async def test_a_table_gives_its_cells_and_a_sheet_only_on_demand(stage, columns):
    element = table_of([("Northwind", "-7.50"), ("北京", ""), ("Far", "3")], ColumnCount=columns)
    stage.model.open("Form", Rect(100, 100, 300, 200), element)
    window, tree = await window_where(stage.desktop, title="Form"), stage.desktop.accessibility
    table, *rest = nodes = await tree.nodes(window)
    assert (nodes.sheets, rest) == ((table,), []) if columns > 2 else [n.role for n in rest].count("row") == 2
    cells = await tree.cells(table, window)
    assert [node.name for node in cells] == ["Name", "Credit", "Northwind", "-7.50", "北京", ""]
    assert [node.cell for node in cells] == [(row, column) for row in (-1, 0, 1) for column in (0, 1)]
    assert [node.cell for node in await tree.cells(table, window, Rect(210, 165, 5, 5))] == [(1, 1)]
    far = await tree.cell(table, window, 2, 1)
    assert (far.name, far.rect.area) == ("3", 0) and await tree.cell(table, window, 3, 0) is None


async def test_a_slow_tree_comes_in_parts_and_the_focus_needs_none_of_it(stage, monkeypatch):
    field, slow = Control("AXTextField", Rect(110, 130, 99, 20), Focused=True), table_of([("a", "b")])
    group = Control("AXGroup", Rect(105, 125, 120, 30), [field], Title="Billing")
    stage.model.open("Form", Rect(100, 100, 300, 200), group, Control("AXScrollArea", slow.rect, [slow]))
    window, tree = await window_where(stage.desktop, title="Form"), stage.desktop.accessibility
    stage.model.caret, gate, copy = field, threading.Event(), stage.model.AXUIElementCopyAttributeValue
    assert [node.role for node in await tree.focus(window)] == ["group", "textbox"]
    stage.model.AXUIElementCopyAttributeValue = lambda e, *rest: (e is slow and gate.wait(), copy(e, *rest))[
        1
    ]
    monkeypatch.setattr(walks, "_GLANCE", 0.3)
    part = await tree.nodes(window)
    gate.set()
    assert ([node.role for node in part], part.unread) == (["group", "textbox"], (slow.rect,))
    whole = await tree.nodes(window, within=slow.rect)
    assert whole[:2] == part and whole[2].role == "table" and not whole.unread


async def test_the_persons_keys_and_buttons_are_described(stage):
    inputs, happen, code = stage.desktop.person.inputs(), stage.model.happen, Model.kCGKeyboardEventKeycode
    happen(12, {code: 0x38}, flags=SHIFT)
    happen(12, {code: 0x38})
    happen(10, {code: 0}, flags=OPTION | SHIFT, text="Å")
    happen(3, {Model.kCGMouseEventButtonNumber: 1}, at=(4.2, 5.0))
    happen(22, {Model.kCGScrollWheelEventDeltaAxis1: -3})
    assert [await anext(inputs) for _ in range(4)] == [
        PersonInput("key", "shift"),
        PersonInput("key", "a", text="Å", modifiers=frozenset({"shift"})),
        PersonInput("button", position=Point(4, 5), button="right"),
        PersonInput("wheel", position=Point(4, 5), wheel=(0, 1)),
    ]


def test_the_agent_is_written_loaded_kept_from_harm_and_removed(tmp_path, monkeypatch):
    (tool := tmp_path / "launchctl").write_text('#!/bin/sh\necho "$1 $2" >> "$0.log"\n[ "$1" != print ]\n')
    tool.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.defpath}")
    (file := tmp_path / "a <b> & 中.yaml").write_text("version: 1")
    path = launchd.install(launchd.agent_for(load(file)), start=True, force=False)
    assert plistlib.loads(path.read_bytes())["ProgramArguments"][-3:] == ["daemon", "--config", str(file)]
    assert tool.with_suffix(".log").read_text().splitlines()[-1] == f"bootstrap gui/{os.getuid()}"
    with pytest.raises(BadInput, match="differs"):
        launchd.install(b"other", start=False, force=False)
    assert not launchd.uninstall().exists()
