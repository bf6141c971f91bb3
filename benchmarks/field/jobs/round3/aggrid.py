import csv
from pathlib import Path

from benchmarks.field.judge import Judge, records

PACKAGES = []
CUSTOMERS = [
    "Harbour Freight",
    "Northwind",
    "Alder & Sons",
    "Blue Finch",
    "Contoso",
    "Marlow Print",
    "Oakridge",
]


def _site(scene):
    return scene.browse(
        Path(__file__).with_suffix(".html"), ["ag-grid-community@33.1.1"], title="Receivables"
    )


def cells(scene):
    first = {"invoice": "INV-2043", "customer": "Blue Finch", "amount": 198.4, "status": "Overdue"}
    second = {"invoice": "INV-2046", "customer": "Oakridge Timber", "amount": 309.25, "status": "Overdue"}
    return _site(scene).expects({"INV-2043": first, "INV-2046": second})


def remind(scene):
    return _site(scene).expects({"remind": ["INV-2043", "INV-2064"], "changed": {}})


def extract(scene):
    site = _site(scene)
    header = ["Invoice", "Customer", "Amount", "Status"]
    invoices = [
        [f"INV-{2040 + n}", CUSTOMERS[n % 7], f"{120.25 + 31.5 * n:.2f}", "Sent" if n % 3 else "Overdue"]
        for n in range(26)
    ]

    def read():
        # The column of tick boxes may be kept or left out.
        rows = csv.DictReader(scene.text("invoices.csv").splitlines())
        return {**records([row.get(name) for name in header] for row in rows), "posts": len(site.received)}

    return Judge(read, records(invoices))
