from xml.etree import ElementTree

from benchmarks.field.judge import Judge, records

PACKAGES = ["eqonomize"]
BOOK = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE EqonomizeDoc>
<EqonomizeDoc version="1.5.3" revision="1" lastid="20">
<currency code="EUR"/>
<account id="1" name="Bank" type="current" currency="EUR" initialbalance="2500.0000"/>
<account id="2" name="Till" type="cash" currency="EUR" initialbalance="150.0000"/>
<category id="3" name="Postage" type="expenses"/>
<category id="4" name="Rent" type="expenses"/>
<category id="5" name="Stationery" type="expenses"/>
<category id="6" name="Sales" type="incomes"/>
<transaction id="10" type="expense" date="2024-03-01" description="March rent" cost="900.0000" category="4" from="1"/>
<transaction id="11" type="expense" date="2024-03-05" description="Parcels" cost="42.5000" category="3" from="1"/>
</EqonomizeDoc>
"""


def _judge(scene, wanted):
    book = scene.write("shop.eqz", BOOK)
    scene.start("eqonomize", book, title="shop")

    def read():
        root = ElementTree.parse(book).getroot()
        name = {one.get("id"): one.get("name") for one in root}
        payments = [
            [
                one.get("date"),
                one.get("description"),
                one.get("cost"),
                name[one.get("category")],
                name.get(one.get("from")),
            ]
            for one in root.iter("transaction")
        ]
        accounts = [
            [one.get(part) for part in ("name", "type", "initialbalance")] for one in root.iter("account")
        ]
        return records(payments + accounts + [[line] for line in scene.text("figures.csv").splitlines()])

    return Judge(read, wanted)


def expense(scene):
    return _judge(scene, records([["2024-03-12", "Envelopes", "18.4000", "Stationery", "Till"]]))


def account(scene):
    return _judge(scene, records([["Reserve", "cash", "1200.0000"]]))


def total(scene):
    return _judge(scene, {"rent,average": 1, "€900.00,€471.25": 1})
