"""The configuration's JSON Schema, for editors. It is a little laxer than `truehand check`."""

from __future__ import annotations

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema

from truehand.config.configuration import Configuration
from truehand.engine.spec.base import Spec
from truehand.engine.spec.condition import CONDITIONS
from truehand.engine.spec.step import STEPS

_SCALAR = ["string", "number", "boolean"]


class _AsPeopleWriteIt(GenerateJsonSchema):
    def str_schema(self, schema: Any) -> JsonSchemaValue:
        """An editor's YAML parser takes `007` and `No` for a number and a truth value."""
        return super().str_schema(schema) | {"type": _SCALAR}

    def function_before_schema(self, schema: Any) -> JsonSchemaValue:
        """A validator that runs first turns shorter spellings into the declared one."""
        declared = super().function_before_schema(schema)
        if schema["schema"]["type"] in ("model", "model-fields"):
            return declared
        one = [declared["items"]] if declared.get("items") else []
        return {"anyOf": [declared, *one, {"type": _SCALAR}]}

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        declared = super().model_schema(schema)
        declared.pop("description", None)  # docstrings are for programmers
        if schema["cls"].longhand.__func__ is not vars(Spec)["longhand"].__func__:
            declared["type"] = ["object", "array", *_SCALAR]
        return declared


def json_schema() -> JsonSchemaValue:
    registered: dict[str, list[type[Spec]]] = {
        "Step": list(STEPS.kinds.values()),
        "Condition": list(CONDITIONS.kinds.values()),
    }
    models: list[type[Spec]] = [Configuration, *registered["Step"], *registered["Condition"]]
    refs, schema = models_json_schema(
        [(model, "validation") for model in models], schema_generator=_AsPeopleWriteIt
    )
    definitions = _linked(schema["$defs"])
    for name, kinds in registered.items():
        definitions[f"Any{name}"] = {"anyOf": [refs[kind, "validation"] for kind in kinds]}
    definitions["AnyCondition"]["anyOf"].append({"type": ["array", *_SCALAR]})
    return {
        "$schema": GenerateJsonSchema.schema_dialect,
        **definitions.pop("Configuration"),
        "title": "Truehand configuration",
        "patternProperties": {"^x-": {}},
        "$defs": definitions,
    }


def _linked(schema: Any) -> Any:
    """Steps and conditions come from a registry, so the models hold only a titled placeholder for them."""
    if isinstance(schema, list):
        return [_linked(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    if schema.get("title") in ("Step", "Condition") and "properties" not in schema:
        return {"$ref": f"#/$defs/Any{schema['title']}"}
    return {key: _linked(value) for key, value in schema.items()}
