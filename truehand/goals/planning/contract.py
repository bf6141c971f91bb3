"""The plan as a contract: its parts, their checks, and why a proposal cannot be accepted."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from truehand.engine.run.watch import Watch
from truehand.engine.spec.condition import Condition, Reading
from truehand.goals.models import replies
from truehand.goals.models.replies import Check, Correction, Plan
from truehand.goals.planning.history import Taken
from truehand.goals.planning.request import Request, Value
from truehand.goals.words import JOINT, same_script, shares, words_of
from truehand.model.errors import BadInput
from truehand.model.outcome import Json
from truehand.model.screen import WindowKind
from truehand.model.text import label_key, plain
from truehand.policies.proof import Verdict
from truehand.policies.templates import expand
from truehand.policies.wording import complains

STATES = ("field", "field_has", "checked", "unchecked", "selected", "added")
"""What a form holds. It shows that something is set, never that the program has acted on it."""
MESSAGES = ("confirmed", "text", "contains")
FILES = ("file", "no_file")
EVENTS = (*MESSAGES, *FILES, "gone", "window", "closed", "own")
"""What only the program can bring about. `own` is the condition that came with the goal."""

_WORDS = {
    "confirmed": "the program says that it is done",
    "text": '"{target}" appears',
    "contains": 'a new line contains "{target}"',
    "gone": '"{target}" has gone',
    "window": 'the window "{target}" opens',
    "closed": 'the window "{target}" closes',
    "file": "the file {target} is written",
    "no_file": "the file {target} is gone",
    "field": '{field} holds "{value}"',
    "field_has": '{field} contains "{value}"',
    "checked": '"{target}" is ticked',
    "unchecked": '"{target}" is not ticked',
    "selected": '"{target}" is selected',
    "added": '"{target}" has been added',
    "answer": "the answer is read from the screen",
    "unprovable": "nothing can prove it",
    "none": "nothing is to be checked",
}


@dataclass(slots=True, eq=False)
class State:
    """One state of a form, as it was last seen."""

    check: Check
    last: Reading | None = None
    """The last reading in which its control showed."""
    showing: bool = False
    first_seen: int | None = None
    """How many actions had been taken by then."""

    @property
    def holds(self) -> bool:
        return bool(self.last and self.last.answer)

    @property
    def label(self) -> str:
        """As the program spells it."""
        shown = (element.text for element in (self.last.evidence if self.last else ()))
        return next(filter(None, shown), self.check.target)

    @property
    def in_menu(self) -> bool:
        windows = (element.window for element in (self.last.evidence if self.last else ()))
        return any(window and window.kind == WindowKind.MENU for window in windows)

    def is_target_of(self, taken: Taken) -> bool:
        touched = (*taken.entered, taken.case.item.text if taken.case.item else "", taken.label)
        own = {label_key(text) for text in (self.check.target, self.label) if text}
        return taken.do != "read" and any(label_key(text) in own for text in touched)


@dataclass(slots=True, eq=False)
class Part:
    intent: str
    check: Check
    covers: tuple[int, ...] = ()
    form: list[State] = field(default_factory=list)
    binding: bool = True
    """False for a step on the way, which counts if it is proven and need not be."""
    own: Condition | None = None
    state: State | None = None
    watch: Watch | None = None
    verdict: Verdict | None = None
    by: Taken | None = None
    """The action that it came of."""
    answers: dict[str, Verdict] = field(default_factory=dict)
    """For `confirmed`: the lines that the action is proven to have brought, for the model to choose from."""
    read: list[str] = field(default_factory=list)
    """The labels and values that were read for it."""
    objection: str = ""
    picked_by: str = ""
    """The goal's words that pick one row or file among its like, such as "oldest"."""

    @property
    def kind(self) -> str:
        return "own" if self.own else self.check.kind

    @property
    def status(self) -> Literal["reached", "answered", "waiting", "unprovable", "none"]:
        if self.check.kind in ("unprovable", "none") and not self.own:
            return "none" if self.kind == "none" else "unprovable"
        return "reached" if self.verdict else "answered" if self.answers else "waiting"

    def in_words(self) -> str:
        form = " and ".join(in_words(state.check) for state in self.form)
        check = self.own.describe() if self.own else in_words(self.check)
        check += f', for only one row or file, picked by "{self.picked_by}"' if self.picked_by else ""
        return check + (f", provided that {form}" if form else "")

    def reset(self, objection: str) -> None:
        self.verdict, self.by, self.answers, self.read, self.objection = None, None, {}, [], objection


@dataclass(slots=True)
class Contract:
    request: Request
    parts: list[Part]
    excused: list[Value]
    """Names and numbers of the goal that the plan does not take for values."""
    by_clause: bool
    """Each part says which clauses it covers. A plan in the first release's form does not."""
    set_aside: list[str]
    """All the words of the goal that the plan does not take for values."""

    @property
    def states(self) -> Iterator[State]:
        return (state for part in self.parts for state in (*part.form, *filter(None, [part.state])))

    @property
    def settled_by_user(self) -> bool:
        return any(part.own for part in self.parts)

    def waiting(self, kinds: Sequence[str]) -> list[Part]:
        return [part for part in self.parts if part.status == "waiting" and part.kind in kinds]

    def bare_clauses(self, said: str) -> Iterator[int]:
        """Those with no value, no check of their own, and no word in common with `said`."""
        return (index for index, ticked in self._unshared_clauses(said) if not ticked)

    def ticked_clauses(self, said: str) -> Iterator[int]:
        """Those that would be bare, but for ticks in the plan that nothing else explains."""
        return (index for index, ticked in self._unshared_clauses(said) if ticked)

    def _unshared_clauses(self, said: str) -> Iterator[tuple[int, bool]]:
        request, checked = self.request, [part for part in self.parts if part.binding and part.kind != "none"]
        # "Keep the others" is what the ticks are for that no other clause explains.
        spare = [
            part
            for part in checked
            for state in (*part.form, *filter(None, [part.state]))
            if not (state.check.value or shares(request.text, state.check.target))
        ]
        for index, prose in enumerate(request.prose):
            own = any(part.covers == (index,) for part in checked)
            if (
                own
                or any(v.clause == index for v in request.values)
                or shares(said, prose)
                or not words_of(prose)
            ):
                continue
            if part := next((part for part in spare if index in part.covers), None):
                spare.remove(part)
            yield index, part is not None

    def correct(self, correction: Correction) -> str | None:
        """Only where to look may change, and never what must be found. Returns why not."""
        old, new = label_key(correction.old), correction.new.strip()
        ticks = [s.check for s in self.states if label_key(s.check.target) == old and not s.check.value]
        if ticks and not (shares(new, correction.old) or shares(new, self.request.in_words())):
            return f'Nothing shows that "{new}" is what the plan calls "{correction.old}".'
        if any(value.among([correction.old]) and not value.among([new]) for value in self.values) and ticks:
            return f'"{correction.old}" is a value of the goal, and no label.'

        def corrected(check: Check) -> Check:
            keys = ["window", *(["target"] if check.kind in STATES and check.kind != "added" else [])]
            return check.model_copy(
                update={k: new for k in keys if old and label_key(getattr(check, k)) == old}
            )

        for state in self.states:
            if (check := corrected(state.check)) != state.check:
                state.check, state.last = check, None
        for part in self.parts:
            part.check = corrected(part.check)
        return None

    @property
    def values(self) -> list[Value]:
        return [value for value in self.request.values if value not in self.excused]


def in_words(check: Check) -> str:
    field_name = f'"{check.target}"' if check.target else "a field"
    words = expand(_WORDS[check.kind], {"target": check.target, "value": check.value, "field": field_name})
    words += f' and contains "{check.value}"' if check.kind == "file" and check.value else ""
    return words + (f' in "{check.window}"' if check.window and check.kind in (*STATES, *MESSAGES) else "")


def filled(check: Check, facts: Mapping[str, str]) -> Check:
    return check.model_copy(update={key: expand(getattr(check, key), facts) for key in ("target", "value")})


def written(check: Check, request: Request) -> Json:
    """An event as a job's condition."""
    target, within = check.target, {"window": check.window} if check.window.strip() else {}
    if check.kind in FILES:
        path = target if target.startswith("~/") else str(request.path(target))
        return {"file": path} if check.kind == "file" else {"gone": {"file": path, "min_size": 0}}
    conditions: dict[str, Json] = {
        "gone": {"gone": {"contains": target}, **within},
        "window": {"window": target},
        "closed": {"gone": {"window": target}},
    }
    return conditions.get(check.kind) or {check.kind: target, **within}


def texts_of(check: Check) -> list[str]:
    return [check.target, check.value]


def accept(plan: Plan, request: Request, titles: Sequence[str], own: Condition | None) -> Contract:
    """Raises `BadInput` with what the model must mend. `titles` are those of the open windows."""
    parts = [_part(each, request) for each in plan.parts] or _from_sub_goals(plan, request)
    excused = [
        value
        for value in request.values
        if value.kind not in ("file", "address") and any(value.among([text]) for text in plan.not_values)
    ]
    aside = [text.strip() for text in plan.not_values if shares(request.text, text) or text in request.text]
    contract = Contract(request, parts, excused, bool(plan.parts), list(filter(None, aside)))
    if own:
        for part in parts:
            part.binding = False
        parts.append(Part("The final check", Check(kind="none"), own=own))
    elif not any(part.binding and part.kind != "none" for part in parts):
        raise BadInput("The plan has no part with a check.")
    elif faults := list(_faults(contract, titles)):
        raise BadInput(" ".join(faults))
    return contract


def _part(proposed: replies.Part, request: Request, *, binding: bool = True) -> Part:
    check = proposed.check
    if check.kind in ("window", "closed") and not check.target.strip():
        check = check.model_copy(update={"target": check.window})
    for each in (check, *proposed.form):
        needs = {"confirmed": 0, "unprovable": 0, "none": 0, "field": 0, "field_has": 0, "answer": 0}
        shortest = needs.get(each.kind, 2 if each.kind in ("contains", "window", "closed") else 1)
        if len(label_key(each.target)) < shortest or "\0" in each.target:
            raise BadInput(f"A `{each.kind}` check needs a target that says something.")
        if each.kind.startswith("field") and not (
            each.value.strip() or (each.target and each.kind == "field")
        ):
            raise BadInput(f"A `{each.kind}` check needs a value.")
        if each.kind in FILES and re.search(r"[*?]", each.target):
            raise BadInput(f"A `{each.kind}` check is for one file.")
    if stranger := next((each for each in proposed.form if each.kind not in STATES), None):
        raise BadInput(f"`form` takes only states. Give `{stranger.kind}` a part of its own.")
    if check.kind in ("text", "contains") and (complains(check.target) or "?" in check.target):
        raise BadInput(f'"{check.target}" is a question or a complaint, and no confirmation.')
    covers = tuple(sorted({n - 1 for n in proposed.covers if 0 < n <= len(request.clauses)}))
    part = Part(proposed.intent[:300], check, covers, [State(each) for each in proposed.form], binding)
    part.state = State(check) if check.kind in STATES else None
    part.picked_by = proposed.picked_by.strip()[:300]
    return part


def _from_sub_goals(plan: Plan, request: Request) -> list[Part]:
    """Only the final check binds. Each file that the goal names must be there in the end."""
    steps = [replies.Part(intent=each.intent, check=each.milestone) for each in plan.sub_goals]
    intent = steps[-1].intent if steps else request.text
    checked = [request.path(check.target) for check in plan.final_check if check.kind in FILES]
    to_come = [
        Check(kind="file", target=value.text)
        for value in request.values
        if value.kind == "file" and "/" in value.text
        if (path := request.path(value.text)).suffix and path not in checked and not path.exists()
    ]
    finals = [replies.Part(intent=intent, check=check) for check in (*plan.final_check, *to_come)]
    return [*(_part(each, request, binding=False) for each in steps), *(_part(e, request) for e in finals)]


def _faults(contract: Contract, titles: Sequence[str]) -> Iterator[str]:
    request, parts = contract.request, [part for part in contract.parts if part.binding]
    for part in (part for part in parts if part.state):
        asked, said = request.in_words(part.covers), " ".join(texts_of(part.check))
        given = any(value.among(texts_of(part.check)) for value in request.values)
        text, label = plain(part.check.value), part.check.target
        # In "write a poem", the word describes the text, and is not it.
        described = text and re.search(rf"\b(?:an?|the|some) {re.escape(text)}\b", plain(request.text))
        echo = described and not given and (not shares(asked, label) or shares(label, text))
        if echo or not (given or shares(asked, said) or not same_script(asked, said) or "{" in said):
            yield f"The goal does not speak of this, so it would prove nothing: {part.in_words()}."
    if not contract.by_clause:
        return
    covered = {clause for part in parts for clause in part.covers}
    if left := [n for n in range(len(request.clauses)) if n not in covered]:
        yield "No part covers " + ", ".join(f'clause {n + 1} ("{request.clauses[n]}")' for n in left) + "."
    if any(part.kind in ("unprovable", "answer") for part in parts):
        return
    checks = [check for part in parts for check in (part.check, *(state.check for state in part.form))]
    texts = [text for check in checks for text in (*texts_of(check), check.window)]
    texts += [part for check in checks if check.kind in FILES for part in request.path(check.target).parts]
    actions = [part for part in parts if part.kind in EVENTS]
    for index in reversed(list(contract.bare_clauses(" ".join([*texts, *titles])))):
        if standing_in := next((part for part in actions if index in part.covers), None):
            actions.remove(standing_in)
        elif not any(part.kind == "none" and index in part.covers for part in parts):
            clause = f'Clause {index + 1} ("{request.clauses[index]}")'
            yield f"{clause} needs a part of its own, of the kind `none` if it asks for no result."
    for value in contract.values:
        # A file that is only worked from is in no check, so whether it was used shows only at the end.
        if value.kind != "file" and not value.among([*texts, *titles]):
            yield f'"{value.text}" of the goal is in no check.'
    for value in contract.excused:
        if is_listed_with(value, [v for v in contract.values if v.among(texts)], request):
            yield f'"{value.text}" is listed together with a value, so it needs a check too.'


def is_listed_with(value: Value, others: Sequence[Value], request: Request) -> bool:
    joint = rf"[\"'”“」「]?\s*(?:(?:{JOINT.pattern.removeprefix('(?i)')})\s*)+[\"'”“」「]?"
    pairs = ((a.text, b.text) for o in others if o.kind == value.kind for a, b in ((value, o), (o, value)))
    return any(re.search(re.escape(a) + joint + re.escape(b), request.text) for a, b in pairs)
