"""Every name that a user's program may rely on, a line each.

At a release: `python -m tests.compatibility.surface > tests/compatibility/released/surface.txt`.
"""

import dataclasses
import inspect
from types import SimpleNamespace

import typer

import truehand
from truehand import plugins
from truehand.config import Configuration
from truehand.config.schema import json_schema
from truehand.daemon.schemas import event_schemas
from truehand.interfaces import cli
from truehand.interfaces.tools.tools import Toolbox
from truehand.interfaces.web.openapi import operations

# The rest of these classes serves the built-in steps, and no page of the manual names it.
_FOR_PLUGINS = {
    "StepContext": "begin path progress dry_run run_id variables look view prepare send",
    "View": "path look windows elements named",
}


def _parameters(name, function):
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        by_position = parameter.kind == parameter.POSITIONAL_OR_KEYWORD
        yield f"{name}({parameter.name}{f' at {position}' if by_position else ''})"
        if parameter.default is not parameter.empty:
            yield f"{name}({parameter.name} optional)"


def _members(name, kind):
    own = {
        member: inspect.getattr_static(kind, member)
        for base in kind.__mro__
        if base.__module__.startswith("truehand")
        for member in vars(base)
        if not member.startswith(("_", "model_"))
    }
    chosen = _FOR_PLUGINS.get(kind.__name__)
    for member in chosen.split() if chosen else own:
        yield f"{name}.{member}"
        if inspect.isfunction(function := getattr(own[member], "__func__", own[member])):
            yield from _parameters(f"{name}.{member}", function)
    if dataclasses.is_dataclass(kind) and not chosen:
        yield from (f"{name}.{field.name}" for field in dataclasses.fields(kind))
    if kind.__name__ in ("Reading", "Refusal", "Verdict"):
        yield from _parameters(name, kind)


def _python():
    for module in (truehand, plugins):
        for name in module.__all__:
            yield (full := f"python {module.__name__}.{name}")
            if inspect.isclass(thing := getattr(module, name)):
                yield from _members(full, thing)
            elif inspect.isfunction(thing):
                yield from _parameters(full, thing)


def _commands(name, command):
    yield name
    for parameter in command.params:
        yield from (f"{name} {flag}" for flag in (*parameter.opts, *parameter.secondary_opts))
    for word, inner in getattr(command, "commands", {}).items():
        yield from _commands(f"{name} {word}", inner)


def _keys(name, schema):
    for part in ("properties", "$defs"):
        for key, inner in schema.get(part, {}).items():
            yield f"{name}.{key}"
            yield from _keys(f"{name}.{key}", inner) if isinstance(inner, dict) else ()
    yield from (f"{name}={value}" for value in schema.get("enum", ()))
    for inner in (*schema.get("anyOf", ()), *schema.get("oneOf", ())):
        yield from _keys(name, inner)


def surface():
    toolbox = Toolbox(SimpleNamespace(configuration=Configuration(version=1)))
    return {
        *_python(),
        *_commands("command truehand", typer.main.get_command(cli._application())),
        *_keys("configuration ", json_schema()),
        *(line for kind, schema in event_schemas().items() for line in _keys(f"event {kind}", schema)),
        *(f"tool {name}" for name in toolbox.tools),
        *(line for name, tool in toolbox.tools.items() for line in _keys(f"tool {name}", tool.schema)),
        *(f"route {each.method} {each.path}" for each in operations(toolbox)),
    }


if __name__ == "__main__":
    print(*sorted(surface()), sep="\n")
