"""Follows the states that the contract names, such as a field's value, from look to look."""

from __future__ import annotations

from dataclasses import replace

from truehand.engine.run.hold import ReadBack, hold
from truehand.engine.spec.condition import Reading
from truehand.goals.observing import Observation, observation_of, pane_id_of
from truehand.goals.planning.contract import (
    EVENTS,
    Contract,
    Part,
    State,
    filled,
    in_words,
    texts_of,
)
from truehand.goals.planning.forms import Forms
from truehand.goals.planning.history import History, Taken
from truehand.goals.run import GoalRun
from truehand.model.outcome import Status, Verification
from truehand.observers.sight import Look
from truehand.policies import proof
from truehand.policies.proof import Claim
from truehand.policies.templates import placeholders


class States:
    def __init__(self, run: GoalRun, history: History, contract: Contract, forms: Forms) -> None:
        self._run, self._history, self._contract, self._forms = run, history, contract, forms

    def forget_what_changes(self, taken: Taken) -> None:
        """A state that the input may have changed counts again only once it has been seen again."""
        shortcut = taken.activates and taken.do == "press"
        for part in self._contract.parts:
            own = part.state if not part.by else None
            for state in [*(part.form if part.status == "waiting" else ()), *filter(None, [own])]:
                if state.check.kind != "added" and (
                    state.is_target_of(taken) or (state.in_menu and shortcut)
                ):
                    state.last = None
                    if state is own:
                        part.reset("It has not been seen since it was last changed.")

    async def read(self, seen: Observation | None) -> None:
        if seen is None:
            return
        self._forms.note_additions(seen)
        for part in self._contract.parts:
            if part.kind in EVENTS and part.status != "waiting":
                continue
            for state in part.form:
                await self._update(state, seen)
            if part.state and not part.by:
                await self._update(part.state, seen)
                if part.state.showing and not part.state.holds and part.state.last:
                    part.reset(f"{part.state.last.seen}.")
                elif part.state.showing and not part.verdict:
                    await self._hold_state(part, part.state)

    async def _hold_state(self, part: Part, state: State) -> None:
        context = self._run.context

        async def read(look: Look | None) -> Reading:
            assert look
            return await self._read(state, await observation_of(context, look))

        held = await hold(context, Claim(context.hold), ReadBack(read), patience=0.0)
        reading, check = held.reading, filled(state.check, self._history.facts)
        read_back = Verification(False, reading.method, None, in_words(check), reading.seen)
        if (verdict := proof.of_state(held.finding, reading.seen, read_back)).status == Status.VERIFIED:
            part.verdict, part.objection = verdict, ""
            part.read = [*texts_of(check), *(element.text for element in reading.evidence)]

    async def _update(self, state: State, seen: Observation) -> None:
        reading = await self._read(state, seen)
        # Any other page lacks the value too, so that says nothing of the page that had it.
        elsewhere = state.holds and not reading.evidence and state.check.kind != "added"
        state.showing = reading.answer is not None and not (elsewhere and self._has_moved_on(state, seen))
        if state.showing:
            state.last = reading
            state.first_seen = len(self._history.actions) if state.first_seen is None else state.first_seen

    def _has_moved_on(self, state: State, seen: Observation) -> bool:
        was = state.last.evidence[0] if state.last and state.last.evidence else None
        window = was and was.window and seen.look.window(was.window.id)
        return not (was and window) or bool(
            was.text and was.text not in (e.text for e in seen.elements_in(window))
        )

    async def _read(self, state: State, seen: Observation) -> Reading:
        check = filled(state.check, self._history.facts)
        if unread := [n for n in placeholders(check.value) if n.isidentifier() and n not in self._run.goal]:
            return Reading(False, "ocr", f"nothing has been read under the name {unread[0]}")
        scope = replace(self._run.context.scope, name=check.window.strip() or self._run.context.scope.name)
        windows = [window for window in scope.members(seen.look.stack) if seen.scene.pane(pane_id_of(window))]
        acted = next((taken.client for taken in reversed(self._history.inputs) if taken.window), None)
        own = [window for window in windows if window.client == acted]
        reading = await self._forms.read(check, seen, own) if own else Reading(None, "ocr")
        if reading.answer is None and not (own and state.last):
            reading = await self._forms.read(check, seen, [w for w in windows if w not in own])
        return reading
