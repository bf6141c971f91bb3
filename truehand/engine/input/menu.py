"""Walks down a menu to one item, and leaves no menu open, whatever comes of it."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise

from truehand.engine.input import pointer
from truehand.engine.input.pointer import Aim, Aimer, Finder
from truehand.engine.locate import menus
from truehand.engine.locate.menus import Opening
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet, Refusal, StepEnded
from truehand.engine.run.hold import leave_target
from truehand.engine.run.judging import come_to_rest
from truehand.engine.run.trace import now
from truehand.engine.screen.view import View
from truehand.engine.spec.target import Target
from truehand.model.outcome import Status
from truehand.model.screen import Element, Window, WindowKind
from truehand.model.windows import real_id
from truehand.observers.controls.menu_marks import ends_in_arrow
from truehand.observers.sight import Look
from truehand.policies.proof import Verdict

_OPENS_ON_HOVER = 0.8
_FILLS_IN = 1.5
"""An open menu gets this long to add or enable an item. After that, waiting does not help."""
_CLOSES, _ESCAPE_TAKES = 0.7, 1.5
_MOST_LISTED = 40
_HAMBURGER = Target(text="☰")

Test = Callable[[View], Awaitable[object]]


class MenuWalk:
    def __init__(self, context: StepContext, path: Sequence[Target], name: str) -> None:
        self._context, self._path, self._name = context, path, name
        self._openings: list[Opening] = []
        self._shown: list[Element] = []
        """An item of each menu that has been seen to be open."""
        self._lacking_since: float | None = None
        self._clicked_bar: Aim | None = None
        self._behind_button = False

    async def run(self) -> Verdict:
        try:
            aim = await self._walk()
        except StepEnded as ended:
            if not self._context.dry_run:
                await self._tidy_up(ended.verdict)
            raise
        return await self._after_choosing(aim)

    async def _walk(self) -> Aim:
        context, path = self._context, self._path
        find: Finder = partial(menus.first_item, target=path[0])
        if await context.prepare(self._is_behind_button):
            self._behind_button = True
            await self._open(partial(menus.first_item, target=_HAMBURGER), "the menu button", path[0])
            find = partial(self._openings[-1].find, target=path[0])
        for target, following in pairwise(path):
            await self._open(find, target.describe(), following)
            find = partial(self._openings[-1].find, target=following)
        aimer = Aimer(context, find, "choose", self._name)

        async def attempt(look: Look) -> Aim:
            aim = await aimer.approach(await self._locate(aimer, look))
            await pointer.click(context, aim)
            return aim

        return await context.prepare(attempt)

    async def _is_behind_button(self, look: Look) -> bool:
        """Whether the first item must be sought behind a hamburger button."""
        context, view = self._context, self._context.view(look)
        open_menus = menus.menu_windows(view)
        try:
            first = await menus.first_item(view, self._path[0])
        except NotYet as why:
            if why.reason in ("not_found", "covered") and open_menus:
                await self._give_up_soon(why, await menus.items_of(look, open_menus[0]))
            return why.reason == "not_found" and bool(await menus.hamburgers(view))
        if open_menus and first.window not in open_menus and not context.dry_run:
            # It would swallow the first click.
            await context.take_turn()
            await self._escape(look, open_menus[0], counts=False)
            raise NotYet("covered", "Another menu is open.", "Close it first.")
        return False

    async def _open(self, find: Finder, name: str, following: Target) -> None:
        context = self._context
        aimer = Aimer(context, find, "open", name if self._openings else f"{name}, for {self._name},")
        opening: Opening | None = None

        async def opened(view: View) -> bool:
            assert opening is not None
            if opening.windows(view):
                return True
            with suppress(NotYet):
                return bool(await opening.find(view, following))
            return False

        async def attempt(look: Look) -> Opening:
            nonlocal opening
            if opening and await opened(context.view(look)):
                return opening
            aim = await self._locate(aimer, look)
            opening = opening or Opening(aim.element, look)
            in_menu = bool(self._openings) or aim.window.kind == WindowKind.MENU
            aim = await aimer.approach(aim)
            if await self._within(_OPENS_ON_HOVER if in_menu else 0.0, opened):
                return opening
            if in_menu and not await self._leads_on(aim):
                message = f"{name} has no further menu, so it has no {following.describe()}."
                await self._give_up_soon(NotYet("not_found", message), [])
            await pointer.click(context, aim := await aimer.approach(aim))
            if not in_menu and menus.is_in_bar(aim.element):
                self._clicked_bar = aim
            return opening

        self._openings.append(await context.prepare(attempt))
        self._lacking_since = None
        context.restart_clock()

    async def _leads_on(self, aim: Aim) -> bool:
        """Some submenus open only on a click, but a click on any other item would carry it out."""
        if aim.element.role == "menu" or (row := menus.rest_of_row(aim.element)) is None:
            return True
        return ends_in_arrow(aim.look.frame, aim.look.pixels(row))

    async def _locate(self, aimer: Aimer, look: Look) -> Aim:
        view = self._context.view(look)
        try:
            aim = await aimer.locate(look)
        except NotYet as why:
            if why.reason in ("not_found", "disabled") and (items := await self._items(view)):
                await self._give_up_soon(why, items)
            raise
        if self._openings or aim.window.kind == WindowKind.MENU:
            self._shown.append(aim.element)
        return aim

    async def _items(self, view: View) -> list[Element]:
        if self._openings:
            return await self._openings[-1].items(view)
        windows = menus.menu_windows(view)
        return await menus.items_of(view.look, windows[0]) if windows else []

    async def _give_up_soon(self, why: NotYet, items: Sequence[Element]) -> None:
        """Always raises."""
        self._shown += items[:1]
        lack = f"The menu has no {self._wanted().describe()}." if why.reason != "disabled" else why.message
        message = f"{lack} Its items are {_listed(items)}." if items else why.message
        reason = "disabled" if why.reason == "disabled" else "not_found"
        look_began = self._context.run.last_seen[0].time if self._context.run.last_seen else now()
        self._lacking_since = self._lacking_since or now()
        if look_began - self._lacking_since >= _FILLS_IN and not self._context.dry_run:
            raise Refusal(reason, message, why.suggestion if reason == "disabled" else None)
        raise NotYet(reason, message, candidates=items)

    def _wanted(self) -> Target:
        return self._path[max(0, len(self._openings) - self._behind_button)]

    async def _after_choosing(self, aim: Aim) -> Verdict:
        """A menu's own words must not pass for what the step expects, so nothing is judged while it shows."""
        context, done = self._context, f"Chose {self._name} once"

        def further(view: View) -> list[Window]:
            return [window for window in menus.menu_windows(view) if _hangs_from(window, aim)]

        async def closed(view: View) -> bool:
            return not await self._is_open(view)

        async def over(view: View) -> bool:
            return await closed(view) or bool(further(view))

        if not self._shown:
            await come_to_rest(context, aim.look, aim.window)
        await self._within(_CLOSES, over)
        view = context.view(await context.look())
        if (self._shown or menus.is_in_bar(aim.element)) and await menus.still_shows(view.look, aim.element):
            items = await menus.items_of(view.look, further(view)[0]) if further(view) else []
            if items := items or ([] if self._shown else await Opening(aim.element, aim.look).items(view)):
                self._shown += items[:1]
                await self._close()
                message = f"{self._name} is a menu, and no command. Its items are {_listed(items)}."
                return Verdict(Status.FAILED, message, "not_found", "Add one of them to the path.")
        if await closed(view):
            return Verdict.sent(done)
        await leave_target(context, view.look)  # A page's menu may show for as long as the pointer is on it.
        await self._within(_CLOSES, closed)
        row = view.look.pixels(aim.element.rect.grown(8 * aim.element.rect.height, 0))

        async def alive(view: View) -> bool:
            return await closed(view) or bool(view.look.frame.changes_since(aim.look.frame, row))

        # Some menus stay for a tick. A program that is only stuck could take Escape for its next dialog.
        if await self._within(context.timeout, alive) and await self._close():
            return Verdict.sent(done)
        advice = "It may have happened: look before you repeat it."
        return Verdict(Status.UNVERIFIED, f"{done}, but the menu stayed open.", "still_open", advice)

    async def _tidy_up(self, verdict: Verdict) -> None:
        context, sent = self._context, self._context.trace.input_sent
        if self._openings:
            with suppress(NotYet):
                self._shown += (await self._openings[-1].items(context.view(await context.look())))[:1]
        if self._shown and await self._close() and sent and verdict.status == Status.REFUSED:
            context.trace.left_as_found()
            message = f"{verdict.message} Chose nothing, and closed the menu."
            raise StepEnded(Verdict(Status.FAILED, message, verdict.reason, verdict.suggestion))

    async def _close(self) -> bool:
        """An open menu holds the pointer and the keyboard, and would stop the next job."""
        context, bar = self._context, self._clicked_bar

        async def closed(view: View) -> bool:
            return not await self._is_open(view)

        async def count(view: View) -> int:
            return len(menus.menu_windows(view)) + len(await self._showing(view.look))

        with suppress(NotYet, Refusal):
            await context.take_turn()
            if bar and self._openings[0].windows(context.view(await context.look())):
                # Escape would leave the keyboard in the bar, where the next letters are commands.
                await pointer.click(context, bar)
                await self._within(_ESCAPE_TAKES, closed)
            for _ in range(len(self._path) + 2):
                view = context.view(await context.look())
                if not (showing := await self._showing(view.look)) or showing[-1].window is None:
                    break
                were = await count(view)

                async def fewer(view: View, were: int = were) -> bool:
                    return await count(view) < were

                await self._escape(view.look, showing[-1].window, counts=context.sent)
                if not await self._within(_ESCAPE_TAKES, fewer):
                    context.pointer_rests_in(showing[-1].window)  # A page's menu may go with the pointer.
                    await leave_target(context, await context.look())
                    return await self._within(_ESCAPE_TAKES, closed)
        return await closed(context.view(await context.look()))

    async def _escape(self, look: Look, menu: Window, *, counts: bool) -> None:
        context = self._context
        await context.send(
            partial(context.desk.desktop.input.chord, ("escape",), into=real_id(menu)), counts=counts
        )
        await come_to_rest(context, look, menu)

    async def _showing(self, look: Look) -> list[Element]:
        distinct = {(item.text, item.rect): item for item in self._shown}
        return [item for item in distinct.values() if await menus.still_shows(look, item)]

    async def _is_open(self, view: View) -> bool:
        return bool(await self._showing(view.look))

    async def _within(self, seconds: float, test: Test) -> bool:
        context, limit = self._context, now() + seconds
        while True:
            look, late = await context.look(), now() >= limit
            if await test(context.view(look)):
                return True
            if late:
                return False
            await context.desk.stream.after(look.snapshot, min(0.2, max(0.01, limit - now())))


def _hangs_from(menu: Window, aim: Aim) -> bool:
    """Beside the item's row, or under it in a bar."""
    item = aim.element.rect
    if aim.window.kind == WindowKind.MENU:
        stack = [window.id for window in aim.look.stack]
        above = menu.id not in stack or stack.index(menu.id) < stack.index(aim.window.id)
        return above and menu.id != aim.window.id and menu.rect.y <= item.center.y <= menu.rect.bottom
    return menu.rect.grown(2 * item.height).overlaps(item)


def _listed(items: Sequence[Element]) -> str:
    return ", ".join(f'"{item.text}"' for item in items[:_MOST_LISTED])
