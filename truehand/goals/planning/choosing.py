"""A model's move as a case for the verifier: its element is found, and it is rated and recorded."""

from __future__ import annotations

import asyncio
import importlib
import re
from dataclasses import replace

from truehand.config import Configuration
from truehand.engine.guards import consent
from truehand.engine.run.endings import Refusal
from truehand.goals.models.replies import Move
from truehand.goals.planning.history import History
from truehand.goals.run import GoalRun
from truehand.goals.verifier import rate
from truehand.goals.verifier.case import Action, Case, Classifier, Item, Outline, Rating
from truehand.model.outcome import Json
from truehand.model.serial import to_json
from truehand.model.text import label_key, plain
from truehand.observers.controls.fusion import TICK_ROLES
from truehand.policies.templates import expand

_ID = re.compile(r"[ew]\d+")
_ON_WINDOWS = ("press", "focus", "close", "menu", "fill", "point")
_FIELDS = ("textbox", "combobox", "spinbutton", "slider")


class Chooser:
    def __init__(self, run: GoalRun, history: History) -> None:
        self._run, self._history = run, history
        self._classifier: Classifier | None = None
        self._recorded: Outline | None = None

    async def open(self) -> None:
        settings = self._run.context.settings
        if isinstance(settings, Configuration) and settings.verifier and self._classifier is None:
            learned = await asyncio.to_thread(importlib.import_module, "truehand.goals.learned")
            self._classifier = await asyncio.to_thread(
                learned.open_classifier, settings.verifier, settings.base_dir
            )

    def begin_turn(self, intent: str, outline: Outline | None = None, note: str = "") -> Json:
        turn: Json = {"sub_goal": intent, "candidates": [], "chosen": None, "step": None, "note": note}
        turn |= {"facts": list(self._history.facts.values()), "attempt": None}
        if outline is not None and outline != self._recorded:
            turn["scene"], self._recorded = to_json(outline), outline
        self._run.record.setdefault("turns", []).append(turn)
        return turn

    def case_of(self, move: Move, intent: str, now: Outline, shown: Outline) -> Case:
        """`shown` is what the model saw. A label that is not in view is left for its step to seek."""
        history, wanted = self._history, move.element.strip()
        element = _found(move.do, wanted, now, shown) if wanted else ""
        if element is None and not _ID.fullmatch(wanted) and move.do not in _ON_WINDOWS:
            focused = next((pane.id for pane in now.windows if pane.focused), "")
            element, now = wanted, replace(now, items=(*now.items, Item(wanted, wanted, window=focused)))
        text = move.text if move.do == "read" else expand(move.text, history.facts)
        if move.do == "drag":
            text = _found("drag", text.strip(), now, shown) or text
        action, confirm = Action(move.do, element or wanted, text), self._run.context.settings.guards.confirm
        return Case(
            history.goal, intent, now, action, history.attempts, tuple(history.facts.values()), confirm
        )

    async def rated(self, turn: Json, case: Case, why: str) -> tuple[Rating, Json]:
        rating = await rate(case, self._classifier)
        entry = {"action": to_json(case.action), "summary": case.action_text, "why": why[:300]}
        turn["candidates"].append(entry | {"rating": to_json(rating), "person": None})
        return rating, turn["candidates"][-1]

    async def ask(self, entry: Json, question: str, *, bound: bool) -> None:
        """A no ends the goal. If `bound`, the yes holds only while the screen shows what it does now."""
        context = self._run.context
        context.approved.clear()
        try:
            if bound:
                await consent.approve_ahead(context, await context.look(), question, None)
            else:
                await consent.approve(context, None, question)
        except Refusal as refusal:
            reason = refusal.verdict.reason or "approval_denied"
            entry["person"] = "denied" if reason == "approval_denied" else None
            advice = "Answer with `truehand approve ID` while it waits." if not entry["person"] else None
            raise Refusal(reason, refusal.verdict.message, advice) from None
        entry["person"] = "approved"


def refuse(entry: Json, why: str) -> str:
    entry["rating"] = to_json(Rating(True, False, True, 0.0, why))
    return why


def reasons_of(turn: Json) -> str:
    return " ".join(f"{each['summary']}: {each['rating']['reason']}" for each in turn["candidates"])


def _found(do: str, wanted: str, now: Outline, shown: Outline) -> str | None:
    """By its id, else by its label. An element gets a new id when it changes, so a stale one is followed."""
    if now.pane(wanted):
        return wanted
    if item := now.item(wanted):
        return item.window if do in _ON_WINDOWS else wanted
    if old := shown.item(wanted):
        key = (old.role, old.text, old.window)
        then, twins = ([i for i in each.items if (i.role, i.text, i.window) == key] for each in (shown, now))
        return twins[then.index(old)].id if len(twins) == len(then) else None
    titled = [pane.id for pane in now.windows if plain(wanted) in plain(f"{pane.title} {pane.app}")]
    titled.sort(key=lambda pane_id: bool((pane := now.pane(pane_id)) and pane.blocked))
    if do in _ON_WINDOWS:
        return next(iter(titled), None)
    usable = [pane.id for pane in now.windows if not pane.blocked or do in ("read", "choose_file")]
    items = [i for i in now.items if label_key(i.text) == label_key(wanted) and i.window in usable]
    items = [item for item in items if item.window == min((i.window for i in items), key=usable.index)]
    suited = {"type": _FIELDS, "select": (*_FIELDS, "tab", "radio", "listitem"), "read": _FIELDS}.get(do)
    suited = suited or (
        (*TICK_ROLES, "menuitem")
        if do in ("check", "uncheck")
        else ("button", "menuitem", "link", "tab", "menu")
    )
    items = [item for item in items if item.role in suited] or items
    if len(items) == 1:
        return items[0].id
    return None if items or do not in ("type", "scroll", "choose_file") else next(iter(titled), None)
