"""A tool for each step. Its keys come from the step's own model, so a plug-in's step gets one too."""

from __future__ import annotations

from typing import NamedTuple

from truehand.engine.spec.step import STEPS, Step
from truehand.interfaces.tools.decoding import TYPING
from truehand.interfaces.tools.schemas import CONDITION, DURATION, flattened
from truehand.model.errors import BadInput
from truehand.model.outcome import Json

TARGETS = """\
A target is a whole label such as Save, or JSON: {"id": "e12"} from `observe`, {"text": ...}, \
{"contains": ...}, {"regex": ...} or {"role": "button", "name": ...}. In a table it is \
{"row": "Northwind", "column": "Credit"}, {"text": "Edit", "row": "Northwind"} or {"cell": "C5"}. Narrow it \
with "within", "near", "right_of", "below", "window" or "index". The last resort is {"at": [x, y]} on the \
desktop, or {"at": [x, y], "picture": "p1"} on a picture."""
CONDITIONS = """\
A condition is a whole label such as Saved, or JSON: {"contains": ...}, {"regex": ...}, {"gone": CONDITION}, \
{"window": TITLE}, {"field": TARGET, "value": ...}, {"element": TARGET, "checked": true} (or "selected", \
"enabled"), {"file": PATH}, {"again": CONDITION} for what goes and comes back, {"all": [...]}, \
{"any": [...]} or {"not": CONDITION}."""

WINDOW: Json = {"type": "string", "description": "Part of the title of the window to work in."}
KEY: Json = {
    "type": "string",
    "description": "A second call with it sends nothing, and gets the first result.",
}
DRY_RUN: Json = {"type": "boolean", "description": "Send nothing; say what would be done."}
_LITERAL: Json = {"type": "boolean", "description": 'Type even {"secret": ...} as those characters.'}
_STORING = ("read", "load", "extract")

_LOOKING: Json = {"window": WINDOW, "timeout": DURATION}
_ACTING: Json = {
    "expect": CONDITION | {"description": "A condition that is false now and true once it has worked."},
    "fail_if": CONDITION | {"description": "A condition that shows it went wrong."},
    "skip_if": CONDITION | {"description": "A condition that shows it is not needed."},
    **_LOOKING,
    "hold": DURATION | {"description": "How long `expect` must stay true."},
    "retries": {"type": "integer", "description": "More attempts; after input only if `repeatable`."},
    "repeatable": {"type": "boolean", "description": "Doing it twice does no harm."},
    "idempotency_key": KEY,
    "dry_run": DRY_RUN,
}


class _ToolText(NamedTuple):
    description: str
    value: str = "target"
    """What the tool calls the step's own value, which `target` also stands for when it is alone."""
    place: str | None = None
    """The step's key that `target` stands for beside that value."""


TOOLS = {
    "click": _ToolText(  # Some hosts show a model no instructions, so it learns the two languages here.
        'Click `target` once, holding any `modifiers` such as "ctrl". Give `expect`, or the result is'
        f" unverified.\n{TARGETS}\n{CONDITIONS}"
    ),
    "double_click": _ToolText("Double-click `target`."),
    "right_click": _ToolText("Right-click `target`."),
    "hover": _ToolText("Rest the pointer on `target`."),
    "drag": _ToolText("Drag `target` to `to`."),
    "scroll": _ToolText(
        "Turn the wheel over `target`, perhaps `until` something shows.", "direction", "over"
    ),
    "type": _ToolText(
        "Replace the value of the field labelled `target` with `text`, or with no target type at the caret."
        ' It reads the text back. `text` may be {"secret": NAME}.',
        "text",
        "into",
    ),
    "press": _ToolText('Press a chord such as "ctrl+s" or "enter", or a JSON list of them in turn.', "keys"),
    "check": _ToolText("Tick a check box, radio button or switch; `to: false` clears it. It checks itself."),
    "select": _ToolText(
        "Choose `option` from the drop-down `target`, or with no target a tab or row. A JSON list chooses"
        " several. It checks itself.",
        "option",
        "from",
    ),
    "menu": _ToolText(
        'Choose a command by its `path`, such as "File > Export > PDF", from a menu bar, a hamburger button'
        " or the context menu that is open. Give `expect`.",
        "path",
    ),
    "choose_file": _ToolText(
        "Complete the file dialog that is open, or that the control `target` opens, with `file`."
        " It replaces no file without `overwrite`. To prove an import, give `expect`.",
        "file",
        "from",
    ),
    "fill": _ToolText(
        'Set several fields of any kind, from JSON such as {"Payee": "Ada", "Rush": "yes"} or the path of a'
        " document, and read them back.",
        "fields",
    ),
    "read": _ToolText(
        "Read exactly the value beside the label `target`, or a cell, into the result's `variables`."
    ),
    "extract": _ToolText(
        "Read a whole table, scrolling it, into the result's `variables`. `target` is one of its headers."
    ),
    "wait": _ToolText(
        "Wait until a condition holds. It proves no earlier action: `verify` does.", "condition"
    ),
    "focus": _ToolText("Bring the window named `target` to the front."),
    "close": _ToolText("Ask the window named `target` to close, and see it go."),
    "launch": _ToolText(
        "Start a program that the user has allowed, or focus it. `target` is its name, or a JSON list of"
        " its name and arguments."
    ),
    "command": _ToolText(
        "Run a command that the user has allowed, with no shell. `target` is a JSON list of its name"
        " and arguments."
    ),
    "load": _ToolText("Read a table or a document into the result's `variables`.", "file"),
    "write": _ToolText(
        "Add `row`, which is {column: value}, or `rows` to an xlsx, CSV or JSON `file`.", "file"
    ),
    "archive": _ToolText(
        "Move, copy, zip or trash the files of the folder `target`, each proven by hash. `to` may hold"
        " {category} {ext} {year} {month} {date}. Files changed within `quiet_for` (60s) are left."
    ),
}


def describe(verb: str) -> tuple[str, Json]:
    """The tool's description and the schema of its arguments."""
    kind = STEPS.kinds[verb]
    text = TOOLS.get(verb) or _ToolText(kind.__doc__ or f"The step `{verb}`.")
    shared, schema = Step.keys(), kind.model_json_schema()
    own = {key: flattened(each) for key, each in schema["properties"].items() if key not in shared}
    named = {text.value: own.pop(verb)}
    if text.place:
        named["target"] = own[text.place]
        own[text.place] = own[text.place] | {"description": "Another name for `target`."}
    own |= {"literal": _LITERAL} if verb in TYPING else {}
    supplied = (verb, "as") if verb in _STORING else (verb,)
    return text.description, {
        "type": "object",
        "properties": named | own | (_ACTING if kind.sends_input else _LOOKING),
        "required": [text.value, *(key for key in schema.get("required", ()) if key not in supplied)],
    }


def to_step(verb: str, arguments: Json) -> Json:
    """The step as a configuration would have it."""
    text, rest = TOOLS.get(verb) or _ToolText(""), dict(arguments)
    fallback = ["expect"] if verb in ("wait", "verify") else []
    names = [name for name in (verb, text.value, "target", *fallback) if name in rest]
    if not names:
        raise BadInput(f"`{verb}` needs `{text.value}`.")
    step = {verb: rest.pop(names[0])}
    if text.place and "target" in rest and text.place not in rest:
        step[text.place] = rest.pop("target")
    return step | ({"as": "value"} if verb in _STORING else {}) | rest
