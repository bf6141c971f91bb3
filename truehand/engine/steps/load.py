"""`load`: put what a file holds into variables."""

from __future__ import annotations

import asyncio
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pydantic import Field

from truehand.engine.guards.redaction import MASK
from truehand.engine.run.context import StepContext
from truehand.engine.run.variables import belongs_to, spellings
from truehand.engine.spec.base import Text
from truehand.engine.spec.files import FileKeys
from truehand.engine.spec.step import Step
from truehand.formats import documents
from truehand.formats.data import TABLES, read_pairs, read_rows, rows_text
from truehand.formats.text import BadFile, FileOptions, read_text
from truehand.formats.yaml import MAX_BYTES
from truehand.model.outcome import Status, Verification
from truehand.policies import proof
from truehand.policies.proof import Verdict

_LISTED = 12
_KEPT_IN_LOOPS = 20_000
"""The journal keeps the content for a resume, but not that of a thousand long documents."""


class Load(FileKeys, Step, verb="load"):
    uses_desktop = False
    sends_input = False
    redone_on_resume = True
    computes = True

    load: Text
    as_: Text = Field(alias="as")

    def summary(self) -> str:
        return f"load {self.load} as {self.as_}"

    async def perform(self, context: StepContext) -> Verdict:
        path, options, stored = context.path(self.load), self.file_options(), context.run.stored
        earlier = context.run.resumption.loaded(str(path))
        usable = earlier and MASK not in str(earlier)
        if (
            earlier and usable and not await asyncio.to_thread(path.exists)
        ):  # A later step may have archived it.
            whole, pairs = earlier["whole"], earlier["pairs"]
        else:
            whole, pairs = await asyncio.to_thread(_content, path, options)
        context.run.note(*options.notes)
        if not context.place.turn or len(whole) <= _KEPT_IN_LOOPS:
            loaded = {"as": self.as_, "whole": whole, "pairs": pairs}
            context.trace.details.update(file=str(path), loaded=loaded)
        for name in [name for name in stored if belongs_to(name, [self.as_])]:
            del stored[name]
        stored.update({self.as_: whole, **spellings(self.as_, pairs)})
        labels = f", with {', '.join(list(pairs)[:_LISTED])}" if pairs else ""
        message = f"Loaded {path.name} as {self.as_}{labels}."
        verdict = proof.of_state(proof.at_once(True), message, Verification(method="file"))
        return replace(verdict, status=Status.SKIPPED, reason="dry_run") if context.dry_run else verdict


def _content(path: Path, options: FileOptions) -> tuple[str, dict[str, str]]:
    """The whole, which is its text or its rows, and its labels with their values."""
    suffix, pairs = path.suffix.lower(), {}
    if suffix in documents.SUFFIXES:
        found = documents.pairs_in(text := documents.text_of(path))
        counts = Counter(label for label, _ in found)
        return text, {label: value for label, value in found if counts[label] == 1}
    if suffix not in (*TABLES, ".json"):
        text = read_text(path, MAX_BYTES, options)
        with suppress(*(() if suffix in (".yaml", ".yml") else (BadFile,))):  # It may be prose.
            pairs = read_pairs(path, options)
        return text, pairs
    try:
        pairs = read_pairs(path, options)
    except BadFile as not_pairs:
        try:
            return rows_text(read_rows(path, options)), {}
        except BadFile as not_rows:
            raise (not_pairs if suffix == ".json" else not_rows) from None
    with suppress(BadFile):
        return rows_text(read_rows(path, options)), pairs
    return rows_text([pairs]), pairs
