"""Which path is which tool. The routes and the OpenAPI document are both made from it."""

from __future__ import annotations

from importlib.metadata import version
from typing import NamedTuple

from truehand.interfaces.tools.tools import Tool, Toolbox
from truehand.model.outcome import Json, Outcome
from truehand.model.serial import adapter

_SCHEMAS = "#/components/schemas/"


class Operation(NamedTuple):
    method: str
    path: str
    tool: str


_FIXED = (
    Operation("GET", "/observe", "observe"),
    Operation("POST", "/act", "batch"),
    Operation("POST", "/verify", "verify"),
    Operation("GET", "/jobs", "jobs"),
    Operation("POST", "/jobs/{job}/run", "run_job"),
    Operation("GET", "/runs", "runs"),
    Operation("GET", "/runs/{run}", "runs"),
)


def operations(toolbox: Toolbox) -> list[Operation]:
    placed = {each.tool for each in _FIXED}
    return [
        *_FIXED,
        *(Operation("POST", f"/act/{name}", name) for name in toolbox.tools if name not in placed),
    ]


def document(toolbox: Toolbox) -> Json:
    paths = {
        each.path: {each.method.lower(): _operation(each, toolbox.tools[each.tool])}
        for each in operations(toolbox)
    }
    paths["/pictures/{id}"] = _stream("picture", "A picture that `/observe` took.", "image/png", "id", "path")
    paths["/events"] = _stream(
        "events", "Live CloudEvents, one a message.", "text/event-stream", "kind", "query"
    )
    outcome = adapter(Outcome).json_schema(ref_template=_SCHEMAS + "{model}")
    outcome["properties"] |= {
        "verification": {"$ref": f"{_SCHEMAS}Verification"},
        "changes": {"anyOf": [{"$ref": f"{_SCHEMAS}Changes"}, {"type": "null"}]},
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "Truehand", "version": version("truehand")},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": {**outcome.pop("$defs"), "Outcome": outcome},
        },
    }


def _operation(operation: Operation, tool: Tool) -> Json:
    properties = dict(tool.schema["properties"])
    in_path = [name for name in properties if f"{{{name}}}" in operation.path]
    parameters = [_parameter(name, "path", properties.pop(name)) for name in in_path]
    outcome = {"$ref": f"{_SCHEMAS}Outcome"}
    listing = operation.method == "GET" and not in_path
    described: Json = {
        "operationId": "run" if operation.tool == "runs" and in_path else operation.tool,
        "description": tool.description,
        "parameters": parameters,
        "responses": {
            "200": _json(
                "Done; an action is `verified` or `skipped`.", {"type": "object"} if listing else outcome
            ),
            "400": _json("A mistake in the request. Nothing was sent.", outcome),
            "401": _json("The token is missing or wrong.", outcome),
            "403": _json("The Host or Origin header is not this server's.", outcome),
            "422": _json("Any other status. Look at `input_sent` before you try again.", outcome),
        },
    }
    if listing:
        parameters += [_parameter(name, "query", schema) for name, schema in properties.items()]
    elif operation.method == "POST":
        required = [name for name in tool.schema.get("required", ()) if name in properties]
        body = {"type": "object", "properties": properties, "required": required}
        described["requestBody"] = _json("The arguments.", body)
    return described


def _stream(name: str, description: str, media_type: str, parameter: str, place: str) -> Json:
    parameters = [_parameter(parameter, place, {"type": "string"})]
    responses = {"200": {"description": description, "content": {media_type: {}}}}
    return {"get": {"operationId": name, "parameters": parameters, "responses": responses}}


def _parameter(name: str, place: str, schema: Json) -> Json:
    return {"name": name, "in": place, "required": place == "path", "explode": False, "schema": schema}


def _json(description: str, schema: Json) -> Json:
    return {"description": description, "content": {"application/json": {"schema": schema}}}
