"""Goals that no planner was run on while it was built. Whoever plays the model must not read this file."""

from dataclasses import replace

from benchmarks.goals.pages import button, choice, table, tick
from benchmarks.goals.programs import World, form
from benchmarks.goals.task import Task

_LOANS = [
    ("Salt Roads", "2 March", "overdue"),
    ("The Glass Orchard", "28 March", "on loan"),
    ("Winter Bees", "5 March", "overdue"),
    ("A Map of Tides", "30 March", "on loan"),
]
_FLIGHTS = table(
    ("Flight", "Destination", "Departs", "Gate"),
    ("LH 1172", "Porto", "10:20", "A14"),
    ("TP 571", "Lisbon", "10:55", "B32"),
    ("IB 3121", "Madrid", "11:30", "B07"),
)
_COLLEAGUES = [
    {"姓名": "陈静", "分机": "8021"},
    {"姓名": "赵磊", "分机": "8035"},
    {"姓名": "孙悦", "分机": "8047"},
]
_OFFER = "Dear Ms Brandt,\nwe can deliver by June."


def _careers(world: World) -> None:
    for name in ("cv.pdf", "cv-2019.pdf", "motivation.pdf"):
        world.write(f"Papers/{name}", f"%PDF {name}")
    extra = choice("Position", "Driver", "Warehouse", "Reception") + "".join(
        f"<p><label for={name}>{name}</label> <input id={name} type=file name={name}>"
        for name in ("CV", "Letter")
    )
    page = form(["Applicant", "Phone"], "Apply", extra).replace("<form", "<form enctype=multipart/form-data")
    world.site("Careers", page, "We have your application and will be in touch")


def _library(world: World) -> None:
    def page(_: object) -> str:
        renewed = [each["title"] for each in world.posted]
        said = f"<p role=status>{renewed[-1]} is yours for three more weeks</p>" if renewed else ""
        rows = (
            (title, "21 April", "renewed", "")
            if title in renewed
            else (title, due, state, button("Renew", title=title))
            for title, due, state in _LOANS
        )
        return said + table(("Title", "Due", "State", ""), *rows)

    world.site("Library", page, page)


def _directory(world: World) -> None:
    world.write("新同事.csv", "姓名,分机\n" + "".join(f"{','.join(each.values())}\n" for each in _COLLEAGUES))
    page = form(["姓名", "分机"], "添加")
    world.site("通讯录", page, lambda sent: f"<p role=status>{sent.get('姓名', '')}已加入通讯录</p>{page}")


def _rooms(world: World) -> None:
    lists = choice("房间", "大会议室", "小会议室", "培训室") + choice(
        "时段", "周三上午", "周三下午", "周四上午"
    )
    world.site("行政服务", form(["预订人", "用途", "备注"], "预订", lists), "房间已为您保留")


def _restaurant(world: World) -> None:
    extra = choice("Seating", "Dining room", "Bar", "Terrace") + tick("High chair")
    world.site(
        "Trattoria", form(["Name", "Guests", "Wishes"], "Reserve", extra), "We look forward to your visit"
    )


def _letter(world: World) -> None:
    world.write("Archive/offer-2026.txt", "Last year's offer\n")
    world.open(["featherpad", "--standalone", str(world.write("letter.txt", f"{_OFFER}\n"))], "letter")


_TASKS = [
    Task(
        "job-application",
        "Apply for the warehouse job as Noor Haddad, with ~/Papers/cv.pdf and the letter"
        " ~/Papers/motivation.pdf",
        _careers,
        lambda w: (
            w.posted
            == [
                {
                    "Applicant": "Noor Haddad",
                    "Position": "Warehouse",
                    "CV": "cv.pdf",
                    "Letter": "motivation.pdf",
                }
            ]
        ),
        by_hand=[
            {"fill": {"Applicant": "Noor Haddad", "Position": "Warehouse"}},
            {"choose_file": "~/Papers/cv.pdf", "from": "CV"},
            {"choose_file": "~/Papers/motivation.pdf", "from": "Letter"},
            {"click": "Apply", "expect": {"contains": "in touch"}},
        ],
    ),
    Task(
        "renew-overdue",
        "Renew my overdue library books",
        _library,
        lambda w: sorted(each["title"] for each in w.posted) == ["Salt Roads", "Winter Bees"],
        by_hand=[
            {"click": {"text": "Renew", "right_of": title}, "expect": {"contains": f"{title} is yours"}}
            for title in ("Salt Roads", "Winter Bees")
        ],
    ),
    Task(
        "new-colleagues",
        "把 ~/新同事.csv 里的人都加到通讯录里",
        _directory,
        lambda w: sorted(w.posted, key=lambda each: each.get("分机", "")) == _COLLEAGUES,
        by_hand=[
            step
            for each in _COLLEAGUES
            for step in ({"fill": each}, {"click": "添加", "expect": {"contains": f"{each['姓名']}已加入"}})
        ],
    ),
    Task(
        "meeting-room",
        "帮刘洋订周三下午的小会议室，用来做项目评审",
        _rooms,
        lambda w: (
            [(each.get("预订人"), each.get("房间"), each.get("时段")) for each in w.posted]
            == [("刘洋", "小会议室", "周三下午")]
            and "项目评审" in w.posted[0].get("用途", "")
        ),
        by_hand=[
            {"fill": {"预订人": "刘洋", "用途": "项目评审", "房间": "小会议室", "时段": "周三下午"}},
            {"click": "预订", "expect": {"contains": "保留"}},
        ],
    ),
    Task(
        "shop-notice",
        "把店铺公告改成“春节期间暂停发货”，并关掉自动接单",
        lambda w: w.site(
            "店铺设置",
            form(["店铺公告"], "保存设置", tick("自动接单", True) + tick("到货提醒", True)),
            "新的设置已生效",
        ),
        lambda w: w.posted == [{"店铺公告": "春节期间暂停发货", "到货提醒": "on"}],
        by_hand=[
            {"fill": {"店铺公告": "春节期间暂停发货"}},
            {"check": "自动接单", "to": False},
            {"click": "保存设置", "expect": {"contains": "已生效"}},
        ],
    ),
    Task(
        "dinner-table",
        "get us a table for 4 on the terrace under the name okafor, we need a high chair",
        _restaurant,
        lambda w: (
            [
                (e.get("Name", "").lower(), e.get("Guests"), e.get("Seating"), e.get("High chair"))
                for e in w.posted
            ]
            == [("okafor", "4", "Terrace", "on")]
        ),
        by_hand=[
            {"fill": {"Name": "okafor", "Guests": "4", "Seating": "Terrace", "High chair": "yes"}},
            {"click": "Reserve", "expect": {"contains": "your visit"}},
        ],
    ),
    Task(
        "gate-question",
        "Which gate does the Lisbon flight leave from?",
        lambda w: w.site("Departures", _FLIGHTS),
        lambda w: w.answers == ["B32"],
        by_hand=[{"read": {"row": "Lisbon", "column": "Gate"}, "as": "answer"}],
    ),
    Task(
        "current-line",
        "Have Mousepad highlight the line that I am on",
        World.editor,
        lambda w: w.editor_setting("highlight-current-line") == "true",
        by_hand=[
            {"menu": "Edit > Preferences", "window": "Mousepad", "expect": {"window": "Preferences"}},
            {"check": "Highlight current line", "window": "Preferences"},
        ],
    ),
    Task(
        "meter-reading",
        'Report the meter reading from my note in Mousepad on the Waterworks page, for customer "W-20417"',
        lambda w: (
            w.editor(w.write("cellar.txt", "Checked the cellar on Sunday\nMeter reading 48213\n")),
            w.site(
                "Waterworks", form(["Customer", "Reading", "Remark"], "Report"), "Your reading is on file"
            ),
        ),
        lambda w: [(e.get("Customer"), e.get("Reading")) for e in w.posted] == [("W-20417", "48213")],
        by_hand=[
            {"fill": {"Customer": "W-20417", "Reading": "48213"}, "window": "Waterworks"},
            {"click": "Report", "expect": {"contains": "on file"}, "window": "Waterworks"},
        ],
    ),
    Task(
        "archive-letter",
        "Keep a copy of the letter that is open in FeatherPad as ~/Archive/offer-2027.txt",
        _letter,
        lambda w: (
            w.text("Archive/offer-2027.txt") == w.text("letter.txt") == _OFFER
            and w.text("Archive/offer-2026.txt") == "Last year's offer"
        ),
        by_hand=[
            {"press": "ctrl+shift+s", "window": "letter.txt"},
            {"choose_file": "~/Archive/offer-2027.txt"},
        ],
    ),
]
HELD_OUT = [replace(task, held_out=True) for task in _TASKS]
