"""The expressions of `let` and `test`: a small part of Python's syntax, with exact decimals.

simpleeval walks the tree. It is given no attributes, methods, powers or loops, and a variable's value is
never parsed, so text from a file or the screen cannot become part of an expression.
"""

from __future__ import annotations

import ast
import decimal
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any

from truehand.formats.expression_functions import (
    FUNCTIONS,
    LONGEST_TEXT,
    as_text,
    is_number,
    number,
    to_date,
    whole,
)
from truehand.model.errors import BadInput

LONGEST, DEEPEST = 2000, 40

_ARITHMETIC = decimal.Context(prec=34, Emax=99, Emin=-99, rounding=decimal.ROUND_HALF_UP)
_TRUTHS = {"true": True, "false": False}
_PLACEHOLDER = re.compile(r"\{([^\W\d][\w. ]*)\}")
_SYNTAX = (
    *(ast.Expression, ast.Constant, ast.Name, ast.Load, ast.Call, ast.IfExp, ast.Subscript, ast.Slice),
    *(ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.And, ast.Or, ast.Compare, ast.Tuple, ast.List),
    *(ast.JoinedStr, ast.FormattedValue),
)


class _Text(str):
    """`let` stores a truth as text, and `not done` must still work."""

    def __bool__(self) -> bool:
        return self not in ("", "false")


@dataclass(frozen=True, slots=True)
class Expression:
    source: str
    tree: ast.expr
    names: frozenset[str]
    """The variables in it, such as `row.net`."""

    def value(self, variables: Mapping[str, str]) -> str:
        """As text. Raises `BadInput`."""
        from simpleeval import InvalidExpression, SimpleEval

        def variable(node: ast.Name) -> str:
            if node.id not in variables:
                raise ValueError(
                    f"the variable {node.id} has no value; if it is meant as text, put it in 'quotes'"
                )
            return _Text(variables[node.id])

        walker = SimpleEval(_OPERATORS, FUNCTIONS, {})

        def part(node: ast.expr | None) -> Any:
            return node and walker.eval(self.source, node)

        def subscript(node: ast.Subscript) -> Any:
            if not isinstance(span := node.slice, ast.Slice):
                return part(node.value)[whole(part(span))]
            bounds = (each and whole(part(each)) for each in (span.lower, span.upper, span.step))
            return part(node.value)[slice(*bounds)]

        walker.nodes |= {
            ast.Name: variable,
            ast.Constant: lambda node: node.value,
            ast.Subscript: subscript,
            ast.FormattedValue: lambda node: as_text(part(node.value)),
            ast.Tuple: lambda node: tuple(map(part, node.elts)),
            ast.List: lambda node: tuple(map(part, node.elts)),
        }
        try:
            with decimal.localcontext(_ARITHMETIC):
                return as_text(part(self.tree))
        except ZeroDivisionError:
            cause = "it divides by zero"
        except ArithmeticError:
            cause = "a number or a date is out of range, or zero is divided by zero"
        except IndexError:
            cause = "there is nothing at that position"
        except (TypeError, AttributeError):
            cause = "a function or a sign has the wrong kind or number of values"
        except (ValueError, InvalidExpression, BadInput) as error:
            cause = str(error)
        raise BadInput(f"Cannot work out `{self.source}`: {cause}.")


@lru_cache(maxsize=512)
def parse(source: str) -> Expression:
    """Raises `ValueError` for whatever is wrong without knowing the variables."""
    source = source.strip()
    if len(source) > LONGEST:
        raise ValueError(f"an expression may have at most {LONGEST:,} characters")
    try:
        tree = ast.parse(enclosed := f"({source}\n)", mode="eval")
        names: set[str] = set()
        return Expression(source, _checked(tree, enclosed, names, 0).body, frozenset(names))
    except (SyntaxError, RecursionError, MemoryError):
        hint = "; compare with ==" if re.search(r"(?<![=!<>])=(?!=)", source) else "; put text in 'quotes'"
        raise ValueError(f"`{source}` is not an expression{hint}") from None


def _checked(node: Any, source: str, names: set[str], depth: int) -> Any:
    """The node with exact numbers, and with `row.net` and `row['Net price']` as plain names."""
    if depth > DEEPEST:
        raise ValueError(f"an expression may be nested at most {DEEPEST} deep")
    if name := _name_of(node):
        if name in _TRUTHS:
            return ast.Constant(_TRUTHS[name])
        names.add(name)
        return ast.Name(name)
    written = (ast.get_source_segment(source, node) if isinstance(node, ast.expr) else None) or ""
    quoted = node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""
    if found := _PLACEHOLDER.search(written if isinstance(node, ast.Set) else quoted):
        raise ValueError(f"in an expression, write {found[1]} without braces or quotes")
    if isinstance(node, ast.Constant) and type(node.value) in (int, float):
        # Before Python 3.12, the place of a number inside an f-string is not known.
        exact = is_number(written) and float(written) == node.value
        return ast.Constant(Decimal(written if exact else repr(node.value)))  # type: ignore[arg-type]
    if isinstance(node, ast.Call):
        called = ast.unparse(node.func)
        if called not in FUNCTIONS or node.keywords:
            raise ValueError(
                f"{called}(…) cannot be called like this; the functions are {', '.join(FUNCTIONS)}"
            )
        node.args = [_checked(each, source, names, depth + 1) for each in node.args]
        return node
    if type(node) not in (*_SYNTAX, *_OPERATORS) or getattr(node, "format_spec", None):
        raise ValueError(f"an expression cannot have {written or type(node).__name__}")
    for field, inner in ast.iter_fields(node):
        if isinstance(inner, ast.AST):
            setattr(node, field, _checked(inner, source, names, depth + 1))
        elif isinstance(inner, list):
            setattr(node, field, [_checked(each, source, names, depth + 1) for each in inner])
    return node


def _name_of(node: ast.AST) -> str | None:
    match node:
        case ast.Name(name):
            return name
        case ast.Attribute(owner, key) | ast.Subscript(owner, ast.Constant(str() as key)):
            return f"{name}.{key}" if (name := _name_of(owner) or "") else None
    return None


def _alike(left: Any, right: Any) -> tuple[Any, Any]:
    """Text is read as whatever it meets."""
    for kind, convert in ((bool, as_text), (date, to_date), (Decimal, number)):
        if isinstance(left, kind) or isinstance(right, kind):
            return convert(left), convert(right)
    return left, right


def _equal(left: Any, right: Any) -> bool:
    return bool(operator.eq(*_alike(left, right)))


def _ordering(compare: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """As text, "10" would come before "9"."""

    def ordered(left: Any, right: Any) -> Any:
        if isinstance(left, str) and isinstance(right, str):
            convert = number if is_number(left) or is_number(right) else to_date
            return compare(convert(left), convert(right))
        return compare(*_alike(left, right))

    return ordered


def _contains(part: Any, among: Any) -> bool:
    if isinstance(among, tuple):
        return any(_equal(part, each) for each in among)
    return as_text(part) in as_text(among)


def _add(left: Any, right: Any) -> Any:
    if isinstance(left, str) and isinstance(right, str):
        if isinstance(left, _Text) and isinstance(right, _Text) and is_number(left) and is_number(right):
            raise ValueError(
                f"{left} + {right} could be a sum or a text; write number(a) + b, or f'{{a}}{{b}}'"
            )
        if len(left) + len(right) > LONGEST_TEXT:
            raise ValueError(f"the text would be longer than {LONGEST_TEXT:,} characters")
        return left + right
    if isinstance(right, date):
        left, right = right, left
    if _is_date(left):
        return to_date(left) + timedelta(whole(right))
    return number(left) + number(right)


def _subtract(left: Any, right: Any) -> Any:
    if _is_date(right):
        return Decimal((to_date(left) - to_date(right)).days)
    return _add(left, -number(right))


def _is_date(value: Any) -> bool:
    """Variables hold dates in this form."""
    return bool(re.fullmatch(r"\d{4}-\d\d-\d\d", as_text(value)))


def _on_numbers(work: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *values: work(*map(number, values))


_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: _add,
    ast.Sub: _subtract,
    ast.Mult: _on_numbers(operator.mul),
    ast.Div: _on_numbers(operator.truediv),
    ast.FloorDiv: _on_numbers(operator.floordiv),
    ast.Mod: _on_numbers(operator.mod),
    ast.USub: _on_numbers(operator.neg),
    ast.Not: operator.not_,
    ast.Eq: _equal,
    ast.NotEq: lambda left, right: not _equal(left, right),
    ast.Lt: _ordering(operator.lt),
    ast.LtE: _ordering(operator.le),
    ast.Gt: _ordering(operator.gt),
    ast.GtE: _ordering(operator.ge),
    ast.In: _contains,
    ast.NotIn: lambda part, among: not _contains(part, among),
}
