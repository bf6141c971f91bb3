from xml.etree import ElementTree

from benchmarks.field.judge import Judge, records

PACKAGES = ["homebank"]
BOOK = """<?xml version="1.0"?>
<homebank v="1.4" d="050602">
<properties title="Office" curr="1" auto_smode="1" auto_weekday="1"/>
<cur key="1" flags="0" iso="EUR" name="Euro" symb="€" syprf="0" dchar="." gchar="," frac="2" rate="0" mdate="0"/>
<account key="1" pos="1" type="1" curr="1" name="Current" initial="2500" minimum="0"/>
<account key="2" pos="2" type="2" curr="1" name="Petty cash" initial="150" minimum="0"/>
<pay key="1" name="Harbour Freight"/>
<pay key="2" name="Northwind"/>
<cat key="1" name="Postage"/>
<cat key="2" name="Stationery"/>
<ope date="739620" amount="-42.5" account="1" payee="1" category="1" wording="Parcels"/>
</homebank>
"""


def _judge(scene, wanted):
    book = scene.write("office.xhb", BOOK)
    scene.write(".config/homebank/preferences", "[General]\nVersion=50602\nShowSplash=false\n")
    scene.start("homebank", book, title="office")

    def read():
        root = ElementTree.parse(book).getroot()
        name = {(one.tag, one.get("key")): one.get("name") for one in root}
        payments = [
            (
                *(name["account", one.get("account")], one.get("date"), f"{float(one.get('amount')):.2f}"),
                *(
                    name.get(("pay", one.get("payee"))),
                    name.get(("cat", one.get("category"))),
                    one.get("wording"),
                ),
            )
            for one in root.iter("ope")
        ]
        accounts = [
            [one.get("name"), one.get("type"), one.get("bankname"), f"{float(one.get('initial')):.2f}"]
            for one in root.iter("account")
        ]
        return records(
            [*payments, *accounts, *([one.get("name")] for one in root if one.tag in ("pay", "cat"))]
        )

    return Judge(read, wanted)


def payment(scene):
    return _judge(scene, records([["Petty cash", 740044, "-18.40", "Northwind", "Stationery", "Envelopes"]]))


def account(scene):
    return _judge(
        scene, {"Petty cash | 2 | None | 150.00": None, "Petty cash | 1 | Harbour Bank | 220.00": 1}
    )


def payee_zh(scene):
    return _judge(scene, {"Northwind": None, "北风贸易": 1})
