"""A job as the resume policy sees it: what each step does, with the values that it would use."""

from __future__ import annotations

import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol, runtime_checkable

from truehand.engine.run.pending import StepKey
from truehand.engine.run.variables import belongs_to, built_in
from truehand.engine.spec.base import Spec, resolve_path
from truehand.engine.spec.settings import Job, Settings
from truehand.engine.spec.step import Step
from truehand.model.errors import BadInput
from truehand.policies.resumption import Action, Choice, Loop, Node, Role, Row, digest
from truehand.policies.templates import placeholders

Item = dict[str, str] | str

_HOW_NOT_WHAT = frozenset({*Step.model_fields, "as_"})
_BRANCHES = ("then", "else")


@runtime_checkable
class Looping(Protocol):
    @property
    def steps(self) -> Sequence[Step]: ...

    def variables_of(self, item: Item) -> dict[str, str]: ...


@runtime_checkable
class Listing(Protocol):
    """A loop whose rows are known before its first turn."""

    @property
    def goes_on(self) -> bool: ...

    def items(self, base_dir: Path, variables: Mapping[str, str], notes: list[str]) -> Sequence[Item]: ...


@dataclass(frozen=True, slots=True)
class Spot:
    """Where a step stands. Paths are those that the steps give each other as they run."""

    job: Job
    window: str | None
    path: str = ""
    turn: tuple[int, ...] = ()
    variables: Mapping[str, str] = field(default_factory=dict)
    origins: dict[str, str] = field(default_factory=dict)
    """For each variable that `let` or `load` has set so far, a digest of what it was made from."""
    row: str = ""
    """A digest of the rows that it is in."""
    whiles: Counter[str] = field(default_factory=Counter)
    """The conditions of the `while` loops before it in that row."""

    def below(self, name: str | int) -> Spot:
        return replace(self, path=f"{self.path}/{name}".lstrip("/"))


@dataclass(frozen=True, slots=True)
class Part:
    """A step of the outline, with what is known of it only while the job runs."""

    step: Step
    spot: Spot
    late: tuple[str, ...] = ()
    """The variables in it that steps store."""
    series: str = ""
    """For a `while`: what its turns are known by, together with their numbers."""


RowsOf = Callable[[StepKey], Sequence[Item]]


def content_of(item: Item, secrets: Mapping[str, str]) -> str:
    text = json.dumps(_plain(item, secrets), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


class Outliner:
    """Its methods may read files, so call them off the event loop."""

    def __init__(
        self, settings: Settings, job: Job, variables: Mapping[str, str], secrets: Mapping[str, str]
    ) -> None:
        self.settings, self.job, self.variables, self.secrets = settings, job, variables, secrets
        self.parts: dict[StepKey, Part] = {}
        steps = list(self._walk(job.walk()))
        self._stored_names = {name for step in steps for name in step.stores}
        self.let = {name for step in steps if step.verb == "let" for name in step.stores}
        self._loaded = {name for step in steps if step.computes for name in step.stores} - self.let
        words = "|".join(
            re.escape(w) if not w.isascii() else rf"\b{re.escape(w)}\b" for w in settings.guards.confirm
        )
        self._destructive = re.compile(words or "(?!)", re.IGNORECASE)

    def outline(self, rows_of: RowsOf) -> list[Node]:
        return self._steps(self.job.steps, Spot(self.job, self.job.window), rows_of)

    def is_computed(self, name: str) -> bool:
        return name in self.let or belongs_to(name, self._loaded)

    def rows(
        self,
        loop: StepKey,
        items: Sequence[Item],
        rows_of: RowsOf,
        start: int = 0,
        before: Mapping[str, int] | None = None,
    ) -> list[Row]:
        step, outer = self.parts[loop].step, self.parts[loop].spot
        assert isinstance(step, Looping)
        rows, seen = [], Counter(before)
        for index, item in enumerate(items, start):
            variables = {**outer.variables, **step.variables_of(item)}
            seen[content := content_of(item, self.secrets)] += 1
            spot = replace(outer, turn=(*outer.turn, index), variables=variables, origins=dict(outer.origins))
            spot = replace(spot, row=digest(outer.row, content, seen[content]), whiles=Counter())
            nodes = self._with_opening(self._steps(step.steps, spot.below("steps"), rows_of))
            columns = digest(*sorted(item)) if isinstance(item, dict) else ""
            rows.append(Row((spot.path, spot.turn), content, nodes, columns))
        return rows

    def items(self, loop: StepKey, stored: Mapping[str, str]) -> Sequence[Item]:
        """The rows as they are now; none if they cannot be read yet."""
        part = self.parts[loop]
        step = part.step.expanded(self._late_values(loop, stored)).expanded(built_in(self.settings))
        known = {**self.settings.variables, **part.spot.job.variables, **self.variables, **stored}
        try:
            known |= part.spot.variables
            return step.items(self.settings.base_dir, known, []) if isinstance(step, Listing) else ()
        except BadInput:
            return ()

    def file_of(self, key: StepKey, stored: Mapping[str, str]) -> Path | None:
        name = (
            self.parts[key].step.expanded(built_in(self.settings) | self._late_values(key, stored)).data_file
        )
        return resolve_path(name, self.settings.base_dir) if name else None

    def values(self, key: StepKey, stored: Mapping[str, str]) -> str:
        """A digest of what the step would now take from stored variables and from its file."""
        file, late = self.file_of(key, stored), self._late_values(key, stored)
        try:
            content = file.read_bytes().decode("latin-1") if file else ""
        except (OSError, ValueError):
            content = None
        in_bytes = {name: value.encode().decode("latin-1") for name, value in self.secrets.items()}
        return digest(_plain(late, self.secrets), _plain(content, in_bytes))

    def has_values(self, key: StepKey) -> bool:
        return bool(self.parts[key].late or self.parts[key].step.data_file)

    def _late_values(self, key: StepKey, stored: Mapping[str, str]) -> dict[str, str]:
        part = self.parts[key]
        known = {**self.settings.variables, **part.spot.job.variables, **self.variables, **stored}
        return {name: known[name] for name in part.late if name in known}

    def _walk(self, steps: Iterator[Step]) -> Iterator[Step]:
        for step in steps:
            yield step
            if called := self._called_by(step):
                yield from self._walk(called.walk())

    def _called_by(self, step: Step) -> Job | None:
        return self.settings.jobs.get(vars(step)["job"]) if step.verb == "job" else None

    def _steps(self, steps: Sequence[Step], spot: Spot, rows_of: RowsOf) -> list[Node]:
        given = {**self.settings.variables, **spot.job.variables, **self.variables}
        variables = {name: value for name, value in given.items() if name not in self._stored_names}
        variables |= spot.variables
        return [
            node
            for index, step in enumerate(steps)
            for node in self._step(step, spot.below(index), variables, rows_of)
        ]

    def _step(self, written: Step, spot: Spot, variables: Mapping[str, str], rows_of: RowsOf) -> list[Node]:
        step, key = written.expanded(variables), (spot.path, spot.turn)
        inside = replace(spot, window=step.window or spot.window)
        if called := self._called_by(step):
            window, given = (
                step.window or called.window or spot.window,
                {**spot.variables, **vars(step)["set"]},
            )
            below = replace(spot.below(vars(step)["job"]), job=called, window=window, variables=given)
            return self._steps(called.steps, below, rows_of)
        if step.branches:
            named = zip(_BRANCHES, step.branches, strict=False)
            return [Choice(key, [self._steps(steps, inside.below(name), rows_of) for name, steps in named])]
        if step.computes:
            self._note_origins(written, spot, variables)
        loops = step.holds_steps and isinstance(step, Looping)
        endless = loops and not isinstance(step, Listing)
        if (step.redone_on_resume and not step.holds_steps) or (endless and not self._roles(step)):
            return []
        what = _plain(step, self.secrets, _HOW_NOT_WHAT | {"steps"} if loops else _HOW_NOT_WHAT)
        window = inside.window if step.needs_desktop else None
        names = sorted(
            {name for text in _texts([what, window]) for name in placeholders(text)} | written.uses
        )
        # What a `write` took from the screen was right when it was written, whatever the screen shows now.
        read = () if step.settles_doubt else self._stored_names
        late = tuple(name for name in names if name in read or self.is_computed(name))
        series = ""
        if endless:
            spot.whiles[condition := digest(_plain(vars(step)["while_"], self.secrets))] += 1
            series = digest(spot.row, condition, spot.whiles[condition])
        self.parts[key] = Part(step, replace(inside, origins=dict(spot.origins)), late, series)
        # Some steps, such as `archive`, fill in their variables themselves.
        unfilled = {name: variables[name] for name in names if name in variables}
        unfilled |= {name: origin for name in names if (origin := _origin(name, spot))}
        does = digest(step.verb, what, _plain([window, unfilled], self.secrets))
        if loops:
            rows, goes_on = self.rows(key, rows_of(key), rows_of), isinstance(step, Listing) and step.goes_on
            return [Loop(key, rows, self._sets(step, does, variables), goes_on)]
        irreversible = step.irreversible or step.approved or bool(self._destructive.search(step.summary()))
        irreversible &= not step.repeatable
        return [Action(key, does, _role(written), step.repeatable, irreversible, step.settles_doubt)]

    def _note_origins(self, step: Step, spot: Spot, variables: Mapping[str, str]) -> None:
        """So that rows which differ only in what is worked out from them still differ in what they do."""
        names = step.placeholders()
        sources = [_plain(variables.get(name), self.secrets) or _origin(name, spot) for name in names]
        file = _plain(vars(step.expanded(variables)).get("load"), self.secrets)
        spot.origins.update(dict.fromkeys(step.stores, digest(file, sorted(map(str, filter(None, sources))))))

    def _inner(self, loop: Step) -> list[Step]:
        return [step for step in self._walk(loop.walk()) if not (step.holds_steps or step.redone_on_resume)]

    def _roles(self, loop: Step) -> set[Role]:
        return set(map(_role, self._inner(loop))) - {Role.PASSES}

    def _sets(self, loop: Step, does: str, variables: Mapping[str, str]) -> str:
        if self._roles(loop) != {Role.SETS}:
            return ""
        setting = [step.expanded(variables) for step in self._inner(loop) if _role(step) == Role.SETS]
        return digest(does, [_plain(step, self.secrets, _HOW_NOT_WHAT) for step in setting])

    def _with_opening(self, nodes: list[Node]) -> list[Node]:
        """A row whose form was not submitted begins again with the clicks that open and fill that form."""
        opening: dict[StepKey, Node] = {}
        entered = False
        for node in nodes:
            if not isinstance(node, Action):
                entered |= isinstance(node, Loop) and bool(node.sets)
            elif node.role == Role.SETS:
                entered = True
            elif node.role == Role.ACTS:
                step = self.parts[node.id].step
                at_caret = step.checks_itself and not (step.irreversible or _ends_lines(step))
                if entered and not at_caret:
                    return [opening.get(each.id, each) for each in nodes]
                if not at_caret and (node.irreversible or step.writes_steps or _ends_lines(step)):
                    break
                opening[node.id], entered = replace(node, role=Role.SETS), at_caret or entered
        return nodes


def _origin(name: str, spot: Spot) -> str | None:
    return spot.origins.get(name) or spot.origins.get(name.partition(".")[0])


def _role(step: Step) -> Role:
    if step.awaited is not None:
        return Role.PASSES
    if step.converges and not step.irreversible and not _ends_lines(step):
        return Role.SETS if step.checks_itself and step.uses_desktop else Role.PASSES
    return Role.ACTS if step.writes_steps or (step.uses_desktop and step.sends_input) else Role.RUNS


def _ends_lines(step: Step) -> bool:
    """Enter may submit a form."""
    typed = vars(step).get(step.verb) if step.checks_itself else None
    return any("\n" in text or "\r" in text for text in _texts(typed))


def _plain(value: object, secrets: Mapping[str, str], without: frozenset[str] = frozenset()) -> object:
    """With each secret's name for its value, and without defaults, so that a new key changes nothing."""
    if isinstance(value, str):
        for name, secret in secrets.items():
            value = value.replace(secret, f"<{name}>")
        return value
    if isinstance(value, Spec):
        fields = type(value).model_fields
        return {
            name: _plain(getattr(value, name), secrets)
            for name in sorted(value.model_fields_set - without)
            if getattr(value, name) != fields[name].default
        }
    if isinstance(value, Mapping):
        return {_plain(key, secrets): _plain(value[key], secrets) for key in sorted(value, key=str)}
    if isinstance(value, list | tuple):
        return [_plain(each, secrets) for each in value]
    return value if value is None or isinstance(value, int | float) else str(value)


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _texts(each)
