"""`all`, `any`, `not`, `gone` and `again`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from pydantic import Field

from truehand.engine.screen.view import View
from truehand.engine.spec.base import Text
from truehand.engine.spec.condition import AnyCondition, Condition, Reading


class _Compound(Condition):
    on_screen = False
    window: Text | None = None

    async def read(self, view: View, previous: Reading | None = None) -> Reading:
        """What is new is decided by the parts."""
        return await self.check(view.named(self.window), previous)


async def _read_parts(parts: Sequence[Condition], view: View, previous: Reading | None) -> list[Reading]:
    earlier = previous.memory if previous else [None] * len(parts)
    return [await part.read(view, last) for part, last in zip(parts, earlier, strict=True)]


def _joined(answer: bool | None, deciding: Sequence[Reading], readings: Sequence[Reading]) -> Reading:
    methods = dict.fromkeys(method for reading in deciding for method in reading.method.split("+"))
    return Reading(
        answer,
        "+".join(methods),
        ", and ".join(reading.seen for reading in deciding),
        tuple(element for reading in deciding for element in reading.evidence),
        min(reading.confidence for reading in deciding),
        doubt=next((reading.doubt for reading in deciding if reading.doubt), None),
        was_false=any(reading.was_false for reading in deciding),
        memory=readings,
    )


class All(_Compound, keys=["all"]):
    all: tuple[AnyCondition, ...] = Field(min_length=1)

    def describe(self) -> str:
        return " and ".join(part.describe() for part in self.all)

    async def check(self, view: View, previous: Reading | None) -> Reading:
        readings = await _read_parts(self.all, view, previous)
        for answer in (False, None):
            deciding = [
                replace(reading, seen=f"{part.describe()}: {reading.seen}")
                for part, reading in zip(self.all, readings, strict=True)
                if reading.answer is answer
            ]
            if deciding:
                return _joined(answer, deciding, readings)
        return _joined(True, readings, readings)


class AnyOf(_Compound, keys=["any"]):
    any: tuple[AnyCondition, ...] = Field(min_length=1)

    def describe(self) -> str:
        return " or ".join(part.describe() for part in self.any)

    async def check(self, view: View, previous: Reading | None) -> Reading:
        readings = await _read_parts(self.any, view, previous)
        if true := [reading for reading in readings if reading.answer]:
            return _joined(
                True, [r for r in true if r.proves] or [r for r in true if r.holds] or true, readings
            )
        unknown = [reading for reading in readings if reading.answer is None]
        return _joined(None if unknown else False, unknown or readings[:1], readings)


class _Negation(Condition):
    on_screen = False
    negates = True
    window: Text | None = None

    @property
    def inner(self) -> Condition:
        return self.inner_conditions()[0]

    async def check(self, view: View, previous: Reading | None) -> Reading:
        # Whether the inner thing is new does not matter here, only whether it is there.
        view = replace(view.named(self.window), proving=False)
        reading = await self.inner.read(view, previous and previous.memory)
        if reading.answer is None:
            return Reading(None, reading.method, reading.seen, memory=reading)
        evidence = reading.evidence if reading.answer else ()
        seen = reading.seen if reading.answer else f"{self.inner.describe()} is not there"
        return Reading(not reading.answer, reading.method, seen, evidence, memory=reading)


class Not(_Negation, keys=["not"]):
    not_: AnyCondition = Field(alias="not")

    def describe(self) -> str:
        return f"not {self.inner.describe()}"


class Gone(_Negation, keys=["gone"]):
    gone: AnyCondition

    def describe(self) -> str:
        return f"{self.inner.describe()} gone"


class Again(_Compound, keys=["again"]):
    again: AnyCondition

    def describe(self) -> str:
        return f"{self.again.describe()} anew"

    async def check(self, view: View, previous: Reading | None) -> Reading:
        reading = await self.again.read(view, previous and previous.memory)
        if reading.answer and not reading.was_false:
            return Reading(False, reading.method, "it has been there all along", memory=reading)
        return replace(reading, memory=reading)
