import csv
from pathlib import Path

from benchmarks.field.judge import Judge, records

PACKAGES = []


def _site(scene):
    return scene.browse(Path(__file__).with_suffix(".html"), ["webix@11.4.0"], title="Personnel")


def hire(scene):
    form = {"name": "Nora Field", "manager": "Kim Sato", "team": "Support", "leave": 26}
    return _site(scene).expects(form | {"contract": "Fixed term", "laptop": 1})


def hours(scene):
    return _site(scene).expects({"Mia Lund": ["142.5", 1], "Leo Marsh": ["150", 1]})


def claim(scene):
    site = _site(scene)

    def read():
        return {**records(csv.reader(scene.text("claims.csv").splitlines())), "posts": len(site.received)}

    return Judge(read, records([["claimant", "amount"], ["Una Doyle", "262.75"]]))
