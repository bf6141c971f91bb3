"""The schemas of tools' arguments: flat for HTTP, and with one type to an argument for MCP."""

from __future__ import annotations

from truehand.engine.spec.base import Spec
from truehand.model.outcome import Json

TARGET: Json = {"type": ["string", "object"], "description": "A target: a label, or JSON."}
CONDITION: Json = {"type": ["string", "object"], "description": "A condition: a label, or JSON."}
DURATION: Json = {"type": ["string", "number"], "description": 'Such as "10s".'}


def schema_of(kind: type[Spec]) -> Json:
    schema = kind.model_json_schema()
    properties = {name: flattened(each) for name, each in schema.get("properties", {}).items()}
    required = {"required": schema["required"]} if "required" in schema else {}
    return {"type": "object", "properties": properties, **required}


def flattened(schema: Json) -> Json:
    """Without references, tuples and unions with null, which many clients and models handle badly."""
    choices = [_flat(each) for each in schema.get("anyOf", [schema]) if each.get("type") != "null"]
    types = list(dict.fromkeys(kind for each in choices for kind in _types(each)))
    merged = {key: value for each in reversed(choices) for key, value in each.items()}
    if len(choices) > 1:
        merged.pop("enum", None)
    merged["type"] = types[0] if len(types) == 1 else types
    return merged | ({"description": schema["description"]} if "description" in schema else {})


def portable(schema: Json) -> Json:
    """A host that converts schemas for Gemini fails every request over one list of types.

    An argument with several types is therefore declared as a string, in which the others are JSON.
    """
    if isinstance(schema["type"], list):
        return {"type": "string"} | {key: schema[key] for key in ("description",) if key in schema}
    inner = {"items": portable(schema["items"])} if "items" in schema else {}
    if "properties" in schema:
        inner["properties"] = {name: portable(each) for name, each in schema["properties"].items()}
    return schema | inner


def _flat(schema: Json) -> Json:
    if schema.get("$ref", "").endswith("/Target"):
        return TARGET
    if schema.get("title") == "Condition":
        return CONDITION
    plain = {key: value for key, value in schema.items() if key in ("type", "enum", "minimum", "maximum")}
    plain.setdefault("type", ["string", "object"])  # A plug-in's own model, or anything.
    if "array" in _types(plain):
        items = schema.get("items") or schema.get("prefixItems", [{}])[0]
        plain["items"] = {key: value for key, value in flattened(items).items() if key != "description"}
        if plain == {"type": "array", "items": {"type": "string"}}:
            plain["type"] = ["array", "string"]
    return plain


def _types(schema: Json) -> list[str]:
    return [schema["type"]] if isinstance(schema["type"], str) else list(schema["type"])
