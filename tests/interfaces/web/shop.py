"""A Tk program whose title and labels are markup. It logs clicks, and obeys lines on its input."""

import sys
import tkinter
from pathlib import Path

LOG, TITLE = Path(sys.argv[1]), sys.argv[2]


def log(entry):
    with LOG.open("a") as file:
        print(entry, file=file)


def button(parent, label, x, y, entry, then):
    tkinter.Button(parent, text=label, command=lambda: (log(entry), then())).place(x=x, y=y)


def popup():
    dialog = tkinter.Toplevel(root)
    dialog.title(f"Offer {TITLE}")
    dialog.geometry("420x140+520+420")
    dialog.transient(root)
    tkinter.Label(dialog, text="Try our premium plan today").place(x=30, y=25)
    for column, label in enumerate(("Subscribe", "Not now")):
        button(dialog, label, 60 + 180 * column, 85, label, dialog.destroy)


def update(version, labels):
    """The same dialog each time, while it is open."""
    dialog = root.children.get("update") or tkinter.Toplevel(root, name="update")
    dialog.title(f"Updater {version}")
    dialog.geometry("520x330+300+200")
    dialog.transient(root)
    for child in dialog.winfo_children():
        child.destroy()
    tkinter.Label(dialog, text=f"A newer edition is ready for you: {version}").place(x=20, y=15)
    for row, label in enumerate(labels):
        button(dialog, label, 20 + 250 * (row % 2), 65 + 62 * (row // 2), label, dialog.destroy)


def spin(turn=0):
    lamp.configure(background=("red", "blue", "green")[turn % 3])
    if spinning:
        root.after(60, spin, turn + 1)


def obey(*_):
    global spinning
    order = sys.stdin.readline().strip()
    spinning = order == "spin"
    if order.startswith("update "):
        return update(order.split()[1], order.split()[2:])
    return {"popup": popup, "spin": spin, "reset": lambda: status.set("Ready"), "": root.destroy}[order]()


root, spinning = tkinter.Tk(), False
root.title(f"Shop {TITLE}")
root.geometry("620x300+40+60")
root.option_add("*Font", "{DejaVu Sans} 13")
status = tkinter.StringVar(value="Ready")
for row, name in enumerate(("Apples", "Pears")):
    tkinter.Label(text=name).place(x=30, y=34 + 55 * row)
    button(root, "Order", 160, 30 + 55 * row, name, lambda: status.set("Ordered"))
button(root, "Delete", 30, 150, "deleted", lambda: status.set("Deleted"))
button(root, "Print", 160, 150, "print", lambda: status.set("<u>Not printed</u>"))
tkinter.Label(textvariable=status).place(x=30, y=240)
lamp = tkinter.Frame(width=60, height=60, background="grey")
lamp.place(x=520, y=30)
root.createfilehandler(sys.stdin, tkinter.READABLE, obey)
root.update()
log("ready")
root.mainloop()
