"""Qt's table widget."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QTableWidget, QTableWidgetItem

from benchmarks.cells.hosts import NARROW_EMS, picture_of, save_cells, sheets_for

_SMOOTHING = {"none": QFont.NoAntialias, "grey": QFont.NoSubpixelAntialias, "subpixel": QFont.PreferDefault}

application = QApplication([])
for sheet in sheets_for("qt"):
    application.setStyle(["Fusion", "Windows"][sheet["variant"] % 2])
    application.setPalette(QPalette(QColor("#353535" if sheet["dark"] else "#efefef")))
    font = QFont(sheet["font"])
    font.setPixelSize(sheet["size"])
    font.setBold(sheet["bold"])
    font.setStyleStrategy(_SMOOTHING[sheet["smoothing"]])
    table = QTableWidget(len(sheet["rows"]), len(sheet["right"]), font=font, wordWrap=False)
    table.setShowGrid(sheet["variant"] % 5 > 0)
    table.setAlternatingRowColors(sheet["variant"] % 3 == 0)
    for row, texts in enumerate(sheet["rows"]):
        for column, text in enumerate(texts):
            item = QTableWidgetItem(text)
            item.setTextAlignment(
                (Qt.AlignRight if sheet["right"][column] else Qt.AlignLeft) | Qt.AlignVCenter
            )
            table.setItem(row, column, item)
    table.resizeColumnsToContents()
    if sheet["variant"] % 4 < 2:
        table.resizeRowsToContents()
    for column, narrow in enumerate(sheet["narrow"]):
        wide = table.columnWidth(column) + sheet["slack"]
        table.setColumnWidth(column, NARROW_EMS * sheet["size"] if narrow else wide)
    table.resize(1300, 650)
    table.show()
    QTest.qWaitForWindowActive(table)
    table.setCurrentCell(sheet["selected"], sheet["variant"] % 5)
    QTest.keyClick(table, Qt.Key_Left)  # the focus ring shows once a key has been used
    origin, cells = table.viewport().pos(), []
    for row, texts in enumerate(sheet["rows"]):
        for column, text in enumerate(texts):
            box = table.visualItemRect(table.item(row, column)).translated(origin)
            cut = table.fontMetrics().horizontalAdvance(text) > box.width() - 6
            cells.append([text, *box.getRect(), cut and sheet["narrow"][column], False])
    table.grab().save(picture_of(sheet))
    save_cells(sheet, cells)
    table.close()
