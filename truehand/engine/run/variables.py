"""What steps store in variables. It is journalled, so that a resumed run has it for the work it skips."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime

from truehand.engine.guards.redaction import MASK
from truehand.engine.spec.settings import Settings
from truehand.formats import expressions
from truehand.model.outcome import Json

STORED = "stored"
"""The key in a result's details. Each entry has a `name` and a `value`, and `let` adds how it got that."""


def built_in(settings: Settings) -> dict[str, str]:
    now = datetime.now(settings.zone if settings.timezone else None)  # The machine's zone may have no name.
    return {"today": f"{now:%Y-%m-%d}", "now": f"{now:%Y-%m-%d %H:%M:%S}"}


def replayed(entries: Iterable[Json], stored: dict[str, str]) -> list[Json]:
    """Store them again. A running total is worked out afresh, since other rows may now come before it."""
    done = []
    for entry in entries:
        inputs = entry.get("inputs", {})
        now = inputs | {name: stored[name] for name in entry.get("carried", ()) if name in stored}
        if inputs and MASK in str([entry["value"], *now.values()]):  # Better no value than a wrong one.
            stored.pop(entry["name"], None)
            done.append(entry)
            continue
        if now != inputs:
            entry = entry | {"inputs": now, "value": expressions.parse(entry["expression"]).value(now)}
        stored[entry["name"]] = entry["value"]
        done.append(entry)
    return done


def read_in(details: Json) -> dict[str, str]:
    """What a row took from the screen or from commands."""
    return {each["name"]: each["value"] for each in details.get(STORED, ()) if "expression" not in each}


def spellings(prefix: str, values: Mapping[str, str]) -> dict[str, str]:
    """`{row.Due date}` as it is written, and as `{row.due_date}`."""
    plain = {key.lower().replace(" ", "_"): value for key, value in values.items()}
    return {f"{prefix}.{key}": value for key, value in (plain | dict(values)).items()}


def belongs_to(name: str, owners: Collection[str]) -> bool:
    """`order.payee` is part of what was stored as `order`."""
    return name in owners or name.partition(".")[0] in owners
