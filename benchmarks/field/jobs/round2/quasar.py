import csv

from benchmarks.field.jobs.round2._pages import browse
from benchmarks.field.judge import Judge, records

PACKAGES = []
NPM = ["vue@3.5.13", "quasar@2.17.7", "material-icons@1.13.12", "@fontsource/roboto@5.1.1"]


def _site(scene):
    return browse(scene, __file__, NPM, "Purchasing", "采购管理")


def request(scene):
    form = {"item": "Label printer", "quantity": 4, "centre": "Warehouse", "needed": "2027/03/09"}
    return _site(scene).expects(form | {"delivery": "Express", "approved": True})


def limit_zh(scene):
    return _site(scene).expects({"name": "金桥纸业", "limit": "4800"})


def notice_zh(scene):
    return _site(scene).expects({"subject": "盘点安排", "channel": "电子邮件", "to": ["仓储部", "客服部"]})


def extract(scene):
    site = _site(scene)
    names = ["Alder", "Birch", "Cedar", "Delta", "Ember", "Fjord", "Grove", "Heron", "Inlet", "Juniper"]
    companies = [f"{name} {trade}" for trade in ("Paper", "Tools") for name in names]
    cities = ["Leeds", "Lyon", "Graz"]
    rows = [[companies[n], cities[n % 3], 14 + n % 4 * 7, 1500 + 350 * n] for n in range(17)]
    return Judge(
        lambda: {
            **records(csv.reader(scene.text("suppliers.csv").splitlines())),
            "posts": len(site.received),
        },
        records([["Company", "City", "Terms (days)", "Credit limit"], *rows]),
    )
