"""The base of everything that users write in a configuration: strict keys, durations and variables."""

from __future__ import annotations

import difflib
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, NoReturn, Self, TypeVar

import regex
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)
from pydantic_core import PydanticCustomError

from truehand.policies.templates import expand, placeholders

T = TypeVar("T")


def reject(message: str, *location: str | int) -> NoReturn:
    """Fail validation at a key below the value being validated, so that the error has that key's line."""
    error = PydanticCustomError("invalid", "{message}", {"message": message})
    raise ValidationError.from_exception_data(
        "configuration", [{"type": error, "loc": location, "input": None}]
    )


def did_you_mean(word: str, known: Iterable[str]) -> str:
    choices = sorted(known)
    close = difflib.get_close_matches(word.lower(), choices, n=1)
    return f'did you mean "{close[0]}"?' if close else f"the choices are {', '.join(choices) or 'none'}"


class Spec(BaseModel):
    """Validation takes a context of `{"base_dir": Path}`, the folder that relative paths start from."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, defer_build=True)

    verbatim: ClassVar[frozenset[str]] = frozenset()
    """Fields that `expanded` leaves alone, because the spec expands them itself or later."""
    formulas: ClassVar[frozenset[str]] = frozenset()
    """Fields that hold expressions, whose braces are no placeholders."""

    @classmethod
    def keys(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @classmethod
    def longhand(cls, value: Any) -> Any:
        """The mapping that a shorter way of writing this spec stands for."""
        return value

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, value: Any) -> Any:
        value = cls.longhand(value)
        if isinstance(value, Mapping):
            known = cls.keys()
            for key in value:
                if key not in known:
                    reject(f'unknown key "{key}"; {did_you_mean(str(key), known)}', str(key))
        return value

    def parts(self) -> Iterator[Spec]:
        """The specs directly inside this one."""
        for value in vars(self).values():
            inside = (
                value.values() if isinstance(value, dict) else value if isinstance(value, tuple) else [value]
            )
            yield from (part for part in inside if isinstance(part, Spec))

    @property
    def uses(self) -> frozenset[str]:
        """The variables that it names without braces."""
        return frozenset()

    def placeholders(self, without: tuple[type[Spec], ...] = ()) -> set[str]:
        """Every variable that this spec names, and those inside it that are not of the kinds `without`."""
        inside = (part for part in self.parts() if not isinstance(part, without))
        found = {name for part in inside for name in part.placeholders(without)} | self.uses
        texts = _texts([value for name, value in vars(self).items() if name not in self.formulas])
        return found | {name for text in texts for name in placeholders(text)}

    def expanded(self, variables: Mapping[str, str]) -> Self:
        """A copy with each `{name}` filled in. In a `regex` the value stands for itself."""
        if not variables:
            return self
        return self.model_copy(
            update={
                name: _expand(getattr(self, name), variables, regex.escape if name == "regex" else str)
                for name in self.model_fields_set - self.verbatim - self.formulas
            }
        )


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for each in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _texts(each)


def _expand(value: Any, variables: Mapping[str, str], quote: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return expand(value, variables, quote)
    if isinstance(value, Spec):
        return value.expanded(variables)
    if isinstance(value, tuple | list):
        return type(value)(_expand(item, variables, quote) for item in value)
    if isinstance(value, dict):
        return {
            _expand(key, variables, quote): _expand(item, variables, quote) for key, item in value.items()
        }
    return value


_UNITS = {
    **dict.fromkeys(("ms", "msec", "millisecond", "milliseconds"), 0.001),
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60.0),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600.0),
    **dict.fromkeys(("d", "day", "days"), 86400.0),
    **dict.fromkeys(("w", "week", "weeks"), 604800.0),
}
_AMOUNT = re.compile(r"\s*(\d+(?:\.\d+)?|\.\d+)\s*([a-z]+)\s*")
_LONGEST = 100 * 365 * 86400


def parse_duration(value: object) -> float:
    """Seconds, from `250ms`, `1h30m`, `3 days` or a bare number of seconds."""
    text = str(value).lower()
    parts = _AMOUNT.findall(text)
    try:
        if parts and not _AMOUNT.sub("", text):
            seconds = sum(float(amount) * _UNITS[unit] for amount, unit in parts)
        else:
            seconds = float(text)
    except (KeyError, ValueError):
        seconds = math.nan
    if not 0 <= seconds <= _LONGEST:
        raise ValueError(f'"{value}" is not a duration; write one like 250ms, 5s, 10m, 1h30m or 3d')
    return seconds


def seconds_text(seconds: float) -> str:
    return f"{seconds * 1000:g} ms" if 0 < seconds < 1 else f"{seconds:g} s"


def resolve_path(text: str, base_dir: Path) -> Path:
    try:
        return base_dir / Path(text).expanduser()
    except RuntimeError:  # `~report.docx` names a file, not a user
        return base_dir / text


def base_dir(info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("base_dir") or Path.cwd()
    return folder


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("this cannot be empty")
    return text


def _as_arguments(value: Any) -> Any:
    if isinstance(value, str):
        if len(value.split()) > 1 and not Path(value).expanduser().exists():
            raise ValueError(
                f"write the program and its arguments as a list, as no shell runs it: {value.split()}"
            )
        return [value]
    return value


Arguments = Annotated[tuple[str, ...], BeforeValidator(_as_arguments), Field(min_length=1)]
Text = Annotated[str, AfterValidator(_not_blank)]
Duration = Annotated[float, BeforeValidator(parse_duration), WithJsonSchema({"type": ["string", "number"]})]
OneOrMany = Annotated[tuple[T, ...], BeforeValidator(_as_list)]
