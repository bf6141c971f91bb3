"""`archive`: move, copy, pack or trash a folder's files, and prove where each one is."""

from __future__ import annotations

import os
from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ByteSize, TypeAdapter, WithJsonSchema, model_validator

from truehand.actors import files
from truehand.engine.run import file_work
from truehand.engine.run.endings import Refusal
from truehand.engine.spec.base import Duration, OneOrMany, Text, did_you_mean, reject, resolve_path
from truehand.engine.spec.step import Step
from truehand.model.outcome import Status
from truehand.policies.proof import Verdict
from truehand.policies.templates import expand

if TYPE_CHECKING:
    from truehand.engine.run.context import StepContext

_DAYS_AGO = {"today": 0, "yesterday": 1}
_NOT_READY = {"recently_modified", "growing", "open_for_writing", "locked", "placeholder", "with_companion"}
"""A folder's file that is left for such a reason goes with the next run. For a named file there is none."""


def _path(text: str) -> str:
    if "\0" in text:
        raise ValueError("a path cannot hold a NUL character")
    return text


def _file_name(text: str) -> str:
    if "/" in text or os.sep in text:
        raise ValueError("this is a file's name and not a path; folders belong in `to`")
    return text


def _category(word: str) -> str:
    for name in files.CATEGORIES:
        if word.lower().removesuffix("s") == name.lower().removesuffix("s"):
            return name
    raise ValueError(f'unknown category "{word}"; {did_you_mean(word, files.CATEGORIES)}')


def _size(value: Any) -> int:
    try:
        return int(TypeAdapter(ByteSize).validate_python(value))
    except ValueError:
        raise ValueError(f'"{value}" is not a size; write one like 500kB, 10MB or 2GiB') from None


def _day(value: Any) -> str:
    text = str(value).strip().lower()
    try:
        return text if text in _DAYS_AGO else date.fromisoformat(text).isoformat()
    except ValueError:
        raise ValueError(
            f'"{value}" is not a day; write today, yesterday or a date like 2025-03-14'
        ) from None


PathText = Annotated[Text, AfterValidator(_path)]
FileName = Annotated[PathText, AfterValidator(_file_name)]
Size = Annotated[int, BeforeValidator(_size), WithJsonSchema({"type": ["string", "integer"]})]


class Archive(Step, verb="archive"):
    uses_desktop: ClassVar[bool] = False
    verbatim: ClassVar[frozenset[str]] = Step.verbatim | {"to", "rename", "zip"}

    archive: PathText
    to: PathText | None = None
    mode: Literal["move", "copy", "trash"] = "move"
    rename: FileName | None = None
    zip: FileName | None = None
    mount: PathText | None = None
    match: OneOrMany[Text] = ("*",)
    exclude: OneOrMany[Text] = ()
    category: OneOrMany[Annotated[str, AfterValidator(_category)]] = ()
    older_than: Duration | None = None
    newer_than: Duration | None = None
    since: Annotated[str, BeforeValidator(_day)] | None = None
    age_by: Literal["modified", "arrived"] | None = None
    """By default `arrived` for `mode: trash`, and otherwise `modified`."""
    larger_than: Size | None = None
    smaller_than: Size | None = None
    recursive: bool = False
    flatten: bool = False
    hidden: bool = False
    companions: bool = True
    quiet_for: Duration = 60.0
    on_conflict: Literal["rename", "skip"] = "rename"
    on_duplicate: Literal["keep", "skip", "trash"] = "keep"

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        given = [key for key in ("to", "rename", "zip") if getattr(self, key)]
        if self.mode == "trash" and given:
            reject(f"`mode: trash` takes no `{given[0]}`", given[0])
        if self.mode != "trash" and not given:
            reject("`archive` needs `to`, `rename`, `zip` or `mode: trash`", "archive")
        if self.mode == "copy" and self.on_duplicate == "trash":
            reject("`mode: copy` never removes a source; use `on_duplicate: skip`", "on_duplicate")
        if self.zip and self.on_duplicate != "keep":
            reject("duplicates are not looked for inside zips", "on_duplicate")
        for low, high in (("older_than", "newer_than"), ("larger_than", "smaller_than")):
            bounds = getattr(self, low), getattr(self, high)
            if None not in bounds and bounds[0] >= bounds[1]:
                reject(f"no file can meet both this `{low}` and this `{high}`", high)
        return self

    @property
    def converges(self) -> bool:
        return not (self.zip and self.mode == "copy")  # which makes a new zip each time

    def summary(self) -> str:
        where = "the trash" if self.mode == "trash" else self.to
        return f"archive {self.archive}" + (f" to {where}" if where else "")

    async def perform(self, context: StepContext) -> Verdict:
        rules = self._rules(context)
        async with file_work.begun(context) as work:
            plan = await work.run(lambda: files.plan(rules, work, dry_run=context.dry_run))
            if not context.dry_run:
                if any(move.open for move in plan.moves):
                    await context.begin()
                await file_work.carry_out(context, work, plan.moves, lambda: files.transfer(plan, work))
            report = await work.run(lambda: files.report(plan.moves, plan.ignored, dry_run=context.dry_run))
        if plan.one_file and not report.done and report.first_left in _NOT_READY:
            advice = "Run it again when the file is finished and closed."
            return Verdict(Status.REFUSED, report.message, report.first_left, advice, details=report.details)
        return file_work.verdict(report, dry_run=context.dry_run)

    def _rules(self, context: StepContext) -> files.Rules:
        base_dir, variables = context.settings.base_dir, context.variables
        now = datetime.now(context.settings.zone)
        if "\0" in expand(f"{self.archive}{self.mount}{self.to}{self.rename}{self.zip}", variables):
            raise Refusal("bad_name", "A variable put a NUL character into a path.")
        watched = context.run.request.trigger == "file" and "quiet_for" not in self.model_fields_set
        others = (step.to for step in context.place.job.walk() if isinstance(step, Archive))
        return files.Rules(
            source=str(resolve_path(self.archive, base_dir)),
            now=now,
            guard=file_work.guard(context),
            filters=self._filters(now, variables.get("file") if watched else None),
            mode=self.mode,
            to=_pattern(self.to, variables, base_dir),
            rename=_pattern(self.rename, variables),
            zip=_pattern(self.zip, variables),
            flatten=self.flatten,
            mount=self.mount and str(resolve_path(self.mount, base_dir)),
            on_conflict=self.on_conflict,
            on_duplicate=self.on_duplicate,
            filled_by=[to for each in others if (to := _pattern(each, variables, base_dir))],
        )

    def _filters(self, now: datetime, settled: str | None) -> files.Filters:
        earliest = [] if self.newer_than is None else [now.timestamp() - self.newer_than]
        if self.since:
            days_ago = _DAYS_AGO.get(self.since)
            day = date.fromisoformat(self.since) if days_ago is None else now.date() - timedelta(days_ago)
            earliest.append(datetime.combine(day, time(), now.tzinfo).timestamp())
        return files.Filters(
            match=self.match,
            exclude=self.exclude,
            categories=self.category,
            modified_before=now.timestamp() - self.older_than if self.older_than else None,
            modified_after=max(earliest, default=None),
            by_arrival=self.age_by == "arrived" if self.age_by else self.mode == "trash",
            larger_than=self.larger_than,
            smaller_than=self.smaller_than,
            recursive=self.recursive,
            hidden=self.hidden,
            quiet_for=self.quiet_for,
            settled=settled,
            companions=self.companions,
        )


def _pattern(
    text: str | None, variables: Mapping[str, str], base_dir: Path | None = None
) -> files.Pattern | None:
    """One pass fills in the job's variables and marks the places of each file's own."""
    if text is None:
        return None
    marked = expand(text, {**variables, **files.Pattern.MARKS})
    return files.Pattern(marked if base_dir is None else str(resolve_path(marked, base_dir)))
