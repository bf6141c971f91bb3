"""Builds plans with Qt 5. A look is a style's name, with `:dark` for a dark palette."""

import json
import os
import random
import sys
from xml.etree.ElementTree import fromstring

from PyQt5 import QtWidgets as W
from PyQt5.QtCore import QPoint, QRect, QSize, Qt
from PyQt5.QtGui import QColor, QFont, QIcon, QPalette, QPixmap
from PyQt5.QtTest import QTest

S = W.QStyle


def fill(widget, node, layout=W.QVBoxLayout):
    box = layout(widget)
    box.setSpacing(int(plan.get("gap")))
    if node.tag in ("row", "column"):
        box.setContentsMargins(0, 0, 0, 0)
    for child in node:
        box.addWidget(build(child), "grow" in child.attrib and node.tag == "row")
    if node.tag != "row" or not any("grow" in child.attrib or child.tag == "column" for child in node):
        box.addStretch()
    return widget


def view(node):
    rows = [(item.get("cells").split("|"), QIcon(item.get("icon"))) for item in node]
    heads = node.get("heads").split("|")
    if node.tag != "table":
        made = W.QListWidget()
        for cells, icon in rows:
            item = W.QListWidgetItem(icon, cells[0], made)
            if node.tag == "list" and len(rows) % 5 == 0:
                item.setCheckState(random.choice((Qt.Checked, Qt.Unchecked)))
        if node.tag == "icons":
            made.setViewMode(W.QListView.IconMode)
            made.setGridSize(QSize(90, 80))
    elif "ruled" in node.attrib:
        made = W.QTableWidget(len(rows), len(heads))
        made.setHorizontalHeaderLabels(heads)
        made.verticalHeader().setVisible(random.random() < 0.6)
        made.verticalHeader().setDefaultSectionSize(random.randint(18, 30))
        for y, (cells, _) in enumerate(rows):
            for x, text in enumerate(cells):
                made.setItem(y, x, W.QTableWidgetItem(text * (random.random() < 0.8)))
    else:
        made = W.QTreeWidget(rootIsDecorated=False)
        made.setHeaderLabels(heads)
        for cells, icon in rows:
            W.QTreeWidgetItem(made, cells).setIcon(0, icon)
    made.setAlternatingRowColors(random.random() < 0.3)
    made.setCurrentIndex(made.model().index(int(node.get("chosen", -1)), 0))
    made.setFixedHeight(int(node.get("height")))
    return made


def sheet():
    page, table = W.QWidget(), W.QTableWidget(60, 20)
    table.setHorizontalHeaderLabels(list("ABCDEFGHIJKLMNOPQRST"))
    table.verticalHeader().setDefaultSectionSize(random.randint(17, 26))
    for _ in range(random.randint(0, 120)):
        table.setItem(
            random.randrange(16), random.randrange(8), W.QTableWidgetItem(f"{random.uniform(-99, 999):.2f}")
        )
    table.setCurrentCell(random.randrange(9), random.randrange(6))
    layout = W.QVBoxLayout(page)
    layout.addWidget(W.QLineEdit())
    layout.addWidget(table)
    return page


def build(node):
    text, items, level = node.get("text", ""), node.get("items", "").split("|"), int(node.get("level", 0))
    match node.tag:
        case "row":
            made = fill(W.QWidget(), node, W.QHBoxLayout)
        case "column" | "window":
            made = fill(W.QWidget(), node)
        case "group":
            made = fill(W.QGroupBox(text), node)
        case "tabs":
            made, chosen = W.QTabWidget(usesScrollButtons=False), int(node.get("chosen", 0))
            for number, name in enumerate(items):
                made.addTab(fill(W.QWidget(), node) if number == chosen else W.QWidget(), name)
            made.setCurrentIndex(chosen)
            made.setTabPosition(made.South if random.random() < 0.2 else made.North)
            made.setDocumentMode(random.random() < 0.2)
        case "menubar":
            made = W.QMenuBar()
            for name in items:
                made.addMenu("&" + name)
        case "toolbar":
            made = W.QToolBar()
            for child in node:
                made.addWidget(build(child))
                if random.random() < 0.2:
                    made.addSeparator()
        case "tool":
            made = W.QToolButton(icon=QIcon(node.get("icon")), autoRaise="flat" in node.attrib)
        case "label":
            made = W.QLabel(text)
        case "image":
            made = W.QLabel(pixmap=QPixmap(node.get("icon")))
        case "button":
            made = W.QPushButton(text, default=random.random() < 0.2)
        case "check" | "switch" | "radio":
            kind = W.QRadioButton if node.tag == "radio" else W.QCheckBox
            made = kind(text, autoExclusive=False, checked="checked" in node.attrib)
        case "entry":
            made = W.QLineEdit(
                text, echoMode=W.QLineEdit.Password if "masked" in node.attrib else W.QLineEdit.Normal
            )
            made.setPlaceholderText(items[0] * (level < 30))
        case "area":
            made = W.QPlainTextEdit(" ".join([text] * (level // 10)))
            made.setFixedHeight(50 + level)
        case "combo":
            made = W.QComboBox(editable="editable" in node.attrib)
            made.addItems(items)
        case "spin":
            made = random.choice((W.QSpinBox, W.QDoubleSpinBox))(value=level)
        case "slider":
            made = W.QSlider(Qt.Horizontal, value=level)
        case "progress":
            made = W.QProgressBar(value=level)
        case "rule":
            made = W.QFrame(frameShape=W.QFrame.HLine, frameShadow=W.QFrame.Sunken)
        case _:
            made = view(node)
    made.setMinimumWidth(int(node.get("width", 0)))
    made.setDisabled("disabled" in node.attrib)
    return made


def items_of(widget):
    style, delegate, model = widget.style(), W.QStyledItemDelegate(), widget.model()
    for row in range(min(model.rowCount(widget.rootIndex()), 60)):
        index, option = model.index(row, 0, widget.rootIndex()), W.QStyleOptionViewItem()
        option.initFrom(widget)
        option.rect, option.decorationSize = widget.visualRect(index), QSize(16, 16)
        delegate.initStyleOption(option, index)
        if isinstance(widget, W.QListView) and widget.viewMode() == W.QListView.IconMode:
            yield "icon", option.rect.adjusted(0, 0, 0, -widget.fontMetrics().height() - 2), []
        elif not option.icon.isNull():
            yield "icon", style.subElementRect(S.SE_ItemViewItemDecoration, option, widget), []
        if option.features & option.HasCheckIndicator:
            mark = style.subElementRect(S.SE_ItemViewItemCheckIndicator, option, widget)
            yield "checkbox", mark, ["checked"] * (option.checkState == Qt.Checked)


def parts(widget):
    """Roles, rectangles and states. A role that ends in ? is optional."""
    whole, style = widget.rect(), widget.style()
    end = QRect(whole.width() - 22, 3, 19, whole.height() - 6)
    if isinstance(widget, W.QCheckBox | W.QRadioButton):
        option, tick = W.QStyleOptionButton(), isinstance(widget, W.QCheckBox)
        option.initFrom(widget)
        mark = style.subElementRect(
            S.SE_CheckBoxIndicator if tick else S.SE_RadioButtonIndicator, option, widget
        )
        yield "checkbox" if tick else "radio", mark, ["checked"] * widget.isChecked()
    elif isinstance(widget, W.QToolButton | W.QPushButton):
        yield "button" + "?" * bool(widget.property("autoRaise")), whole, []
        if not widget.icon().isNull():
            yield "icon" if isinstance(widget, W.QToolButton) else "icon?", whole.adjusted(3, 3, -3, -3), []
    elif isinstance(widget, W.QComboBox):
        yield "combobox", whole, []
        option = W.QStyleOptionComboBox()
        option.initFrom(widget)
        middle = style.subControlRect(S.CC_ComboBox, option, S.SC_ComboBoxArrow, widget).center()
        yield "icon", QRect(middle.x() - 5, middle.y() - 5, 12, 11), []
    elif isinstance(widget, W.QAbstractSpinBox):
        yield from (("textbox", whole, []), ("icon?", end, []))
    elif isinstance(widget, W.QLineEdit) and not isinstance(
        widget.parent(), W.QComboBox | W.QAbstractSpinBox
    ):
        yield "textbox", whole, ["masked"] * (widget.echoMode() == W.QLineEdit.Password)
    elif isinstance(widget, W.QPlainTextEdit):
        yield "textbox", whole, []
    elif isinstance(widget, W.QSlider | W.QScrollBar):
        yield "slider" if isinstance(widget, W.QSlider) else "scrollbar", whole, []
    elif isinstance(widget, W.QTabBar):
        yield from (
            ("tab", widget.tabRect(n), ["checked"] * (n == widget.currentIndex()))
            for n in range(widget.count())
        )
    elif isinstance(widget, W.QLabel) and widget.pixmap():
        yield "icon", whole, []
    elif isinstance(widget, W.QListView | W.QTreeView | W.QTableView):
        yield "list" if isinstance(widget, W.QListView) else "table", whole, []
        for role, rect, states in items_of(widget):
            if (shown := rect & widget.viewport().rect()).isValid():
                yield role + "?" * (shown != rect), shown.translated(widget.viewport().pos()), states


def on_screen(widget, rect):
    corner = widget.mapTo(window, rect.topLeft())
    origin = window.mapToGlobal(QPoint())
    x, y = (
        round(a * scale) + round(b * scale) for a, b in ((origin.x(), corner.x()), (origin.y(), corner.y()))
    )
    return [x, y, round(rect.width() * scale), round(rect.height() * scale)]


def truth():
    for widget in content.findChildren(W.QWidget):
        shared = ["disabled"] * (not widget.isEnabled()) + ["focused"] * widget.hasFocus()
        for role, rect, states in parts(widget) if widget.isVisible() else ():
            yield {
                "role": role.rstrip("?"),
                "box": on_screen(widget, rect),
                "states": states + shared,
                "optional": "?" in role,
            }


look, scale = sys.argv[1], float(sys.argv[2])
os.environ["QT_SCALE_FACTOR"] = str(scale)
app = W.QApplication([])
app.setStyle(look.removesuffix(":dark"))
night = QPalette(QColor(58, 60, 64))
night.setColor(QPalette.Base, QColor(36, 38, 41))
for part in (QPalette.Text, QPalette.WindowText, QPalette.ButtonText):
    night.setColor(QPalette.Disabled, part, QColor(125, 127, 130))
app.setPalette(night if look.endswith(":dark") else app.style().standardPalette())
window = W.QWidget(flags=Qt.FramelessWindowHint)
window.setGeometry(0, 0, int(sys.argv[3]), int(sys.argv[4]))
window.show()
QTest.qWaitForWindowActive(window)
for line in sys.stdin:
    plan = fromstring(line)
    random.seed(plan.get("seed"))
    font = QFont(plan.get("font"))
    font.setPixelSize(int(plan.get("size")))
    app.setFont(font)
    if "stock" in plan.attrib:
        content = random.choice((lambda: W.QFileDialog(directory="/usr/share"), W.QFontDialog, sheet))()
    else:
        content = build(plan)
    content.setParent(window, Qt.Widget)
    content.resize(window.size().expandedTo(content.minimumSizeHint()))
    content.show()
    random.choice(
        [*content.findChildren(W.QLineEdit), *content.findChildren(W.QAbstractButton)[:3], content]
    ).setFocus()
    QTest.qWait(300)
    print(json.dumps({"window": on_screen(window, window.rect()), "controls": list(truth())}), flush=True)
    content.hide()
    content.deleteLater()
