"""A tool for each step. Its keys come from the step's own model, so a plug-in's step gets one too."""

from __future__ import annotations

from typing import NamedTuple

from truehand.engine.spec.step import STEPS, Step
from truehand.model.errors import BadInput
from truehand.model.outcome import Json

TARGET: Json = {
    "type": ["string", "object"],
    "description": 'A label, {"id": "e12"}, or another kind of target.',
}
CONDITION: Json = {
    "type": ["string", "object"],
    "description": 'A label, or a condition such as {"gone": "Busy"} or {"window": "Save As"}.',
}
DURATION: Json = {"type": ["string", "number"], "description": 'Such as "10s", or seconds.'}
WINDOW: Json = {"type": "string", "description": "Part of the title of the window to work in."}
KEY: Json = {
    "type": "string",
    "description": "A second call with it sends nothing, and gets the first result.",
}
DRY_RUN: Json = {"type": "boolean", "description": "Send nothing; say what would be done."}

_LOOKING: Json = {"window": WINDOW, "timeout": DURATION}
_ACTING: Json = {
    "expect": CONDITION | {"description": "What is false now and will be true once it has worked."},
    "fail_if": CONDITION | {"description": "What would show that it went wrong."},
    "skip_if": CONDITION | {"description": "What would show that it is not needed."},
    **_LOOKING,
    "hold": DURATION | {"description": "How long `expect` must stay true."},
    "retries": {"type": "integer", "description": "More attempts; after input only if `repeatable`."},
    "repeatable": {"type": "boolean", "description": "Doing it twice does no harm."},
    "idempotency_key": KEY,
    "dry_run": DRY_RUN,
}


class _Wording(NamedTuple):
    description: str
    value: str = "target"
    """What the tool calls the step's own value, which `target` also stands for when it is alone."""
    place: str | None = None
    """The step's key that `target` stands for beside that value."""


WORDINGS = {
    "click": _Wording("Click `target` once. Give `expect`, or the result is unverified."),
    "double_click": _Wording("Double-click `target`."),
    "right_click": _Wording("Right-click `target`."),
    "hover": _Wording("Rest the pointer on `target`."),
    "drag": _Wording("Drag `target` to `to`."),
    "scroll": _Wording("Turn the wheel over `target`, perhaps `until` something shows.", "direction", "over"),
    "type": _Wording(
        "Replace the value of the field labelled `target` with `text`, or with no target type at the caret."
        ' It reads the text back. `text` may be {"secret": NAME}.',
        "text",
        "into",
    ),
    "press": _Wording('Press a chord such as "ctrl+s" or "enter", or a list of them in turn.', "keys"),
    "check": _Wording("Tick a check box, radio button or switch; `to: false` clears it. It checks itself."),
    "select": _Wording("Choose `option` from the drop-down `target`, or a tab or row.", "option", "from"),
    "menu": _Wording(
        'Choose a command by its `path`, such as "File > Export > PDF", from a menu bar, a hamburger button'
        " or the context menu that is open. Give `expect`.",
        "path",
    ),
    "choose_file": _Wording(
        "Complete the file dialog that is open, or that the control `target` opens, with `file`."
        " It replaces no file without `overwrite`. To prove an import, give `expect`.",
        "file",
        "from",
    ),
    "fill": _Wording(
        "Set several fields, from {label: value} or a file's path, and read them back.", "fields"
    ),
    "read": _Wording("Read the value beside the label `target` into the result's `variables`."),
    "extract": _Wording(
        "Read a whole table, scrolling it, into the result's `variables`. `target` is one of its headers."
    ),
    "wait": _Wording(
        "Wait until a condition holds. It proves no earlier action: `verify` does.", "condition"
    ),
    "focus": _Wording("Bring the window named `target` to the front."),
    "close": _Wording("Ask the window named `target` to close, and see it go."),
    "launch": _Wording(
        "Start a program that the user has allowed, or focus it. `target` is its argument list."
    ),
    "command": _Wording(
        "Run a command that the user has allowed, with no shell. `target` is its argument list."
    ),
    "load": _Wording("Read a table or a document into the result's `variables`.", "file"),
    "write": _Wording(
        "Add `row`, which is {column: value}, or `rows` to an xlsx, CSV or JSON `file`.", "file"
    ),
    "archive": _Wording(
        "Move, copy, zip or trash the files of the folder `target`, each proven by hash. `to` may hold"
        " {category} {ext} {year} {month} {date}. Files changed within `quiet_for` (60s) are left."
    ),
}


def describe(verb: str) -> tuple[str, Json]:
    """The tool's description and the schema of its arguments."""
    kind = STEPS.kinds[verb]
    wording = WORDINGS.get(verb) or _Wording(kind.__doc__ or f"The step `{verb}`.")
    shared = Step.keys()
    own = {k: simplified(v) for k, v in kind.model_json_schema()["properties"].items() if k not in shared}
    named = {wording.value: own.pop(verb)} | ({"target": own[wording.place]} if wording.place else {})
    properties = named | own | (_ACTING if kind.sends_input else _LOOKING)
    return wording.description, {"type": "object", "properties": properties}


def to_step(verb: str, arguments: Json) -> Json:
    """The step as a configuration would have it."""
    wording, rest = WORDINGS.get(verb) or _Wording(""), dict(arguments)
    fallback = ["expect"] if verb in ("wait", "verify") else []
    names = [name for name in (verb, wording.value, "target", *fallback) if name in rest]
    if not names:
        raise BadInput(f"`{verb}` needs `{wording.value}`.")
    step = {verb: rest.pop(names[0])}
    if wording.place and "target" in rest and wording.place not in rest:
        step[wording.place] = rest.pop("target")
    return step | ({"as": "value"} if verb in ("read", "load", "extract") else {}) | rest


def simplified(schema: Json) -> Json:
    """Without references, tuples and unions with null, which many clients and models handle badly."""
    choices = [each for each in schema.get("anyOf", [schema]) if each.get("type") != "null"]
    if any(each.get("$ref", "").endswith("/Target") for each in choices):
        return TARGET
    if any(each.get("title") == "Condition" for each in choices):
        return CONDITION
    only = choices[0] if len(choices) == 1 else {}
    plain = {key: value for key, value in only.items() if key in ("type", "enum", "minimum", "maximum")}
    if only.get("type") == "array":
        plain["items"] = simplified(only.get("items") or only.get("prefixItems", [{}])[0])
        plain["type"] = ["array", "string"] if plain["items"] == {"type": "string"} else "array"
    return plain | ({"description": schema["description"]} if "description" in schema else {})
