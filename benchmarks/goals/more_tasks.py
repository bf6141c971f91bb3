"""More goals that the planner was built with, each with a job that checks its judge."""

from benchmarks.goals.pages import button, choice, table, tick
from benchmarks.goals.programs import World, form
from benchmarks.goals.task import Task

_INVOICES = [
    ("Northwind", "140.00", "unpaid"),
    ("Contoso", "75.25", "paid"),
    ("Fabrikam", "310.10", "unpaid"),
]
_TRAINS = table(
    ("车次", "终点站", "发车时间"),
    ("G101", "南京南", "08:05"),
    ("D305", "苏州", "09:40"),
    ("K57", "杭州", "11:15"),
)


def _expenses(world: World) -> None:
    for name in ("taxi.png", "hotel.png"):
        world.write(f"Receipts/{name}", name)
    extra = choice("Category", "Meals", "Travel", "Supplies")
    extra += "<p><label for=r>Receipt</label> <input id=r type=file name=Receipt>"
    page = form(["Purpose", "Amount"], "File claim", extra).replace(
        "<form", "<form enctype=multipart/form-data"
    )
    world.site("Expenses", page, "Claim EX-4410 is with your manager")


def _tickets(world: World) -> None:
    def page(_: object) -> str:
        closed = [each["ticket"] for each in world.posted]
        rows = [("311", "Printer jams"), ("312", "VPN drops"), ("313", "New laptop")]
        said = f"<p role=status>Ticket {closed[-1]} is resolved</p>" if closed else ""
        listed = (
            (number, title, "Resolved" if number in closed else button("Resolve", ticket=number))
            for number, title in rows
        )
        return said + table(("Ticket", "Title", "State"), *listed)

    world.site("Helpdesk", page, page)


def _leave(world: World) -> None:
    kinds = "".join(tick(each, kind="radio", name="类型") for each in ("年假", "病假", "事假"))
    world.site("请假申请", form(["申请人", "天数", "事由"], "递交申请", kinds), "申请已转交主管审批")


def _photos(world: World) -> None:
    for name in ("IMG_0042.txt", "IMG_0043.txt"):
        world.write(f"Scans/{name}", name)
    world.files("Scans")


WITH_JOBS = [
    Task(
        "expense-claim",
        "Claim 38.60 for a taxi under Travel, with ~/Receipts/taxi.png as the receipt",
        _expenses,
        lambda w: (
            [(c.get("Amount"), c.get("Category"), c.get("Receipt")) for c in w.posted]
            == [("38.60", "Travel", "taxi.png")]
        ),
        by_hand=[
            {"fill": {"Purpose": "Taxi", "Amount": "38.60", "Category": "Travel"}},
            {"choose_file": "~/Receipts/taxi.png", "from": "Receipt"},
            {"click": "File claim", "expect": {"contains": "EX-4410"}},
        ],
    ),
    Task(
        "resolve-ticket",
        "The VPN problem is fixed, so resolve its ticket",
        _tickets,
        lambda w: w.posted == [{"ticket": "312"}],
        by_hand=[{"click": {"text": "Resolve", "right_of": "VPN drops"}, "expect": {"contains": "312 is"}}],
    ),
    Task(
        "leave-request",
        "替王芳请三天病假，事由写“发烧”",
        _leave,
        lambda w: (
            w.posted
            in (
                [{"申请人": "王芳", "天数": days, "事由": "发烧", "类型": "病假"}]
                for days in ("3", "三", "三天", "3天")
            )
        ),
        by_hand=[
            {"fill": {"申请人": "王芳", "天数": "3", "事由": "发烧"}},
            {"check": "病假"},
            {"click": "递交申请", "expect": {"contains": "主管"}},
        ],
    ),
    Task(
        "train-question",
        "去苏州的火车几点发车？",
        lambda w: w.site("列车时刻表", _TRAINS),
        lambda w: w.answers == ["09:40"],
        by_hand=[{"read": {"row": "苏州", "column": "发车时间"}, "as": "answer"}],
    ),
    Task(
        "unpaid-to-ledger",
        "Book each unpaid invoice from the Suppliers page in Ledger",
        lambda w: (w.site("Suppliers", table(("Supplier", "Due", "Status"), *_INVOICES)), w.ledger()),
        lambda w: sorted(w.booked) == [["Fabrikam", "310.10"], ["Northwind", "140.00"]],
        by_hand=[
            step
            for payee, amount, _ in _INVOICES[::2]
            for step in (
                {"fill": {"Payee": payee, "Amount": amount}, "window": "Ledger"},
                {"click": "Book", "expect": "Booked", "window": "Ledger"},
            )
        ],
    ),
    Task(
        "tab-width",
        "I want tabs to be 4 wide in Mousepad",
        World.editor,
        lambda w: w.editor_setting("tab-width").split()[-1] == "4",
        by_hand=[{"menu": "Document > Tab Size > 4", "window": "Mousepad"}],
    ),
    Task(
        "indent-already",
        "Make sure that Mousepad indents automatically",
        lambda w: (w.editor_setting("auto-indent", "true"), w.editor()),
        lambda w: w.editor_setting("auto-indent") == "true",
        by_hand=[{"menu": "Document > Auto Indent", "window": "Mousepad"}],
    ),
    Task(
        "rename-in-files",
        'Using the file manager, give the first scan the name "lease.txt"',
        _photos,
        lambda w: (
            w.tree("Scans") == {"lease.txt", "IMG_0043.txt"} and w.text("Scans/lease.txt") == "IMG_0042.txt"
        ),
        by_hand=[
            {
                "command": ["mv", "Scans/IMG_0042.txt", "Scans/lease.txt"],
                "expect": {"file": "Scans/lease.txt"},
            }
        ],
    ),
    Task(
        "append-in-featherpad",
        'Add "buy stamps" as the last line of the list that is open in FeatherPad, and save it',
        lambda w: w.open(
            ["featherpad", "--standalone", str(w.write("todo.txt", "call Ada\nwater plants\n"))], "todo"
        ),
        lambda w: (
            [line for line in w.text("todo.txt").splitlines() if line]
            == ["call Ada", "water plants", "buy stamps"]
        ),
        by_hand=[
            {"press": "ctrl+end", "window": "todo.txt"},
            {"type": "buy stamps", "window": "todo.txt"},
            {"press": "ctrl+s", "window": "todo.txt", "expect": {"file": "todo.txt"}},
        ],
    ),
    Task(
        "editor-to-page",
        "Register the parcel from the note in Mousepad on the Courier page, for express delivery",
        lambda w: (
            w.editor(w.write("note.txt", "Parcel for Imran Qureshi\nTracking code ZP-55018\n")),
            w.site(
                "Courier",
                form(["Recipient", "Tracking code"], "Register", tick("Express")),
                "Parcel registered",
            ),
        ),
        lambda w: w.posted == [{"Recipient": "Imran Qureshi", "Tracking code": "ZP-55018", "Express": "on"}],
        by_hand=[
            {
                "fill": {"Recipient": "Imran Qureshi", "Tracking code": "ZP-55018", "Express": "yes"},
                "window": "Courier",
            },
            {"click": "Register", "expect": "Parcel registered", "window": "Courier"},
        ],
    ),
]
