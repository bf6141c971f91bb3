"""Has the engine's proof core judge the events that the contract names. Nothing here decides what is true."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from truehand.engine.run.complaints import complaint
from truehand.engine.run.inputs import programs_of
from truehand.engine.run.judging import await_condition
from truehand.engine.run.watch import Watch
from truehand.engine.spec.condition import Condition, Reading
from truehand.goals.everyday.documents import rows_of
from truehand.goals.observing import Observation, pane_id_of
from truehand.goals.planning import leftovers, rivals
from truehand.goals.planning.contract import (
    EVENTS,
    FILES,
    MESSAGES,
    Contract,
    Part,
    State,
    filled,
    texts_of,
    written,
)
from truehand.goals.planning.coverage import submits
from truehand.goals.planning.forms import Forms
from truehand.goals.planning.gate import Gate
from truehand.goals.planning.history import History, Taken, new_items
from truehand.goals.run import GoalRun
from truehand.goals.verifier.rules import backs_out
from truehand.goals.words import names, quotes, shares, words_of
from truehand.model.errors import BadInput
from truehand.model.outcome import Json, Status
from truehand.model.screen import Element, Window, WindowKind
from truehand.model.text import label_key, plain
from truehand.observers.controls.fusion import is_field
from truehand.policies import proof
from truehand.policies.proof import Verdict
from truehand.policies.window_names import fit
from truehand.policies.wording import complains

_CONTROLS = ("button", "menu", "menuitem", "tab")
_MOST_ANSWERS = 4
_GLANCE = 0.5
"""Seconds between two looks while a sending action's answer is awaited."""
_AS_RELEASED = re.compile(r"(?i)\b(?:success\w*|thanks?|sent|paid|received|completed|confirmed)\b|成功|已")
"""What `confirmed` means in a plan of the first release's form, whose model quotes no line."""


class Evidence:
    def __init__(self, run: GoalRun, history: History, contract: Contract, forms: Forms, gate: Gate) -> None:
        self._run, self._history, self._contract = run, history, contract
        self._forms, self._gate = forms, gate

    def written(self, part: Part) -> Json:
        if part.own:
            return part.own.model_dump(mode="json", by_alias=True, exclude_unset=True)
        return written(filled(part.check, self._history.facts), self._contract.request)

    async def arm(self, seen: Observation | None, *, keep: bool = False) -> None:
        """Read each event's baseline. With `keep`, a dialog may be covering what an older one has seen."""
        for part in self._contract.waiting([kind for kind in EVENTS if kind != "confirmed"]):
            await self._run.permit({"wait": self.written(part)})
            watch = await self._watch(part.own or self._condition(self.written(part)), seen)
            if not (keep and part.watch and watch.first and watch.first.answer is not False):
                part.watch = watch

    async def judge(self, seen: Observation | None) -> None:
        """Whatever has come true since the last input, if that input may answer for it."""
        taken = next(reversed(self._history.inputs), None)
        if taken is None:
            return
        if taken.before and seen and taken.activates:
            taken.complaint = await complaint(taken.before.look, seen.look, self._programs(taken))
            taken.complaint = taken.complaint or _marked_invalid(taken, seen)
        for part in self._contract.parts:
            answered_on_the_way = part.status == "answered" and part.by in taken.chain[:-1]
            if part.kind in EVENTS and (part.status == "waiting" or answered_on_the_way):
                await self._judge_event(part, taken, seen)
            elif part.by is taken and taken.complaint and part.kind in (*MESSAGES, "gone"):
                part.reset(f'The program says "{taken.complaint}".')

    async def await_answer(self, taken: Taken, observe: Callable[[], Awaitable[Observation | None]]) -> None:
        """A program may take its time over what it is sent. A dialog or a complaint ends the wait."""
        deadline = asyncio.get_running_loop().time() + self._run.context.timeout
        while self._contract.waiting(EVENTS) and asyncio.get_running_loop().time() < deadline:
            opened = taken.after and taken.before and _new_dialog(taken, taken.after)
            if opened or taken.complaint or any(part.by is taken for part in self._contract.parts):
                return
            await asyncio.sleep(_GLANCE)
            taken.after = await observe()

    async def confirm(self, quoted: Sequence[str]) -> None:
        """The model chooses among the program's own lines, and can add none."""
        for part in (part for part in self._contract.parts if part.status == "answered" and part.by):
            assert part.by
            chosen = [line for line in self._lines_after(part.by) if any(_is(line, q) for q in quoted)]
            if not self._contract.by_clause:
                verbs = [*words_of(part.by.label)[:1], *words_of(self._run.goal)[:1]]
                past = [rf"\b{re.escape(word.rstrip('e'))}ed\b" for word in verbs]
                pattern = "|".join([_AS_RELEASED.pattern, *past])
                chosen += [line for line in part.answers if re.search(pattern, line)]
            for line in chosen:
                if verdict := part.answers.get(line) or await self._prove_line(line, part.by, part):
                    part.verdict, part.read = verdict, [*part.read, line]
                    part.answers = {line: verdict}
                    break
            else:
                part.reset(f"None of the program's new lines confirms it: {_listed(list(part.answers))}.")

    def answer(self, name: str, taken: Taken) -> None:
        """After a `read`, whose step has had its own verdict."""
        parts, text = [p for p in self._contract.parts if p.kind == "answer"], self._history.facts[name]
        for part in [p for p in parts if label_key(p.check.target.strip("{}")) == label_key(name)] or (
            parts if len(parts) == 1 and not parts[0].check.target.strip() else []
        ):
            window = taken.window
            if not text.strip() or any(plain(text) == plain(each) for each in self._history.typed):
                part.reset(f'"{text}" is empty or was typed, and is not the program\'s answer.')
            elif leftovers.is_stale(text, taken, self._history):
                part.reset(f'"{text}" was there before the program was given anything to answer.')
            elif why := rivals.other_cell(self._contract.request, part, taken, text, self._history):
                part.reset(why)
            elif window and taken.before and (not part.check.window or fit(part.check.window, window)):
                message = f'The answer is "{text}", read in "{window.title}"'
                part.verdict = proof.of_state(proof.at_once(True), message, taken.result.verification)
                part.by, part.read = taken, [text]

    async def recheck(self, seen: Observation | None) -> None:
        """At the end: a file must still be as it was proven, and what had gone must not be back."""
        for part in (p for p in self._contract.parts if p.verdict and p.kind in (*FILES, "gone")):
            view = self._run.context.view(seen.look if seen else None)
            reading = await Watch(self._condition(self.written(part)), self._run.context.scope).read(view)
            why = reading.seen if reading.answer is False else await self._lacks(part)
            if why:
                part.reset(f"It did not last: {why}.")

    async def _judge_event(self, part: Part, taken: Taken, seen: Observation | None) -> None:
        if part.kind == "confirmed":
            lines = self._lines_after(taken, seen) if taken.activates else []
            if lines and not (why := self._objection(part, taken, seen, lines)):
                proven = {line: await self._prove_line(line, taken, part) for line in lines[:_MOST_ANSWERS]}
                if answers := {line: verdict for line, verdict in proven.items() if verdict}:
                    part.answers = answers
                    self._credit(part, taken)
            elif lines and taken.sends:
                part.objection = why or ""
            return
        context, watch = self._run.context, part.watch
        if watch is None or not (watch.first and watch.first.answer is False):
            if watch and watch.first and watch.first.answer and taken.sends:
                part.objection = f"It was true already before {taken.attempt.action}, so it proves nothing."
            return
        if not (reading := await watch.read(context.view(seen.look if seen else None))).answer:
            return
        why = await self._not_an_answer(part, reading, taken, seen)
        why = why or self._objection(part, taken, seen, [element.text for element in reading.evidence])
        verdict = None if why else await self._held(watch, taken)
        why = why or (verdict.message if verdict and not verdict.status.good else await self._lacks(part))
        if why:
            part.objection = why
            return
        part.verdict = verdict
        self._credit(part, taken)
        if part.kind == "file":
            part.read += await self._contents(part)

    def _credit(self, part: Part, taken: Taken) -> None:
        """The states that the form had go with what was sent, and the program may now clear them."""
        facts, states = self._history.facts, [state.check for state in part.form]
        checks = [*states, *([] if part.own else [part.check])]
        part.by, part.objection = taken, ""
        part.read = [text for check in checks for text in texts_of(filled(check, facts))]
        for other in self._contract.parts:
            if (
                other.state
                and other.verdict
                and not other.by
                and self._client_of(other.state) == taken.client
            ):
                other.by = taken
            for state in (
                other.form if other is not part and other.status == "waiting" and taken.sends else ()
            ):
                state.last = None
        if taken.sends:
            self._forms.sent(taken)

    def _objection(
        self, part: Part, taken: Taken, seen: Observation | None, said: Sequence[str]
    ) -> str | None:
        if taken.complaint and part.kind not in (*FILES, "own"):
            return f'The program says "{taken.complaint}".'
        if part.kind in (*MESSAGES, "gone") and seen and _asks(taken, seen, part):
            return "The program is still asking a question."
        if part.kind in MESSAGES and seen and (button := _next_button(taken, seen)):
            return f'The program shows the values again with "{button}", so they may not have been sent yet.'
        for other in (p for p in self._contract.parts if p.by is taken and p is not part):
            # One answer cannot stand for two rows, nor for two different things that the goal asks.
            apart = other.check == part.check or bool(
                other.covers and not set(other.covers) & set(part.covers)
            )
            same_sort = other.binding == part.binding and {other.kind, part.kind} <= set(MESSAGES)
            if same_sort and apart:
                return f"{taken.attempt.action} has been counted for another part."
        if part.kind in (*MESSAGES, "gone") and (why := self._gate.unasked(part, taken, said)):
            return why
        return self._gate.fault_in(part, taken)

    async def _not_an_answer(
        self, part: Part, reading: Reading, taken: Taken, seen: Observation | None
    ) -> str | None:
        if not taken.activates and part.kind not in ("own", "window", *FILES):
            return f"It came with {taken.attempt.action}, which asks nothing of the program."
        if part.kind == "window" and not taken.activates and taken.do != "launch":
            return f"It came with {taken.attempt.action}, which opens nothing."
        is_text = part.kind in MESSAGES or (part.own and "ocr" in reading.method and part.own.replayable)
        whys = [await self._not_a_message(part, e, taken, seen) for e in reading.evidence if is_text and seen]
        return whys[0] if whys and all(whys) else None

    async def _not_a_message(
        self, part: Part, element: Element, taken: Taken, seen: Observation
    ) -> str | None:
        window, text = element.window, element.text
        if window is None or element.source == "window":
            return None
        if window.kind == WindowKind.MENU or seen.is_file_dialog(window):
            return f'"{text}" is only listed in a menu or a file dialog.'
        nodes = await seen.look.nodes(window) or ()
        in_field = any(is_field(node) and node.rect.contains(element.rect.center) for node in nodes)
        typed = any(quotes(each, text) or quotes(text, each) for each in self._history.typed)
        if part.own:
            own_words = typed and not taken.activates and not quotes(self._run.goal, text)
            return f'"{text}" is text that was typed.' if own_words else None
        if not part.check.window and not programs_of(seen.look.stack, window) & self._programs(taken):
            return f'"{text}" is in another program than the one that was acted on.'
        if in_field and typed:
            return f'"{text}" is text that was typed, and not the program\'s answer.'
        if element.role in _CONTROLS:
            return f'"{text}" is the label of a {element.role}, and no message.'
        return f'"{text}" is a question or a complaint.' if "?" in plain(text) or complains(text) else None

    def _lines_after(self, taken: Taken, seen: Observation | None = None) -> list[str]:
        """The likeliest confirmations first."""
        seen = seen or taken.after
        if not (taken.before and seen):
            return []
        programs, lines = self._programs(taken), dict[str, tuple[bool, bool]]()
        for item in new_items(taken.before.scene, seen.scene):
            window = seen.window(item.window)
            own = (
                window and programs_of(seen.look.stack, window) & programs and not seen.is_file_dialog(window)
            )
            if own and item.role not in _CONTROLS and words_of(item.text) and "?" not in plain(item.text):
                lines[item.text] = (
                    item.role not in ("alert", "heading"),
                    not shares(item.text, self._run.goal),
                )
        echoes = {label_key(each) for each in self._history.typed}
        wanted = (line for line in lines if label_key(line) not in echoes and not complains(line))
        return sorted(wanted, key=lambda line: lines[line])

    async def _prove_line(self, line: str, taken: Taken, part: Part) -> Verdict | None:
        within = {"window": part.check.window} if part.check.window.strip() else {}
        if taken is not self._history.inputs[-1] or taken.before is None:
            return None
        watch = await self._watch(self._condition({"text": line, **within}), taken.before)
        watch.since = taken.before.look.time
        verdict = await self._held(watch, taken) if watch.first and watch.first.answer is False else None
        return verdict if verdict and verdict.status == Status.VERIFIED else None

    async def _held(self, watch: Watch, taken: Taken) -> Verdict:
        context, action = self._run.context, taken.attempt.action
        clicked = taken.do in ("click", "double_click", "point") and taken.window and taken.after
        context.pointer_rests_in(taken.window if clicked else None)
        patience = context.timeout if not watch.condition.needs_desktop else 0.0
        return await await_condition(
            context, watch, f"Did {action}", programs=self._programs(taken), patience=patience
        )

    async def _lacks(self, part: Part) -> str | None:
        check = filled(part.check, self._history.facts)
        if part.kind != "file" or not check.value.strip():
            return None
        has_it = quotes(" ".join(await self._contents(part)), check.value)
        return None if has_it else f'{check.target} does not contain "{check.value}"'

    async def _contents(self, part: Part) -> list[str]:
        path = self._contract.request.path(filled(part.check, self._history.facts).target)
        with suppress(BadInput):
            return [cell for row in await asyncio.to_thread(rows_of, path) for cell in row]
        return []

    async def _watch(self, condition: Condition, seen: Observation | None) -> Watch:
        context = self._run.context
        if condition.needs_desktop and seen is None:
            _ = context.desk
        watch = Watch(condition, context.scope, proving=True)
        await watch.read(context.view(seen.look if seen else None))
        return watch

    def _condition(self, raw: Json) -> Condition:
        condition = self._run.parse({"wait": raw}).awaited
        assert condition is not None
        return condition

    @staticmethod
    def _programs(taken: Taken) -> frozenset[int]:
        return programs_of(taken.before.look.stack if taken.before else (), taken.window)

    @staticmethod
    def _client_of(state: State) -> int | None:
        return next((e.window.client for e in (state.last.evidence if state.last else ()) if e.window), None)


def _is(line: str, quote: str) -> bool:
    return label_key(line) == label_key(quote)


def _listed(lines: Sequence[str]) -> str:
    return ", ".join(f'"{line}"' for line in lines)


def _new_dialog(taken: Taken, seen: Observation) -> Window | None:
    known = taken.chain[0].before
    opened = (w for w in seen.seen.windows if known and not known.look.window(w.id))
    return next((window for window in opened if window.kind == WindowKind.DIALOG), None)


def _marked_invalid(taken: Taken, seen: Observation) -> str | None:
    """A field that must be filled in is also invalid once a form has been accepted and cleared."""
    sent = {entry.label: entry.value for entry in taken.form if entry.label}
    panes = {pane_id_of(window) for window in seen.seen.windows if window.client == taken.client}
    fields = [item for item in seen.scene.items if item.window in panes and item.role]
    typed = {entry.value for entry in taken.form if entry.value.strip() and entry.options is None}
    held_back = taken.sends and any(item.value in typed for item in fields)
    for item in (item for item in fields if "invalid" in item.states):
        if (item.text in sent or item.value in typed) and (item.value or held_back):
            return f"{item.text.rstrip(':： ') or 'A field'} is invalid"
    return None


def _next_button(taken: Taken, seen: Observation) -> str | None:
    """A page that repeats a form's values in its place, and offers to send them, is a preview."""
    pane, form = (
        taken.case.pane,
        {e.label: e.value for e in taken.form if e.kind == "field" and e.value.strip()},
    )
    own = [item for item in seen.scene.items if pane and item.window == pane.id]
    if not taken.before or any(i.text in form and (not i.role or "editable" in i.states) for i in own):
        return None
    new = new_items(taken.before.scene, seen.scene)
    buttons = (i.text for i in own if i.role == "button" and (i in new or i.text == taken.label))
    offers = (label for label in buttons if submits(label) or names(taken.label, label))
    return next(offers, None) if any(quotes(i.text, value) for i in new for value in form.values()) else None


def _asks(taken: Taken, seen: Observation, part: Part) -> bool:
    """A new way out means that nothing is final yet. A row also goes when a page with a question comes."""
    before = taken.chain[0].before
    new = new_items(before.scene, seen.scene) if before else []
    if part.kind == "gone" and any("?" in plain(item.text) for item in new):
        return True
    return any(backs_out(item.text) and label_key(item.text) not in ("close", "关闭") for item in new)
