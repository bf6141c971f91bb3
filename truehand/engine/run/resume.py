"""Gives each result the identity that a later run knows it by, and skips what earlier runs did."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from truehand.engine.run.earlier import RESUMED, Earlier
from truehand.engine.run.outline import Item, Outliner, stored_by
from truehand.engine.run.pending import StepKey
from truehand.engine.run.unidentified import unclear
from truehand.model.outcome import Identity, Status, StepResult
from truehand.policies import resumption
from truehand.policies.proof import Verdict
from truehand.policies.resumption import Decision, Record, digest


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

    async def begin(self, earlier: Earlier | None) -> None:
        """Raises `Declined` if it is unclear what is left to do."""
        assert self._outliner
        self._earlier = earlier
        if earlier is None:  # A loop's file may not be there yet, so its rows wait until it is reached.
            nodes = self._outliner.outline(lambda loop: ())
            self._identities, self._forms = resumption.identify(nodes), resumption.forms(nodes)
        else:
            self._stored |= earlier.stored
            await asyncio.to_thread(self._decide, self._outliner, earlier)

    async def enter_loop(self, path: str, turn: tuple[int, ...], items: Sequence[Item]) -> None:
        """Raises `Declined` if the rows have changed since the run began, in a way that is unclear."""
        loop = (path, turn)
        if self._outliner is None or loop not in self._identities or self._items.get(loop) == items:
            return
        if self._earlier is None:
            await asyncio.to_thread(self._identify_rows, self._outliner, loop, items)
        else:
            self._items[loop] = items
            await asyncio.to_thread(self._decide, self._outliner, self._earlier)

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
        if record.identity.key == identity.key:  # Otherwise it is the record of the deed that submitted it.
            if record.identity.values != identity.values:
                if not identity.deed:
                    return None
                if record not in self._earlier.unrecorded_values:
                    raise unclear(_other_values(record))
            details = self._earlier.results[record].details
        return Verdict(Status.SKIPPED, "Verified in the run that this one resumes.", RESUMED, details=details)

    def row_done(self, path: str, turn: tuple[int, ...]) -> bool:
        return (path, turn) in self._decision.done

    def branch(self, path: str, turn: tuple[int, ...]) -> int | None:
        """The branch of this `if` in which an earlier run did something."""
        return self._decision.branches.get((path, turn))

    def identified(self, result: StepResult) -> StepResult:
        identity = result.identity or self._identities.get((result.path, result.turn))
        return replace(result, identity=identity) if identity else result

    def _identify_rows(self, outliner: Outliner, loop: StepKey, items: Sequence[Item]) -> None:
        rows = outliner.rows(loop, items, lambda inner: ())
        self._identities |= resumption.identify_rows(self._identities[loop], rows)
        for row in rows:
            self._forms |= resumption.forms(row.steps, self._forms[loop])

    def _decide(self, outliner: Outliner, earlier: Earlier) -> None:
        def rows_of(loop: StepKey) -> Sequence[Item]:
            if loop not in self._items:
                self._items[loop] = outliner.items(loop, self._stored)
            return self._items[loop]

        nodes = outliner.outline(rows_of)
        self._identities, self._forms = resumption.identify(nodes), resumption.forms(nodes)
        self._decision = resumption.decide(nodes, earlier.runs)
        if self._decision.unclear:
            raise unclear(self._decision.unclear)
        for key, identity in self._identities.items():
            if record := self._decision.done.get(key):
                if identity.deed:
                    self._check_deed(outliner, earlier, key, record)
            elif not identity.key:
                row = identity.rows[-1]
                if run_id := earlier.rows_elsewhere.get((row.content, row.body)):
                    raise unclear(
                        f"Run {run_id}, which started from the top, has since verified rows that are left."
                    )

    def _check_deed(self, outliner: Outliner, earlier: Earlier, key: StepKey, record: Record) -> None:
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
        name = stored_by(outliner.parts[key].step)
        if name and name not in self._stored:
            raise unclear(
                f"An earlier run did {record.label}, and what it stored as {{{name}}} is not known."
            )

    def _with_values(self, outliner: Outliner, key: StepKey) -> list[StepKey]:
        return [each for each in (*self._forms.get(key, ()), key) if outliner.has_values(each)]

    def _values_of(self, outliner: Outliner, key: StepKey) -> str:
        members = self._with_values(outliner, key)
        return digest(*(self._values.get(each) or outliner.values(each, self._stored) for each in members))


def _other_values(record: Record) -> str:
    return f"An earlier run did {record.label} with other values than its files or variables have now."
