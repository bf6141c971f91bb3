"""Tables and containers in real programs. `office.py` has the programs that take long to start."""

import sys
from pathlib import Path

import pytest

from tests.support import TK_PYTHON, chromium_argv, eventually

pytestmark = pytest.mark.desktop
HERE = Path(__file__).parent


async def check_web_tables(scene):
    nodes = await scene.showing("cell", "Entry 1")
    customers, entries = nodes["table", "Customers"], nodes["table", "Entries"]
    assert await scene.texts(customers) == {
        (0, 0): "Name",
        (0, 1): "Credit",
        (0, 2): "Note",
        (1, 0): "Northwind Ltd",
        (1, 1): "-7.50",
        (1, 2): "",
        (2, 0): "北京 Trading",
        (2, 1): "",
        (2, 2): "Not paid, see terms",
        (3, 0): "Total",
        (3, 2): "Download",
    }
    blank = await scene.tree.cell(customers, scene.window, 2, 1)
    assert await scene.texts(customers, blank.rect.grown(-3)) == {(2, 1): ""}
    far = await scene.tree.cell(entries, scene.window, 900, 1)
    assert (far.name, far.rect.area) == ("-900", 0)
    assert await scene.tree.cell(entries, scene.window, 1000, 0) is None
    line = scene.listing.line_to(nodes["button", "Download"])
    assert [node.role for node in line[-5:]] == ["document", "table", "row", "cell", "button"]
    for container, control in (
        (("group", "Billing"), ("textbox", "City")),
        (("tabpanel", "General"), ("button", "Apply")),
        (("dialog", "Confirm"), ("button", "Yes")),
    ):
        assert nodes[container] in scene.listing.line_to(nodes[control])
        assert nodes[container].rect.encloses(nodes[control].rect)
    await scene.click(nodes["textbox", "City"])
    assert nodes["group", "Billing"].ref in [node.ref for node in await scene.focus_on("textbox", "City")]


async def test_chromium(scene):
    scene.start(chromium_argv(HERE / "tables.html", scene.private.home / "profile", "--window-size=600,600"))
    await check_web_tables(scene)


async def test_a_gtk_tree_view_on_a_tab_page(scene):
    scene.start([TK_PYTHON, HERE / "gtk_tables.py"])
    nodes = await scene.showing("cell", "Entry 0")
    table, page = nodes["table", ""], nodes["tabpanel", "Entries"]
    assert table.parent == page.ref and page.rect.encloses(table.rect)
    assert nodes["button", "Far down"].parent == nodes["group", "Billing"].ref
    assert list((await scene.texts(table)).items())[:9] == [
        *[((-1, 0), "Name"), ((-1, 1), "Credit"), ((-1, 2), "City")],
        *[((0, 0), "Entry 0"), ((0, 1), "-0.50"), ((0, 2), "北京")],
        *[((1, 0), "Entry 1"), ((1, 1), ""), ((1, 2), "北京")],
    ]
    far = await scene.tree.cell(table, scene.window, 2998, 1)
    assert (far.name, far.rect.area) == ("-2998.50", 0)

    await scene.click(nodes["button", "Far down"])
    await scene.showing("cell", "Entry 2000")
    assert await scene.tree.refresh(nodes["cell", "Entry 0"], scene.window) is None
    cells = await scene.cells(table)
    assert all(n.rect.y >= cells[-1, 0].rect.bottom for (row, _), n in cells.items() if row >= 0)
    await scene.click(cells[1998, 1])

    async def selected():
        return {n.cell[0] for n in await scene.tree.nodes(scene.window) if n.cell and "selected" in n.states}

    assert await eventually(selected) == {1998}
    await scene.click(nodes["tab", "Other"])
    assert ("table", "") not in await scene.showing("tabpanel", "Other")


async def test_a_qt_table_scrolled_filtered_merged_and_edited(scene):
    scene.start([sys.executable, HERE / "qt_form.py"])
    table = (await scene.showing("cell", "Row 0"))["table", ""]
    await scene.run("table.setColumnCount(60), table.setItem(3000, 50, widgets.QTableWidgetItem(' -7 '))")
    await scene.run("[table.hideRow(n) for n in range(3001, 4000)], table.setCurrentCell(4000, 50)")
    await scene.showing("cell", " -7 ")
    cells = await scene.cells(table)
    assert (cells[3000, 50].name, cells[4000, 50].name) == (" -7 ", "")
    assert not any(3000 < row < 4000 for row, _ in cells)
    top, side, middle = cells[-1, 50], cells[4000, -1], cells[4000, 50].rect.center
    assert (top.name, side.name) == ("51", "4001")
    assert top.rect.x < middle.x < top.rect.right and side.rect.y < middle.y < side.rect.bottom

    await scene.click(cells[3000, 50])
    await scene.press("f2")
    assert (await scene.focus_on("textbox"))[-1].value == " -7 "
    await scene.type("8\n")
    await scene.showing("cell", "8")

    await scene.run("table.setColumnCount(2), table.setSpan(0, 0, 1, 2), table.scrollToTop()")
    await scene.showing("cell", "Row 0")
    cells = await scene.cells(table)
    assert (0, 1) not in cells and cells[0, 0].rect.width > cells[1, 0].rect.width
