"""Tk's tree view, and grids of its entries."""

import time
import tkinter as tk
from tkinter import font as tkfont
from tkinter import ttk

from PIL import ImageGrab

from benchmarks.cells.hosts import NARROW_EMS, picture_of, save_cells, sheets_for


def _tree(root, sheet, font, widths, colours):
    style = ttk.Style()
    style.theme_use(["clam", "alt", "default"][sheet["variant"] % 3])
    style.configure("Treeview", font=font, rowheight=font.metrics("linespace") + 4, **colours)
    tree = ttk.Treeview(root, columns=list(range(len(widths))), show="headings", height=len(sheet["rows"]))
    for column, (width, right) in enumerate(zip(widths, sheet["right"], strict=True)):
        tree.column(column, width=width, anchor="e" if right else "w")
    rows = [tree.insert("", "end", values=texts) for texts in sheet["rows"]]
    tree.selection_set(rows[sheet["selected"]])
    tree.pack()
    return lambda row, column: tree.bbox(rows[row], column)


def _entries(root, sheet, font, widths, colours):
    entries, height = {}, font.metrics("linespace") + 8
    for row, texts in enumerate(sheet["rows"]):
        for column, text in enumerate(texts):
            entry = entries[row, column] = tk.Entry(root, font=font, insertofftime=0, **colours)
            entry.configure(justify="right" if sheet["right"][column] else "left")
            entry.insert(0, text)
            entry.place(x=sum(widths[:column]), y=row * height, width=widths[column], height=height)
    root.geometry(f"{sum(widths)}x{height * len(sheet['rows'])}")
    entries[sheet["selected"], 0].focus_force()
    entries[sheet["selected"], 1].selection_range(0, "end")
    return lambda row, column: (sum(widths[:column]), row * height, widths[column], height)


for sheet in sheets_for("tk"):
    root = tk.Tk()
    font = tkfont.Font(
        family=sheet["font"], size=-sheet["size"], weight="bold" if sheet["bold"] else "normal"
    )
    widths = [
        NARROW_EMS * sheet["size"]
        if narrow
        else max(map(font.measure, texts)) + 12 + sheet["size"] + sheet["slack"]
        for texts, narrow in zip(zip(*sheet["rows"], strict=True), sheet["narrow"], strict=True)
    ]
    colours = {"background": "#2b2b2b", "foreground": "#e0e0e0"} if sheet["dark"] else {}
    box_of = (_tree if sheet["variant"] % 2 else _entries)(root, sheet, font, widths, colours)
    root.wait_visibility()
    for _ in range(20):
        time.sleep(0.02)
        root.update()
    x, y = root.winfo_rootx(), root.winfo_rooty()
    ImageGrab.grab((x, y, x + root.winfo_width(), y + root.winfo_height())).save(picture_of(sheet))
    save_cells(
        sheet,
        [
            [text, *box_of(row, column), font.measure(text) > widths[column] - 4, sheet["variant"] % 2 == 0]
            for row, texts in enumerate(sheet["rows"])
            for column, text in enumerate(texts)
        ],
    )
    root.destroy()
