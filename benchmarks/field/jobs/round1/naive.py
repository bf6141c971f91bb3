import csv
from pathlib import Path

from benchmarks.field.judge import Judge, records

PACKAGES = []
NPM = ["vue@3.5.13", "naive-ui@2.41.0"]


def _site(scene):
    return scene.browse(Path(__file__).with_suffix(".html"), NPM, title="办公平台")


def leave_zh(scene):
    form = {"name": "王小明", "kind": "事假", "start": "2027-03-08", "days": 3, "abroad": "否"}
    return _site(scene).expects(form | {"notify": True, "reason": "回家办理户口迁移"})


def ship_zh(scene):
    return _site(scene).expects({"ship": "SO-2411"})


def rights_zh(scene):
    return _site(scene).expects({"name": "财务专员", "rights": ["导出报表", "查看报表"]})


def extract_zh(scene):
    site = _site(scene)
    customers = ["华东物流", "北辰科技", "南方纸业", "远航贸易", "金桥食品"]
    orders = [
        [f"SO-{2401 + n}", customers[n % 5], f"{380.5 + 217 * n:.2f}", "待发货" if n % 4 else "已发货"]
        for n in range(8)
    ]

    def read():
        rows = list(csv.reader(scene.text("orders.csv").splitlines()))
        return {**records(row[:4] for row in rows), "posts": len(site.received)}

    return Judge(read, records([["订单号", "客户", "金额", "状态"], *orders]))
