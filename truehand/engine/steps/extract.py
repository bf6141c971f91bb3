"""`extract`: a whole table, through scrolling and paging."""

from __future__ import annotations

from dataclasses import replace
from itertools import count
from pathlib import PurePath
from typing import Self

from pydantic import Field, model_validator

from truehand.engine.input import pointer
from truehand.engine.input.whole_table import Incomplete, Rows, WholeTable
from truehand.engine.locate.choose import find_one
from truehand.engine.locate.states import is_disabled
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet, Refusal
from truehand.engine.run.judging import come_to_rest
from truehand.engine.run.output import write_rows
from truehand.engine.run.trace import now
from truehand.engine.spec.base import Text, reject
from truehand.engine.spec.files import FileKeys
from truehand.engine.spec.step import Step
from truehand.engine.spec.target import Target
from truehand.formats.data import rows_text
from truehand.formats.writing import SUFFIXES
from truehand.model.outcome import Status, Verification
from truehand.observers.sight import Look
from truehand.policies import proof
from truehand.policies.proof import Verdict


class Extract(FileKeys, Step, verb="extract"):
    extract: Target
    next: Target | None = None
    as_: Text | None = Field(default=None, alias="as")
    to: Text | None = None
    limit: int = Field(default=1000, ge=1)
    """The most pages."""

    @model_validator(mode="after")
    def _keeps_the_rows(self) -> Self:
        if self.as_ is None and self.to is None:
            reject("say where the rows go, with `as` or `to`", "extract")
        if self.to and not self.to.endswith("}") and PurePath(self.to).suffix.lower() not in SUFFIXES:
            reject("rows can be written only to an .xlsx, .csv, .tsv or .json file", "to")
        return self

    @property
    def converges(self) -> bool:
        """A second run would begin on the page where the first one stopped."""
        return self.next is None

    def summary(self) -> str:
        return f"extract the table at {self.extract.describe()}"

    async def perform(self, context: StepContext) -> Verdict:
        found = await WholeTable(context, self.extract).find()
        if context.run.services.redactor.is_sensitive(found.look, found.table.window):
            raise Refusal("sensitive_window", "That window is marked sensitive, and is never read.")
        try:
            pages = await self._pages(context)
        except Incomplete as why:
            return Verdict(Status.FAILED, why.verdict.message, "incomplete", why.verdict.suggestion)
        rows = [row for page in pages for row in page]
        if self.as_:
            context.store(self.as_, rows_text(rows))
        context.trace.details.update(rows=len(rows), pages=len(pages), columns=list(found.columns))
        if self.to:
            options, columns = self.file_options(), list(found.columns)
            return await write_rows(context, self.to, rows, columns=columns, append=False, options=options)
        message = f"Extracted {len(rows)} rows from {len(pages)} page{'' if len(pages) == 1 else 's'}."
        return proof.of_state(proof.at_once(True), message, Verification(method="table"))

    async def _pages(self, context: StepContext) -> list[Rows]:
        pages = [await WholeTable(context, self.extract).rows()]
        was_grey: dict[int, bool] = {}
        for turns in count(1):
            if not (self.next and await self._turn_page(context, self.next, turns, was_grey)):
                break
            if turns == self.limit:
                raise Incomplete(f"it has more than {self.limit} pages", "Raise `limit`.")
            page = await self._new_page(context, pages[-1])
            if len(pages) == 1 and page[: len(pages[0])] == pages[0]:  # The button only loads more.
                pages[0] = page
                continue
            if page == pages[0]:  # The pages go round.
                break
            if page in pages or (page and pages[0] and page[0].keys() != pages[0][0].keys()):
                raise Incomplete(f"page {len(pages) + 1} repeats an earlier one, or has other columns")
            pages.append(page)
        return pages

    async def _turn_page(
        self, context: StepContext, button: Target, pages: int, was_grey: dict[int, bool]
    ) -> bool:
        """False on the last page, whose button is disabled or gone."""
        aimer = pointer.Aimer(context, lambda view: find_one(view, button), "click", button.describe())

        async def attempt(look: Look) -> bool:
            try:
                element = await find_one(context.view(look), button)
            except NotYet as why:
                if why.reason == "not_found" and pages > 1:
                    return False
                raise
            # A pager may grey its link out, and not tell the tree.
            as_seen = replace(element, source="ocr") if element.source == "both" else element
            was_grey[pages] = is_disabled(look, as_seen, None)
            if is_disabled(look, element, element.node) or (was_grey[pages] and not was_grey[1]):
                return False
            await pointer.click(context, aim := await aimer.approach(await aimer.locate(look)))
            await come_to_rest(context, aim.look, aim.window)
            return True

        context.restart_clock()
        return await context.prepare(attempt)

    async def _new_page(self, context: StepContext, last: Rows) -> Rows:
        limit = now() + context.timeout
        while True:
            overdue, table = now() > limit, WholeTable(context, self.extract)
            await table.bring_back()
            if (page := await table.rows()) and page != last:
                return page
            if overdue:
                advice = "If that was the last page, its button does not look disabled: name it by `role`."
                raise Incomplete("the next page did not come", advice)
