"""The tree of Calc, Firefox and a database browser. `scripts/test-office` installs them and runs this."""

import sqlite3
from contextlib import closing

import pytest

from tests.platforms.atspi.test_tables import HERE, check_web_tables
from tests.support import calc_argv, eventually, firefox_argv
from truehand.platforms.atspi import open_accessibility

pytestmark = pytest.mark.desktop


async def test_calc_gives_its_buttons_at_once_and_its_cells_on_demand(scene, calls):
    (path := scene.private.home / "stock.csv").write_text("Item,Price,Note\n纸,-12.5,\n", "utf-8")
    scene.start(calc_argv(scene.private.home / "profile", path), SAL_USE_VCLPLUGIN="gtk3")
    nodes = await scene.showing("table", "Sheet stock")
    sheet, window = nodes["table", "Sheet stock"], scene.window
    assert scene.listing.sheets == (sheet,) and not any(call.startswith("Table.") for call in calls)
    assert [node.name for node in scene.listing].count("Edit") == 1
    cells = await scene.cells(sheet)
    assert [cells[1, column].name for column in range(3)] == ["纸", "-12.5", ""]
    assert sum(node.rect.area for node in cells.values()) > 0.99 * sheet.rect.area

    async def reads(row, column, text):
        async def right():
            return (await scene.tree.cell(sheet, window, row, column)).name == text

        await eventually(right)

    # That the typing lands in this cell proves its box.
    await scene.click(cells[4, 2])
    await scene.type("-0.25")
    assert "editable" in (await scene.focus_on("group"))[0].states
    await scene.type("\n")
    await reads(4, 2, "-0.25")
    await scene.click(nodes["button", "Bold"])

    async def bold():
        return "checked" in (await scene.tree.refresh(nodes["button", "Bold"], window)).states

    await eventually(bold)
    # The button under the pointer says that it has the focus. One newly listening is not misled either.
    assert (await scene.tree.focus(window))[-1].role == "table"
    async with open_accessibility(scene.private.env) as newcomer:
        assert (await eventually(lambda: newcomer.focus(window)))[-1].role == "table"

    await scene.press("ctrl", "shift", "f5")
    await scene.focus_on("textbox")
    await scene.type("AB500000\n")
    await scene.focus_on("table")
    await scene.type("far\n")
    await reads(499_999, 27, "far")
    far = await scene.tree.cell(sheet, window, 499_999, 27)
    calls.clear()
    assert await scene.texts(sheet, far.rect.grown(-2)) == {(499_999, 27): "far"} and len(calls) < 300
    first = await scene.tree.cell(sheet, window, 0, 0)
    assert (first.name, first.rect.area) == ("Item", 0)


async def test_sqlitebrowser(scene):
    with closing(sqlite3.connect(path := scene.private.home / "shop.db")) as database, database:
        database.execute("create table customers(name, city, credit)")
        rows = [(f"Firm {n}", "" if n % 2 else "北京", -n * 1.5) for n in range(500)]
        database.executemany("insert into customers values(?, ?, ?)", rows)
    scene.start(["sqlitebrowser", "--table", "customers", path])
    nodes = await scene.showing("cell", "Firm 1")
    table = nodes["table", ""]
    assert nodes["tabpanel", "Browse Data"] in scene.listing.line_to(table)
    texts = await scene.texts(table)
    assert [texts[-1, column] for column in (1, 2, 3)] == ["name", "city", "credit"]
    assert [texts[1, column] for column in (1, 2, 3)] == ["Firm 1", "", "-1.5"]
    await scene.click(nodes["button", ">|"])
    await scene.showing("cell", "Firm 499")
    cells = await scene.cells(table)
    assert abs(cells[495, -1].rect.y - cells[495, 3].rect.y) <= 1 and cells[495, 3].name == "-742.5"


async def test_firefox_tables(scene):
    scene.start(firefox_argv(HERE / "tables.html", scene.private.home / "profile"), GNOME_ACCESSIBILITY="1")
    await check_web_tables(scene)


async def test_firefox_settings_have_roles_inside_panels_that_do_not_say_they_show(scene):
    scene.start(firefox_argv("about:preferences", scene.private.home / "profile"), GNOME_ACCESSIBILITY="1")
    nodes = await scene.showing("group", "Default browser")
    assert nodes["button", "Make default"].parent == nodes["group", "Default browser"].ref
    assert ("button", "Turn on backup") not in nodes  # It is further down.
