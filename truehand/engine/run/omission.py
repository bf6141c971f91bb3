"""Keeps a long loop's results within bounds. The journal has them all."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import islice

from truehand.actors import files
from truehand.engine.run.headline import moves_files
from truehand.engine.run.pending import StepKey
from truehand.model.outcome import Json, StepResult
from truehand.policies.proof import counted_as

WHOLE = 5000
"""A run of up to this many steps keeps them all."""
LATEST = 500


class Omission:
    """It leaves out old steps that went well inside loops.

    The first of each kind stays, for the run and for each row that is under way. So whatever is concluded
    from any or all of the results is the same without the others, and only the counts need adding.
    """

    def __init__(self) -> None:
        self.counts = Counter[str]()
        self.files: list[Json] = []
        """What the omitted steps did to files, as one step's details."""
        self._open: dict[StepKey, Counter[str]] = {}
        self._due = WHOLE

    @contextmanager
    def during(self, row: StepKey) -> Iterator[Counter[str]]:
        """Counts what is left out of this row."""
        counts = self._open[row] = Counter[str]()
        try:
            yield counts
        finally:
            del self._open[row]

    def trim(
        self, results: dict[StepKey, StepResult], needed: Collection[StepKey] = (), *, last: bool = False
    ) -> None:
        if len(results) <= self._due and not (last and self.counts):
            return
        kinds = set()
        for key, result in list(islice(results.items(), max(0, len(results) - LATEST))):
            if not (result.turn and result.status.good) or key in needed:
                continue
            rows = tuple(row for row in self._open if is_inside(key, row))
            flags = (result.input_sent, result.safe_to_retry, result.verification.confirmed)
            if (kind := (rows, result.path, counted_as(result), flags)) not in kinds:
                kinds.add(kind)
                continue
            del results[key]
            for counts in (self.counts, *(self._open[row] for row in rows)):
                counts[counted_as(result)] += 1
            if moves_files(result):
                self.files = [files.added([*self.files, result.details])]
        self._due = len(results) + LATEST


def is_inside(key: StepKey, row: StepKey) -> bool:
    return key[0].startswith(f"{row[0]}/") and key[1][: len(row[1])] == row[1]
