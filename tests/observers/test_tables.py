"""Rows and columns from pixels. A grid may be refused, but never puts a text in another cell."""

import numpy as np
import pytest
from PIL import ImageDraw

from tests.observers import tables
from tests.support.drawing import SANS, Canvas, font
from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox
from truehand.observers.tables import Stitching, grid_under, ink_after, row_round


@pytest.fixture(scope="module")
def drawn():
    return list(tables.draw(range(1, 21)))


def faults(table, grid):
    if len(grid.rows) != len(table.rows):
        yield f"has {len(grid.rows)} rows, not {len(table.rows)}"
    inks = [cell.ink for row in table.rows for cell in row if cell.ink]
    for number, header in enumerate(table.rows[0]):
        for column in (each for each in grid.columns if each.overlaps(header.ink)):
            for row, cells in zip(grid.rows, table.rows, strict=False):
                box, cell = row.clip(column), cells[number]
                held = [ink for ink in inks if box.overlaps(ink.grown(-1))]
                if held != [cell.ink] * bool(cell.ink) or not all(box.grown(1).encloses(i) for i in held):
                    yield f'has the wrong cell for "{cell.text}" under {header.text}'
                elif not cell.box.grown(2).encloses(box.grown(-box.width // 3, -box.height // 3)):
                    yield f'would be clicked beside "{cell.text}" under {header.text}'


def grid_of(table):
    words = [cell.ink for cell in table.rows[0]]
    return grid_under(table.frame, words[1], table.frame.box, words)


@pytest.mark.desktop
def test_each_cell_is_where_its_row_and_column_cross(drawn):
    grids = [(table, grid_of(table)) for table in drawn]
    assert not [table.name for table, grid in grids if not grid or len(grid.columns) < len(table.rows[0])]
    assert not [table.name for table, grid in grids if grid.merged or grid.goes_on]
    assert not [f"{table.name} {fault}" for table, grid in grids for fault in faults(table, grid)]


@pytest.mark.desktop
def test_a_row_holds_its_own_cells_and_no_others(drawn):
    for table in drawn:
        for cells in table.rows[1:4]:
            row = row_round(table.frame, cells[0].ink, table.frame.box)
            held = [c for each in table.rows for c in each if c.ink and row.overlaps(c.ink.grown(-1))]
            assert held == [cell for cell in cells if cell.ink], table.name


def views(labels, tops):
    canvas = Canvas(300, 24 * len(labels))
    for number, label in enumerate(labels):
        canvas.text(10, 17 + 24 * number, label)
    return canvas.pixels, [Frame.of(canvas.pixels[top : top + 240]) for top in tops]


def test_views_are_joined_with_no_row_lost_or_doubled():
    whole, (first, *later) = views([f"Row {n // 2}" for n in range(30)], (0, 100, 190, 330, 480, 480))
    stitching = Stitching(first, first.box, first.box)
    assert [stitching.add(view) for view in later] == [100, 90, 140, 150, 0]
    assert (stitching.whole().crop() == whole).all()


@pytest.mark.parametrize(("labels", "top"), [(["Same"] * 30, 50), ([f"Row {n}" for n in range(30)], 300)])
def test_identical_rows_or_a_jump_past_the_view_cannot_be_counted(labels, top):
    _, (first, second) = views(labels, (0, top))
    assert Stitching(first, first.box, first.box).add(second) is None


def test_cells_with_no_wall_between_them_are_merged():
    canvas = Canvas(320, 130)
    rows = [("Item", "Jan", "Feb"), ("Rent", "900", None), ("Power", "10", "20"), ("Water", "3", "4")]
    words = []
    for y, row in enumerate(rows):
        for x, text in enumerate(row):
            if text:
                wide = 2 if row[x + 1 : x + 2] == (None,) else 1
                canvas.pen.rectangle(
                    (10 + 100 * x, 10 + 28 * y, 10 + 100 * (x + wide), 38 + 28 * y), outline="grey"
                )
                words.append(canvas.text(18 + 100 * x, 29 + 28 * y, text))
    grid = grid_under(canvas.frame, words[1], canvas.frame.box, words[:3])
    assert grid.merged == (grid.rows[1].clip(grid.columns[1]), grid.rows[1].clip(grid.columns[2]))


def test_the_next_cell_is_found_in_a_sheet_whose_rows_are_low():
    canvas = Canvas(340, 130)
    pen = ImageDraw.Draw(canvas.image)
    for x in range(5, 340, 82):
        pen.line((x, 0, x, 130), "#c0c0c0")
    for y in range(0, 130, 17):
        pen.line((0, y, 340, y), "#c0c0c0")
    pen.rectangle((4, 67, 88, 86), outline="#3584e4", width=3)  # The cursor, in the cell below.
    cell, _ = ink_after(canvas.frame, PixelBox(8, 54, 33, 13), PixelBox(0, 52, 335, 17))
    assert cell and PixelBox(87, 51, 83, 18).encloses(cell) and cell.width > 75


@pytest.mark.parametrize("ruled", [True, False])
def test_a_number_set_against_the_next_header_is_not_under_that_header(ruled):
    canvas = Canvas(420, 130)
    for n in range(6) if ruled else ():
        canvas.pen.line((10 + 81 * n, 10, 10 + 81 * n, 100), "#cccccc")
        canvas.pen.line((10, 10 + 18 * n, 415, 10 + 18 * n), "#cccccc")
    words = [
        canvas.text(13 + 81 * n, 24, text, 13) for n, text in enumerate(("Item", "Qty", "Price", "Supplier"))
    ]
    for row, cells in enumerate([("Bolts", "120", "0.35", "Acme"), ("Nuts", "1100", "0.1", "Orbit")] * 2, 1):
        for n, text in enumerate(cells):
            left = 89 + 81 * n - round(font(SANS, 13).getlength(text)) if n in (1, 2) else 13 + 81 * n
            canvas.text(left, 24 + 18 * row, text, 13)
    grid = grid_under(canvas.frame, words[2], canvas.frame.box, words)
    under = [(column.x, column.right) for column in grid.columns if column.overlaps(words[2])]
    assert all(left >= 170 and 250 <= right <= 255 for left, right in under) and len(under) >= ruled


def test_a_caret_that_blinks_beside_a_table_is_no_scrolling():
    pixels = np.full((200, 300, 3), 255, np.uint8)
    with_caret = pixels.copy()
    with_caret[150:166, 80] = 0
    first = Frame.of(pixels)
    assert Stitching(first, first.box, first.box).add(Frame.of(with_caret)) == 0


def test_a_line_that_counts_the_rows_in_view_is_no_part_of_them():
    whole, shown = views([f"Row {n}" for n in range(30)], (0, 100))
    frames = []
    for number, view in enumerate(shown):
        foot = Canvas(300, 24)
        foot.text(10, 17, f"{number + 1}-{number + 10} of 30")
        frames.append(Frame.of(np.concatenate([view.crop(), foot.pixels])))
    stitching = Stitching(frames[0], frames[0].box, frames[0].box)
    assert stitching.add(frames[1]) == 100 and (stitching.whole().crop()[:340] == whole[:340]).all()
