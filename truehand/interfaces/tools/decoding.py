"""Arguments that arrive as JSON text, because a host or its model turned an object or a list into a string.

Only where a step's own schema takes a structure is a string looked at. There, one that begins as a
structure does is decoded or refused: taken for a label, it would make a `fail_if` that never holds.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from pydantic import TypeAdapter

from truehand.engine.guards.secrets import TextOrSecret
from truehand.engine.spec.base import Spec
from truehand.engine.spec.condition import CONDITIONS
from truehand.engine.spec.registry import Registry
from truehand.engine.spec.step import STEPS
from truehand.model.errors import BadInput
from truehand.model.outcome import Json

TYPING = ("type", "fill")
"""The steps that take `literal`."""

# Neither `{payee}` nor `[No Name]` begins like this. The quote is that of JSON which was encoded twice.
_STRUCTURE = re.compile(r"""\s*"?(?:\{\s*(?:["'\\]|\w+\s*:|\}\s*$)|\[\s*["'\\{]|\[\]\s*$)""")
_SECRET = re.compile(r"""\s*"?\{\s*\\?["']?secret\\?["']?\s*:""")
_TYPED = TypeAdapter(TextOrSecret).json_schema()
_KINDS: dict[str, Registry[Any]] = {"Step": STEPS, "Condition": CONDITIONS}
_DEEPEST = 40
_SCHEMAS: dict[type[Spec], Json] = {}


@dataclass(frozen=True, slots=True)
class _Place:
    key: str
    definitions: Json
    literal: bool = False
    depth: int = 0


def decode_arguments(kind: type[Spec], arguments: Json) -> Json:
    schema = _schema_of(kind)
    decoded: Json = _decode(arguments, schema, _Place("", schema.get("$defs", {})))
    return decoded


def decode_step(step: object) -> Any:
    return _decode(step, {"type": "object", "title": "Step"}, _Place("steps", {}))


def _decode(value: Any, schema: Json, place: _Place) -> Any:
    if place.depth > _DEEPEST:
        raise BadInput("The steps are nested too deeply.")
    forms, place = list(_forms(schema, place.definitions)), replace(place, depth=place.depth + 1)
    if not any({"object", "array"} & _types(form) for form in forms):
        return value
    if isinstance(value, str):
        value = _from_text(value, forms, place)
    if isinstance(value, list):
        items = next((form["items"] for form in forms if "items" in form), schema)
        return [_decode(each, items, place) for each in value]
    return _decode_mapping(value, forms, place) if isinstance(value, dict) else value


def _decode_mapping(value: Json, forms: list[Json], place: _Place) -> Json:
    form = next((form for form in forms if "object" in _types(form)), {})
    if registry := None if "properties" in form else _KINDS.get(form.get("title", "")):
        kind: type[Spec] | None = registry.kind_of(value)
        if kind is None:
            return value  # The engine says what is wrong with it.
        form, value = _schema_of(kind), dict(value)
        literal = any(verb in value for verb in TYPING) and _flag(value.pop("literal", False))
        place = replace(place, definitions=form.get("$defs", {}), literal=literal)
    known, others = form.get("properties", {}), _TYPED if place.key == "fill" else {}
    return {
        key: _decode(each, known.get(key, others), replace(place, key=key)) for key, each in value.items()
    }


def _from_text(text: str, forms: list[Json], place: _Place) -> Any:
    if any(_TYPED.items() <= form.items() for form in forms):
        # Of all JSON only a secret's name could be meant here, so any other is typed as it is.
        advice = 'Write {"secret": "NAME"}, or add `literal: true` to type those very characters.'
        return _parsed(text, place, advice) if _SECRET.match(text) and not place.literal else text
    is_numbers = text.lstrip().startswith("[") and any("prefixItems" in form for form in forms)
    advice = 'Mend the JSON. A label that only looks like JSON is written {"text": LABEL}.'
    return _parsed(text, place, advice) if is_numbers or _STRUCTURE.match(text) else text


def _parsed(text: str, place: _Place, advice: str) -> Any:
    try:
        value = strict_json(text)
        return strict_json(value) if isinstance(value, str) else value
    except ValueError as error:
        raise BadInput(f"`{place.key}` begins like JSON, but is not: {error}.", advice) from None


def strict_json(text: str | bytes) -> Any:
    """Raises `ValueError`, also for what Python reads and nothing could store: NaN and lone surrogates."""
    try:
        value = json.loads(text)
        json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    return value


def _flag(value: object) -> bool:
    if str(value).lower() not in ("true", "false", "none"):
        raise BadInput("`literal` is true or false.")
    return str(value).lower() == "true"


def _forms(schema: Json, definitions: Json) -> Iterator[Json]:
    if "$ref" in schema:
        yield from _forms(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    elif "anyOf" in schema:
        yield from (form for each in schema["anyOf"] for form in _forms(each, definitions))
    else:
        yield schema


def _types(form: Json) -> set[str]:
    given = form.get("type", ())
    return {given} if isinstance(given, str) else set(given)


def _schema_of(kind: type[Spec]) -> Json:
    if kind not in _SCHEMAS:
        _SCHEMAS[kind] = kind.model_json_schema()
    return _SCHEMAS[kind]
