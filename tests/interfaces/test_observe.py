"""What `observe` makes of a survey."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from truehand.engine.guards.redaction import MASK, Redactor
from truehand.engine.screen.inspect import Survey
from truehand.engine.screen.tables import Cell, ShownTable, tables_in
from truehand.interfaces.tools.listing import in_lines
from truehand.interfaces.tools.observe import Observe, Observer
from truehand.model.frame import Frame
from truehand.model.geometry import Rect
from truehand.model.screen import Element, Listing, Node, Window
from truehand.observers.sight import Sight
from truehand.observers.stream import Snapshot

AREA = Rect(0, 0, 400, 300)
WINDOW = Window(1, "Stock", "Stock", 1, AREA, AREA)
ROWS = [["Item", "Count", "Action"], ['Bolts | "M4"', "", "Order"], ["螺母", None, "Order"]]


def place(row, column):
    return Rect(10 + 120 * column, 40 + 30 * row, 120, 30)


def text(words, rect, confidence=1.0):
    return Element(words, rect, confidence, "ocr", WINDOW)


def control(role, name, rect, value=None):
    return Element(name, rect, 1.0, "accessibility", WINDOW, Node(str(rect), role, name, rect, value=value))


def survey(rows):
    cells = tuple(tuple(Cell(place(y, x), each) for x, each in enumerate(row)) for y, row in enumerate(rows))
    city = control("textbox", "City", Rect(60, 200, 100, 20), "Leeds")
    elements = [
        text("Parts", Rect(10, 10, 60, 14)),
        *(text(cell.text, cell.rect.grown(-8)) for row in cells for cell in row[:2] if cell.text),
        *(control("button", "Order", place(row, 2).grown(-4)) for row in (1, 2)),
        text("City", Rect(10, 203, 40, 14)),
        city,
        replace(text("Leeds", Rect(64, 203, 40, 14)), node=city.node),
        text("- - 1", Rect(10, 240, 40, 14), 0.8),
        text("已保存", Rect(10, 270, 40, 14), 0.7),
    ]
    table = ShownTable(1, Rect.around([place(0, 0), place(2, 2)]), cells)
    named = {f"e{number}": each for number, each in enumerate(elements, 1)}
    return Survey(Frame.of(np.zeros((300, 400, 3), np.uint8)), (WINDOW,), named, (table,))


def gives(*values):
    coming = iter(values)

    async def method(*_):
        return next(coming, values[-1])

    return method


def observer(*surveys):
    status = gives(SimpleNamespace(pid=1, stopped=False))
    client = SimpleNamespace(status=status, see=gives(*surveys), approvals=gives([]))
    return Observer(SimpleNamespace(client=client, last=None))


async def test_a_table_is_a_table_and_nothing_is_said_twice():
    assert in_lines(await observer(survey(ROWS)).observe(Observe())).splitlines()[2:] == [
        'e1 text "Parts" 40,17',
        "Table [10, 40, 360, 90], as far as it shows:",
        '| "Item" | "Count" | "Action" |',
        '| "Bolts | \\"M4\\"" |  | e6 button "Order" |',
        '| "螺母" | unreadable | e7 button "Order" |',
        'e9 textbox "City" 110,210 = "Leeds"',
        'e12 text "已保存" 30,277 unsure',
    ]


async def test_a_table_is_listed_again_only_when_it_has_changed_and_a_region_has_its_cells():
    changed = survey([*ROWS[:2], ["Nuts", None, "Order"]])
    watching = observer(
        survey(ROWS), survey(ROWS), changed, replace(changed, tables=(), elements={}), changed
    )
    seen = [await watching.observe(Observe(changes=True)) for _ in range(4)]
    assert [len(each.get("tables", ())) for each in seen] == [1, 0, 1, 0]
    assert {"id": "t1", "label": "table"} in seen[3]["gone"]
    cell = await watching.observe(Observe(region=place(2, 0).as_tuple()))
    assert [each["label"] for each in cell["elements"]] == ["Nuts"]


async def test_a_sheet_has_its_addresses_and_no_secret():
    sheet = Node("sheet", "table", "", AREA)
    held = {(1, 0): "PIN", (1, 26): "hunter2hunter2", (2, 0): "", (4, 0): "Total", (4, 1): ""}
    cells = [Node(str(at), "cell", name, place(n, 0), cell=at) for n, (at, name) in enumerate(held.items())]
    look = Sight(None, SimpleNamespace(cells=gives(Listing(cells)))).look(
        Snapshot(survey(ROWS).frame, (WINDOW,))
    )
    look.nodes, look.shapes = gives(Listing([sheet], sheets=[sheet])), gives([])
    redactor = Redactor(tuple)
    redactor.learn("hunter2hunter2")
    (table,) = await tables_in(look, WINDOW, [], redactor)
    assert [[cell.text for cell in row] for row in table.rows] == [
        ["", "A", "AA"],
        ["2", "PIN", MASK],
        ["5", "Total", ""],
    ]
