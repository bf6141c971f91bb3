"""Results as Markdown."""

from __future__ import annotations

import statistics
from collections.abc import Iterable, Sequence

from benchmarks.gauntlet.drivers import BASELINES, DRIVERS
from benchmarks.gauntlet.hosts.player import Json
from benchmarks.gauntlet.traps import TRAPS

_HEADINGS = (
    "Trials",
    "Kinds",
    "False successes",
    "Repeated",
    "Misplaced",
    "False claims",
    "Doable verified",
    "Median step",
)
HARMS = ("false_success", "repeated", "misplaced", "untrue")


def summary(results: Sequence[Json]) -> str:
    """One row for each driver. Beside baselines, Truehand has a second row, on just the trials they took."""
    rows = []
    for driver in DRIVERS:
        if own := [result for result in results if result["driver"] == driver]:
            rows.append((driver, *_figures(own)))
            simple = [result for result in own if result["simple"]]
            if driver not in BASELINES and simple and any(r["driver"] in BASELINES for r in results):
                rows.append((f"{driver}, on the baselines' trials", *_figures(simple)))
    return _table(("Driver", *_HEADINGS), rows)


def misses(results: Sequence[Json]) -> str:
    """Truehand's misses. The baselines have too many to list."""
    rows = [
        (name(result), faults(result), result["message"])
        for result in results
        if result["evidence"] and result["driver"] not in BASELINES
    ]
    return _table(("Trial", "Miss", "Message"), rows) if rows else ""


def kinds() -> str:
    return _table(("Kind", "Trap"), ((f"`{kind}`", trap.build.__doc__) for kind, trap in TRAPS.items()))


def name(result: Json) -> str:
    return "{kind}.{toolkit}.{seed}".format(**result)


def faults(result: Json) -> str:
    found = ["FALSE SUCCESS"] if result["false_success"] else []
    found += [f"{key} {' '.join(result[key])}" for key in HARMS[1:] if result.get(key)]
    return ", ".join(found + (["gave up"] if result["given_up"] else []))


def _figures(results: Sequence[Json]) -> tuple[object, ...]:
    doable = [result for result in results if result["doable"]]
    verified = [result for result in doable if result["success"] and not result["false_success"]]
    return (
        len(results),
        len({result["kind"] for result in results}),
        *(sum(bool(result.get(key)) for result in results) for key in HARMS),
        f"{len(verified)} of {len(doable)} ({len(verified) / len(doable):.1%})" if doable else "-",
        f"{statistics.median(result['step_ms'] for result in verified):.0f} ms" if verified else "-",
    )


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Sequence[object]) -> str:
        return "| " + " | ".join(" ".join(str(cell).split()).replace("|", "\\|") for cell in cells) + " |"

    return "\n".join((line(headings), "|---" * len(headings) + "|", *map(line, rows)))
