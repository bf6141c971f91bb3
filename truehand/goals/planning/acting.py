"""Takes one move through the verifier and the gate, runs it as a step, and has its effects judged."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from truehand.engine.run.endings import Refusal
from truehand.goals.everyday.forms import fill_form
from truehand.goals.models import vision
from truehand.goals.models.replies import Move
from truehand.goals.observing import Observation, observe
from truehand.goals.planning.actions import step_for
from truehand.goals.planning.choosing import Chooser, reasons_of, refuse
from truehand.goals.planning.contract import EVENTS, FILES, Contract
from truehand.goals.planning.evidence import Evidence
from truehand.goals.planning.forms import CELL, Forms
from truehand.goals.planning.gate import LASTING, Gate
from truehand.goals.planning.history import SETTING, History, Taken, differs
from truehand.goals.planning.states import States
from truehand.goals.run import GoalRun
from truehand.goals.verifier.case import THRESHOLD, Attempt, Case, Outline, Rating
from truehand.goals.verifier.rules import activates, label_of
from truehand.model.errors import BadInput
from truehand.model.outcome import Json, Status, StepResult
from truehand.model.screen import WindowKind
from truehand.model.serial import to_json

_FINAL = (
    *("approval_denied", "approval_expired", "approval_outdated", "outside_hours", "too_many_steps"),
    *("display_unavailable", "fail_if"),
)
_REGION = 120
_LATE_LOOKS, _PAUSE = 3, 0.7
"""For an element that the last action is still bringing up."""
_WAIT = 3.0
_ADVICE = {
    "ambiguous": "Name it by its id.",
    "exists": 'Choose another name, or give the effect "overwrite" if the goal asks for that.',
}


class Actor:
    def __init__(self, run: GoalRun, history: History, contract: Contract, chooser: Chooser) -> None:
        self._run, self._history, self._contract, self._chooser = run, history, contract, chooser
        forms = Forms(run, history)
        self._gate = Gate(history, contract, forms)
        self.evidence = Evidence(run, history, contract, forms, self._gate)
        self._states = States(run, history, contract, forms)
        self.seen: Observation | None = None
        """None where there is no desktop, which a goal about files does without."""
        self._doubted: set[str] = set()

    @property
    def outline(self) -> Outline:
        return self.seen.scene if self.seen else Outline()

    async def observe(self) -> Observation | None:
        self.seen = await observe(self._run.context) if self._run.context.run.desk else None
        if self.outline not in self._history.screens[-1:]:
            self._history.screens.append(self.outline)
        await self.evidence.judge(self.seen)
        await self._states.read(self.seen)
        return self.seen

    async def come_to_rest(self) -> None:
        """So that the model is not shown a page that is still loading."""
        last = next(reversed(self._history.actions), None)
        for _ in range(_LATE_LOOKS if self.seen and last and (last.activates or last.do == "launch") else 0):
            earlier = self.outline
            await asyncio.sleep(_PAUSE)
            await self.observe()
            if not differs(earlier, self.outline):
                return

    async def close_menus(self) -> None:
        """One that was opened to look at a tick would keep the person's pointer and keyboard."""
        known = self._history.screens[0]
        for pane in [
            each for each in self.outline.windows if each.kind == "menu" and not known.pane(each.id)
        ]:
            window = self.seen.window(pane.id) if self.seen else None
            if self.seen and window and (await self._run.context.look()).window(window.id):
                await self._run.do({"press": "escape", "window": self.seen.name_of(window)})

    async def take(self, alternatives: Sequence[Move], intent: str, shown: Outline) -> bool:
        """The first of them that passes. If it comes to nothing, the history's note says why."""
        await self._bring_up(alternatives[0], intent, shown)
        cases = [self._chooser.case_of(move, intent, self.outline, shown) for move in alternatives]
        turn = self._chooser.begin_turn(intent, cases[0].scene)
        for index, (move, case) in enumerate(zip(alternatives, cases, strict=True)):
            rating, entry = await self._chooser.rated(turn, case, move.why)
            if rating.confidence and (taken := await self._cleared(move, case, rating, entry)):
                turn["chosen"] = index
                return await self._act(taken, turn)
        old = shown.item(alternatives[0].element)
        changed = f" It was {old}, which has changed or gone." if old and not cases[0].item else ""
        turn["note"] = f"Refused, and nothing after it was done. {reasons_of(turn)}{changed}"
        self._history.note = turn["note"]
        return False

    async def _bring_up(self, move: Move, intent: str, shown: Outline) -> None:
        """Waits for its element, and raises its window, or what that uncovers would pass for its doing."""
        case = self._chooser.case_of(move, intent, self.outline, shown)
        last = next(reversed(self._history.actions), None)
        may_come = last and last.activates and last.after is self.seen and not CELL.fullmatch(move.element)
        for _ in range(_LATE_LOOKS if may_come and move.element else 0):
            if self.outline.item(case.action.element) or self.outline.pane(case.action.element):
                break
            await asyncio.sleep(_PAUSE)
            await self.observe()
            case = self._chooser.case_of(move, intent, self.outline, shown)
        pane = case.pane if move.do not in ("launch", "files", "focus", "wait", "read") else None
        window = self.seen.window(pane.id) if self.seen and pane and not pane.blocked else None
        focused = self.seen.look.focused() if self.seen else None
        in_menu = window and any(
            w.kind == WindowKind.MENU for w in (self.seen.seen.windows if self.seen else ())
        )
        if (
            window
            and window.kind == WindowKind.NORMAL
            and window.id >= 0
            and window != focused
            and not in_menu
        ):
            await self._run.do({"focus": window.title or window.app})
            await self.observe()

    async def _cleared(self, move: Move, case: Case, rating: Rating, entry: Json) -> Taken | None:
        try:
            step, lasting = await step_for(self._run, self._contract.request, case, self.seen, move.effect)
        except BadInput as error:
            refuse(entry, error.message)
            return None
        on_screen = self.seen and case.pane and move.do not in ("launch", "files", "wait")
        window = self.seen.window(case.pane.id) if self.seen and case.pane and on_screen else None
        taken = Taken(case, step, lasting, move.effect, label_of(case), window, self.seen)
        taken.activates = activates(case) or move.effect in LASTING
        doubts = [rating.reason] if rating.confidence <= THRESHOLD else []
        remarks: list[str] = []
        if taken.activates:
            found = await self._gate.inspect(taken, rating.caution)
            if taken.sends and found.missing:
                for part in self._contract.waiting(EVENTS)[:1]:
                    part.objection = f"The form was not sent. {' '.join(found.missing)}"
                refuse(entry, f"It would send the form, which is not ready. {' '.join(found.missing)}")
                return None
            if taken.sends:
                doubts, remarks = [*doubts, *found.doubts], self._gate.remarks(taken)
        asks_anyway = taken.effect in LASTING or bool(rating.caution)
        doubts, remarks = (doubts, remarks) if asks_anyway else ([*doubts, *remarks], [])
        if doubts and (key := f"{case.action_text} {doubts}") not in self._doubted:
            self._doubted.add(key)
            for part in self._contract.waiting(EVENTS)[:1] if taken.sends else ():
                part.objection = f"The form was not sent. {' '.join(doubts)}"
            entry["rating"] = to_json(
                replace(
                    rating,
                    confidence=min(rating.confidence, 0.6),
                    reason=f"{' '.join(doubts)} Mend that, or propose it again to have a person decide.",
                )
            )
            return None
        if doubts or remarks or (asks_anyway and not self._gate.was_allowed(taken, rating.caution)):
            question = self._gate.question(taken, [*filter(None, [rating.caution]), *doubts, *remarks])
            await self._chooser.ask(entry, question, bound=bool(window) and taken.activates)
        taken.approved = asks_anyway or bool(entry["person"] and taken.sends)
        if rating.caution or taken.effect in ("pay", "delete", "overwrite"):
            taken.step = step | {"irreversible": True}
        return taken

    async def _act(self, taken: Taken, turn: Json) -> bool:
        run, history, case, do = self._run, self._history, taken.case, taken.do
        if do in ("describe", "wait"):
            turn["note"] = history.note = await (self._describe(case) if do == "describe" else self._wait())
            return do == "wait"
        if do != "read":
            await self.evidence.arm(self.seen, keep=taken.follows is not None)
        item, text = case.item, case.action.text
        entered = (
            {item.text if item else f"caret {len(history.actions)}": text} if do in ("type", "select") else {}
        )
        if do == "fill":
            filled = await fill_form(run, taken.step)
            taken.result, entered, taken.step = filled.result, filled.values, filled.step
        else:
            taken.result = await run.do(taken.step | ({"approved": True} if taken.approved else {}))
        result, verified = taken.result, taken.result.status == Status.VERIFIED
        taken.entered = entered if text and result.status != Status.REFUSED else {}
        taken.attempt = Attempt(
            case.action_text, result.status.value, result.input_sent, False, do in SETTING, taken.sends
        )
        if do in ("type", "select"):
            taken.attempt = replace(taken.attempt, entered=text, into=item.text if item else "")
        history.actions.append(taken)
        if result.input_sent:
            self._states.forget_what_changes(taken)
        if do == "choose_file" and taken.went_well:
            folder = self._contract.request.path(text).parent
            history.folders[folder] = await asyncio.to_thread(_files_in, folder)
        if do == "read" and verified:
            name = taken.step["as"]
            history.facts[name] = run.context.run.stored[name]
            self.evidence.answer(name, taken)
        taken.after = await self.observe()
        writes = not taken.label or taken.do in ("menu", "choose_file")
        if result.input_sent and taken.sends:
            await self.evidence.await_answer(taken, self.observe)
        elif result.input_sent and taken.activates and writes and self._contract.waiting(FILES):
            await asyncio.sleep(_PAUSE)
            await self.evidence.judge(self.seen)
        credited = any(part.by is taken for part in self._contract.parts)
        shows = differs(taken.before.scene, self.outline) if taken.before else False
        changed = shows or credited or (verified and result.input_sent)
        taken.attempt = replace(taken.attempt, changed=changed)
        told = result.message.partition("; nothing has checked")[0].rstrip(".")
        quiet = taken.activates and result.input_sent and not changed and taken.went_well
        taken.message = f"{told}." + (" Nothing changed." if quiet else "")
        taken.message += f' The program says "{taken.complaint}".' if taken.complaint else ""
        turn |= {"step": result.path, "attempt": to_json(taken.attempt), "note": taken.message}
        if result.reason in _FINAL:
            raise Refusal(result.reason or "", result.message, result.suggestion)
        stuck = taken.sends and result.input_sent and (taken.complaint or not changed)
        if not taken.went_well or stuck:
            advice = "" if taken.went_well else _advice(result)
            history.note = " ".join(filter(None, [taken.message, advice, "Nothing after it was done."]))
        return taken.went_well and not stuck

    async def _wait(self) -> str:
        await asyncio.sleep(_WAIT)
        await self.observe()
        return ""

    async def _describe(self, case: Case) -> str:
        model, seen = self._run.model, self.seen
        element = seen.seen.elements.get(case.action.element) if seen else None
        if not (seen and element and model and model.settings.vision):
            return "`describe` needs an element that shows, and a model with `vision: true`."
        picture = await asyncio.to_thread(seen.picture, marked=False)
        things = await vision.describe(model, picture, element.rect.grown(_REGION))
        said = f"Round {case.action.element}: {', '.join(things) or 'nothing sure'}."
        self._history.impressions.append(said)
        return said


def _files_in(folder: Path) -> list[str]:
    with suppress(OSError):
        return sorted(each.name for each in folder.iterdir() if each.is_file() and each.name[0] != ".")
    return []


def _advice(result: StepResult) -> str:
    """A step's own advice is for those who write jobs, and a model has none of the keys that it names."""
    own = result.suggestion or ""
    return _ADVICE.get(result.reason or "", "" if re.search("[`{]", own) else own)
