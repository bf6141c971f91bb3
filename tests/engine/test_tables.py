"""A cell is named by its row and its column, and `read` gives the thing named, whole, or refuses."""

import pytest

from tests.scripted import ending, on_every_desktop, with_and_without_tree
from truehand.model.geometry import Rect

ROWS = [
    ("Account", "Debit", "Credit", "Action"),
    ("Rent", "-264.27", "10.00", "Open"),
    ("Fees", "", "79.12", "Open"),
    ("Stock", "-7", "3.00", ""),
]


@pytest.fixture
def page(rig):
    rig.ledger.window.close()
    return rig.screen.open("Ledger", Rect(20, 40, 700, 440))


@pytest.fixture
def cells(page):
    return {
        (row[0], header): page.label(text, 30 + 130 * x, 30 + 28 * y)
        for y, row in enumerate(ROWS)
        for x, (header, text) in enumerate(zip(ROWS[0], row, strict=True))
        if text
    }


def read(rig, target):
    outcome = rig.run(f"{{read: {target}, as: it}}")
    return outcome.variables["it"] if outcome.success else ending(outcome)


def test_a_word_in_a_sheet_does_not_name_the_whole_sheet(rig, page, cells):
    sheet = page.add("document", "", Rect(10, 10, 680, 420), multiline=True)
    page.controls = (sheet, *page.controls[:-1])
    assert ending(rig.run("{type: '5', into: Stock}")) == "refused not_found"


@on_every_desktop
def test_a_cell_is_read_where_its_row_and_column_cross(rig, cells):
    found = [[read(rig, f"{{row: {row[0]}, column: {name}}}") for name in ROWS[0]] for row in ROWS[1:]]
    assert found == [list(row) for row in ROWS[1:]]


@with_and_without_tree
@pytest.mark.parametrize(
    ("target", "result"),
    [
        ("{right_of: Fees, below: Debit}", ""),
        ("{right_of: Fees, below: Credit}", "79.12"),
        (r"{regex: '([-\d.]+)', right_of: Fees, below: Debit}", "refused not_found"),
        ("Fees", "refused not_found"),
        ("{right_of: Fees}", "refused not_found"),
        ("Stock", "-7"),
        ("Debit", "refused ambiguous"),
        ("{column: Credit, index: -1}", "3.00"),
        ("{column: Credit}", "refused ambiguous"),
        ("{row: Wages, column: Credit}", "refused not_found"),
    ],
)
def test_the_nearest_text_is_never_a_value(rig, cells, target, result):
    assert read(rig, target) == result


@with_and_without_tree
def test_a_row_narrows_a_label_to_itself(rig, cells):
    assert ending(rig.run("click: {text: Open, row: Stock}")) == "refused not_found"
    rig.run("click: {text: Open, row: Fees}")
    assert [key for key, cell in cells.items() if cell.clicks] == [("Fees", "Action")]


@with_and_without_tree
def test_a_row_of_another_table_has_no_cell_under_this_header(rig, page, cells):
    for x, text in enumerate(("Zimmer", "4", "5")):
        page.label(text, 30 + 130 * x, 260)
    assert read(rig, "{row: Zimmer, column: Debit}") == "refused not_found"


@with_and_without_tree
def test_a_condition_can_name_a_cell(rig, cells):
    assert rig.run("wait: {field: {row: Fees, column: Debit}, value: ''}").success
    assert rig.run("wait: {text: '-7', row: Stock, column: Debit}").success
    assert not rig.run("wait: {text: '79.12', row: Fees, column: Debit}").success


@with_and_without_tree
def test_nothing_is_entered_in_a_cell_that_opens_no_editor(rig, cells):
    outcome = rig.run("{type: '900', into: {row: Fees, column: Credit}}")
    assert (outcome.success, outcome.reason, {sent.kind for sent in rig.sent}) == (
        False,
        "no_focus",
        {"click"},
    )


@with_and_without_tree
def test_a_label_with_no_value_does_not_stand_for_the_next_label(rig, page):
    page.label("Discount", 30, 30)
    page.label("Total", 30, 54)
    page.label("12.50", 160, 54)
    assert (read(rig, "Discount"), read(rig, "Total")) == ("refused not_found", "12.50")


@with_and_without_tree
def test_a_value_may_stand_under_its_label(rig, page):
    page.label("Status", 30, 30)
    page.label("Paid", 30, 60)
    assert read(rig, "Status") == "Paid"


@with_and_without_tree
def test_a_wrapped_value_is_read_whole(rig, page):
    for y, (label, value) in enumerate(
        [("Address:", "12 Harbour Road"), ("", "Bristol"), ("Phone:", "555 0100")]
    ):
        page.label(label, 30, 30 + 18 * y) if label else None
        page.label(value, 160, 30 + 18 * y)
    assert (read(rig, "Address"), read(rig, "Phone")) == ("12 Harbour Road Bristol", "555 0100")


def test_a_text_that_is_cut_short_is_completed_by_the_tree_or_refused(rig, page):
    page.label("Payee:", 30, 30)
    page.label("Harbour Fre...", 160, 30)
    rig.ports.nodes = rig.ports.focus = lambda *_, **__: rig.loop.run_in_executor(None, lambda: None)
    assert read(rig, "Payee") == read(rig, "{regex: 'Harbour (.*)'}") == "refused low_confidence"
    assert read(rig, "{regex: '(H\\w+) F'}") == "Harbour"


@with_and_without_tree
def test_within_keeps_to_one_group(rig, page):
    saves = []
    for y, title in ((20, "Billing"), (220, "Shipping")):
        page.add("dialog", "", Rect(20, y, 400, 170))
        page.label(title, 34, y + 10)
        saves.append(page.button("Save", 60, y + 100))
    assert ending(rig.run("click: {text: Save, within: Payment}")) == "refused not_found"
    rig.run("click: {text: Save, within: Shipping}")
    assert [save.clicks for save in saves] == [0, 1]


@with_and_without_tree
@pytest.mark.parametrize(
    ("line", "label", "result"),
    [
        ("Ticket: HD-20417", "Ticket", "HD-20417"),
        ("Due: 4 March, 16:30", "Due", "4 March, 16:30"),
        ("订单号：SO-2411", "订单号", "SO-2411"),
        ("Count: 2 Total: $9.50 Mean: $4.75", "Total", "$9.50"),
        ("Count: 2 Total: $9.50 Mean: $4.75", "Mean", "$4.75"),
        ("Total 1,280.70", "Total", "1,280.70"),
        ("Weight -2.5 kg", "Weight", "-2.5 kg"),
        ("合计¥36.00", "合计", "¥36.00"),
        ("Lines 7", "Lines", "7"),
        ("Balance due 310.20", "Balance", "refused not_found"),
        ("Lines 7 Words 20", "Lines", "refused not_found"),
        ("Net total: 7", "Total", "refused not_found"),
        ("Gross: 5 kg Net: 3 kg", "Gross", "refused not_found"),
        ("Name: Ada Home town: Bath", "Name", "refused not_found"),
    ],
)
def test_a_value_in_its_labels_own_line_is_read_whole_or_not_at_all(rig, page, line, label, result):
    page.label(line, 30, 30)
    assert read(rig, label) == result


@with_and_without_tree
def test_the_number_in_a_label_is_not_its_value(rig, page):
    page.label("Address 2", 30, 30)
    page.label("Mill Lane", 160, 30)
    assert read(rig, "Address") == "refused not_found"


@with_and_without_tree
def test_a_spreadsheet_address_is_found_by_the_letters_and_numbers_shown(rig, page):
    for x, letter in enumerate("ABDEF"):  # C is hidden.
        page.label(letter, 90 + 90 * x, 20)
    for y in range(1, 6):
        page.label(str(y), 20, 20 + 26 * y)
        for x, letter in enumerate("abdef"):
            page.label(f"{letter}{y}0", 90 + 90 * x, 20 + 26 * y)
    page.label("No", 20, 20)
    assert [read(rig, f"{{cell: {cell}}}") for cell in ("A1", "e4", "C2")] == [
        "a10",
        "e40",
        "refused off_screen",
    ]


@pytest.mark.parametrize("step", ["{type: Ada, into: Payee}", "click: {role: button, name: Book}"])
def test_nothing_is_aimed_at_while_a_nearer_or_a_like_control_may_be_unlisted(rig, ledger, step):
    ledger.window.silent = [ledger.payee.rect, ledger.window.button("Book", 300, 250).rect]
    assert (ending(rig.run(step)), rig.sent) == ("refused busy", [])


@with_and_without_tree
@pytest.mark.parametrize(
    ("texts", "result"),
    [
        ([("Fax: 555-0199", 200, 30)], "refused not_found"),
        ([("1,250.00", 120, 30), ("CR", 210, 30)], "refused ambiguous"),
        ([("10:30", 120, 30), ("Room: 7", 190, 30)], "10:30"),
    ],
)
def test_a_value_is_neither_another_labels_nor_only_its_first_part(rig, page, texts, result):
    for text in (("Entry:", 30, 30), *texts):
        page.label(*text)
    assert read(rig, "Entry") == result


def test_a_cell_that_spans_several_rows_names_none_of_them(rig, page):
    table = page.add("table", "", Rect(20, 20, 300, 120))
    for text, row, column, rows in [("Region", 0, 0, 1), ("Rep", 0, 1, 1), ("North", 1, 0, 3)]:
        page.add(
            "cell",
            text,
            Rect(30 + 140 * column, 26 + 28 * row, 140, 28 * rows),
            parent=table,
            cell=(row, column),
        )
    for row, name in enumerate(("Ada", "Bob", "Cyd"), 1):
        page.add("cell", name, Rect(170, 26 + 28 * row, 140, 28), parent=table, cell=(row, 1))
    assert read(rig, "{row: North, column: Rep}") == "refused ambiguous"
    assert read(rig, "{row: Bob, column: Rep}") == "Bob"
