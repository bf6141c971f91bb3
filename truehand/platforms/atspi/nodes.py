"""Turns a tree into the controls that a person would name: no layout boxes, and sentences kept whole."""

from __future__ import annotations

from dataclasses import replace

from truehand.model.geometry import Rect
from truehand.model.screen import CONTAINER_ROLES, Listing, Node, name_in_words
from truehand.platforms.atspi import vocabulary as words
from truehand.platforms.atspi.entry import Entry
from truehand.platforms.atspi.grid import Cell
from truehand.platforms.atspi.tree import Tree

PART = "#"
"""In a `ref`, it goes before the name of a part that has no lasting object of its own."""
_NEED_A_NAME = {"label", "image"}
_NAMED_UNSEEN = {"document", "dialog", "alert", "status", *CONTAINER_ROLES}
"""Any other control shows its name, so a label inside it with that name is the same text."""


def nodes_of(tree: Tree, only: Entry | None = None) -> Listing:
    """What is in doubt is left out, and wherever it could be is unread. `only` keeps to one object's line."""
    nodes: list[Node] = []
    sheets: list[Node] = []
    unread: list[Rect] = []
    unsettled, line = tree.unsettled(), {entry.path for entry in only.lineage()} if only else None

    def add(entries: list[Entry], parent: Node | None) -> None:
        runs = [entry for entry in entries if entry.number in (None, words.STATIC)]
        # A sentence is given whole or not at all.
        broken = unsettled and any(part in unsettled for run in runs for part in run.walk())
        doubtful = {e for e in entries if e in unsettled}.union(runs if broken else ())
        unread.extend(entry.view for entry in doubtful)
        for entry in _with_whole_sentences([e for e in entries if e not in doubtful]):
            if line and entry.path not in line:
                continue
            unread.extend([entry.inside] if entry.cut else [])
            if not (node := _node(tree, entry, parent)):
                add(entry.children, parent)
                continue
            nodes.append(node)
            nodes.extend(cell_node(node, cell) for cell in entry.cells or () if not line)
            sheets.extend([node] if entry.cells is None else [])
            page = _page_of(entry, node)
            nodes.extend([page] if page else [])
            add(entry.children, page or node)

    # The window itself is not one of its controls.
    root = tree.roots[0]
    is_top_level = len(tree.roots) == 1 and root.role in (None, "dialog", "alert") and root not in unsettled
    add(root.children if is_top_level else tree.roots, None)
    return Listing(nodes, (rect for rect in dict.fromkeys(unread) if rect.area), sheets)


def cell_node(table: Node, cell: Cell) -> Node:
    ref, states = f"{table.ref}{PART}{cell.row},{cell.column}", words.states_of(cell.bits, 0)
    return Node(ref, cell.role, cell.text, cell.rect, states, None, table.ref, (cell.row, cell.column))


def _node(tree: Tree, entry: Entry, parent: Node | None) -> Node | None:
    rect, name = entry.rect.clip(entry.view), name_in_words(entry.role, entry.name)
    role = "menuitem" if entry.role == "menu" and entry.opens else entry.role
    if entry.number == words.LAYERED_PANE and (tab := _current_tab_beside(entry)):
        role, name = "tabpanel", tab.name.strip()
    if role is None or min(rect.width, rect.height) <= tree.placement.scale * 1.5:
        return None
    wrapper = role == "label" and any(child.showing for child in entry.children)
    echo = role == "label" and parent and name == parent.name and parent.role not in _NAMED_UNSEEN
    # A panel that was entered without showing itself may be scrolled out of sight.
    unseen = tree.program.is_gecko and not any(each.bits & words.SHOWING for each in entry.walk())
    if wrapper or echo or unseen or (role in _NEED_A_NAME and not name):
        return None
    ref, states = tree.program.name + entry.path, words.states_of(entry.bits, entry.number or 0)
    if role == "textbox" and entry.bits & words.MULTI_LINE:
        states |= {"multiline"}  # Rich text in a page is a plain section that can be edited.
    if role == "tab" and "focused" in states and not entry.in_page:
        states |= {"selected"}  # Qt 5 marks its open tab in no other way.
    return Node(ref, role, name, rect, states, entry.value, parent.ref if parent else None, entry.cell)


def _page_of(entry: Entry, tab: Node) -> Node | None:
    """GTK 3 hangs a page's contents under its tab."""
    if entry.number != words.PAGE_TAB or entry.in_page:
        return None
    parts = [child.rect.clip(child.view) for child in entry.children if child.showing]
    if not (outside := [rect for rect in parts if rect.area and not tab.rect.contains(rect.center)]):
        return None
    return Node(f"{tab.ref}{PART}page", "tabpanel", tab.name, Rect.around(outside), parent=tab.parent)


def _current_tab_beside(stack: Entry) -> Entry | None:
    """Qt puts a stack of pages beside their tab bar."""
    bars = [e for e in stack.parent.children if e.number == words.PAGE_TAB_LIST] if stack.parent else []
    tabs = (tab for bar in bars if bar.showing for tab in bar.children if tab.role == "tab")
    return next((tab for tab in tabs if tab.bits & (words.SELECTED | words.FOCUSED)), None)


def _with_whole_sentences(entries: list[Entry]) -> list[Entry]:
    """A browser splits "Not <b>saved</b>" in two, and the second part alone would say the opposite."""
    joined: list[Entry] = []
    for entry in _inline(entries):
        last = joined[-1] if joined else None
        if last and last.number == entry.number == words.STATIC and _continues(last.rect, entry.rect):
            joined[-1] = replace(last, name=last.name + entry.name, rect=Rect.around([last.rect, entry.rect]))
        else:
            joined.append(entry)
    return joined


def _inline(entries: list[Entry]) -> list[Entry]:
    """The showing ones, with styled spans replaced by the text in them."""
    flat = []
    for entry in entries:
        if entry.showing:
            flat += _inline(entry.children) if entry.number == words.STATIC and entry.children else [entry]
    return flat


def _continues(before: Rect, after: Rect) -> bool:
    """On the same line with no gap, or wrapped to the start of the next."""
    line = min(before.height, after.height)
    if after.y < before.bottom - line / 2:
        return after.x - before.right <= line / 2 and after.right > before.x
    return after.y - before.bottom <= line / 2 and after.x <= before.x + 1
