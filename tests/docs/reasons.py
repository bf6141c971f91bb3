"""Finds every `reason` that the source can give."""

import ast
import re
from collections import defaultdict
from pathlib import Path

import truehand

PACKAGE = Path(truehand.__file__).parent
_WORD = re.compile(r"[a-z]+(_[a-z]+)*")


def reasons_in(sources: dict[str, str]) -> dict[str, str]:
    """Each word that reaches an argument or a variable called `reason`, with the file that has it."""
    files = {name: list(ast.walk(ast.parse(source))) for name, source in sources.items()}
    positions, constants, given = defaultdict(set), defaultdict(list), defaultdict(list)
    for file, nodes in files.items():
        for node in nodes:
            if "reason" in (names := _parameters(node)):
                positions[node.name].add(names.index("reason"))
            for name, value in _assignments(node):
                if name.lower().strip("_") in ("reason", "reasons") or name.endswith("_REASONS"):
                    given[file].append(value)
                elif name.isupper():
                    constants[name].append(value)

    for file, nodes in files.items():
        for node in nodes:
            match node:
                case ast.keyword(arg="reason"):
                    given[file].append(node.value)
                case ast.Tuple([ast.Attribute(value=ast.Name("Status")), ast.Constant() as reason, *_]):
                    given[file].append(reason)
                case ast.Call():
                    given[file] += [
                        node.args[at] for at in positions[_name(node.func)] if at < len(node.args)
                    ]
    return {word: file for file in given for value in given[file] for word in _words(value, constants)}


def all_reasons() -> dict[str, str]:
    paths = PACKAGE.rglob("*.py")
    return reasons_in({path.relative_to(PACKAGE).as_posix(): path.read_text("utf-8") for path in paths})


def _parameters(node):
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name != "__init__":
        return [each.arg for each in node.args.args if each.arg not in ("self", "cls")]
    if not isinstance(node, ast.ClassDef):
        return []
    for member in node.body:
        if isinstance(member, ast.FunctionDef) and member.name == "__init__":
            return [each.arg for each in member.args.args[1:]]
    return [member.target.id for member in node.body if isinstance(member, ast.AnnAssign)]


def _assignments(node):
    if isinstance(node, ast.Assign):
        for target in node.targets:
            yield from _pairs(target, node.value)
    elif isinstance(node, ast.AnnAssign | ast.NamedExpr) and node.value:
        yield from _pairs(node.target, node.value)
    elif isinstance(node, ast.arguments):
        positional = zip(reversed(node.args), reversed(node.defaults), strict=False)
        for parameter, default in (*positional, *zip(node.kwonlyargs, node.kw_defaults, strict=True)):
            yield parameter.arg, default


def _pairs(target, value):
    if not isinstance(target, ast.Tuple):
        yield _name(target), value
        return
    for each in _choices(value):
        if isinstance(each, ast.Tuple):
            for inner in zip(target.elts, each.elts, strict=False):
                yield from _pairs(*inner)


def _choices(node):
    """The expressions that this one may come to."""
    match node:
        case ast.IfExp():
            parts = [node.body, node.orelse]
        case ast.BoolOp() | ast.Dict():
            parts = node.values
        case ast.Subscript():
            parts = [node.value]
        case ast.Call(func=ast.Attribute(attr="get")):
            parts = [node.func.value, *node.args[1:]]
        case ast.Call(func=ast.Attribute(attr="fromkeys") | ast.Name(id="next" | "getattr")):
            parts = node.args[-1:]
        case _:
            return [node]
    return [choice for part in parts for choice in _choices(part)]


def _words(node, constants):
    for each in _choices(node):
        if isinstance(each, ast.Constant) and _WORD.fullmatch(str(each.value)):
            yield each.value
        for value in constants.get(_name(each), ()):
            yield from _words(value, constants)


def _name(node):
    return getattr(node, "id", None) or getattr(node, "attr", "")
