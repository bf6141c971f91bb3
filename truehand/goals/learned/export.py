"""From a journal to examples, without what is secret or sensitive."""

from __future__ import annotations

import asyncio
import re
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from functools import partial

from truehand.config import Configuration
from truehand.engine.guards.redaction import Redactor
from truehand.engine.guards.secrets import lookup, secrets_in
from truehand.engine.screen.inspect import survey_picture
from truehand.goals.learned.examples import Example
from truehand.goals.learned.harvest import Harvester
from truehand.goals.learned.synthetic import wrong_actions
from truehand.goals.records import cases_in
from truehand.journal.history import History
from truehand.model.errors import BadInput
from truehand.model.outcome import Outcome
from truehand.model.ports import TextReader
from truehand.model.serial import to_json
from truehand.model.text import squeezed
from truehand.model.windows import DASHBOARD_TITLE

_PAGE = 200
_REPEATS_READ = 5
"""Runs of one job that ended alike. A job on a schedule would otherwise drown out the rest."""
_CREDENTIAL = re.compile(r"(?i)pass(?:word|wort|phrase|code)|\bpin\b|secret|token|api.?key|密[码碼钥]|口令")


async def examples_from(
    history: History, configuration: Configuration, reader: TextReader, *, synthetic: bool = True
) -> tuple[list[Example], Counter[str]]:
    """With a count of what was left out, by reason."""
    harvester = Harvester(configuration, partial(survey_picture, reader=reader))
    censor = await asyncio.to_thread(Censor, configuration)
    found: dict[object, Example] = {}
    alike = Counter[object]()
    async for outcome in _outcomes(history):
        if outcome.dry_run or outcome.trigger == "popup":
            continue
        course = (outcome.job, *((step.summary, step.status, step.reason) for step in outcome.steps))
        alike[course] += 1
        if alike[course] > _REPEATS_READ:
            harvester.left_out["runs that repeat others"] += 1
            continue
        examples = [] if _enters_a_credential(outcome) else await harvester.examples_in(outcome)
        if _enters_a_credential(outcome) or any(map(censor.objects_to, examples)):
            harvester.left_out["runs with a secret or a sensitive window"] += 1
            continue
        for example in examples:
            found.setdefault((example.case, example.feasible, example.reasonable), example)
    real = list(found.values())[::-1]
    return real + (wrong_actions(real) if synthetic else []), harvester.left_out


async def _outcomes(history: History) -> AsyncIterator[Outcome]:
    before = None
    while page := await history.outcomes(before=before, limit=_PAGE):
        for outcome in page:
            yield outcome
        before = page[-1].run_id


def _enters_a_credential(outcome: Outcome) -> bool:
    """One that is written out in a job or a goal is in the journal as it was written."""
    for step in outcome.steps:
        if step.action in ("type", "fill", "goal") and _CREDENTIAL.search(f"{step.summary} {step.message}"):
            return True
        cases = cases_in(step.details) if step.action == "goal" else ()
        if any(case.action.text and case.item and "masked" in case.item.states for case, _, _ in cases):
            return True
    return False


class Censor:
    """The journal hid what was secret or sensitive at the time. This knows what is so now."""

    def __init__(self, configuration: Configuration) -> None:
        self._names = [squeezed(name) for name in (*configuration.guards.sensitive, DASHBOARD_TITLE)]
        self._redactor = Redactor(tuple)
        for name in secrets_in(configuration).union(*map(secrets_in, configuration.jobs.values())):
            with suppress(BadInput):
                self._redactor.learn(lookup(name))

    def objects_to(self, example: Example) -> bool:
        return any(
            self._redactor.gives_away(text) or any(name in squeezed(text) for name in self._names)
            for text in {example.program, *_texts(to_json(example.case))}
        )


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        ours = ("id", "window", "kind", "do", "role", "states", "status", "confirm")
        yield from _texts([part for key, part in value.items() if key not in ours])
    elif isinstance(value, list):
        for part in value:
            yield from _texts(part)
