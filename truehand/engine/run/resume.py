"""Gives each result the identity that a later run knows it by, and skips what earlier runs did."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from truehand.engine.run.earlier import RESUMED, Earlier
from truehand.engine.run.outline import Item, Outliner, content_of
from truehand.engine.run.pending import StepKey
from truehand.engine.run.unidentified import unclear
from truehand.model.outcome import Identity, Json, Status, StepResult
from truehand.policies import resumption
from truehand.policies.proof import Verdict
from truehand.policies.resumption import Decision, Record, digest

_ROWS_AT_ONCE = 200


@dataclass(slots=True)
class _Table:
    """A loop's rows in a run from the top. They are identified a few at a time, and then forgotten."""

    items: Sequence[Item]
    among: str
    identified: int = 0
    seen: Counter[str] = field(default_factory=Counter)


class Resumption:
    """Without an outliner it knows no step, and skips none."""

    def __init__(self, outliner: Outliner | None = None, stored: dict[str, str] | None = None) -> None:
        self._outliner, self._stored = outliner, {} if stored is None else stored
        self._earlier: Earlier | None = None
        self._decision = Decision()
        self._identities: dict[StepKey, Identity] = {}
        self._forms: dict[StepKey, tuple[StepKey, ...]] = {}
        self._items: dict[StepKey, Sequence[Item]] = {}
        self._values: dict[StepKey, str] = {}
        self._tables: dict[StepKey, _Table] = {}

    async def begin(self, earlier: Earlier | None) -> None:
        """Raises `Declined` if it is unclear what is left to do."""
        assert self._outliner
        self._earlier = earlier
        if earlier is None:  # A loop's file may not be there yet, so its rows wait until it is reached.
            nodes = self._outliner.outline(lambda loop: ())
            self._identities, self._forms = resumption.identify(nodes), resumption.forms(nodes)
        else:
            # What `let` and `load` stored is worked out again, from the beginning.
            self._stored |= {n: v for n, v in earlier.stored.items() if not self._outliner.is_computed(n)}
            await asyncio.to_thread(self._decide, self._outliner, earlier)

    async def enter_loop(self, path: str, turn: tuple[int, ...], items: Sequence[Item]) -> None:
        """Raises `Declined` if the rows have changed since the run began, in a way that is unclear."""
        loop = (path, turn)
        if self._outliner is None or loop not in self._identities or self._items.get(loop) == items:
            return
        if self._earlier is None:
            contents = (content_of(item, self._outliner.secrets) for item in items)
            self._tables[loop] = _Table(items, await asyncio.to_thread(resumption.total, contents))
        else:
            self._items[loop] = items
            await asyncio.to_thread(self._decide, self._outliner, self._earlier)

    async def enter_row(self, path: str, turn: tuple[int, ...]) -> None:
        loop, index = (path, turn[:-1]), turn[-1]
        table, outliner = self._tables.get(loop), self._outliner
        if table is None or outliner is None or index < table.identified:
            return
        for known in (self._identities, self._forms, self._values, self._tables, outliner.parts):
            for key in [key for key in known if _in_a_row(key, loop)]:
                del known[key]
        items = table.items[index : index + _ROWS_AT_ONCE]
        contents = [content_of(item, outliner.secrets) for item in items]
        before = {content: table.seen[content] for content in contents}
        table.seen.update(contents)
        table.identified = index + len(items)
        if table.identified == len(table.items):
            del self._tables[loop]
        await asyncio.to_thread(self._identify_rows, outliner, loop, items, index, table.among, before)

    def turn(self, path: str, turn: tuple[int, ...], index: int) -> tuple[str, bool | None]:
        """What this turn of a `while` is known by, and whether it is taken, if earlier runs settle that."""
        loop, done = (path, turn), self._decision.done
        series = self._outliner.parts[loop].series if self._outliner and loop in self._identities else ""
        item, own = f"{series}:{index + 1}", (*turn, index)
        if self._earlier is None or self._outliner is None:
            return item, None
        if (path, own) in done or any(self._identities[key].effect for key in _inside(done, path, own)):
            return item, True
        if content_of(
            item, self._outliner.secrets
        ) in self._earlier.open_rows and index not in self.rows_in_doubt(path, turn):
            return item, True  # Its own input may have changed the answer.
        ended = self._earlier.ended_loops.get(series) == index
        return item, False if ended and all((path, (*turn, each)) in done for each in range(index)) else None

    async def enter_turn(self, path: str, turn: tuple[int, ...], index: int) -> None:
        loop = (path, turn)
        if self._outliner and loop in self._identities and (path, (*turn, index)) not in self._identities:
            item = self.turn(path, turn, index)[0]
            if loop in self._items:
                self._items[loop] = [*self._items[loop], item]
            await asyncio.to_thread(self._identify_rows, self._outliner, loop, [item], index)

    async def reach(self, path: str, turn: tuple[int, ...]) -> Verdict | None:
        """Call it before each step. A verdict means that the step is skipped. Raises `Declined`."""
        key, outliner = (path, turn), self._outliner
        if outliner is None or key not in self._identities:
            return None
        if outliner.has_values(key):
            self._values[key] = await asyncio.to_thread(outliner.values, key, self._stored)
        if self._with_values(outliner, key):
            values = await asyncio.to_thread(self._values_of, outliner, key)
            self._identities[key] = replace(self._identities[key], values=values)
        record = self._decision.done.get(key)
        if self._earlier is None or record is None:
            return None
        identity, details = self._identities[key], {}
        if record.identity.key == identity.key:  # Otherwise it is the record of the effect that submitted it.
            if record.identity.values != identity.values:
                if not identity.effect:
                    return None
                if record not in self._earlier.unrecorded_values:
                    raise unclear(_other_values(record))
            details = self._earlier.results[record].details
        return Verdict(Status.SKIPPED, "Verified in the run that this one resumes.", RESUMED, details=details)

    def row_done(self, path: str, turn: tuple[int, ...]) -> StepResult | None:
        return self._result_of(self._decision.done.get((path, turn)))

    def row_held(self, path: str, turn: tuple[int, ...]) -> StepResult | None:
        """The step because of which this row can be neither skipped nor run."""
        return self._result_of(self._decision.held.get((path, turn)))

    def in_doubt(self, path: str, turn: tuple[int, ...]) -> StepResult | None:
        """What came of this step when an earlier run sent it without success."""
        return self._result_of(self._decision.sent.get((path, turn)))

    def rows_in_doubt(self, path: str, turn: tuple[int, ...]) -> set[int]:
        return {key[1][len(turn)] for key in _inside(self._decision.sent, path, turn) if key[1] != turn}

    def loaded(self, file: str) -> Json | None:
        return self._earlier.loaded.get(file) if self._earlier else None

    def is_computed(self, name: str) -> bool:
        """Whether a `let` or a `load` of the job sets this variable."""
        return self._outliner is not None and self._outliner.is_computed(name)

    def is_let(self, name: str) -> bool:
        return self._outliner is not None and name in self._outliner.let

    def branch(self, path: str, turn: tuple[int, ...]) -> int | None:
        """The branch of this `if` in which an earlier run did something."""
        return self._decision.branches.get((path, turn))

    def identified(self, result: StepResult) -> StepResult:
        identity = result.identity or self._identities.get((result.path, result.turn))
        return replace(result, identity=identity) if identity else result

    def _result_of(self, record: Record | None) -> StepResult | None:
        return self._earlier.results[record] if self._earlier and record else None

    def _identify_rows(
        self,
        outliner: Outliner,
        loop: StepKey,
        items: Sequence[Item],
        start: int,
        among: str | None = None,
        before: Mapping[str, int] | None = None,
    ) -> None:
        rows = outliner.rows(loop, items, lambda inner: (), start, before)
        self._identities |= resumption.identify_rows(self._identities[loop], rows, among, before)
        for row in rows:
            self._forms |= resumption.forms(row.steps, self._forms[loop])

    def _decide(self, outliner: Outliner, earlier: Earlier) -> None:
        stored = earlier.stored | self._stored
        seen = {row.content for run in earlier.runs for record in run for row in record.identity.rows}

        def turns(series: str) -> list[Item]:
            """Those that were begun, and the next if the loop did not come to its end."""
            begun = next(n for n in count() if content_of(f"{series}:{n + 1}", outliner.secrets) not in seen)
            return [f"{series}:{n + 1}" for n in range(earlier.ended_loops.get(series, begun + 1))]

        def rows_of(loop: StepKey) -> Sequence[Item]:
            if loop not in self._items:
                series = outliner.parts[loop].series
                self._items[loop] = turns(series) if series else outliner.items(loop, stored)
            return self._items[loop]

        nodes = outliner.outline(rows_of)
        self._identities, self._forms = resumption.identify(nodes), resumption.forms(nodes)
        self._decision = resumption.decide(nodes, earlier.runs)
        if self._decision.unclear:
            raise unclear(self._decision.unclear)
        for key, identity in self._identities.items():
            if record := self._decision.done.get(key):
                if identity.effect:
                    self._check_effect(outliner, earlier, key, record)
            elif not identity.key:
                row = identity.rows[-1]
                if run_id := earlier.rows_elsewhere.get((row.content, row.body)):
                    raise unclear(
                        f"Run {run_id}, which started from the top, has since verified rows that are left."
                    )

    def _check_effect(self, outliner: Outliner, earlier: Earlier, key: StepKey, record: Record) -> None:
        """What can be known before any input. Stored variables are compared when the step is reached."""
        members = self._with_values(outliner, key)
        if ran_at := earlier.unrecorded_values.get(record):
            files = [file for each in members if (file := outliner.file_of(each, self._stored))]
            changed = any(not file.exists() or file.stat().st_mtime > ran_at for file in files)
        else:
            known = bool(members) and not any(outliner.parts[each].late for each in members)
            changed = known and record.identity.values != self._values_of(outliner, key)
        if changed:
            raise unclear(_other_values(record))
        for name in set(outliner.parts[key].step.stores) - earlier.stored.keys():
            raise unclear(
                f"An earlier run did {record.label}, and what it stored as {{{name}}} is not known."
            )

    def _with_values(self, outliner: Outliner, key: StepKey) -> list[StepKey]:
        return [each for each in (*self._forms.get(key, ()), key) if outliner.has_values(each)]

    def _values_of(self, outliner: Outliner, key: StepKey) -> str:
        members = self._with_values(outliner, key)
        return digest(*(self._values.get(each) or outliner.values(each, self._stored) for each in members))


def _inside(keys: Iterable[StepKey], path: str, turn: tuple[int, ...]) -> Iterator[StepKey]:
    return (key for key in keys if key[0].startswith(f"{path}/") and key[1][: len(turn)] == turn)


def _in_a_row(key: StepKey, loop: StepKey) -> bool:
    (path, turn), depth = key, len(loop[1])
    return f"{path}/".startswith(f"{loop[0]}/") and len(turn) > depth and turn[:depth] == loop[1]


def _other_values(record: Record) -> str:
    return f"An earlier run did {record.label} with other values than its files or variables have now."
