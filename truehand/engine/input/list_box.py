"""Lists that are always open, in which one row or several are chosen."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from truehand.engine.input import form
from truehand.engine.input.pointer import Aimer
from truehand.engine.input.read_back import already, chosen_verdict, read_back
from truehand.engine.locate.choose import choose, missing
from truehand.engine.locate.content import Content
from truehand.engine.locate.match import find_all, only_controls
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet
from truehand.engine.run.judging import come_to_rest
from truehand.engine.screen.view import View
from truehand.engine.spec.condition import Reading
from truehand.engine.spec.target import Target
from truehand.model.screen import Element, Node
from truehand.observers.sight import Look
from truehand.policies.proof import Verdict

ROW_ROLES = ("listitem", "treeitem", "cell", "row")
_JUST_THOSE = "just those"


class ListBox:
    def __init__(self, context: StepContext, options: Sequence[Target], holder: Element | None) -> None:
        """`holder` is the list, if the step names it."""
        self._context, self._options, self._holder = context, options, holder
        self._names = ", ".join(option.describe() for option in options)

    async def pick(self) -> Verdict:
        """Leaves these rows selected, and no other."""
        context = self._context

        async def rows_of(look: Look) -> list[Element]:
            return [await self._find(option, context.view(look)) for option in self._options]

        rows = await context.prepare(rows_of)
        read = partial(_chosen, rows)
        if (state := await read(await context.look())).text == _JUST_THOSE:
            verdict = already(f"Only {self._names} selected already.", state, _JUST_THOSE)
        else:
            await self._click_each(rows)
            if state.text is None:
                return Verdict.sent(f"Clicked {self._names} once each")
            finding, state = await read_back(context, read, _JUST_THOSE.__eq__)
            verdict = chosen_verdict(finding, _JUST_THOSE, state, f"Chose {self._names}")

        async def again(view: View) -> Reading:
            text = (await read(view.look)).text
            return Reading(
                None if text is None else text == _JUST_THOSE, "accessibility", f"the list now has {text}"
            )

        if verdict.status.good:
            form.remember(context, None, self._holder or rows[0], again, provisional=True)
        return verdict

    async def _click_each(self, rows: Sequence[Element]) -> None:
        """In most lists a plain click drops the rest. In some it toggles, as one with Ctrl does in all."""
        context = self._context
        await self._click(self._options[0], adding=False)
        for option, row in zip(self._options, rows, strict=True):
            selected = await _is_selected(await context.look(), row)
            if selected is False or (selected is None and row is not rows[0]):
                await self._click(option, adding=True)
        for other in await _others(await context.look(), rows):
            await self._click(Target(text=other.name), adding=True)

    async def _click(self, option: Target, *, adding: bool) -> None:
        context, desktop = self._context, self._context.desk.desktop
        aimer = Aimer(context, partial(self._find, option), "select", option.describe())
        holding = (desktop.select_all or ("ctrl",))[:1] if adding else ()

        async def attempt(look: Look) -> None:
            aim = await aimer.approach(await aimer.locate(look))
            click = partial(desktop.input.click, aim.point, holding=holding, over=aim.over)
            await context.send(click, on=aim.element)
            await come_to_rest(context, aim.look, aim.window)

        context.restart_clock()
        await context.prepare(attempt)

    async def _find(self, option: Target, view: View) -> Element:
        found, holder = await find_all(view, option), self._holder
        if not found:
            raise await missing(view, option)
        if holder and not (found := [e for e in found if holder.rect.contains(e.rect.center)]):
            raise NotYet("not_found", f'{option.describe()} is not in view in the list "{holder.text}".')
        return choose(view, option, only_controls(found))


async def _chosen(rows: Sequence[Element], look: Look) -> Content:
    states = [await _is_selected(look, row) for row in rows]
    if None in states:
        return Content(None, "image")
    amiss = [f"{row.text} not selected" for row, state in zip(rows, states, strict=True) if not state]
    amiss += [f"{other.name} selected too" for other in await _others(look, rows)]
    return Content(", ".join(amiss) or _JUST_THOSE, "accessibility")


async def _is_selected(look: Look, row: Element) -> bool | None:
    tree = look.sight.accessibility
    if not (tree and row.window and row.node and row.node.role in ROW_ROLES):
        return None
    node = await tree.refresh(row.node, row.window)
    return "selected" in node.states if node and node.name == row.node.name else None


async def _others(look: Look, rows: Sequence[Element]) -> list[Node]:
    """The selected rows in view that were not asked for."""
    first, window = rows[0].node, rows[0].window
    if first is None or window is None:
        return []
    own = [row.node for row in rows if row.node]
    lines = {node.cell[0] for node in own if node.cell}
    siblings = [
        node
        for node in await look.nodes(window) or ()
        if (node.parent, node.role) == (first.parent, first.role)
        and all(node.ref != each.ref for each in own)
        and not (node.cell and first.cell and (node.cell[0] in lines or node.cell[1] != first.cell[1]))
    ]
    return [node for node in siblings if await _is_selected(look, replace(rows[0], node=node))]
