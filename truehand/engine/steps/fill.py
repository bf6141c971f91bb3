"""`fill`: set several fields, from the job or from a file."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

from pydantic import PlainValidator, TypeAdapter, WithJsonSchema

from truehand.engine.guards.secrets import Secret, TextOrSecret
from truehand.engine.input.commit import is_multiline, pointer_comes_next
from truehand.engine.input.controls import fill_control
from truehand.engine.input.file_dialog import upload
from truehand.engine.input.filling import Filling
from truehand.engine.input.into_view import bring_into_view
from truehand.engine.input.text import Typed
from truehand.engine.locate.choose import find_one
from truehand.engine.locate.fields import find_field
from truehand.engine.locate.match import find_all
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet, StepEnded
from truehand.engine.run.pending import read_together
from truehand.engine.spec.files import FileKeys
from truehand.engine.spec.step import Step
from truehand.engine.spec.target import Target
from truehand.formats.data import read_pairs
from truehand.model.outcome import Status, Verification
from truehand.policies import proof
from truehand.policies.proof import Verdict
from truehand.policies.templates import expand

_PAIRS = TypeAdapter(dict[str, TextOrSecret])


def _pairs_or_path(value: Any) -> dict[str, str | Secret] | str:
    if not value or not isinstance(value, Mapping | str):
        raise ValueError("write labels with their values, or the path of a file that has them")
    return value if isinstance(value, str) else _PAIRS.validate_python(value)


class Fill(FileKeys, Step, verb="fill"):
    checks_itself = True

    fill: Annotated[
        dict[str, str | Secret] | str,
        PlainValidator(_pairs_or_path),
        WithJsonSchema({"type": ["object", "string"]}),
    ]

    @classmethod
    def longhand(cls, value: Any) -> Any:
        inner = value.get("fill") if isinstance(value, Mapping) else None
        if isinstance(inner, Mapping) and set(inner) - set(FileKeys.model_fields) in ({"file"}, {"from"}):
            keys = {key: each for key, each in inner.items() if key in FileKeys.model_fields}
            return {**value, **keys, "fill": inner.get("file") or inner.get("from")}
        return value

    @property
    def converges(self) -> bool:
        return True

    @property
    def data_file(self) -> str | None:
        return self.fill if isinstance(self.fill, str) else None

    def summary(self) -> str:
        return (
            f"fill the form from {self.fill}"
            if isinstance(self.fill, str)
            else f"fill {', '.join(self.fill)}"
        )

    async def perform(self, context: StepContext) -> Verdict:
        pairs = await self._pairs(context)
        try:
            return await self._fill(context, pairs)
        except StepEnded as ended:
            if ended.verdict.reason != "dry_run" or len(pairs) < 2:
                raise
            return replace(ended.verdict, message=f"{ended.verdict.message} {await _in_view(context, pairs)}")

    async def _fill(self, context: StepContext, pairs: dict[str, Typed]) -> Verdict:
        verdicts: dict[str, Verdict] = {}
        for label, typed in pairs.items():
            await typed.check_typable(context)
            await _check_lines(context, Target(text=label), typed)
        filling = Filling([Target(text=label) for label in pairs])
        for label, typed in pairs.items():
            context.restart_clock()
            target = Target(text=label)
            # A field that is read again takes the keyboard, which the job's next keys want in the last one.
            if filling.is_last(target) and not pointer_comes_next(context):
                verdicts |= await _held(filling)
                if bad := next(filter(_stops, verdicts.values()), None):
                    return bad
                context.restart_clock()
            if not filling.looks_unmoved(await context.look(), target):
                await bring_into_view(context, partial(find_one, target=target), patient=not verdicts)
            uploaded = await upload(context, target, typed)
            verdicts[label] = uploaded or await fill_control(context, target, typed, filling)
            if _stops(verdicts[label]):
                return verdicts[label]
        verdicts |= await _held(filling)
        if bad := next(filter(_stops, verdicts.values()), None):
            return bad
        if spoiled := await _changed_since(context):
            return spoiled
        details = {"fields": {label: verdict.status.value for label, verdict in verdicts.items()}}
        if unread := [f'"{label}"' for label, verdict in verdicts.items() if verdict.unchecked]:
            done = f"Filled {len(pairs)} fields, but could not read back {', '.join(unread)}"
            return replace(Verdict.sent(done), details=details)
        methods = "+".join(dict.fromkeys(verdict.verification.method or "" for verdict in verdicts.values()))
        already = all(verdict.already for verdict in verdicts.values())
        message = f"Filled {', '.join(pairs)} and read each back."
        finding = proof.at_once(all(verdict.status.good for verdict in verdicts.values()))
        read = Verification(method=methods)
        return replace(proof.of_state(finding, message, read, already=already), details=details)

    async def _pairs(self, context: StepContext) -> dict[str, Typed]:
        if isinstance(self.fill, str):
            options = self.file_options()
            pairs = await asyncio.to_thread(read_pairs, context.path(self.fill), options)
            context.run.note(*options.notes)
            return {label: Typed.of(context, value) for label, value in pairs.items()}
        written = {expand(label, context.variables): v for label, v in vars(context.written)["fill"].items()}
        return {label: Typed.of(context, value, written[label]) for label, value in self.fill.items()}


def _stops(verdict: Verdict) -> bool:
    return not (verdict.status.good or verdict.unchecked)


async def _in_view(context: StepContext, labels: Iterable[str]) -> str:
    """A dry run ends at the first field, and must not hide a slip in a later label."""
    view = context.view(await context.look())
    try:
        missing = [f'"{label}"' for label in labels if not await find_all(view, Target(text=label))]
    except NotYet as why:
        return why.message
    return f"Not in view now: {', '.join(missing)}." if missing else "All of its labels are in view."


async def _held(filling: Filling) -> dict[str, Verdict]:
    """Up to the first that stops the step."""
    verdicts: dict[str, Verdict] = {}
    for target in list(filling.entered):
        verdicts[target.text or ""] = verdict = await filling.verdict(target)
        if _stops(verdict):
            break
    return verdicts


async def _check_lines(context: StepContext, target: Target, typed: Typed) -> None:
    """Before the first field is touched, for a field that is in view by then."""
    if typed.in_data:
        look = await context.look()
        with suppress(NotYet):
            field = await find_field(context.view(look), target)
            typed.check_lines(target.describe(), multiline=is_multiline(look, field))


async def _changed_since(context: StepContext) -> Verdict | None:
    """A form may rewrite a field when the keyboard leaves it, or when another one changes."""
    view, own = context.view(await context.look()), (context.place.path, context.place.turn)
    for _, reading in await read_together((v for v in context.run.pending.form if v.key == own), view):
        if reading.answer is False:
            advice = "The field may limit or reformat its text, or depend on one that is filled after it."
            return Verdict(
                Status.FAILED, f"Filled the form, but {reading.seen}.", "read_back_differs", advice
            )
    return None
