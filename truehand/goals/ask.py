"""`ask`: a model interprets what was read. It can hold a step back, and never verifies one alone."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from truehand.engine.screen.view import View
from truehand.engine.spec.base import Text
from truehand.engine.spec.condition import Condition, Reading
from truehand.engine.spec.settings import Settings
from truehand.model.errors import TruehandError
from truehand.policies.labels import has_part
from truehand.policies.layout import reading_order

if TYPE_CHECKING:
    from truehand.goals.models.client import Model

_LONGEST_READING = 1000


class Ask(Condition, keys=["ask"]):
    ask: Text
    window: Text | None = None

    def describe(self) -> str:
        return f'a model saying yes to "{self.ask}"'

    async def check(self, view: View, previous: Reading | None) -> Reading:
        from truehand.goals.models.client import model_for

        view, settings, redactor = view.named(self.window), view.settings, view.redactor
        if not isinstance(settings, Settings) or redactor is None:
            return Reading(None, "model", "only a step may ask a model")
        model, earlier = (previous and previous.memory) or (None, None)
        try:
            model = model or model_for(settings, redactor)
            if model is None:
                return Reading(None, "model", "no model is configured; see docs/goals.md")
            await model.open()
            shown = [e for e in reading_order(await view.elements()) if e.source != "accessibility"]
            lines = redactor.texts(view.look, shown)
            if previous and lines == earlier:
                return previous
            return replace(await self._interpret(model, lines), memory=(model, lines))
        except TruehandError as error:
            return Reading(None, "model", error.message.rstrip("."), memory=(model, None))

    async def _interpret(self, model: Model, lines: list[str]) -> Reading:
        from truehand.goals.models.replies import Answer

        said = await model.ask(Answer, {"question": self.ask, "lines": lines})
        raw = ", ".join(f'"{line}"' for line in lines)[:_LONGEST_READING]
        account = f'the model {model.name} says {said.answer} to "{self.ask}"'
        if said.answer == "yes" and not (said.quote.strip() and has_part(" ".join(lines), said.quote)):
            return Reading(None, "model", f"{account}, but quotes nothing that was read (read: {raw})")
        quoting = f', quoting "{said.quote}"' if said.answer == "yes" else ""
        answer = {"yes": True, "no": False}.get(said.answer)
        return Reading(answer, "model", f"{account}{quoting} (read: {raw})")
