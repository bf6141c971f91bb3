"""Lets the engine look at a moment of the timeline as it will look at the screen on replay."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from pydantic import TypeAdapter

from truehand.engine.locate.describe import Written
from truehand.engine.screen.view import View
from truehand.engine.spec.condition import AnyCondition, Condition
from truehand.engine.spec.target import Target
from truehand.model.geometry import Point, Rect
from truehand.model.ports import TextReader
from truehand.model.screen import Listing, Node, Window, WindowId, WindowKind
from truehand.model.windows import belongs_to, is_named, lineage
from truehand.observers.images import ImageFinder
from truehand.observers.sight import Look, Sight
from truehand.policies.scope import KnownWindows, Scope
from truehand.recorder.drafts import Draft
from truehand.recorder.timeline import Moment, Timeline
from truehand.recorder.wording import window_names

_OWN_NAME = (WindowKind.NORMAL, WindowKind.DOCK, WindowKind.DESKTOP)


class Playback:
    """Pictures go in `folder` until the job is saved."""

    def __init__(
        self, timeline: Timeline, reader: TextReader, folder: Path, sensitive: Sequence[str] = ()
    ) -> None:
        self.timeline, self.folder = timeline, folder
        self._reader, self._sensitive = reader, sensitive
        self._images = ImageFinder()
        self._conditions: TypeAdapter[Condition] = TypeAdapter(AnyCondition)
        self._looks: dict[Moment, Look] = {}
        self._names: dict[WindowId, str | None] = {}

    def look(self, moment: Moment) -> Look:
        if moment not in self._looks:
            sight, sign = Sight(self._reader, _PastTree(self.timeline, moment)), self.timeline.sign
            sight.images = self._images
            unread = [sign.clip(w.rect) for w in moment.windows if sign.overlaps(w.rect)] if sign else []
            self._looks[moment] = sight.look(moment.snapshot, unread)
        return self._looks[moment]

    def view(self, moment: Moment, name: str | None) -> View:
        at_start = self.timeline.moments[0].lasting
        named = {name: {key for key, each in self._names.items() if each == name}} if name else {}
        known = KnownWindows(at_start, named, opened=set(moment.lasting - at_start))
        return View(self.folder, self.look(moment), Scope(name=name, known=known))

    def view_before(self, draft: Draft) -> View:
        """What a run sees as it begins the step."""
        return self.view(self.timeline.before(draft.start), draft.scope)

    def target(self, written: Written) -> Target:
        return Target.model_validate(written, context={"base_dir": self.folder})

    def condition(self, written: Written) -> Condition:
        return self._conditions.validate_python(written, context={"base_dir": self.folder})

    def is_sensitive(self, moment: Moment, window: Window) -> bool:
        return belongs_to(moment.windows, window, self._sensitive)

    def owner(self, moment: Moment, window: Window) -> Window:
        """The main window that this one is a dialog or menu of."""
        root = lineage(moment.windows, window)[-1]
        if root.kind in _OWN_NAME:
            return root
        kin = [w for w in moment.windows if w.client == root.client and w.visible and w.kind in _OWN_NAME]
        return next((each for each in kin if each.focused), kin[0] if kin else root)

    def name_of(self, moment: Moment, window: Window) -> str | None:
        """What a step calls the window: something that it keeps throughout, and that no other has."""
        owner = self.owner(moment, window)
        if owner.id not in self._names:
            later = (each.window(owner.id) for each in self.timeline.moments if each.time >= moment.time)
            titles = list(dict.fromkeys([owner.title, *(each.title for each in later if each)]))
            rivals = [
                other
                for other in moment.windows
                if other.kind in (*_OWN_NAME, WindowKind.DIALOG) and self.owner(moment, other) != owner
            ]
            names = window_names(titles, owner.app)
            unique = (name for name in names if not any(is_named(other, [name]) for other in rivals))
            self._names[owner.id] = next(unique, names[0] if names else None)
        return self._names[owner.id]


class _PastTree:
    """The `Accessibility` port of one moment."""

    def __init__(self, timeline: Timeline, moment: Moment) -> None:
        self._timeline, self._moment = timeline, moment

    async def nodes(
        self, window: Window, *, fresh: bool = False, within: Rect | None = None
    ) -> Listing | None:
        nodes = self._timeline.nodes(window, self._moment.time)
        return None if nodes is None else Listing(nodes)

    async def focus(self, window: Window) -> Listing | None:
        nodes = await self.nodes(window)
        return nodes and nodes.focus()

    async def cells(self, table: Node, window: Window, within: Rect | None = None) -> Listing | None:
        nodes = await self.nodes(window)
        return nodes and nodes.cells(table, within)

    async def cell(self, table: Node, window: Window, row: int, column: int) -> Node | None:
        cells = await self.cells(table, window) or ()
        return next((each for each in cells if each.cell == (row, column)), None)

    async def refresh(self, node: Node, window: Window) -> Node | None:
        return next((each for each in await self.nodes(window) or () if each.ref == node.ref), None)

    async def on_top(self, node: Node, window: Window, at: Point) -> bool | None:
        return None

    async def invoke(self, node: Node) -> bool:
        return False
