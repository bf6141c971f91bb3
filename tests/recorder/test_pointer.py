"""The scroll bar, a held modifier and the title bar's close button, in a real program."""

import json

import pytest

from tests.support.programs import TK_PYTHON
from tests.support.waiting import eventually
from truehand.model.geometry import Point

pytestmark = [pytest.mark.desktop, pytest.mark.timeout(600)]

TREE_LIST = """
import json, sys, tkinter as tk
root = tk.Tk()
root.title("Nursery")
root.option_add("*Font", "{DejaVu Sans} 12")
if sys.argv[1] == "dark":
    root.tk_setPalette(background="#33373b", foreground="white")
names = "Alder Aspen Beech Birch Cedar Cherry Hazel Holly Juniper Larch Linden Maple Poplar Rowan Spruce"
names += " Walnut Willow"
trees = tk.Listbox(root, height=6, selectmode="extended", activestyle="none")
bar = tk.Scrollbar(root, command=trees.yview, width=14)
trees.config(yscrollcommand=bar.set)
trees.insert(0, *names.split())
trees.pack(side="left", fill="both", expand=True)
bar.pack(side="left", fill="y")
def plant():
    with open("chosen", "w") as file:
        json.dump([trees.get(row) for row in trees.curselection()], file)
    status.config(text="Order placed")
status = tk.Label(root, text="Choose some trees", width=24)
status.pack(pady=20)
tk.Button(root, text="Plant", command=plant).pack()
root.update()
with open("thumb", "w") as file:
    json.dump([bar.winfo_rootx() + 8, bar.winfo_rooty() + 28], file)
root.mainloop()
"""


@pytest.mark.slow
async def test_a_list_is_scrolled_picked_from_and_closed(studio):
    chosen, thumb = studio.desktop.home / "chosen", studio.desktop.home / "thumb"
    first = await studio.open([TK_PYTHON, "-c", TREE_LIST, "light"], "Nursery")
    await studio.find("Alder")
    x, y = json.loads(await eventually(lambda: thumb.exists() and thumb.read_text()))
    async with studio.recording():
        await studio.drag(Point(x, y), Point(x + 3, y + 100))
        await studio.click("Rowan")
        walnut = await studio.find("Walnut")
        await studio.xdotool("keydown", "ctrl", "mousemove", walnut.x, walnut.y, "click", 1, "keyup", "ctrl")
        await studio.click("Plant")
        await studio.find("Order placed")
        frame = (await studio.window("Nursery")).outer
        await studio.click(Point(frame.right - 10, frame.y + 10))
        await eventually(lambda: first.poll() is not None)
    assert json.loads(chosen.read_text()) == ["Rowan", "Walnut"]
    scroll, *steps = studio.report["steps"]
    assert (scroll["scroll"], scroll["until"]) == ("down", "Rowan")
    assert steps == [
        {"click": "Rowan"},
        {"click": "Walnut", "modifiers": "ctrl"},
        {"click": "Plant", "expect": "Order placed"},
        {"close": "Nursery"},
    ]

    chosen.unlink()
    second = await studio.open([TK_PYTHON, "-c", TREE_LIST, "dark"], "Nursery")
    await studio.reshape("Nursery", 60, 300, 760, 160)
    await studio.replay()
    await eventually(lambda: second.poll() is not None)
    assert json.loads(chosen.read_text()) == ["Rowan", "Walnut"]
