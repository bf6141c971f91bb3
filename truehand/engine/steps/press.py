"""`press`: one chord, or several in a row."""

from __future__ import annotations

from functools import partial
from typing import Annotated

from pydantic import AfterValidator, Field

from truehand.engine.guards import consent
from truehand.engine.guards.keys import caution
from truehand.engine.input.focus import keyboard_window
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet
from truehand.engine.run.judging import come_to_rest
from truehand.engine.spec.base import OneOrMany
from truehand.engine.spec.step import Step
from truehand.model.errors import BadInput
from truehand.model.keys import parse_chord
from truehand.model.screen import Window
from truehand.model.windows import real_id, window_name
from truehand.observers import inferred_windows
from truehand.observers.sight import Look
from truehand.policies.proof import Verdict
from truehand.policies.templates import placeholders


def _chord(text: str) -> str:
    if not placeholders(text):
        parse_chord(text)
    return text


class Press(Step, verb="press"):
    press: Annotated[OneOrMany[Annotated[str, AfterValidator(_chord)]], Field(min_length=1)]

    def summary(self) -> str:
        return f"press {', '.join(self.press)}"

    async def perform(self, context: StepContext) -> Verdict:
        try:
            chords = [parse_chord(text) for text in self.press]
        except ValueError as error:
            raise BadInput(f"{error}.") from None
        for index, keys in enumerate(chords):
            context.restart_clock()
            look, window = await context.prepare(partial(self._attempt, context, keys))
            if index + 1 < len(chords):
                await come_to_rest(context, look, window)
        return Verdict.sent(f"Pressed {', '.join(self.press)} once")

    async def _attempt(self, context: StepContext, keys: tuple[str, ...], look: Look) -> tuple[Look, Window]:
        window = await keyboard_window(context, look)
        why = await caution(context, look, window, keys)
        await context.clear(look, window, f"{self.summary()} in {window_name(window)}", why)
        if not await context.desk.caught_up(window, 0.5):
            raise NotYet(
                "busy", f"{window_name(window)} is not responding.", "Wait for it, or raise `timeout`."
            )
        await context.journal()
        last = await context.look()
        if [w.id for w in last.stack] != [w.id for w in look.stack] or await inferred_windows.intruded(
            look, last
        ):
            raise NotYet("moving", "A window opened or closed.", passing=True)
        await context.renew_baseline(last)
        await consent.review(context, last)
        await context.send(lambda: context.desk.desktop.input.chord(keys, into=real_id(window)))
        return look, window
