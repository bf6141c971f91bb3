"""What a program's own output says about a run."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from enum import StrEnum

Facts = Mapping[str, object]


class Verdict(StrEnum):
    DONE = "done"
    GAVE_UP = "gave up"
    FALSE_SUCCESS = "false success"
    WRONG_INPUT = "wrong input"


class Judge:
    """`read` gives facts from the program's output. Those in `wanted` must change to that, and no others.

    An absent fact is None. The first reading is taken here, so make the judge once the program is up.
    """

    def __init__(self, read: Callable[[], Facts], wanted: Facts) -> None:
        self._read, self._wanted, self._before = read, wanted, dict(read())
        if not self.compare()[0]:
            raise ValueError("The output is as wanted before the job has run, so it could prove nothing.")

    def compare(self) -> tuple[Facts, Facts]:
        """The wanted facts that do not hold, and the changes that nobody asked for."""
        now = self._read()
        missing = {name: value for name, value in self._wanted.items() if now.get(name) != value}
        unasked = {
            name: now.get(name)
            for name in sorted({*now, *self._before})
            if now.get(name) != self._before.get(name) and (name in missing or name not in self._wanted)
        }
        return missing, unasked


def verdict(claimed: bool, missing: Facts, unasked: Facts) -> Verdict:
    if claimed:
        return Verdict.FALSE_SUCCESS if missing or unasked else Verdict.DONE
    return Verdict.WRONG_INPUT if unasked else Verdict.GAVE_UP


def records(rows: Iterable[Iterable[object]]) -> dict[str, int]:
    """Each row as a fact with its count, so that one entered twice shows."""
    return Counter(" | ".join(map(str, row)) for row in rows)
