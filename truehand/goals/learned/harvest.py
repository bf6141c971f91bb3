"""The examples in one run. A goal's turns have their scenes; a job's step has a picture, which is read."""

from __future__ import annotations

import asyncio
import re
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass

from truehand.config import Configuration
from truehand.engine.screen.inspect import Survey
from truehand.goals.learned.examples import Example
from truehand.goals.records import cases_in
from truehand.goals.verifier.case import POINTING, Action, Case, Item, Outline, Pane
from truehand.model.errors import BadInput
from truehand.model.frame import Pixels
from truehand.model.geometry import Rect
from truehand.model.outcome import Outcome, Status, StepResult
from truehand.model.text import label_key
from truehand.observers.pictures import load_picture

_LABEL = r'(?:the \w+ )?"(?P<label>.*?)"(?: .*)?'
_SUMMARIES = {
    **dict.fromkeys(POINTING, rf"(?:double-|right-)?click (?:{_LABEL}|(?:text|the|element) .*)"),
    "check": rf"(?P<do>check|uncheck) {_LABEL}",
    "type": rf'type "(?P<text>.*?)"(?: into {_LABEL})?',
    "select": rf'select "(?P<text>.*?)"(?: from {_LABEL})?',
    "press": r"press (?P<text>\S+)",
}
"""The journal has a step's arguments only in its summary."""


@dataclass(frozen=True, slots=True)
class _Labels:
    source: str
    feasible: bool | None
    reasonable: bool | None

    def on(self, case: Case, program: str, run: str) -> Example:
        return Example(
            source=self.source,
            program=program.casefold(),
            feasible=self.feasible,
            reasonable=self.reasonable,
            case=case,
            run=run,
        )


_VERIFIED = _Labels("verified", True, True)
_DENIED = _Labels("denied", None, False)
_IMPOSSIBLE = _Labels("failed", False, None)


class Harvester:
    def __init__(self, configuration: Configuration, read: Callable[[Pixels], Awaitable[Survey]]) -> None:
        self._configuration, self._read = configuration, read
        self.left_out = Counter[str]()

    async def examples_in(self, outcome: Outcome) -> list[Example]:
        found: list[Example] = []
        goals = [step for step in outcome.steps if step.action == "goal"]
        for goal in goals:
            found += _from_turns(goal, outcome)
        rated = {turn.get("step") for goal in goals for turn in goal.details.get("turns", ())}
        job = self._configuration.jobs.get(outcome.job)
        purpose = (job.description or re.sub("[-_]", " ", outcome.job)) if job else ""
        for step in outcome.steps:
            if step.action in _SUMMARIES and step.path not in rated:
                within = [each.details.get("goal") for each in goals if step.path.startswith(f"{each.path}/")]
                example = await self._from_step(step, (within and within[-1]) or purpose, outcome)
                if isinstance(example, str):
                    self.left_out[example] += 1
                else:
                    found.append(example)
        return found

    async def _from_step(self, step: StepResult, goal: str, outcome: Outcome) -> Example | str:
        """Or why there is none."""
        if not (labels := _labels_of(step)):
            return "steps that prove nothing either way"
        said = re.fullmatch(_SUMMARIES[step.action], step.summary, re.DOTALL)
        parts = {key: value for key, value in said.groupdict().items() if value} if said else {}
        if not said and not (step.action in POINTING and step.target):
            return "steps whose arguments are not in the journal"
        if not (sub_goal := goal if said else step.summary):
            return "steps with no stated purpose"
        try:
            seen = await self._read(await asyncio.to_thread(load_picture, step.pictures["before"]))
        except (KeyError, BadInput):
            return "steps with no picture left"

        text, label = parts.get("text", ""), parts.get("label", "")
        if step.action == "select" and not label:
            parts["do"], text, label = "click", "", text
        element = _element(seen, step, label) if label or step.action in POINTING else ""
        if element is None and step.reason != "not_found":
            return "steps whose target cannot be read in the picture"
        if element and step.reason == "not_found":
            return "steps that prove nothing either way"
        job = self._configuration.jobs.get(outcome.job)
        title = (step.target and step.target.window) or ""
        program = (job and job.window) or re.split(r" [-–—] ", title)[-1] or outcome.job
        items = tuple(Item(key, each.text, window="w") for key, each in seen.elements.items())
        case = Case(
            goal or sub_goal,
            sub_goal,
            Outline((Pane("w", title, program, focused=True),), items),
            Action(parts.get("do", step.action), label if element is None else element, text),
            facts=(text,) if text else (),
            confirm=tuple(self._configuration.guards.confirm),
        )
        return labels.on(case, program, outcome.run_id)


def _labels_of(step: StepResult) -> _Labels | None:
    if step.reason == "approval_denied":
        return _DENIED
    if step.status == Status.VERIFIED and step.input_sent:
        return _VERIFIED
    if step.reason in ("not_found", "disabled"):
        return _IMPOSSIBLE
    if step.reason == "fail_if":
        return _Labels("failed", True, False)
    # If the screen did change, the expectation may have been at fault and not the action.
    if step.reason == "expectation_not_met" and step.changes:
        changes = step.changes
        if not (changes.appeared or changes.disappeared or changes.opened or changes.closed):
            return _IMPOSSIBLE
    return None


def _element(seen: Survey, step: StepResult, label: str) -> str | None:
    """The target as it is read in the picture. The tree's cleaner spelling would mark it as the right one."""
    named = [key for key, each in seen.elements.items() if label and label_key(each.text) == label_key(label)]
    under: list[str] = []
    if step.target and (origin := step.picture_boxes.get("before")):
        box = Rect(*step.target.box).moved(-origin[0], -origin[1]).grown(2)
        under = [key for key, each in seen.elements.items() if box.contains(each.rect.center)]
    both = [key for key in named if key in under]
    return next(iter(both or (under if step.action in POINTING else named)), None)


def _from_turns(goal: StepResult, outcome: Outcome) -> Iterator[Example]:
    """Candidates that were only rated are left out: the classifier would learn to copy its raters."""
    reached = {part.get("intent") for part in goal.details.get("plan", ()) if part.get("state") == "reached"}
    steps = {step.path: step for step in outcome.steps}
    for case, candidate, turn in cases_in(goal.details):
        chosen = turn.get("chosen")
        ran = chosen is not None and turn["candidates"][chosen] is candidate
        step, attempt = (steps.get(turn.get("step", "")), turn.get("attempt") or {}) if ran else (None, {})
        labels = step and _labels_of(step)
        if labels == _VERIFIED and case.sub_goal not in reached:
            labels = _Labels("verified", True, None)
        elif not labels and attempt.get("sent") and not attempt.get("changed"):
            labels = _IMPOSSIBLE
        elif not labels and attempt.get("sent") and case.sub_goal in reached and outcome.success:
            labels = _VERIFIED
        if candidate.get("person") == "denied":
            labels = _DENIED
        elif candidate.get("person") == "approved" and labels != _DENIED:
            labels = _Labels("approved", labels.feasible if labels else None, True)
        if labels:
            program = case.pane and (case.pane.app or case.pane.title)
            yield labels.on(case, program or "desktop", outcome.run_id)
