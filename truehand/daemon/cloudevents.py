"""Events as CloudEvents 1.0 in structured JSON."""

from __future__ import annotations

import json
from typing import get_args
from urllib.parse import quote

from truehand.model.events import Event, EventKind
from truehand.model.outcome import Json

TYPE_PREFIX = "truehand."
_LARGEST = 1_000_000  # A broker hangs up on a message over its limit, which would block the outbox for good.


def envelope(event: Event, node: str) -> Json:
    optional = {"subject": event.subject, "runid": event.cause}
    return {
        "specversion": "1.0",
        "id": event.id,
        "source": f"truehand/{quote(node)}",
        "type": TYPE_PREFIX + event.kind,
        "time": event.time,
        "datacontenttype": "application/json",
        **{name: value for name, value in optional.items() if value},
        "data": event.data,
    }


def encode(event: Event, node: str) -> bytes:
    """An outcome that is too large keeps as many of its last steps as fit, and says how many it left out.

    Its long variables are left out if they would take half of the room.
    """
    message = envelope(event, node)
    if event.kind != "outcome":
        return _bytes(message)
    data = event.data
    variables = data.get("variables", {})
    if len(_bytes(variables)) > _LARGEST // 2:
        short = {
            name: value for name, value in variables.items() if len(value) <= _LARGEST // 8 // len(variables)
        }
        message["variablesomitted"], data = len(variables) - len(short), {**data, "variables": short}
    steps = kept = data["steps"]
    while True:
        omitted = data.get("steps_omitted", 0) + len(steps) - len(kept)
        message |= {"stepsomitted": omitted} if omitted else {}
        message["data"] = {**data, "steps": kept, "steps_omitted": omitted}
        if len(payload := _bytes(message)) <= _LARGEST or not kept:
            break
        kept = kept[len(kept) - len(kept) // 2 :]
    return payload


def decode(payload: bytes) -> Event | None:
    """None for anything that is not one of Truehand's events."""
    try:
        message = json.loads(payload)
        kind, data = message["type"].removeprefix(TYPE_PREFIX), message["data"]
        if kind in get_args(EventKind) and isinstance(data, dict):
            subject, cause = message.get("subject"), message.get("runid")
            return Event(kind, data, subject, cause, str(message["id"]), str(message["time"]))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        pass
    return None


def _bytes(message: Json) -> bytes:
    # A file name that is not valid Unicode comes out as a JSON escape.
    return json.dumps(message, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")
