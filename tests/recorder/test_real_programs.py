"""Each task is shown once, and replayed in a window of another place, size and theme."""

import json
import shutil
import signal

import pytest

from tests.recorder.shop import open_shop
from tests.support.programs import TK_PYTHON, chromium_argv
from tests.support.waiting import eventually
from truehand.model.geometry import Point

pytestmark = [pytest.mark.desktop, pytest.mark.timeout(600)]

PASSWORD = "Tr0ub4dor&3"
DARK_GTK2 = """
style "dark" {
  bg[NORMAL] = "#303438" bg[PRELIGHT] = "#50565c" bg[ACTIVE] = "#24272a" base[NORMAL] = "#1c1e20"
  fg[NORMAL] = "#f0f0f0" fg[PRELIGHT] = "#ffffff" fg[ACTIVE] = "#f0f0f0" text[NORMAL] = "#f0f0f0"
}
class "*" style "dark"
"""


@pytest.mark.slow
async def test_an_editor_saves_a_note(studio):
    note, editor = studio.desktop.home / "note.txt", ["mousepad", "--disable-server"]
    first = await studio.open(editor, "Mousepad")
    await studio.find("File")
    async with studio.recording(end="ctrl+shift+F12"):
        await studio.type("Call Zoë at 10:39")
        await studio.press("BackSpace", "0", "Return")
        await studio.type("深圳 <room 7>")
        await studio.click("File")
        await studio.click("Save As")
        await studio.find("Name", field=True)
        await studio.type("note.txt")
        await studio.click("Save")
        await studio.window("note.txt")
    written = "Call Zoë at 10:30\n深圳 <room 7>"
    assert note.read_text("utf-8") == written
    typed, menu, choice = studio.report["steps"]
    assert (typed, choice) == ({"type": written}, {"choose_file": "~/note.txt"})
    assert (menu["menu"], menu["expect"]) == ("File > Save As", {"window": "Save As"})

    await studio.close(first)
    note.unlink()
    shutil.rmtree(studio.desktop.home / ".local/share/Mousepad", ignore_errors=True)
    await studio.open(editor, "Mousepad", GTK_THEME="Adwaita:dark")
    await studio.reshape("Mousepad", 40, 60, 900, 380)
    await studio.replay()
    assert note.read_text("utf-8") == written


@pytest.mark.slow
async def test_a_file_that_is_picked_in_a_dialog_is_found_on_the_disk(studio):
    home, editor = studio.desktop.home, ["mousepad", "--disable-server"]
    for folder in ("Letters", "Drafts"):
        (home / folder).mkdir()
        (home / folder / "reply.txt").write_text(folder)
    first = await studio.open(editor, "Mousepad")
    await studio.find("File")
    async with studio.recording():
        await studio.press("ctrl+o")
        await studio.click("Home")
        await studio.double_click("Letters")
        await studio.double_click("reply.txt")
        await studio.window("reply.txt")
    assert [step.get("choose_file") for step in studio.report["steps"]] == [None, "~/Letters/reply.txt"]

    await studio.close(first)
    shutil.rmtree(home / ".local/share/Mousepad", ignore_errors=True)
    await studio.open(editor, "Mousepad")
    await studio.replay()
    assert "Letters" in (await studio.window("reply.txt")).title


def browser(shop, profile):
    """Without the offer to remember a password, which would swallow a click."""
    (profile / "Default").mkdir(parents=True)
    (profile / "Default/Preferences").write_text('{"credentials_enable_service": false}')
    return chromium_argv(shop.url, profile)


@pytest.mark.slow
async def test_a_browser_signs_in_and_orders(studio):
    with open_shop() as shop:
        first = await studio.open(browser(shop, studio.folder / "first"), "Harbour shop")
        await studio.reshape("Harbour shop", 10, 40, 700, 560)
        await studio.find({"role": "button", "name": "Sign in"})
        async with studio.recording(end=signal.SIGTERM):
            await studio.click("User", field=True)
            await studio.type(f"ada\t{PASSWORD}\n")
            await studio.click("Full name", field=True)
            await studio.type("Ada Lovelacw")
            await studio.press("BackSpace", "e")
            await studio.find("Ada Lovelace")
            await studio.press("Tab")
            await studio.type_surely("南山区 7")
            await studio.find({"contains": "南山区"})
            await studio.click("Country", field=True)
            await studio.click("China")
            await studio.click({"role": "checkbox", "name": "Express"})
            await studio.click("Continue")
            await studio.click("Cedar", "--repeat", 8, "--delay", 60, button=5)
            await studio.click({"text": "Choose", "right_of": "Walnut"})
            await studio.find({"contains": "received"})
        shown = dict(shop.received)
        assert shown == {
            "user": "ada",
            "word": PASSWORD,
            "name": "Ada Lovelace",
            "street": "南山区 7",
            "country": "China",
            "express": "on",
            "carrier": "Walnut",
        }
        steps = studio.report["steps"]
        assert {"fill": {"Full name": "Ada Lovelace", "街道": "南山区 7"}} in steps
        assert {"select": "China", "from": "Country"} in steps
        assert {"check": "Express"} in steps
        assert len(steps) == 9
        assert PASSWORD[:5] not in studio.path.read_text("utf-8") + studio.said + json.dumps(studio.report)

        await studio.close(first)
        shop.received.clear()
        shop.dark = True
        await studio.open(browser(shop, studio.folder / "second"), "Harbour shop")
        await studio.reshape("Harbour shop", 300, 90, 900, 640)
        await studio.replay(TRUEHAND_SECRET_TASK_KEY_WORD=PASSWORD)
        assert shop.received == shown


@pytest.mark.slow
async def test_a_file_manager_makes_a_folder_and_files_a_letter(studio):
    folder = studio.desktop.home / "Projects"

    async def open_afresh(**env):
        shutil.rmtree(folder, ignore_errors=True)
        (folder / "Office").mkdir(parents=True)
        (folder / "Office/letter.txt").write_text("Dear Ada")
        return await studio.open(["pcmanfm", str(folder)], "Projects", **env)

    first = await open_afresh()
    await studio.find("Office")
    async with studio.recording():
        name = await studio.find("Office")
        await studio.double_click(Point(name.x, name.y - 35))
        await studio.find("letter.txt")
        await studio.click("File")
        item = await studio.find("Create New")
        await studio.xdotool("mousemove", item.x - 2, item.y, "sleep", 0.1, "mousemove", item.x, item.y)
        await studio.click("Folder")
        await studio.find("Cancel")
        await studio.type("Letter")
        await studio.find("Letter")
        await studio.press("--delay", "1", "s", "Return")  # Too quick for the field to show it all.
        await eventually((folder / "Office/Letters").exists)
        await studio.click("Letters", button=3)
        await studio.click("Rename")
        await studio.find("Cancel")
        await studio.press("ctrl+a")
        await studio.type("Replies")
        await studio.click("OK")
        await eventually((folder / "Office/Replies").exists)
        await studio.drag("letter.txt", {"text": "Replies", "left_of": "letter.txt"})
        await eventually((folder / "Office/Replies/letter.txt").exists)
    menus = [step["menu"] for step in studio.report["steps"] if "menu" in step]
    assert menus == ["File > Create New > Folder", "Rename"]

    await studio.close(first)
    (theme := studio.folder / "gtkrc").write_text(DARK_GTK2)
    await open_afresh(GTK2_RC_FILES=str(theme))
    await studio.reshape("Projects", 420, 200, 820, 520)
    await studio.replay()
    assert [str(file.relative_to(folder)) for file in folder.rglob("*.txt")] == ["Office/Replies/letter.txt"]


CLASSIC_FORM = """
import json, sys, time, tkinter as tk
from tkinter import ttk
root = tk.Tk()
root.title("Classic form")
if sys.argv[1] == "dark":
    root.tk_setPalette(background="#33373b", foreground="white", selectColor="#101010")
    root.option_add("*TCombobox*Listbox.background", "#101010", "interactive")
clock = tk.Label(root)
clock.grid(row=0, column=1)
def tick():
    clock.config(text=time.strftime("%H:%M:%S"))
    root.after(300, tick)
tick()
paper = {"background": "#101010" if sys.argv[1] == "dark" else "white"}
payee, word, urgent, starred = tk.Entry(root, **paper), tk.Entry(root, show="*", **paper), tk.IntVar(), []
currency = ttk.Combobox(root, values=["EUR", "USD", "CNY"], state="readonly", width=8)
for row, (label, field) in enumerate([("Payee:", payee), ("Watchword:", word), ("Currency:", currency)], 1):
    tk.Label(root, text=label).grid(row=row, column=0, padx=8, pady=6)
    field.grid(row=row, column=1, sticky="w")
tk.Checkbutton(root, text="Urgent", variable=urgent).grid(row=4, column=1, sticky="w")
icon = tk.Canvas(root, width=40, height=40, highlightthickness=0)
icon.create_polygon(20, 5, 24, 16, 36, 16, 26, 23, 30, 35, 20, 28, 10, 35, 14, 23, 4, 16, 16, 16, fill="peru")
icon.bind("<1>", lambda _: (starred.append(True), icon.create_rectangle(0, 34, 40, 40, fill="peru")))
icon.grid(row=5, column=0, pady=40)
def book():
    with open("booked", "w") as file:
        json.dump([payee.get(), word.get(), currency.get(), urgent.get(), starred], file)
    button.config(text="Undo")
    status.config(text="Booked")
button, status = tk.Button(root, text="Book", width=14, command=book), tk.Label(root, text="Ready")
button.grid(row=5, column=1)
status.grid(row=6, column=0)
root.mainloop()
"""


@pytest.mark.slow
async def test_a_form_without_a_tree_keeps_its_password(studio):
    booked = studio.desktop.home / "booked"
    first = await studio.open([TK_PYTHON, "-c", CLASSIC_FORM, "light"], "Classic form")
    payee, book, ready = (
        await studio.find("Payee", field=True),
        await studio.find("Book"),
        await studio.find("Ready"),
    )
    async with studio.recording():
        await studio.click(payee)
        await studio.type(f"Harbour Freight\t{PASSWORD}")
        await studio.click("Currency", field=True)
        await studio.click("CNY")
        await studio.click("Urgent")
        await studio.click(Point(ready.x, book.y))
        await studio.click(Point(book.x + 45, book.y))
        await studio.find("Booked")
    shown = json.loads(booked.read_text())
    assert shown == ["Harbour Freight", PASSWORD, "CNY", 1, [True]]
    assert studio.report["steps"] == [
        {"type": "Harbour Freight", "into": "Payee"},
        {"type": {"secret": "task-watchword"}, "into": "Watchword"},
        {"select": "CNY", "from": "Currency"},
        {"check": "Urgent"},
        {"click": {"image": studio.report["pictures"][0], "any_theme": True}},
        {"click": "Book", "expect": "Booked"},
    ]

    await studio.close(first)
    booked.unlink()
    await studio.open([TK_PYTHON, "-c", CLASSIC_FORM, "dark"], "Classic form")
    await studio.reshape("Classic form", 60, 300, 520, 400)
    await studio.replay(TRUEHAND_SECRET_TASK_WATCHWORD=PASSWORD)
    assert json.loads(booked.read_text()) == shown
