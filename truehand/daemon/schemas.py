"""JSON Schemas of the events and of commands, generated from the code."""

from __future__ import annotations

from truehand.daemon.cloudevents import TYPE_PREFIX
from truehand.daemon.mqtt.messages import Command, ReplyData
from truehand.model import payloads
from truehand.model.outcome import Json, Outcome
from truehand.model.serial import adapter

_DRAFT = "https://json-schema.org/draft/2020-12/schema"
_DATA: dict[str, object] = {
    "screen": payloads.ScreenData,
    "popup": payloads.PopupData,
    "action": payloads.ActionData,
    "outcome": Outcome,
    "approval": payloads.ApprovalData,
    "progress": payloads.ProgressData,
    "message": Json,
    "state": payloads.StateData,
    "reply": ReplyData,
}


def event_schemas() -> dict[str, Json]:
    """By kind of event, with `command` for what the broker's clients send."""
    return {
        **{kind: _event_schema(kind, data) for kind, data in _DATA.items()},
        "command": {"$schema": _DRAFT, **Command.model_json_schema()},
    }


def _event_schema(kind: str, data_type: object) -> Json:
    data = adapter(data_type).json_schema(mode="serialization")
    text = {"type": "string", "minLength": 1}
    return {
        "$schema": _DRAFT,
        "title": f"Truehand {kind} event",
        "$defs": data.pop("$defs", {}),
        "type": "object",
        "required": ["specversion", "id", "source", "type", "time", "data"],
        "properties": {
            **dict.fromkeys(("id", "source", "subject", "runid"), text),
            "specversion": {"const": "1.0"},
            "type": {"const": TYPE_PREFIX + kind},
            "time": {"type": "string", "format": "date-time"},
            "datacontenttype": {"const": "application/json"},
            "stepsomitted": {"type": "integer"},
            "variablesomitted": {"type": "integer"},
            "data": data,
        },
    }
