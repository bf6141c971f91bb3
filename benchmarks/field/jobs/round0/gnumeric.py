import openpyxl

from benchmarks.field.judge import Judge

PACKAGES = ["gnumeric"]


def cell(scene):
    book = openpyxl.Workbook()
    for row in [("Item", "Price", "Stock"), ("Paper", 12.5, 40), ("Toner", 80, 3), ("Stamps", 7.25, 120)]:
        book.active.append(row)
    book.save(path := scene.home / "stock.xlsx")
    scene.start("gnumeric", "--no-splash", path, title="stock.xlsx")
    return Judge(
        lambda: {one.coordinate: one.value for row in openpyxl.load_workbook(path).active for one in row},
        {"B3": 85},
    )
