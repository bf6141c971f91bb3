"""Each kind of trap is a function that furnishes a scene and writes the job for it."""

from benchmarks.gauntlet.traps import evidence, forms, popups, targets  # noqa: F401 (they register traps)

# isort: split
# A kind's position decides its toolkit in each round, so new groups go last.
from benchmarks.gauntlet.traps import (  # noqa: F401
    approvals,
    causes,
    commits,
    data,
    messages,
    resume,
    rows,
    vouching,
    windows,
)
from benchmarks.gauntlet.traps.registry import TOOLKITS, TRAPS

__all__ = ["TOOLKITS", "TRAPS"]
