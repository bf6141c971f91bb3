"""Which parts of a tree to doubt: from what its program announces, and from what it does not."""

from __future__ import annotations

from dataclasses import dataclass

from truehand.platforms.atspi import vocabulary as words
from truehand.platforms.atspi.entry import Entry
from truehand.platforms.atspi.program import each
from truehand.platforms.atspi.tree import DEEPEST, Doubt, Tree

_WITNESSES = 8
_MOST_STRANGERS = 100
_ITSELF = Doubt.ITSELF | Doubt.NEIGHBOURS
_WITH_CHILDREN = Doubt.ALL | Doubt.NEIGHBOURS
_SCROLLING = (words.SCROLL_PANE, words.VIEWPORT, words.WEB_DOCUMENT)


@dataclass(frozen=True, slots=True)
class Event:
    path: str
    kind: str
    state: str = ""
    on: bool = False

    @property
    def rearranges(self) -> bool:
        return self.kind in ("ChildrenChanged", "SelectionChanged") or self.state in (
            "showing",
            "visible",
            "expanded",
        )


class Changes:
    """Events wait here for the next question, or a restless program could keep a reading from ending."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._events: dict[Event, None] = {}
        self._focus: str | None = None
        """Where the focus was announced to be, until that is applied."""
        self._announced: str | None = None
        self._let_go = False
        """Whether the last holder has given it up. Only then is a tool bar's button believed."""
        self.new_focus: tuple[str, Entry] | None = None
        """An object that took the focus before it was in the copy, and its nearest ancestor there."""
        self._turn = 0

    def hear(self, event: Event) -> None:
        self._events[event] = None
        if event.state != "focused":
            return
        entry = self._tree.find(event.path)
        is_tool, lays_out = bool(entry and entry.is_tool), bool(entry and not entry.role and entry.children)
        if not event.on:
            self._let_go |= not is_tool and self._announced in (None, event.path)
        elif not lays_out and (self._let_go or not is_tool):
            self._focus = self._announced = event.path
            self._let_go = is_tool

    async def apply(self) -> None:
        tree = self._tree
        await tree.program.states(
            tree.roots[0].path
        )  # The round trip brings in events that are on their way.
        events, focus = list(self._events), self._focus
        strangers = {event.path for event in events if not tree.find(event.path) and _brings(event)}
        hosts = dict.fromkeys(strangers, tree.roots[0])
        if len(strangers) <= _MOST_STRANGERS:
            found = zip(strangers, await each(map(self._host, strangers)), strict=True)
            hosts = {path: host for path, host in found if host}
        if focus in hosts and hosts[focus].role in ("table", "tree"):
            edits = words.ROLES.get(await tree.program.role(focus)) in ("textbox", "combobox")
            hosts[focus].editor = focus if edits else None
        # Nothing is awaited from here on, so no event is lost to a cancellation.
        if len(strangers) > _MOST_STRANGERS:
            tree.doubt(tree.roots, Doubt.WHERE | Doubt.CHILDREN | Doubt.DEEP)
        tree.doubt(hosts.values(), _WITH_CHILDREN)
        for event in events:
            self._events.pop(event, None)
            if entry := tree.find(event.path):
                self._doubt(entry, event)
        if focus and focus == self._focus:
            host = hosts.get(focus)
            in_table = host if host and host.role == "table" and not host.editor else None
            tree.focused, self._focus = tree.find(focus) or in_table, None
            self.new_focus = (focus, host) if host else None

    async def check_witnesses(self) -> None:
        """Scrolling is often not announced. So ask a leaf of all that scrolls, and others in turn."""
        tree, self._turn = self._tree, self._turn + 1
        settled = [entry for entry in tree.entries.values() if entry.showing and entry not in tree.doubts]
        leaves = [entry for entry in settled if not entry.children]
        stride = 1 + len(leaves) // _WITNESSES
        witnesses = leaves[self._turn % stride :: stride]
        for box in (e for e in settled if e.scrolls or e.crowded or e.number in _SCROLLING):
            inside = [e for e in box.walk() if e.showing and e.role != "scrollbar" and not e.children]
            witnesses += inside[len(inside) // 2 :][:1]
        tables = [entry for entry in settled if entry.cells]
        for table, same in zip(tables, await each(map(self._same_cells, tables)), strict=True):
            tree.doubt([] if same else [table], Doubt.CHILDREN)
        tree.doubt(witnesses, Doubt.PLACE | Doubt.NEIGHBOURS)

    async def _same_cells(self, table: Entry) -> bool:
        """Qt announces neither that a table has scrolled nor that it has other contents."""
        body = [cell for cell in table.cells or () if cell.role == "cell"]
        if not body or not (grid := await self._tree.grid(table)) or (grid.rows, grid.columns) != table.size:
            return False
        samples = (body[0], body[-self._turn % len(body)])
        again = await each(grid.cell(cell.row, cell.column) for cell in samples)
        return again == list(samples)

    async def _host(self, path: str) -> Entry | None:
        """The nearest ancestor in the copy. None for an object of another window."""
        for _ in range(DEEPEST):
            if not (parent := await self._tree.program.parent(path)):
                break
            if host := self._tree.find(path := parent):
                return host
        return None

    def _doubt(self, entry: Entry, event: Event) -> None:
        tree = self._tree
        if event.rearranges or (event.path != entry.path and entry.crowded):
            tree.doubt([entry], _WITH_CHILDREN)
        elif event.kind in ("StateChanged", "PropertyChange", "TextChanged"):
            tree.doubt([entry], _ITSELF)
        else:
            tree.doubt([entry], _WITH_CHILDREN | Doubt.DEEP)
        if event.kind == "TextChanged":  # A browser tells of a run of text through the element round it.
            tree.doubt((child for child in entry.children if child.number == words.STATIC), _ITSELF)


def _brings(event: Event) -> bool:
    """Whether an event of an object that is not in the copy may mean that it belongs there."""
    return event.kind == "SelectionChanged" or (event.on and event.state in ("showing", "visible", "focused"))
