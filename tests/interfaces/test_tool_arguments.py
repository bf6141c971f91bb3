"""What hosts make of the tools' schemas, and what the tools make of the arguments that hosts send."""

import json
from types import SimpleNamespace

import jsonschema
import pytest
from mcp import Client

from truehand.config import Configuration
from truehand.engine.spec.settings import Job
from truehand.interfaces.mcp import INSTRUCTIONS, _server
from truehand.interfaces.tools.tools import Toolbox
from truehand.model.outcome import Outcome, Status

ERROR = {"contains": "error"}
SECRET = '{"secret": "bank"}'


@pytest.fixture
def toolbox():
    """`toolbox.steps` has what the engine would have been given."""

    async def act(steps, *_, **__):
        box.steps = steps
        return Outcome(run_id="r", job="j", status=Status.VERIFIED)

    async def run_job(job, variables, **_):
        return await act([variables])

    session = SimpleNamespace(configuration=Configuration(version=1), act=act, run_job=run_job)
    session.verify = lambda step, _: act([step])
    box = Toolbox(session)
    box.steps = None
    return box


def stringified(arguments):
    return {name: each if isinstance(each, str) else json.dumps(each) for name, each in arguments.items()}


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("click", {"target": {"text": "Edit", "row": "王芳"}, "expect": {"gone": "Edit"}, "fail_if": ERROR}),
        ("click", {"target": {"at": [3, 4]}, "modifiers": ["ctrl", "shift"], "skip_if": ERROR}),
        ("drag", {"target": {"role": "slider"}, "to": {"cell": "C5"}}),
        ("type", {"text": {"secret": "bank"}, "target": {"row": "Ada", "column": "PIN"}}),
        ("fill", {"fields": {"Payee": "Ada", "PIN": {"secret": "bank"}}}),
        ("press", {"keys": ["ctrl+a", "["]}),
        ("select", {"option": ["Red", {"contains": "Gre"}], "target": {"name": "Colours"}}),
        ("scroll", {"direction": "down", "until": ERROR, "target": {"role": "table"}}),
        ("menu", {"path": ["File", {"contains": "Export"}]}),
        ("choose_file", {"file": "a.pdf", "target": {"text": "Browse", "within": "Receipt"}}),
        ("extract", {"target": {"role": "table"}, "next": {"role": "button", "name": "Next"}}),
        ("command", {"target": ["lp", '{"a": 1}']}),
        ("archive", {"target": "in", "to": "out", "match": ["*.pdf", "[0-9]*"]}),
        ("write", {"file": "a.csv", "row": {"json": '{"a": 1}'}}),
        ("write", {"file": "a.csv", "rows": [{"id": "1"}]}),
        ("wait", {"condition": {"any": ["Saved", ERROR]}}),
        ("verify", {"expect": ERROR}),
        ("batch", {"steps": [{"click": "Book", "fail_if": ERROR}]}),
    ],
)
async def test_an_argument_means_the_same_as_json_text(toolbox, tool, arguments):
    await toolbox.call(tool, json.loads(json.dumps(arguments)))
    meant, toolbox.steps = toolbox.steps, None
    Job.model_validate({"steps": meant})
    jsonschema.validate(arguments, toolbox.tools[tool].schema | {"additionalProperties": False})
    await toolbox.call(tool, stringified(arguments))
    assert toolbox.steps == meant


async def test_json_text_is_decoded_at_any_depth_and_when_it_was_encoded_twice(toolbox):
    error, row = json.dumps(ERROR), json.dumps({"contains": "Ada"})
    inner = {"click": {"text": "Edit", "row": row}, "fail_if": {"any": [error]}}
    steps = [{"if": json.dumps(error), "then": [json.dumps(inner)]}, {"fill": {"PIN": SECRET}}]
    await toolbox.call("batch", {"steps": list(map(json.dumps, steps))})
    click = {"click": {"text": "Edit", "row": {"contains": "Ada"}}, "fail_if": {"any": [ERROR]}}
    assert toolbox.steps == [{"if": ERROR, "then": [click]}, {"fill": {"PIN": {"secret": "bank"}}}]
    await toolbox.call("run_job", {"job": "j", "variables": json.dumps({"note": SECRET})})
    assert toolbox.steps == [{"note": SECRET}]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        *(
            ("click", {"target": "Book", "fail_if": text})
            for text in ("{contains: error}", "{'contains': 'e'}")
        ),
        ("click", {"target": "Book", "fail_if": '{"contains": "error"'}),
        ("click", {"target": '{"text": "\\ud800"}'}),
        ("click", {"target": '{"near": ' * 5000}),
        *(("type", {"text": text}) for text in ("{secret: bank}", "{'secret': 'bank'}", SECRET[:-1])),
        ("type", {"text": SECRET, "literal": "perhaps"}),
    ],
)
async def test_broken_json_is_refused(toolbox, tool, arguments):
    assert ((await toolbox.call(tool, arguments)).data["reason"], toolbox.steps) == ("bad_input", None)


@pytest.mark.parametrize(
    ("tool", "arguments", "step"),
    [
        *(
            ("click", {"target": label}, {"click": label})
            for label in ("[1]", "[No Name]", "{a}", "{ }x", '"A"')
        ),
        *(
            ("type", {"text": text}, {"type": text})
            for text in ('{"a": {"b": 1}}', '["x"]', '{"text": "hi"}')
        ),
        ("select", {"option": "[1]"}, {"select": "[1]"}),
        ("click", {"target": json.dumps({"text": '{"id": "e1"}'})}, {"click": {"text": '{"id": "e1"}'}}),
        ("wait", {"condition": {"contains": '{"ok": true}'}}, {"wait": {"contains": '{"ok": true}'}}),
        ("type", {"text": SECRET, "literal": "true"}, {"type": SECRET}),
        ("fill", {"fields": json.dumps({"Body": SECRET}), "literal": True}, {"fill": {"Body": SECRET}}),
        ("fill", {"fields": {"expect": '{"a": 1}'}}, {"fill": {"expect": '{"a": 1}'}}),
    ],
)
async def test_text_that_only_looks_like_json_stays_text(toolbox, tool, arguments, step):
    await toolbox.call(tool, arguments)
    assert toolbox.steps == [step]


def check_portable(schema):
    """The part of JSON Schema that Gemini's function declarations take."""
    assert set(schema) <= {
        "type",
        "description",
        "enum",
        "minimum",
        "maximum",
        "items",
        "properties",
        "required",
    }
    assert schema["type"] in ("string", "integer", "number", "boolean", "array", "object")
    assert ("items" in schema) == (schema["type"] == "array")
    assert "enum" not in schema or schema["type"] == "string"
    assert set(schema.get("required", ())) <= set(schema.get("properties", ()))
    for inner in (*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])):
        check_portable(inner)


async def test_every_schema_has_single_types_and_says_what_is_required(toolbox):
    async with Client(_server(toolbox)) as client:
        tools = (await client.list_tools()).tools
    schemas = {tool.name: tool.input_schema for tool in tools}
    for schema in schemas.values():
        check_portable(schema)
    assert {name for name, schema in schemas.items() if not schema.get("required")} == {
        *("observe", "screenshot", "jobs", "runs")
    }
    assert [schemas[name]["required"] for name in ("drag", "read")] == [["target", "to"], ["target"]]
    # Claude Code cuts longer ones short.
    assert max(len(INSTRUCTIONS), *(len(tool.description) for tool in tools)) <= 2048
