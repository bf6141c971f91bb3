"""A copy of one window's part of a program's tree. Each object is read again only when there is a doubt.

A doubt comes from an event, from a question, or from a neighbour: what has moved casts doubt on the places
of its children and of its siblings. So a change costs what it displaced, whatever the size of the tree.
"""

from __future__ import annotations

import asyncio
from collections.abc import Iterable, Sequence
from enum import IntFlag, auto

from truehand.model.geometry import Rect
from truehand.model.screen import CONTAINER_ROLES
from truehand.platforms.atspi import vocabulary as words
from truehand.platforms.atspi.crowds import CROWD, MOST_IN_VIEW, children_in_view
from truehand.platforms.atspi.entry import Entry, describe
from truehand.platforms.atspi.grid import Grid
from truehand.platforms.atspi.placement import Placement, embedded_placement, page_placement
from truehand.platforms.atspi.program import NOWHERE, Program

_MOST_OBJECTS = 20_000
DEEPEST = 120
_MOST_CELLS = 300
"""A table with more in view is read only on demand."""
_LEAVES = {"textbox", "terminal", "slider", "progressbar", "scrollbar"}
_OWN_FOCUS = {"textbox", "combobox", "button", "checkbox", "radio", "switch", "link", "slider"}
"""A current tab, row or sheet claims the focus even while the keyboard is elsewhere. These do not."""
_PAGE_ARRIVES, _PAGE_POLL = 2.0, 0.05


class Doubt(IntFlag):
    STATE = auto()
    FACTS = auto()
    PLACE = auto()
    CHILDREN = auto()
    """Which they are, and whether each still shows in its place."""
    DEEP = auto()
    """The same holds for all its descendants."""
    NEIGHBOURS = auto()
    """If it has come, gone or moved, so may its siblings and its parent."""

    WHERE = STATE | PLACE
    ITSELF = STATE | FACTS | PLACE
    ALL = STATE | FACTS | PLACE | CHILDREN


class Tree:
    def __init__(self, program: Program, roots: Sequence[str], placement: Placement, view: Rect) -> None:
        self.program, self.placement, self.view = program, placement, view
        self.roots = [Entry(path, view=view) for path in roots]
        self.entries = {root.path: root for root in self.roots}
        self.doubts: dict[Entry, Doubt] = {}
        self.reading: dict[Entry, Doubt] = {}
        self.focused: Entry | None = None
        """What had the keyboard when that was last heard or read."""
        self.version = 0
        """Goes up whenever the copy changes."""
        self._wholes: dict[str, Entry] = {}
        """A combo box by its text part, and a table by its cells."""
        self.distrust()

    @property
    def is_closed(self) -> bool:
        return not any(root.showing or root in self.doubts or root in self.reading for root in self.roots)

    def find(self, path: str) -> Entry | None:
        """The object, or the one that it is read as a part of."""
        whole = self._wholes.get(path)
        return self.entries.get(path) or (whole if whole and self.holds(whole) else None)

    def holds(self, entry: Entry) -> bool:
        return self.entries.get(entry.path) is entry

    def doubt(self, entries: Iterable[Entry], doubt: Doubt) -> None:
        for entry in entries:
            if self.holds(entry):
                self.doubts[entry] = self.doubts[entry] | doubt if entry in self.doubts else doubt

    def distrust(self) -> None:
        self._wholes.clear()
        self.doubt(self.roots, Doubt.ALL | Doubt.DEEP)

    def unsettled(self) -> set[Entry]:
        return self.reading.keys() | self.doubts.keys()

    def may_displace(self, entry: Entry) -> bool:
        return any(Doubt.NEIGHBOURS in each.get(entry, Doubt.STATE) for each in (self.doubts, self.reading))

    async def grid(self, table: Entry) -> Grid | None:
        return await Grid.of(self.program, table.path, table.placement, table.rect.clip(table.view))

    async def settle(self, entry: Entry) -> None:
        """Read what is in doubt about one object."""
        if (doubt := self.doubts.pop(entry, None)) is None:
            return
        facts, was_showing, was_at = entry.facts(), entry.showing, entry.rect
        if not was_showing:
            doubt |= Doubt.ALL
        self.reading[entry] = doubt
        try:
            await self._read(entry, doubt)
        except BaseException:
            self.doubt([entry], doubt | Doubt.ALL)
            raise
        finally:
            del self.reading[entry]
            self.version += entry.facts() != facts
            shifted = (entry.showing, entry.rect) != (was_showing, was_at)
            if shifted and Doubt.NEIGHBOURS in doubt and entry.parent:
                self.doubt([entry.parent], Doubt.WHERE | Doubt.CHILDREN | Doubt.NEIGHBOURS)

    async def _read(self, entry: Entry, doubt: Doubt) -> None:
        program, before = self.program, (entry.rect, entry.inside)
        if Doubt.STATE in doubt:
            entry.bits = await program.states(entry.path)
            in_popup = entry.parent is None
            entry.showing = program.shows(entry.bits, in_popup=in_popup) or await self._shows_unmarked(entry)
        if not entry.showing:
            self._adopt(entry, [])
            return
        if Doubt.FACTS in doubt:
            await describe(program, entry)
        if entry.text_part:
            self._wholes[entry.text_part] = entry
            entry.bits |= await program.states(entry.text_part) & (words.FOCUSED | words.EDITABLE)
        if entry.bits & words.FOCUSED and entry.role in _OWN_FOCUS and not entry.is_tool:
            self.focused = self.focused or entry
        if Doubt.PLACE in doubt:
            await self._place(entry)
        inside = entry.view_inside()
        moved = (entry.rect, inside) != before
        if Doubt.CHILDREN in doubt or (moved and (entry.crowded or not entry.inside.area)):
            self._adopt(entry, await self._child_paths(entry, inside))
        elif not moved:
            return
        entry.inside = inside
        for child in entry.children:
            child.view = inside
        self.doubt(entry.children, doubt & ~Doubt.NEIGHBOURS if Doubt.DEEP in doubt else Doubt.WHERE)

    async def _shows_unmarked(self, entry: Entry) -> bool:
        """Whether it lies in view, and is of a kind that its toolkit forgets to mark as showing.

        Firefox marks the controls in a page's panels, but not the panels. GTK's icon view marks an item once,
        when that is first asked for, which may be before it has been laid out.
        """
        program, parent = self.program, entry.parent
        if not (parent and entry.bits & words.VISIBLE):
            return False
        is_icon = parent.number == words.LAYERED_PANE and bool(entry.bits & words.SELECTABLE)
        if not (is_icon or (program.is_gecko and entry.in_page)):
            return False
        if not parent.placement.to_desktop(await program.extents(entry.path)).overlaps(entry.view):
            return False
        return is_icon or words.ROLES.get(await program.role(entry.path), "group") in CONTAINER_ROLES

    async def _place(self, entry: Entry) -> None:
        program, parent = self.program, entry.parent
        extents = await program.extents(entry.path)
        placement = parent.placement if parent else self.placement
        if entry.number == words.WEB_DOCUMENT and not entry.in_page:
            if program.is_gecko and not extents.area and entry.inside == NOWHERE:
                extents = await self._await_page(entry)
            # Chromium gives its own controls in scaled units, but the page in pixels.
            placement = page_placement(self.placement, extents, entry.view)
        elif parent and not entry.in_page:
            is_root = entry.number == words.ROOT_PANE
            placement = embedded_placement(self.placement, placement, extents, parent.rect, is_root=is_root)
        entry.placement, entry.rect = placement, placement.to_desktop(extents)
        if entry.in_page and entry.rect.area and parent:
            await self._find_scroller(entry, parent)

    async def _await_page(self, page: Entry) -> Rect:
        """Firefox collects each kind of fact once it is first asked for, and until then gives blanks."""
        await self.program.ask_everything(page.path)
        for _ in range(round(_PAGE_ARRIVES / _PAGE_POLL)):
            await asyncio.sleep(_PAGE_POLL)
            if (extents := await self.program.extents(page.path)).area:
                await asyncio.sleep(_PAGE_POLL)
                await describe(self.program, page)
                return extents
        return NOWHERE

    async def _find_scroller(self, entry: Entry, parent: Entry) -> None:
        for box in parent.lineage():
            if not box.in_page or box.scrolls:
                return
            if box.scrolls is None and box.rect.area and not box.rect.grown(2).encloses(entry.rect):
                box.scrolls = False  # Its other descendants need not ask too.
                try:
                    box.scrolls = await self.program.scrolls(box.path)
                except BaseException:
                    box.scrolls = None
                    raise
                self.doubt([box] if box.scrolls else [], Doubt.PLACE)

    async def _child_paths(self, entry: Entry, inside: Rect) -> list[str]:
        program, path = self.program, entry.path
        entry.opens = entry.role == "combobox" or (entry.role in ("menu", "menuitem") and self._opens(entry))
        entry.crowded = entry.cut = False
        if entry.role in _LEAVES or entry.opens or not inside.area:
            entry.cells = []
            return []
        if entry.role in ("table", "tree") and not entry.in_page and (grid := await self.grid(entry)):
            entry.crowded = True
            await self._read_cells(entry, grid)
            return [entry.editor] if entry.editor else []
        entry.cells = []
        count = await program.child_count(path)
        if count < CROWD:
            return await program.children(path) if count else []
        view = entry.placement.in_program(entry.rect.clip(entry.view))
        paths = await children_in_view(program, path, count, view)
        entry.crowded, entry.cut = True, len(paths) >= MOST_IN_VIEW
        return paths

    async def _read_cells(self, table: Entry, grid: Grid) -> None:
        lines = None if grid.is_spreadsheet else await grid.lines_in(grid.view)
        few = lines and len(lines[0]) * len(lines[1]) <= _MOST_CELLS
        cells = [cell for cell in await grid.read(*lines) if cell.rect.area] if lines and few else None
        for cell in table.cells or ():
            self._wholes.pop(cell.path, None)
        table.cells, table.size = cells, (grid.rows, grid.columns)
        self._wholes.update((cell.path, table) for cell in cells or ())

    def _adopt(self, entry: Entry, paths: Sequence[str]) -> None:
        if not (paths or entry.children) or not self.holds(entry):
            return
        line = {each.path for each in entry.lineage()}
        wanted = dict.fromkeys(path for path in paths if path not in line)
        for former in entry.children:
            if former.path not in wanted:
                self._drop(former)
        in_page, children = entry.in_page or entry.number == words.WEB_DOCUMENT, []
        for path in wanted:
            child = self.entries.get(path)
            if child and child.parent is not entry:
                if child.parent is None:
                    continue
                # It has moved here. Its former parent is not doubted: both might list it, and take turns.
                child.parent.children = [each for each in child.parent.children if each is not child]
                self._drop(child)
            elif child:
                children.append(child)
                continue
            if len(self.entries) >= _MOST_OBJECTS or len(line) >= DEEPEST:
                entry.cut = True
            else:
                children.append(self.entries.setdefault(path, Entry(path, entry, in_page)))
        entry.children = children

    def _drop(self, entry: Entry) -> None:
        for each in entry.walk():
            if self.holds(each):
                del self.entries[each.path]
            self.doubts.pop(each, None)

    def _opens(self, entry: Entry) -> bool:
        """GTK 3 calls the item that opens a menu a menu; elsewhere a menu is the popup under such an item."""
        is_the_popup = len(self.roots) == 1 and entry.rect.area > 0.6 * self.view.area
        return not entry.in_page and not is_the_popup
