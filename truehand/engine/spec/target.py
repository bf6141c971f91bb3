"""How users name a thing on the screen."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any, Self

import regex
from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, model_validator

from truehand.engine.spec.base import Spec, Text, base_dir, reject, resolve_path
from truehand.policies.addresses import parse_address
from truehand.policies.templates import placeholders

LONGEST_REGEX = 1000


def _numbers(*names: str) -> BeforeValidator:
    def listed(value: Any) -> Any:
        if isinstance(value, Mapping) and set(value) == set(names):
            return [value[name] for name in names]
        if not isinstance(value, list | tuple) or len(value) != len(names):
            raise ValueError(f"write this as [{', '.join(names)}]")
        return value

    return BeforeValidator(listed)


def _compiles(pattern: str) -> str:
    try:
        regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError) as error:
        raise ValueError(f"this is not a regular expression: {error}") from None
    return pattern


def _picture_exists(path: str, info: ValidationInfo) -> str:
    place = resolve_path(path, base_dir(info))
    if not placeholders(path) and not place.is_file():
        raise ValueError(f"there is no picture at {place}")
    return path


def _is_address(address: str) -> str:
    if not placeholders(address) and parse_address(address) is None:
        raise ValueError("write a cell's address as its column's letters and its row's number, such as C5")
    return address


_Size = Annotated[int, Field(gt=0)]
Region = Annotated[tuple[int, int, _Size, _Size], _numbers("x", "y", "width", "height")]
Position = Annotated[tuple[int, int], _numbers("x", "y")]
Pattern = Annotated[Text, Field(max_length=LONGEST_REGEX), AfterValidator(_compiles)]

_MATCHERS = ("text", "contains", "regex", "image", "name", "id", "at")
RELATIONS = ("near", "right_of", "left_of", "below", "above")


class Target(Spec):
    """`at` and `region` count from the desktop's corner, or the window's if the target names one."""

    text: Text | None = None
    contains: Text | None = None
    regex: Pattern | None = None
    image: Annotated[Text, AfterValidator(_picture_exists)] | None = None
    any_theme: bool = False
    role: Text | None = None
    name: Text | None = None
    id: Text | None = None
    at: Position | None = None

    near: Target | None = None
    right_of: Target | None = None
    left_of: Target | None = None
    below: Target | None = None
    above: Target | None = None
    row: Target | None = None
    column: Target | None = None
    cell: Annotated[Text, AfterValidator(_is_address)] | None = None
    within: Target | None = None
    region: Region | None = None
    window: Text | None = None
    index: int | None = None

    @classmethod
    def longhand(cls, value: Any) -> Any:
        return {"text": value} if isinstance(value, str | int | float) else value

    @model_validator(mode="after")
    def _names_one_thing(self) -> Self:
        given = [key for key in _MATCHERS if getattr(self, key) is not None]
        if len(given) > 1:
            reject(f'a target takes "{given[0]}" or "{given[1]}", not both', given[1])
        if not (given or self.role or self.is_narrowed):
            reject("a target needs one of text, contains, regex, image, role, name, id, at, row or cell")
        if self.cell and (self.row or self.column):
            reject("a target takes a cell's address or its row and column, not both", "cell")
        return self

    @property
    def label(self) -> str | None:
        return self.text or self.name

    @property
    def in_table(self) -> bool:
        return bool(self.row or self.column or self.cell)

    @property
    def is_narrowed(self) -> bool:
        return bool(self.region or self.within or self.in_table or self.relations())

    @property
    def is_only_a_place(self) -> bool:
        """Whether it says where a thing is, and not what."""
        return self.role is None and all(getattr(self, key) is None for key in _MATCHERS)

    def relations(self) -> list[tuple[str, Target]]:
        return [(key, anchor) for key in RELATIONS if (anchor := getattr(self, key)) is not None]

    def describe(self) -> str:
        if self.label:
            thing = f'the {self.role} "{self.label}"' if self.role else f'"{self.label}"'
        elif self.contains:
            thing = f'text containing "{self.contains}"'
        elif self.regex:
            thing = f"text matching /{self.regex}/"
        elif self.image:
            thing = f"the picture {self.image}"
        elif self.id:
            thing = f"element {self.id}"
        elif self.at:
            thing = f"the point {self.at[0]}, {self.at[1]}"
        else:
            thing = f"the {self.role or ('cell' if self.in_table else 'text')}"
        places = [f"{key.replace('_', ' ')} {anchor.describe()}" for key, anchor in self.relations()]
        if self.cell:
            places.append(self.cell if self.is_only_a_place else f"in cell {self.cell}")
        holders = (("in the row", self.row), ("in the column", self.column), ("within", self.within))
        places += [f"{words} {holder.describe()}" for words, holder in holders if holder]
        return " ".join([thing, *places])
