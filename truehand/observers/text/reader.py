"""The `TextReader`: surveys what changed, recognises what is new, and joins the pieces into labels."""

from __future__ import annotations

import asyncio
import gc
import sys
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import replace
from itertools import chain
from typing import Literal

import cv2

from truehand.model.errors import BadInput
from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox
from truehand.model.ports import TextReader
from truehand.model.screen import BoxText, TextLine, Wanted
from truehand.observers.frame_cache import merged, same_tiles
from truehand.observers.text import overlays
from truehand.observers.text.boxes import read_box
from truehand.observers.text.cache import Ink, Page, TextCache
from truehand.observers.text.joining import join
from truehand.observers.text.lanes import LANES, Lanes, same_line
from truehand.observers.text.languages import beyond_ppocr, packs_for
from truehand.observers.text.leftovers import read_leftovers
from truehand.observers.text.models import release_memory
from truehand.observers.text.plain_lines import with_plain_lines
from truehand.observers.text.ppocr import PpocrRecogniser
from truehand.observers.text.prefilter import Glyphs
from truehand.observers.text.recognition import Piece, Reading, Recogniser, confidence_of
from truehand.observers.text.row_ranking import likeliest_first
from truehand.observers.text.second_opinion import SecondOpinion
from truehand.observers.text.segmentation import RecentRows, rows_in, survey
from truehand.observers.text.strip_selection import (
    Unread,
    finished,
    inexact_zones,
    is_dense,
    next_suspects,
    set_aside,
    still_needed,
)
from truehand.observers.text.strips import Strip
from truehand.observers.text.tesseract import TesseractRecogniser

_GUESSES, _ANSWERS = 48, 16


@asynccontextmanager
async def open_reader(
    languages: Sequence[str], engine: Literal["auto", "ppocr", "tesseract"] = "auto"
) -> AsyncIterator[TextReader]:
    """`auto` takes Tesseract only for a language that PP-OCR cannot read."""
    packs = packs_for(languages)
    foreign = beyond_ppocr(packs)
    if foreign and engine == "ppocr":
        raise BadInput(
            f"The ppocr engine cannot read {', '.join(foreign)}.", "Use the engine auto or tesseract."
        )
    # Twice the lanes, so that a small urgent reading never queues behind a large one.
    threads = ThreadPoolExecutor(2 * LANES, "text")
    try:
        use_tesseract = bool(foreign) or engine == "tesseract"
        recogniser = await asyncio.get_running_loop().run_in_executor(
            threads, _recogniser, packs, use_tesseract
        )
        threads.submit(release_memory)
        _keep_loop_prompt()
        # Work is shared out in lanes already, and OpenCV's own pool spins between calls.
        cv2.setNumThreads(1)
        yield _Reader(recogniser, packs, threads)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def _keep_loop_prompt() -> None:
    """Shorten the two waits that reading puts on the event loop: for the GIL, and for the collector."""
    sys.setswitchinterval(min(sys.getswitchinterval(), 0.001))
    gc.freeze()


def _recogniser(packs: Sequence[str], use_tesseract: bool) -> Recogniser:
    if use_tesseract:
        return TesseractRecogniser(packs)
    return PpocrRecogniser(traditional="chi_tra" in packs and not {"chi_sim", "jpn"} & set(packs))


class _Reader:
    def __init__(self, recogniser: Recogniser, packs: Sequence[str], threads: ThreadPoolExecutor) -> None:
        self._recogniser, self._lanes = recogniser, Lanes(recogniser, threads)
        self._off_loop, self._second_opinion = self._lanes.off_loop, SecondOpinion(recogniser, packs)
        self._pages, self._glyphs, self._rows = TextCache(), Glyphs(), RecentRows()
        self._learns = isinstance(recogniser, PpocrRecogniser)  # Tesseract places only words.

    async def read(
        self, frame: Frame, box: PixelBox, hidden: Sequence[PixelBox] = ()
    ) -> tuple[TextLine, ...]:
        return (await self.skim(frame, box, hidden, None))[0]

    async def skim(
        self, frame: Frame, box: PixelBox, hidden: Sequence[PixelBox], wanted: Wanted | None
    ) -> tuple[tuple[TextLine, ...], bool]:
        box = box.clip(frame.box)
        covers = frozenset(cover.clip(box) for cover in hidden if cover.overlaps(box))
        if not box.area or box in covers:
            return (), True
        page = self._pages.like(box)
        within = frame.layout.to_pixels(wanted.within) if wanted and wanted.within else box
        read_whole = page and page.answers is None and page.hidden == covers
        if not read_whole and box.encloses(within.grown(2)) and overlays.stands_apart(frame, within):
            return (await self.skim(frame, within.grown(1), hidden, wanted))[0], False
        # A whole reading is always made in one piece.
        panels = overlays.still_standing(page, frame, box) if page and wanted else ()
        new = Page(frame, box, covers.union(panels), (), panels=panels)
        if not (page and (page.box, page.hidden) == (box, new.hidden) and same_tiles(page.frame, frame, box)):
            page = await self._updated(page, new, wanted)
        while page.answers is not None and wanted not in page.answers:
            page = await self._read_for(replace(page, frame=frame), wanted)
        self._pages.keep(page)
        lines = page.lines
        for panel in page.panels:
            lines += (await self.skim(frame, panel, [*covers], wanted))[0]
        return lines, page.answers is None and not page.panels

    async def _updated(self, old: Page | None, new: Page, wanted: Wanted | None) -> Page:
        """Find the strips wherever `old` no longer holds. With `wanted`, a dense page's are left unread."""
        frame, box, narrow = new.frame, new.box, wanted is not None
        if old and narrow and old.box == box and is_dense(each.box for each in old.ink):
            for cover in new.hidden - old.hidden:
                old = await self._off_loop(overlays.covered, old, cover)
        ink, zones = await self._off_loop(old.compare, frame, box, new.hidden) if old else ([], [box])
        page = replace(new, ink=ink, answers=())
        if old and ink is old.ink:
            page = replace(old, frame=frame, hidden=new.hidden, panels=new.panels)
        elif old and wanted and old.box == box and old.answers is not None:
            page = page.with_ink(await self._off_loop(set_aside, ink, wanted))
        if narrow and zones and is_dense(each.box for each in ink):
            page, zones = await self._off_loop(self._short_cuts, page, zones)
        return page.with_ink(await self._survey(page, page.ink, zones, narrow=narrow))

    def _short_cuts(self, page: Page, zones: list[PixelBox]) -> tuple[Page, list[PixelBox]]:
        """Deal with the zones that need no survey yet: overlays and plain lines. Returns the others."""
        others = []
        for zone in zones:
            if panel := overlays.filling(page, zone):
                page = overlays.without(page, panel)
            elif self._learns and (plain := with_plain_lines(page, zone)):
                page = page.with_ink(plain[0])
                others += plain[1]
            else:
                others.append(zone)
        return page, others

    async def _survey(self, page: Page, ink: Ink, zones: list[PixelBox], *, narrow: bool) -> Ink:
        frame, box, covers = page.frame, page.box, page.hidden
        while zones:
            known = [each.box for each in ink]
            found = await self._off_loop(survey, frame, box, list(covers), zones.pop(), known, self._rows)
            zones = [zone for zone in zones if not found.zone.encloses(zone)]
            kept = [each for each in ink if not each.box.overlaps(found.zone)]
            replaced = [each for each in ink if each.box.overlaps(found.zone)]
            dense = narrow and is_dense(each.box for each in chain(kept, found.strips))
            unread = {each.box: each for each in replaced if isinstance(each, Unread)}
            later = {
                strip: Unread.of(strip, unread.get(strip.box))
                for strip in (found.strips if dense else ())
                if not self._lanes.knows(strip) and not any(map(strip.box.overlaps, found.blind))
            }
            pieces = await self._lanes.recognise([strip for strip in found.strips if strip not in later])
            for area in merged([*found.blind, *_puzzling(pieces, box)]):
                pieces += await self._lanes.recognise([strip for strip in later if strip.box.overlaps(area)])
                later = {strip: each for strip, each in later.items() if not strip.box.overlaps(area)}
                pieces = await self._lanes.detect(frame, area, covers, pieces)
            surveyed: Ink = [*pieces, *later.values()]
            fresh = [each for each in surveyed if each.box.overlaps(found.zone)]
            if _lines_of(fresh) != _lines_of(replaced):
                ink = kept + fresh
        return ink

    async def _read_for(self, page: Page, wanted: Wanted | None) -> Page:
        """Read the strips that may be `wanted`, and then whatever belongs with those that are.

        If a survey must come first, or an overlay is found, the page that comes back must be asked again.
        """
        frame, box = page.frame, page.box
        pieces = [each for each in page.ink if isinstance(each, Piece)]
        unread = {each: None for each in page.ink if isinstance(each, Unread)}
        untouched = len(unread)

        def take(strips: Iterable[Unread]) -> list[Strip]:
            return [each.strip for each in [*strips] if each.is_exact and unread.pop(each, True) is None]

        async def read(strips: Iterable[Unread], *, suspected: bool = False) -> Page | None:
            if zones := inexact_zones(strips):
                ink = await self._survey(page, [*pieces, *unread], zones, narrow=wanted is not None)
                if suspected:
                    await self._learn_from([u for u in ink if isinstance(u, Unread) and u not in unread])
                return page.with_ink(ink)
            fresh = await self._lanes.recognise(take(strips))
            pieces.extend(fresh)
            for area in merged(_puzzling(fresh, box)):
                pieces.extend(await self._lanes.recognise(take(u for u in unread if u.box.overlaps(area))))
                plain = [p for p in pieces if not (p.strip.textured and area.encloses(p.box))]
                pieces[:] = await self._lanes.detect(frame, area, page.hidden, plain)
            if unread and self._learns:
                await self._off_loop(self._glyphs.learn, fresh)
            return None

        everything = wanted is None or not is_dense(each.box for each in page.ink)
        if unread and everything and (surveyed := await read(unread)):
            return surveyed
        queue, most = list(unread), 2 * LANES * self._recogniser.batch
        while wanted and queue:
            suspects = await self._off_loop(next_suspects, queue, wanted, self._glyphs, most)
            if suspects and (surveyed := await read(suspects, suspected=True)):
                return surveyed
        lines = page.joined
        if lines is None or len(unread) < untouched:
            lines = await self._off_loop(join, pieces, frame)
        sought = False
        while wanted and unread:
            areas = [frame.layout.to_pixels(area) for area in wanted.areas]
            found, needed = await self._off_loop(still_needed, [*unread], pieces, lines, wanted, areas)
            if needed and found and not sought:
                so_far, sought = replace(page, ink=[*pieces, *unread], joined=lines), True
                if panel := await self._off_loop(overlays.holding, so_far, found):
                    return overlays.without(so_far, panel)
            if not needed:
                answers = (*(page.answers or ())[-_ANSWERS:], wanted)
                whole = finished(lines, [*unread])
                ink: Ink = [*pieces, *unread]
                return replace(page, ink=ink, joined=lines, lines=whole, answers=answers, leftovers=None)
            if surveyed := await read(needed):
                return surveyed
            lines = await self._off_loop(join, pieces, frame)
        return replace(page, ink=pieces, joined=lines, lines=lines, answers=None, leftovers=None)

    async def _learn_from(self, surveyed: Sequence[Unread]) -> None:
        """Strips that are too long for a label are never read, so their letters would stay suspect."""
        if self._learns and (
            lesson := await self._off_loop(self._glyphs.lesson, [u.strip for u in surveyed])
        ):
            await self._off_loop(self._glyphs.learn, await self._lanes.recognise([lesson]))

    async def find_first(
        self, frame: Frame, box: PixelBox, label: str, accept: Callable[[str], bool]
    ) -> TextLine | None:
        box = box.clip(frame.box)
        if box.area and not self._pages.like(box) and (line := await self._guess(frame, box, label, accept)):
            return line
        return next((line for line in await self.read(frame, box) if accept(line.text)), None)

    async def _guess(
        self, frame: Frame, box: PixelBox, label: str, accept: Callable[[str], bool]
    ) -> TextLine | None:
        """Read the rows that are shaped most like `label`, in lanes that do not wait for each other."""
        bands = await asyncio.gather(*(self._off_loop(rows_in, frame, box, i, LANES) for i in range(LANES)))
        queue = (await self._off_loop(likeliest_first, frame, list(chain(*bands)), label))[:_GUESSES]
        batch = self._recogniser.batch
        matches: list[TextLine] = []

        async def lines_at(zones: Sequence[PixelBox]) -> list[TextLine]:
            surveys = await self._off_loop(lambda: [survey(frame, box, (), zone) for zone in zones])
            strips = {strip.box: strip for found in surveys for strip in found.strips}
            lines = await self._off_loop(join, await self._lanes.recognise(list(strips.values())), frame)
            return [line for line in lines if accept(line.text)]

        async def lane() -> None:
            while queue and not matches:
                for guess in await lines_at([queue.pop(0) for _ in queue[:batch]]):
                    whole = await lines_at(
                        [guess.box.grown(5 * guess.box.height, 0)]
                    )  # it may end a longer label
                    matches.extend(line for line in whole if line.box.overlaps(guess.box))

        await asyncio.gather(*(lane() for _ in range(LANES)))
        return next(iter(matches), None)

    async def read_box(self, frame: Frame, box: PixelBox, fixed: bool = False) -> BoxText:
        return await self._off_loop(read_box, self._recogniser, frame, box, fixed)

    async def leftovers(self, frame: Frame, box: PixelBox) -> tuple[TextLine, ...]:
        page = self._pages.like(box := box.clip(frame.box))
        if page is None or page.box != box or not same_tiles(page.frame, frame, box):
            return ()
        if page.leftovers is None:
            pieces, hidden = [each for each in page.ink if isinstance(each, Piece)], page.hidden
            found = await read_leftovers(
                pieces, self._lanes.pieces, lambda a: self._lanes.detect(frame, a.clip(box), hidden, [])
            )
            # Joined afresh, because such a piece may be only one word of its label.
            others = [p for p in pieces if not any(same_line(p.box, new.box) for new in found)]
            lines = await self._off_loop(join, [*others, *found], frame) if found else ()
            own = tuple(line for line in lines if any(line.box.overlaps(new.box) for new in found))
            self._pages.keep(page := replace(page, leftovers=own))
        inner = [await self.leftovers(frame, panel) for panel in page.panels]
        return tuple(chain(page.leftovers or (), *inner))

    async def reread(self, frame: Frame, line: TextLine) -> TextLine:
        return await self._off_loop(self._second_opinion.of, frame, line)


def _lines_of(ink: Iterable[Piece | Unread]) -> set[tuple[PixelBox, Reading | Unread]]:
    said = ((each.box, each.reading if isinstance(each, Piece) else each) for each in ink)
    return {(box, what) for box, what in said if what}


def _puzzling(pieces: Iterable[Piece], window: PixelBox) -> list[PixelBox]:
    return [piece.box.grown(12).clip(window) for piece in pieces if _is_puzzling(piece)]


def _is_puzzling(piece: Piece) -> bool:
    """Ink that is shaped like text, or like several lines of it, but does not read as any."""
    box = piece.box
    row, column = box.height >= 14 and box.width >= 2.5 * box.height, box.height >= 2 * box.width >= 60
    return (row or column) and confidence_of(piece.reading) < 0.5
