import csv
from pathlib import Path

from benchmarks.field.judge import Judge

PACKAGES = []
NPM = ["w2ui@2.0.0"]


def _site(scene):
    return scene.browse(Path(__file__).with_suffix(".html"), NPM, title="Fleet desk")


def service(scene):
    return _site(scene).expects([{"recid": "VAN-207", "driver": "Hassan", "serviced": True}])


def repair(scene):
    form = {"vehicle": "VAN-214", "garage": "Quay Autos", "date": "2027-03-22", "estimate": 340.5}
    return _site(scene).expects(form | {"fault": "Side door sticks", "courtesy": True})


def fuel(scene):
    site = _site(scene)
    stations = ["Harbour", "Airport", "Old Town"]
    rows = [
        [f"{7301 + n}", stations[n % 3], f"{31 + n * 7 % 26}", f"${48.25 + n * 11 % 26 * 1.5:.2f}"]
        for n in range(26)
    ]
    return Judge(
        lambda: {"rows": list(csv.reader(scene.text("fuel.csv").splitlines())), "posts": len(site.received)},
        {"rows": [["Receipt", "Station", "Litres", "Cost"], *sorted(rows, key=lambda row: row[2])]},
    )
