"""A small Tk program that logs what is done to it, one JSON value a line, to the file that it is given."""

import json
import sys
import tkinter


def log(*entry):
    with open(sys.argv[1], "a") as file:  # noqa: PTH123
        print(json.dumps(entry), file=file)


def book():
    log("booked", payee.get(), amount.get())
    root.after(50, status.set, "Booked")


root = tkinter.Tk()
root.title("Ledger")
root.geometry("560x340+900+500")
root.option_add("*Font", "{DejaVu Sans} 12")
status, payee, amount = (tkinter.StringVar(value=text) for text in ("Ready", "", ""))
for row, (label, value) in enumerate({"Payee": payee, "Amount": amount}.items()):
    tkinter.Label(text=label).place(x=30, y=32 + 55 * row)
    tkinter.Entry(textvariable=value, width=32).place(x=120, y=30 + 55 * row)
    value.trace_add("write", lambda *_: status.set("Ready"))
buttons = {"Book": book, "Print": lambda: log("print"), "Delete": lambda: log("deleted")}
for column, (label, command) in enumerate(buttons.items()):
    tkinter.Button(text=label, command=command).place(x=30 + 180 * column, y=170)
tkinter.Label(textvariable=status).place(x=30, y=280)
root.bind_all("<ButtonPress>", lambda _: log("down"))
root.bind_all("<ButtonRelease>", lambda _: log("up"))
root.update()
log("ready")
root.mainloop()
