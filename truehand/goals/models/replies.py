"""The shapes that a model's replies must have. They are flat, which small models manage best."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from truehand.model.outcome import Json

MOST_SUB_GOALS, MOST_CHECKS = 20, 6
_LONGEST_REMARK, _LONGEST_REASON = 160, 80
_LONGEST_BOUND = 1000


def _remark(default: Any = "", longest: int = _LONGEST_REMARK) -> Any:
    return Field(default, json_schema_extra={"maxLength": longest})


class Reply(BaseModel):
    model_config = ConfigDict(frozen=True, extra="ignore", coerce_numbers_to_str=True)


class Check(Reply):
    kind: Literal[
        "confirmed", "text", "contains", "gone", "window", "closed", "field", "checked", "unchecked", "file"
    ]
    target: str = _remark()
    value: str = _remark()
    window: str = _remark()


class SubGoal(Reply):
    intent: str = _remark(..., _LONGEST_REASON)
    milestone: Check


class Plan(Reply):
    sub_goals: list[SubGoal] = Field(min_length=1, max_length=MOST_SUB_GOALS)
    final_check: list[Check] = Field(max_length=MOST_CHECKS)


class Candidate(Reply):
    why: str = _remark("", _LONGEST_REASON)
    do: Literal[
        "click", "double_click", "right_click", "type", "press", "check", "uncheck", "select", "scroll",
        "read", "launch", "focus", "close", "fill", "files", "point", "describe",
    ]  # fmt: skip
    element: str = _remark()
    text: str = ""
    expect: Check | None = None


class Turn(Reply):
    candidates: list[Candidate] = Field(max_length=5)
    finished: bool = False


class Review(Reply):
    keep: bool
    sub_goals: list[SubGoal] = Field(default_factory=list, max_length=MOST_SUB_GOALS)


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
