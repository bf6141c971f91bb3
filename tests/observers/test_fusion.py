"""One element for one control, which keeps its id when the tree arrives."""

from truehand.model.geometry import Rect
from truehand.model.screen import Element, Node, Window
from truehand.observers.controls.fusion import fuse
from truehand.policies.same_element import is_same

AREA = Rect(0, 0, 400, 200)
WINDOW = Window(1, "Editor", "editor", 1, AREA, AREA)


def line(text, x, y):
    return Element(text, Rect(x, y, 8 * len(text), 12), 1.0, "ocr", WINDOW)


def fused(lines, nodes):
    return fuse(WINDOW, lines, nodes, lambda _: True)


def test_a_tab_and_its_link_are_one_element():
    tab = Node("tab", "tab", "Orders", Rect(0, 0, 90, 30))
    link = Node("link", "link", "Orders", Rect(10, 5, 70, 20), parent="tab")
    (element,) = fused([read := line("Orders", 20, 9)], [tab, link])
    assert (element.text, element.role) == ("Orders", "tab") and is_same(read, element)


def test_the_letter_on_a_button_is_that_button():
    (element,) = fused([read := line("B", 12, 9)], [Node("b", "button", "Bold", Rect(0, 0, 30, 30))])
    assert (element.text, element.parts[0].text) == ("Bold", "B") and is_same(read, element)


def test_a_wrapped_button_is_one_label_but_an_item_and_its_shortcut_are_two():
    button = Node("b", "button", "Approve all", Rect(0, 0, 80, 40))
    item = Node("i", "menuitem", "Open Ctrl+O", Rect(0, 100, 200, 20))
    lines = [line("Approve", 12, 5), line("all", 28, 20), line("Open", 5, 104), line("Ctrl+O", 140, 104)]
    read = [element.text for element in fused(lines, [button, item]) if element.source != "accessibility"]
    assert read == ["Approve all", "Open", "Ctrl+O"]


def test_texts_far_apart_are_not_one_though_the_tree_runs_them_together():
    run = Node("r", "label", "$90.00Discount-$9.00", Rect(0, 0, 300, 40))
    lines = [line("$90.00", 250, 2), line("Discount", 0, 26), line("-$9.00", 250, 26)]
    assert [element.text for element in fused(lines, [run])] == ["$90.00", "Discount", "-$9.00"]


def test_another_text_or_another_control_in_the_same_place_is_another_element():
    old, new = ([Node(ref, "button", "Pay", Rect(0, 0, 80, 30))] for ref in "ab")
    assert not is_same(line("Pay", 20, 9), line("Undo", 20, 9))
    assert not is_same(*fused([line("Pay", 20, 9)], old), *fused([line("Pay", 20, 9)], new))


def test_a_label_does_not_get_the_state_of_a_neighbour_that_the_tree_puts_in_its_place():
    grid = Node("g", "checkbox", "Grid", Rect(0, 0, 90, 20))
    rulers = Node("r", "checkbox", "Rulers", Rect(0, 20, 90, 20), frozenset(["checked"]))
    assert fused([line("Grid", 20, 24)], [grid, rulers])[0].node is None
