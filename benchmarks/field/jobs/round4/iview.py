import csv
from pathlib import Path

from benchmarks.field.judge import Judge, records

PACKAGES = []
NPM = ["vue@3.5.13", "view-ui-plus@1.3.19"]


def _site(scene):
    return scene.browse(Path(__file__).with_suffix(".html"), NPM, title="行政系统")


def asset_zh(scene):
    form = {"name": "天平", "kind": "检测仪器", "date": "2027-03-18", "years": 8, "source": "租赁"}
    return _site(scene).expects(form | {"papers": ["保修卡"], "depreciated": True, "note": ""})


def duty_zh(scene):
    return _site(scene).expects({"name": "刘洋", "phone": "8466", "shift": "夜班"})


def contracts_zh(scene):
    site = _site(scene)
    rows = [
        [f"HT{27001 + n}", "明德教育", f"2027-0{1 + n % 9}-{10 + n % 17}", 8200 + 615 * n]
        for n in range(1, 39, 3)
    ]
    return Judge(
        lambda: {
            **records(csv.reader(scene.text("contracts.csv").splitlines())),
            "posts": len(site.received),
        },
        records([["合同编号", "签约单位", "签订日期", "金额"], *rows]),
    )
