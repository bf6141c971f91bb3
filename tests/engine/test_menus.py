"""`menu` on the scripted desktop."""

from unittest.mock import patch

import pytest

from tests.scripted import ending, with_and_without_tree
from truehand.model.geometry import Rect
from truehand.model.screen import WindowKind
from truehand.observers.sight import Look


class Menus:
    """File has Print, a disabled Revert, and Export, whose menu opens under the pointer."""

    def __init__(self, rig):
        self.rig, self.chosen, self.stays = rig, [], False
        self.bar = rig.ledger.window.add("menu", "File", Rect(420, 4, 32, 14), on_click=self.toggle)

    @property
    def open(self):
        return [pane for pane in self.rig.screen.stack if pane.kind == WindowKind.MENU]

    def show(self, x, y, *items):
        pane = self.rig.screen.open("", Rect(x, y, 130, 110), "Ledger", kind=WindowKind.MENU)
        pane.keys["escape"] = pane.close
        rows = [
            pane.add("menuitem", text, Rect(10, 10 + 34 * n, 8 * len(text), 14))
            for n, text in enumerate(items)
        ]
        for row in rows:
            row.on_click = lambda text=row.text: self.choose(text)
        return rows

    def toggle(self):
        if self.open:
            self.close()
            return
        _, revert, export = self.show(440, 62, "Print", "Revert", "Export")
        revert.enabled, export.on_click = False, None
        export.on_hover = lambda over: (
            over and len(self.open) == 1 and self.show(570, 130, "Invoices", "Book")
        )

    def close(self):
        for pane in self.open:
            pane.close()

    def choose(self, text):
        self.chosen.append(text)
        if not self.stays:
            self.close()
        if text == "Book":
            self.rig.ledger.status.show("Exported")


@pytest.fixture
def menus(rig):
    return Menus(rig)


@with_and_without_tree
@pytest.mark.parametrize("path", ["File > Export > Book", "[File, Export, Book]"])
def test_the_item_in_the_submenu_is_chosen_and_not_its_twin_in_the_window(rig, menus, path):
    assert ending(rig.run(f"{{menu: {path}, expect: Exported}}")) == "verified"
    assert (menus.chosen, rig.ledger.booked, menus.open) == (["Book"], [], [])


@pytest.mark.parametrize("stays", [False, True])
def test_a_menus_own_words_prove_nothing(rig, menus, stays):
    menus.stays = stays
    assert rig.run("{menu: File > Print, expect: Export}").status == "unverified"
    assert menus.chosen == ["Print"]


@pytest.mark.parametrize(
    ("path", "reason", "said"),
    [
        ("File > Book", "not_found", '"Print", "Revert", "Export"'),
        ("File > Revert", "disabled", '"Print", "Revert", "Export"'),
        ("File > Export > Payees", "not_found", '"Invoices", "Book"'),
        ("File > Export", "not_found", '"Invoices", "Book"'),
        ("File > Print > Book", "not_found", "has no further menu"),
    ],
)
def test_a_wrong_path_chooses_nothing_and_closes_the_menu(rig, menus, path, reason, said):
    began = rig.loop.time()
    outcome = rig.run(f"{{menu: {path}, timeout: 60s}}")
    assert ending(outcome) == f"failed {reason}" and said in outcome.message
    assert (menus.chosen, rig.ledger.booked, menus.open) == ([], [], [])
    assert rig.loop.time() - began < 20


def test_a_context_menu_that_is_open_comes_first(rig, menus):
    menus.show(400, 200, "Copy", "Book")
    assert ending(rig.run("{menu: Book, expect: Exported}")) == "verified"
    assert rig.ledger.booked == []


def test_a_hamburger_is_opened_for_an_item_that_does_not_show(rig, menus):
    menus.bar.role, menus.bar.text = "button", "Menu"
    assert ending(rig.run("{menu: Export > Book, expect: Exported}")) == "verified"


def test_a_dry_run_opens_nothing(rig, menus):
    assert rig.run("menu: File > Print", dry_run=True).status == "skipped"
    assert rig.sent == []


@pytest.mark.parametrize("rig", ["pixels"], indirect=True)
@pytest.mark.parametrize(("item", "chosen"), [("Insert", ["Insert"]), ("Add", [])])
def test_a_shortcut_is_no_item(rig, item, chosen):
    menus = Menus(rig)

    def show():
        menus.show(440, 62, item)
        menus.open[0].label("Insert", 76, 10, on_click=lambda: menus.choose("the shortcut"))

    menus.bar.on_click = lambda: menus.close() if menus.open else show()
    rig.run("menu: File > Insert")
    assert menus.chosen == chosen


@pytest.mark.parametrize("rig", ["pixels"], indirect=True)
def test_a_title_is_found_among_others_that_were_read_with_it(rig):
    menus = Menus(rig)
    menus.bar.show("View File")
    rig.run("menu: File > Print")
    assert menus.chosen == ["Print"]


@pytest.mark.parametrize("rig", ["pixels"], indirect=True)
@pytest.mark.parametrize(("line", "chosen"), [("&b Rename", ["it"]), ("No Rename", [])])
def test_what_is_read_left_of_the_margin_is_an_icon(rig, line, chosen):
    menus = Menus(rig)

    def show():
        pane = rig.screen.open("", Rect(440, 62, 160, 100), "Ledger", kind=WindowKind.MENU)
        pane.label("Copy", 34, 10), pane.label("Paste", 34, 40)
        pane.label(line, 10, 70, on_click=lambda: menus.choose("it"))

    menus.bar.on_click = lambda: menus.close() if menus.open else show()
    rig.run("menu: File > Rename")
    assert menus.chosen == chosen


def test_a_namesake_that_is_read_anew_is_not_the_item_of_a_menu_that_is_slow_to_open(rig):
    menus = Menus(rig)
    twin = rig.ledger.window.button("Print", 500, 200)
    menus.bar.on_click = lambda: rig.later(0.8, menus.toggle)
    read = Look.frozen

    def misread(look):
        frozen = read(look)
        frozen._elements = {window: [] for window in frozen._elements}
        return frozen

    with patch.object(Look, "frozen", misread):
        rig.run("menu: File > Print")
    assert (menus.chosen, twin.clicks) == (["Print"], 0)
