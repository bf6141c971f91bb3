"""The `TextReader`: surveys what changed, recognises what is new, and joins the pieces into labels."""

from __future__ import annotations

import asyncio
import gc
import os
import sys
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from itertools import chain
from typing import Literal, TypeVar

import numpy as np

from truehand.model.errors import BadInput
from truehand.model.frame import Frame, window_on
from truehand.model.geometry import PixelBox
from truehand.model.ports import TextReader
from truehand.model.screen import BoxText, TextLine, Wanted
from truehand.observers.frame_cache import merged, same_tiles
from truehand.observers.text.boxes import read_box
from truehand.observers.text.cache import Ink, Page, TextCache
from truehand.observers.text.ink import textured
from truehand.observers.text.joining import join
from truehand.observers.text.languages import beyond_ppocr, packs_for
from truehand.observers.text.leftovers import read_leftovers
from truehand.observers.text.models import release_memory
from truehand.observers.text.ppocr import Detector, PpocrRecogniser
from truehand.observers.text.prefilter import Glyphs
from truehand.observers.text.recognition import Piece, Reading, Recogniser, confidence_of, without_icons
from truehand.observers.text.row_ranking import likeliest_first
from truehand.observers.text.second_opinion import SecondOpinion
from truehand.observers.text.segmentation import RecentRows, rows_in, survey
from truehand.observers.text.strip_selection import Unread, finished, is_dense, next_suspects, still_needed
from truehand.observers.text.strips import Strip
from truehand.observers.text.tesseract import TesseractRecogniser

T = TypeVar("T")
_REMEMBERED_STRIPS, _GUESSES, _ANSWERS = 3000, 48, 16
_TIDY_AFTER = 2.0
_LANES = min(os.cpu_count() or 1, 4)
"""How many strips one reading recognises at once."""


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
    threads = ThreadPoolExecutor(2 * _LANES, "text")
    try:
        use_tesseract = bool(foreign) or engine == "tesseract"
        recogniser = await asyncio.get_running_loop().run_in_executor(
            threads, _recogniser, packs, use_tesseract
        )
        threads.submit(release_memory)
        _keep_loop_prompt()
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
        self._recogniser, self._threads = recogniser, threads
        self._detector, self._second_opinion = Detector(), SecondOpinion(recogniser, packs)
        self._tidying: asyncio.TimerHandle | None = None
        self._pages, self._glyphs, self._rows = TextCache(), Glyphs(), RecentRows()
        self._readings: OrderedDict[bytes, Reading] = OrderedDict()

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
        if not (page and (page.box, page.hidden) == (box, covers) and same_tiles(page.frame, frame, box)):
            page = await self._survey(page, Page(frame, box, covers, ()), narrow=wanted is not None)
        if page.answers is not None and wanted not in page.answers:
            page = await self._read_for(replace(page, frame=frame), wanted)
        self._pages.keep(page)
        return page.lines, page.answers is None

    async def _survey(self, old: Page | None, new: Page, *, narrow: bool) -> Page:
        """Find the strips wherever `old` no longer holds. With `narrow`, a dense page's are left unread."""
        frame, box, covers = new.frame, new.box, new.hidden
        ink, zones = await self._off_loop(old.compare, frame, box, covers) if old else ([], [box])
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
                if strip.key not in self._readings and not any(map(strip.box.overlaps, found.blind))
            }
            pieces = await self._recognise([strip for strip in found.strips if strip not in later])
            for area in merged([*found.blind, *_puzzling(pieces, box)]):
                pieces += await self._recognise([strip for strip in later if strip.box.overlaps(area)])
                later = {strip: each for strip, each in later.items() if not strip.box.overlaps(area)}
                pieces = await self._detect(frame, area, covers, pieces)
            surveyed: Ink = [*pieces, *later.values()]
            fresh = [each for each in surveyed if each.box.overlaps(found.zone)]
            if _lines_of(fresh) != _lines_of(replaced):
                ink = kept + fresh
        if old and ink is old.ink:
            return replace(old, frame=frame, hidden=covers)
        return replace(new, ink=ink, answers=())

    async def _read_for(self, page: Page, wanted: Wanted | None) -> Page:
        """Read the strips that may be `wanted`, and then whatever belongs with those that are."""
        frame, box = page.frame, page.box
        pieces = [each for each in page.ink if isinstance(each, Piece)]
        unread = {each: None for each in page.ink if isinstance(each, Unread)}
        untouched = len(unread)

        def take(strips: Iterable[Unread]) -> list[Strip]:
            return [each.strip for each in [*strips] if unread.pop(each, True) is None]

        async def read(strips: Iterable[Unread]) -> None:
            fresh = await self._recognise(take(strips))
            pieces.extend(fresh)
            for area in merged(_puzzling(fresh, box)):
                pieces.extend(await self._recognise(take(u for u in unread if u.box.overlaps(area))))
                plain = [p for p in pieces if not (p.strip.textured and area.encloses(p.box))]
                pieces[:] = await self._detect(frame, area, page.hidden, plain)
            if unread and isinstance(self._recogniser, PpocrRecogniser):  # Tesseract places only words.
                await self._off_loop(self._glyphs.learn, fresh)

        if unread and (wanted is None or not is_dense(each.box for each in page.ink)):
            await read(unread)
        queue, most = list(unread), 2 * _LANES * self._recogniser.batch
        while wanted and queue:
            if suspects := await self._off_loop(next_suspects, queue, wanted, self._glyphs, most):
                await read(suspects)
        lines = page.joined
        if lines is None or len(unread) < untouched:
            lines = await self._off_loop(join, pieces, frame)
        while wanted and unread:
            areas = [frame.layout.to_pixels(area) for area in wanted.areas]
            if not (needed := await self._off_loop(still_needed, [*unread], pieces, lines, wanted, areas)):
                answers = (*(page.answers or ())[-_ANSWERS:], wanted)
                whole = finished(lines, [*unread])
                ink: Ink = [*pieces, *unread]
                return replace(page, ink=ink, joined=lines, lines=whole, answers=answers, leftovers=None)
            await read(needed)
            lines = await self._off_loop(join, pieces, frame)
        return replace(page, ink=pieces, joined=lines, lines=lines, answers=None, leftovers=None)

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
        bands = await asyncio.gather(*(self._off_loop(rows_in, frame, box, i, _LANES) for i in range(_LANES)))
        queue = (await self._off_loop(likeliest_first, frame, list(chain(*bands)), label))[:_GUESSES]
        batch = self._recogniser.batch
        matches: list[TextLine] = []

        async def lines_at(zones: Sequence[PixelBox]) -> list[TextLine]:
            surveys = await self._off_loop(lambda: [survey(frame, box, (), zone) for zone in zones])
            strips = {strip.box: strip for found in surveys for strip in found.strips}
            lines = await self._off_loop(join, await self._recognise(list(strips.values())), frame)
            return [line for line in lines if accept(line.text)]

        async def lane() -> None:
            while queue and not matches:
                for guess in await lines_at([queue.pop(0) for _ in queue[:batch]]):
                    whole = await lines_at(
                        [guess.box.grown(5 * guess.box.height, 0)]
                    )  # it may end a longer label
                    matches.extend(line for line in whole if line.box.overlaps(guess.box))

        await asyncio.gather(*(lane() for _ in range(_LANES)))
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
                pieces, self._pieces, lambda a: self._detect(frame, a.clip(box), hidden, [])
            )
            # Joined afresh, because such a piece may be only one word of its label.
            others = [p for p in pieces if not any(_same_line(p.box, new.box) for new in found)]
            lines = await self._off_loop(join, [*others, *found], frame) if found else ()
            own = tuple(line for line in lines if any(line.box.overlaps(new.box) for new in found))
            self._pages.keep(page := replace(page, leftovers=own))
        return page.leftovers or ()

    async def reread(self, frame: Frame, line: TextLine) -> TextLine:
        return await self._off_loop(self._second_opinion.of, frame, line)

    async def _recognise(self, strips: Sequence[Strip]) -> list[Piece]:
        """An icon upsets the letters beside it, so doubtful words are read again without it."""
        pieces = await self._pieces(strips)
        upset = [
            index
            for index, piece in enumerate(pieces)
            if piece.box != strips[index].box and confidence_of(piece.reading) < 0.95
        ]
        if upset:
            for index, piece in zip(upset, await self._pieces([pieces[i].strip for i in upset]), strict=True):
                pieces[index] = piece if piece.reading and not piece.stray else pieces[index]
        return [line for pair in zip(strips, pieces, strict=True) for line in await self._in_parts(*pair)]

    async def _in_parts(self, strip: Strip, piece: Piece) -> list[Piece]:
        """A short label may read as nothing if it is wrapped on a narrow button, or has a list's arrow."""
        if piece.reading and confidence_of(piece.reading) >= 0.95:
            return [piece]
        parts = strip.halves() or (strip.before_arrow() if piece.stray else [])
        lines = await self._pieces(parts) if parts else []
        legible = all(len(x.reading) >= len(parts) and confidence_of(x.reading) >= 0.9 for x in lines)
        return lines if lines and legible else [piece]

    async def _pieces(self, strips: Sequence[Strip]) -> list[Piece]:
        """Strips are handed over a few at a time, so cancelling stops the work and readings take turns."""
        keys = [strip.key for strip in strips]
        known = {key: self._readings[key] for key in keys if key in self._readings}
        waiting = {key: strip for key, strip in zip(keys, strips, strict=True) if key not in known}
        queue = sorted(waiting, key=lambda key: waiting[key].box.width)

        async def lane() -> None:
            while queue:
                batch = [queue.pop() for _ in range(min(self._recogniser.batch, len(queue)))]
                known.update((key, self._readings[key]) for key in batch if key in self._readings)
                if batch := [key for key in batch if key not in known]:
                    readings = await self._off_loop(self._recogniser.read, [waiting[key] for key in batch])
                    known.update(zip(batch, readings, strict=True))
                    self._remember({key: known[key] for key in batch})

        try:
            await asyncio.gather(*(lane() for _ in range(min(_LANES, len(queue)))))
        finally:
            queue.clear()
            if waiting and not self._tidying:
                self._tidying = asyncio.get_running_loop().call_later(_TIDY_AFTER, self._tidy)
        self._remember(known)
        return await self._off_loop(
            lambda: [without_icons(strip, known[key]) for strip, key in zip(strips, keys, strict=True)]
        )

    def _tidy(self) -> None:
        self._tidying = None
        with suppress(RuntimeError):  # the reader has been closed
            self._threads.submit(release_memory)

    def _remember(self, readings: dict[bytes, Reading]) -> None:
        for key, reading in readings.items():
            self._readings[key] = reading
            self._readings.move_to_end(key)
        while len(self._readings) > _REMEMBERED_STRIPS:
            self._readings.popitem(last=False)

    async def _detect(
        self, frame: Frame, area: PixelBox, hidden: frozenset[PixelBox], pieces: list[Piece]
    ) -> list[Piece]:
        """Add the lines that the neural detector finds in `area`, where the fast path did worse."""
        pixels = await self._off_loop(frame.crop, area)
        for cover in hidden:
            window_on(pixels, area, cover.clip(area))[:] = 128
        likelihood = np.zeros(pixels.shape[:2], np.uint8)
        for tile in Detector.tiles(area):
            part = window_on(likelihood, area, tile)
            found = await self._off_loop(self._detector.likelihood, window_on(pixels, area, tile))
            np.maximum(part, found, out=part)
        sound = [piece.box for piece in pieces if piece.reading and confidence_of(piece.reading) >= 0.8]

        def unread() -> list[Strip]:
            boxes = (box.moved(area.x, area.y).clip(area) for box in Detector.lines(likelihood))
            return [
                replace(textured(pixels, box.moved(-area.x, -area.y)), box=box)
                for box in boxes
                if sum(b.clip(box).width for b in sound if _same_line(b, box)) < box.width - 2 * box.height
                or not any(_same_line(b, box) for b in sound)
            ]

        for new in await self._recognise(await self._off_loop(unread)):
            rivals = [p for p in pieces if not p.strip.textured and _same_line(p.box, new.box)]
            if new.reading and not new.stray and (not rivals or confidence_of(new.reading) >= 0.8):
                pieces = [*(piece for piece in pieces if piece not in rivals), new]
        return pieces

    async def _off_loop(self, work: Callable[..., T], *arguments: object) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work, *arguments)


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


def _same_line(a: PixelBox, b: PixelBox) -> bool:
    return a.overlaps(b) and a.clip(b).height > 0.5 * min(a.height, b.height)
