import csv

from benchmarks.field.jobs.round2._pages import browse
from benchmarks.field.judge import Judge, records

PACKAGES = []
NPM = ["tabulator-tables@6.3.1"]


def _site(scene):
    return browse(scene, __file__, NPM, "Stock list", "库存台账")


def count(scene):
    return _site(scene).expects({"ST-3104 count": "75", "ST-3109 name": "Stapler, heavy duty"})


def reorder_zh(scene):
    site = _site(scene)
    return Judge(
        lambda: {"posts": list(site.received), "noted": scene.text("reordered.csv").split()},
        {"posts": [{"reorder": "ST-3133", "priority": "加急"}], "noted": ["left", "56"]},
    )


def extract(scene):
    site = _site(scene)
    goods = ["Stapler", "Binder", "Marker", "Envelope", "Toner", "Notebook", "Scissors", "Tape"]
    colours, stores = ["black", "blue", "red", "green", "white"], ["North", "South", "Annex"]
    names = [f"{goods[n % 8]}, {colours[n % 5]}" for n in range(40)]
    rows = [
        [f"ST-{3101 + n}", name, stores[n % 3], 12 + n * 37 % 190, f"{2.4 + n * 1.35:.2f}"]
        for n, name in enumerate(names)
    ]
    return Judge(
        lambda: {**records(csv.reader(scene.text("stock.csv").splitlines())), "posts": len(site.received)},
        records([["Code", "Article", "Store", "On hand", "Price"], *rows]),
    )
