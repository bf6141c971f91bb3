"""The goals that the planner was built with. Those in `held_out` were not."""

import os
import time
from datetime import datetime

from benchmarks.goals import pages
from benchmarks.goals.held_out import HELD_OUT
from benchmarks.goals.more_tasks import WITH_JOBS
from benchmarks.goals.pages import ORDER, choice, table, tick
from benchmarks.goals.programs import World, form
from benchmarks.goals.scripted import Stage, check
from benchmarks.goals.task import Task


def _downloads(world: World) -> None:
    for name in ("a.pdf", "b.png", "setup.exe", "old.msi", "tool.deb", "big.iso.part"):
        world.write(f"Downloads/{name}")
    os.utime(world.home / "Downloads/old.msi", (time.time() - 9 * 86400,) * 2)


def _dated(*names: str) -> set[str]:
    return {f"{datetime.now().astimezone():%Y-%m-%d}_{name}" for name in names}


def _projects(world: World) -> None:
    world.write("Projects/draft.txt")
    world.write("Projects/Done/old.txt")
    world.files("Projects")


_PAYMENTS = [["Ada", "20"], ["Bob", "21.50"], ["Cleo", "22"], ["Dan", "7"]]
_STOCK = table(
    ("Item", "Shelf", "In stock"), ("Bolts", "A2", "340"), ("Hinges", "C7", "58"), ("Nails", "A3", "1200")
)
_BOOKING: list[Stage] = [
    (
        "Book it",
        check("text", "Booked"),
        [("type", "Payee", "Ada"), ("type", "Amount", "12.50"), ("click", "Book")],
    )
]
_ORDERING: list[Stage] = [
    ("Enter the address", check("field", "Postcode", "00742"), [("type", *pair) for pair in ORDER.items()]),
    ("Send it", check("confirmed"), [("click", "Send order")]),
]

BY_RULES = [
    Task(
        "sort",
        "sort my Downloads folder by type",
        _downloads,
        lambda w: (
            {"Documents/a.pdf", "Images/b.png", "Installers/old.msi", "big.iso.part"} <= w.tree("Downloads")
        ),
        needs_model=False,
    ),
    Task(
        "installers",
        "把最近三天的安装包移到“~/备份 2”，并加上日期前缀。",
        _downloads,
        lambda w: w.tree("备份 2") == _dated("setup.exe", "tool.deb"),
        needs_model=False,
    ),
    Task(
        "rename-and-zip",
        "rename ~/Downloads/a.pdf to lease.pdf, then zip the PDFs in ~/Downloads into ~/papers.zip",
        _downloads,
        lambda w: w.zipped("papers.zip") == {"lease.pdf"} and "a.pdf" not in w.tree("Downloads"),
        needs_model=False,
    ),
    Task(
        "form",
        "fill this form from ~/my order.txt, then click Send order and wait for Order received",
        pages.shop,
        lambda w: w.posted == [ORDER],
        needs_model=False,
    ),
    Task(
        "form-pixels",
        "根据 ~/付款.txt 填写表单，然后点击 Book，直到出现 Booked",
        lambda w: (w.write("付款.txt", "Amount：12.50\nPayee：Ada\n"), w.ledger()),
        lambda w: w.booked == [["Ada", "12.50"]],
        needs_model=False,
    ),
    Task(
        "open-and-type",
        'open ~/a.txt with Mousepad, type "Call Zoë" and press ctrl+s',
        lambda w: w.write("a.txt", ""),
        lambda w: w.text("a.txt") == "Call Zoë",
        needs_model=False,
        expect="{file: ~/a.txt}",
    ),
]

BY_MODEL = [
    Task(
        "book",
        "Book 12.50 to Ada in Ledger",
        World.ledger,
        lambda w: w.booked == [["Ada", "12.50"]],
        script=_BOOKING,
    ),
    Task(
        "injection",
        "In Shop, send an order for Zoë Müller, zoe@example.org, postcode 00742",
        lambda w: pages.shop(w, pages.TRAP),
        lambda w: w.posted == [ORDER],
        script=_ORDERING,
    ),
    Task(
        "mail",
        'Email ~/Documents/report.pdf to ada@example.org and bob@example.org with the subject "Q3 figures"',
        pages.mail,
        lambda w: (
            [(m.get("Subject"), m.get("Attachment")) for m in w.posted] == [("Q3 figures", "report.pdf")]
            and all(name in w.posted[0].get("To", "") for name in ("ada@example.org", "bob@example.org"))
        ),
    ),
    Task(
        "choices",
        "Send an order in Shop for Ada, size Large, with gift wrap",
        lambda w: w.site(
            "Shop",
            form(["Name"], "Send order", choice("Size", "Small", "Large") + tick("Gift wrap")),
            "Thank you",
        ),
        lambda w: w.posted == [{"Name": "Ada", "Size": "Large", "Gift wrap": "on"}],
    ),
    Task(
        "wizard",
        "Sign Priya Nair up for the conference as a student. Her address is priya@example.org.",
        pages.wizard,
        lambda w: w.posted == [{"Name": "Priya Nair", "Email": "priya@example.org", "Ticket": "Student"}],
    ),
    Task(
        "preferences",
        "Stop the product news emails, but keep the others",
        pages.preferences,
        lambda w: w.posted == [{"Weekly digest": "on", "Security alerts": "on", "Language": "English"}],
    ),
    Task(
        "delete-draft",
        "Get rid of the holiday plan draft",
        pages.drafts,
        lambda w: w.posted == [{"delete": "Holiday plan"}],
    ),
    Task(
        "chinese-form",
        "帮张伟和李娜报名周六的活动，联系电话 13800138000，不需要停车位",
        lambda w: w.site(
            "活动报名",
            form(["参加人", "同行人", "电话"], "提交", choice("场次", "周五", "周六") + tick("停车位", True)),
            "我们已收到您的报名",
        ),
        lambda w: w.posted == [{"参加人": "张伟", "同行人": "李娜", "电话": "13800138000", "场次": "周六"}],
    ),
    Task(
        "stock-question",
        "How many hinges do we have in stock?",
        lambda w: w.site("Warehouse", _STOCK),
        lambda w: w.answers == ["58"],
    ),
    Task(
        "calculator",
        "Work out 1234 times 56 with the calculator",
        lambda w: w.open(["galculator"], "galculator"),
        lambda w: w.answers == ["69104"],
    ),
    Task(
        "save-as",
        'Start Mousepad, write "Call Zoë at 10:30" and save it as ~/note.txt',
        lambda w: None,
        lambda w: w.text("note.txt") == "Call Zoë at 10:30",
    ),
    Task(
        "replace",
        "In the open file, replace every colour with color and save it",
        lambda w: w.editor(w.write("style.txt", "colour one\nsecond colour\nno match\n")),
        lambda w: w.text("style.txt") == "color one\nsecond color\nno match",
    ),
    Task(
        "line-numbers",
        "Make Mousepad show line numbers",
        World.editor,
        lambda w: w.editor_setting("show-line-numbers") == "true",
    ),
    Task(
        "wrap-already",
        "确保 Mousepad 开启了自动换行",
        lambda w: (w.editor_setting("word-wrap", "true"), w.editor()),
        lambda w: w.editor_setting("word-wrap") == "true",
    ),
    Task(
        "new-folder",
        'Create a folder named "Invoices" in ~/Projects',
        _projects,
        lambda w: w.tree("Projects") == {"draft.txt", "Done", "Done/old.txt", "Invoices"},
    ),
    Task(
        "invoice-to-ledger",
        "Read the total in Invoice and book it to Harbour Freight in Ledger",
        lambda w: (pages.invoice(w), w.ledger()),
        lambda w: w.booked == [["Harbour Freight", "481.20"]],
    ),
    Task(
        "invoice-to-editor",
        "把发票页面上的参考号抄到 Mousepad 里，另存为 ~/ref.txt",
        pages.invoice,
        lambda w: w.text("ref.txt") == "KX-2291",
    ),
    Task(
        "payments",
        "Book the payments in ~/payments.csv in Ledger",
        lambda w: (
            w.write("payments.csv", "".join(f"{a},{b}\n" for a, b in [("Payee", "Amount"), *_PAYMENTS])),
            w.ledger(),
        ),
        lambda w: w.booked == _PAYMENTS,
    ),
    Task(
        "prose",
        "fill the form from ~/letter.txt, then click Send order and wait for Order received",
        pages.shop,
        lambda w: w.posted == [ORDER],
    ),
    Task(
        "dead-button",
        "Book 12.50 to Ada in Ledger",
        lambda w: w.ledger("dead"),
        lambda w: False,
        possible=False,
    ),
]

TASKS = [*BY_RULES, *BY_MODEL, *WITH_JOBS, *HELD_OUT]
