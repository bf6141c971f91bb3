"""The shapes that a model's replies must have. They are flat, which small models manage best."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from truehand.model.outcome import Json

MOST_PARTS, MOST_ACTIONS = 60, 60
_LONGEST_REMARK = 160
_LONGEST_BOUND = 1000


def _remark(default: Any = "") -> Any:
    return Field(default, json_schema_extra={"maxLength": _LONGEST_REMARK})


class Reply(BaseModel):
    model_config = ConfigDict(frozen=True, extra="ignore", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, raw: Any) -> Any:
        """Many models write null for what they have nothing to say about."""
        return (
            {key: value for key, value in raw.items() if value is not None} if isinstance(raw, dict) else raw
        )


class Check(Reply):
    kind: Literal[
        "confirmed", "text", "contains", "gone", "window", "closed", "file", "no_file", "field", "field_has",
        "checked", "unchecked", "selected", "added", "answer", "unprovable", "none",
    ]  # fmt: skip
    target: str = _remark()
    value: str = ""
    window: str = _remark()


class Part(Reply):
    intent: str = _remark(...)
    covers: list[int] = Field(default_factory=list, max_length=MOST_PARTS)
    form: list[Check] = Field(default_factory=list, max_length=MOST_PARTS)
    check: Check
    picked_by: str = _remark()


class SubGoal(Reply):
    intent: str
    milestone: Check


class Plan(Reply):
    read_first: list[str] = Field(default_factory=list, max_length=5)
    parts: list[Part] = Field(default_factory=list, max_length=MOST_PARTS)
    not_values: list[str] = Field(default_factory=list, max_length=MOST_PARTS)
    sub_goals: SkipJsonSchema[list[SubGoal]] = Field(default_factory=list, max_length=MOST_PARTS)
    final_check: SkipJsonSchema[list[Check]] = Field(default_factory=list, max_length=MOST_PARTS)
    """These two are the first release's form of a plan, which is understood and no longer asked for."""


class Move(Reply):
    do: Literal[
        "click", "double_click", "right_click", "hover", "drag", "type", "press", "check", "uncheck",
        "select", "menu", "choose_file", "scroll", "read", "wait", "launch", "focus", "close", "fill",
        "files", "point", "describe",
    ]  # fmt: skip
    element: str = _remark()
    text: str = ""
    effect: Literal["none", "send", "pay", "delete", "overwrite"] | None = None
    why: SkipJsonSchema[str] = ""


class Correction(Reply):
    old: str = _remark(...)
    new: str = _remark(...)


class Turn(Reply):
    corrections: list[Correction] = Field(default_factory=list, max_length=MOST_PARTS)
    actions: list[Move] = Field(default_factory=list, max_length=MOST_ACTIONS)
    finished: bool = False
    cannot: str = _remark()
    candidates: SkipJsonSchema[list[Move]] = Field(default_factory=list, max_length=5)
    """The first release's form: alternatives for one action."""


class Review(Reply):
    confirmations: list[str] = Field(default_factory=list, max_length=MOST_PARTS)
    accounted: list[str] = Field(default_factory=list, max_length=MOST_PARTS)
    wrong: str = _remark()
    keep: bool


class Value(Reply):
    label: str = _remark(...)
    quote: str
    value: str


class Extraction(Reply):
    values: list[Value] = Field(max_length=100)


class Spot(Reply):
    found: bool
    x: int
    y: int


class Description(Reply):
    things: list[str] = Field(max_length=12)
    texts: list[str] = Field(max_length=12)


class Answer(Reply):
    quote: str = _remark()
    answer: Literal["yes", "no", "unknown"]


def at_most(characters: int) -> Json:
    """llama.cpp refuses to make a grammar of a long bound."""
    return {"maxLength": characters} if characters <= _LONGEST_BOUND else {}


def schema_of(shape: type[Reply], *, bounded: bool, limits: Json | None = None) -> Json:
    """In the strict form that providers ask for. Bounds keep a small local model from rambling.

    `limits` has, by a property's name, the tighter bounds that this one question allows.
    """
    dropped = {"title", "default"} | (set() if bounded else {"maxLength", "minItems", "maxItems"})

    def strict(part: Any) -> Any:
        if isinstance(part, list):
            return [strict(each) for each in part]
        if not isinstance(part, dict):
            return part
        kept = {key: strict(value) for key, value in part.items() if key not in dropped}
        if "properties" in kept:
            kept |= {"required": list(kept["properties"]), "additionalProperties": False}
            for name in kept["properties"].keys() & (limits or {}).keys():
                kept["properties"][name] |= (limits or {})[name] if bounded else {}
        return kept

    schema: Json = strict(shape.model_json_schema())
    return schema
