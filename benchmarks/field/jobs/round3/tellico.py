import csv
import zipfile
from xml.etree import ElementTree

from benchmarks.field.judge import Judge, records

PACKAGES = ["tellico"]
COLUMNS = ("title", "publisher", "pub_year", "pur_price")
BOOKS = [
    ("Bookkeeping Basics", "Marlow", "2014", "24.50"),
    ("Contract Law", "Oakridge", "2019", "61.00"),
    ("Office Safety", "Marlow", "2021", "18.75"),
    ("Payroll Handbook", "Finch", "2017", "39.90"),
]
CATALOGUE = """<?xml version="1.0" encoding="UTF-8"?>
<tellico xmlns="http://periapsis.org/tellico/" syntaxVersion="11">
<collection title="Office library" type="2"><fields><field name="_default"/></fields>{}</collection></tellico>
"""
SETTINGS = f"""[TipOfDay]
RunOnStart=false
[Options - book]
ColumnNames={",".join(COLUMNS)}
ColumnWidths=260,160,160,160
ColumnOrder=0,1,2,3
"""


def _judge(scene, wanted):
    entries = "".join(
        f'<entry id="{n}">{"".join(f"<{k}>{v}</{k}>" for k, v in zip(COLUMNS, book, strict=True))}</entry>'
        for n, book in enumerate(BOOKS, 1)
    )
    with zipfile.ZipFile(scene.home / "library.tc", "w") as archive:
        archive.writestr("tellico.xml", CATALOGUE.format(entries))
    scene.write(".config/tellicorc", SETTINGS)
    # Its web view, which shows only the selected book, does not start for root otherwise.
    scene.env["QTWEBENGINE_DISABLE_SANDBOX"] = "1"
    scene.start("tellico", "-qwindowgeometry", "1200x800+0+0", "library.tc", title="library")

    def read():
        with zipfile.ZipFile(scene.home / "library.tc") as archive:
            root = ElementTree.fromstring(archive.read("tellico.xml"))
        facts = {
            f"{entry.get('id')} {name}": "".join(part.itertext()).strip()
            for entry in root.findall("*/{*}entry")
            for part in entry
            if (name := part.tag.partition("}")[2]) not in ("id", "cdate", "mdate")
        }
        loans = [
            [who.get("name"), loan.get("entryRef"), loan.get("dueDate") or "", (loan.text or "").strip()]
            for who in root.findall(".//{*}borrower")
            for loan in who
        ]
        return facts | records(loans) | records(csv.reader(scene.text("books.csv").splitlines()))

    return Judge(read, wanted)


def book(scene):
    entry = {"title": "Tax Tables", "authors": "Ada Berg", "binding": "Paperback", "pur_price": "32.80"}
    entry |= {"publisher": "Harbour Press", "pages": "412"}
    return _judge(scene, {f"5 {name}": value for name, value in entry.items()})


def loan_zh(scene):
    return _judge(scene, {"2 loaned": "true", **records([["王小明", "2", "", "月底前归还"]])})


def extract(scene):
    rows = [(title, price, publisher, year) for title, publisher, year, price in BOOKS]
    return _judge(scene, records([("Title", "Purchase Price", "Publisher", "Publication Year"), *rows]))
