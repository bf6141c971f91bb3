"""What each part of a job is known by."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from truehand.model.outcome import Identity, RowIdentity

Id = Any
"""Whatever the caller knows a node by. It must be hashable, and is never stored."""

_MODULUS = 16**16


class Role(Enum):
    SETS = auto()
    """Sets a value, which the next `ACTS` submits."""
    ACTS = auto()
    """An effect on the screen, such as a click."""
    RUNS = auto()
    """An effect that leaves the screen alone, such as a command."""
    PASSES = auto()
    """Can be done again without harm, and is no part of a form, such as a wait."""


@dataclass(frozen=True, slots=True)
class Action:
    id: Id
    does: str
    """The verb, the target and the values; nothing that only says how to wait or check."""
    role: Role
    repeatable: bool = False
    irreversible: bool = False
    """It is known to commit something, so it is not done again even to begin a row or a session anew."""
    settles_doubt: bool = False
    """It can find out whether it happened before."""


@dataclass(frozen=True, slots=True)
class Choice:
    id: Id
    branches: Sequence[Sequence[Node]]


@dataclass(frozen=True, slots=True)
class Row:
    id: Id
    content: str
    """A `digest` of the whole row."""
    steps: Sequence[Node]
    columns: str = ""


@dataclass(frozen=True, slots=True)
class Loop:
    id: Id
    rows: Sequence[Row]
    sets: str = ""
    """For a loop that only sets values, and so is part of a form: what it sets."""
    goes_on: bool = False
    """A row that ends badly does not end it."""


Node = Action | Choice | Loop


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def identify(job: Sequence[Node]) -> dict[Id, Identity]:
    """For every action, loop and row."""
    return Level(job, ()).identities()


def identify_rows(
    loop: Identity, rows: Sequence[Row], among: str | None = None, before: Mapping[str, int] | None = None
) -> dict[Id, Identity]:
    """For a loop that was identified before its rows were known.

    If these are only some of them, give the `total` of all, and how often each content came `before`.
    """
    found: dict[Id, Identity] = {}
    for row, level in row_levels(loop, rows, among, before):
        found |= {row.id: Identity(rows=level.rows), **level.identities()}
    return found


def forms(steps: Sequence[Node], outer: tuple[Id, ...] = ()) -> dict[Id, tuple[Id, ...]]:
    """The steps that set each effect's or loop's form. In a row, they include those of its loop."""
    level = Level(steps, ())
    found = {each: (*outer, *form) for each, form in level.forms.items()}
    for node in level.nodes.values():
        for row in node.rows if isinstance(node, Loop) else ():
            found |= forms(row.steps, found[node.id])
    return found


def total(digests: Iterable[str]) -> str:
    """A sum, so that adding what has gone to what is left shows whether anything else has changed."""
    return f"{sum(int(each, 16) for each in digests) % _MODULUS:016x}"


def is_effect(node: Node) -> bool:
    return isinstance(node, Action) and node.role in (Role.ACTS, Role.RUNS)


class Level:
    """The steps of a job or of one row, with every branch laid out in order. Loops are not entered."""

    def __init__(self, steps: Sequence[Node], rows: tuple[RowIdentity, ...]) -> None:
        self.rows = rows
        self.nodes: dict[Id, Action | Loop] = {}
        self.forms: dict[Id, dict[Id, str]] = {}
        self.ways: dict[Id, tuple[tuple[Id, int], ...]] = {}
        self.before: dict[Id, Id] = {}
        self.keys: dict[Id, str] = {}
        self._walk(steps, {}, None, ())
        self.effects = [each for each, node in self.nodes.items() if is_effect(node)]
        self.among = total(self.keys[each] for each in self.effects)
        self.body = digest(*self.keys.values())

    def _walk(
        self,
        steps: Sequence[Node],
        form: dict[Id, str],
        before: Id,
        way: tuple[tuple[Id, int], ...],
    ) -> dict[Id, str]:
        """Returns the form that is left for later steps to submit."""
        for node in steps:
            if isinstance(node, Choice):
                left = [
                    self._walk(branch, form, before, (*way, (node.id, index)))
                    for index, branch in enumerate(node.branches)
                ]
                form = {each: does for part in left for each, does in part.items()}
                continue
            self.nodes[node.id], self.ways[node.id], self.before[node.id] = node, way, before
            if isinstance(node, Loop):
                self.keys[node.id] = digest(*form.values())
                self.forms[node.id] = {} if node.sets else form
                form = {**form, node.id: node.sets} if node.sets else {}
            elif node.role == Role.ACTS:
                self.keys[node.id] = digest(node.does, *form.values())
                self.forms[node.id], form, before = form, {}, node.id
            else:
                self.keys[node.id] = digest(node.does)
                form = {**form, node.id: node.does} if node.role == Role.SETS else form
                before = node.id if node.role == Role.RUNS else before
        return form

    def actions(self, ids: Iterable[Id]) -> list[Action]:
        return [node for each in ids if isinstance(node := self.nodes[each], Action)]

    def own_identities(self) -> dict[Id, Identity]:
        seen, found = Counter[str](), {}
        for each, key in self.keys.items():
            branches = [index for _, index in self.ways[each]]
            after = digest(self.keys.get(self.before[each]), branches)
            effect = is_effect(self.nodes[each])
            found[each] = Identity(key, effect, seen[key], after, self.among, rows=self.rows)
            seen[key] += 1
        return found

    def identities(self) -> dict[Id, Identity]:
        found = self.own_identities()
        for node in self.nodes.values():
            if isinstance(node, Loop):
                found |= identify_rows(found[node.id], node.rows)
        return found


def row_levels(
    loop: Identity, rows: Sequence[Row], among: str | None = None, before: Mapping[str, int] | None = None
) -> Iterator[tuple[Row, Level]]:
    among, seen = among or total(row.content for row in rows), Counter(before)
    for row in rows:
        level = Level(row.steps, ())
        own = RowIdentity(row.content, seen[row.content], row.columns, level.body, loop.key, among)
        level.rows = (*loop.rows, own)
        seen[row.content] += 1
        yield row, level
