"""Proposes places on a shrunken screen, and settles each one at full size."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from truehand.model.frame import Frame, window_on
from truehand.model.geometry import PixelBox
from truehand.observers.frame_cache import in_grey
from truehand.observers.images.score import likeness
from truehand.observers.images.template import Plane, Template, grey

MOST_MATCHES = 500
LARGEST_SCALE = 2.0
_SCALES = (
    0.5,
    0.55,
    0.6,
    2 / 3,
    0.71,
    0.75,
    0.8,
    0.85,
    0.9,
    1.1,
    1.17,
    1.25,
    4 / 3,
    1.42,
    1.5,
    1.6,
    1.75,
    1.87,
    2.0,
)
_PLAUSIBLE = 0.8
"""A place that scores this much does not use up the search's patience."""


@dataclass(frozen=True, slots=True)
class Place:
    box: PixelBox
    score: float


class SearchArea:
    """An area of a frame in grey, at each size that is asked for."""

    def __init__(self, frame: Frame, box: PixelBox) -> None:
        self.frame, self.box = frame, box
        self._levels = {1: in_grey(frame, box)}

    def shrunk(self, factor: int) -> Plane:
        if factor not in self._levels:
            self._levels[factor] = _shrunk(self.shrunk(factor // 2), 2)
        return self._levels[factor]

    def cut(self, box: PixelBox) -> Plane:
        return window_on(self._levels[1], self.box, box)


def at_own_size(frame: Frame, box: PixelBox, template: Template, any_theme: bool) -> list[Place]:
    if template.width > box.width or template.height > box.height:
        return []
    if template.plain and template.alpha is None:
        return _patches_of_colour(frame, box, template)
    scene = SearchArea(frame, box)
    proposals = sorted(_propose(scene, template, any_theme), key=lambda place: -place.score)
    return _settle(scene, template, proposals, any_theme, patience=4)


def at_other_sizes(frame: Frame, box: PixelBox, template: Template, any_theme: bool) -> list[Place]:
    if template.plain and template.alpha is None:
        return []
    scene = SearchArea(frame, box)
    sizes = {(round(template.width * scale), round(template.height * scale)) for scale in _SCALES}
    proposals = [
        place
        for width, height in sizes - {(template.width, template.height)}
        if min(width, height) >= 6 and width * height >= 64 and width <= box.width and height <= box.height
        for place in _propose(scene, template.sized(width, height), any_theme)
    ]
    return _settle(scene, template, sorted(proposals, key=lambda p: -p.score), any_theme, patience=12)


def distinct(places: list[Place]) -> list[Place]:
    """The best of each set of places that show the same thing, best first."""
    kept: list[Place] = []
    for place in sorted(places, key=lambda place: (-place.score, place.box.y, place.box.x)):
        if not any(_same_spot(place.box, other.box) for other in kept):
            kept.append(place)
    return kept


def _same_spot(a: PixelBox, b: PixelBox) -> bool:
    return a.overlaps(b) and a.clip(b).area > 0.5 * min(a.area, b.area)


def _shrunk(plane: Plane, factor: int) -> Plane:
    height, width = plane.shape[0] // factor, plane.shape[1] // factor
    return cv2.resize(
        plane[: height * factor, : width * factor], (width, height), interpolation=cv2.INTER_AREA
    )


def _looks(template: Template) -> list[Plane]:
    """In grey; with transparency, on a dark and on a light background."""
    looks = [grey(template.over(shade)) for shade in ((0,) if template.alpha is None else (0, 255))]
    return [look for look in looks if look.std() > 0.5]


def _propose(scene: SearchArea, template: Template, any_theme: bool) -> Iterator[Place]:
    for look in _looks(template):
        yield from _correlated(scene, look, any_theme)
    if template.alpha is not None and not template.plain:
        yield from _showing_through(scene, template, template.alpha)


def _correlated(scene: SearchArea, look: Plane, any_theme: bool) -> Iterator[Place]:
    """A match falls on the coarse grid in one of several ways, its phases.

    Their average finds the peaks. Comparing each peak with every phase then ranks it as if the grid
    were not there, which keeps the real one ahead of hundreds of look-alikes.
    """
    height, width = look.shape
    for factor in (8, 4, 2, 1):
        rows, columns = (height - factor + 1) // factor, (width - factor + 1) // factor
        if factor > 1 and (min(rows, columns) < 4 or rows * columns < 40):
            continue
        offsets = list(product(range(0, factor, max(1, factor // 4)), repeat=2))
        phases = np.stack([_shrunk(look[y:, x:], factor)[:rows, :columns] for y, x in offsets])
        usual = phases.mean(axis=0)
        shapes = _unit(phases)
        fit = float((shapes @ _unit(usual[None])[0]).min())
        if fit > 0.6 and usual.std() > 0.2 * look.std():  # else shrinking wipes out what marks it
            break
    coarse = scene.shrunk(factor)
    scores = cv2.matchTemplate(coarse, usual.round().astype(np.uint8), cv2.TM_CCOEFF_NORMED)
    scores = np.abs(scores) if any_theme else scores
    ys, xs = _peaks(scores, 0.8 * fit)
    if not len(ys):
        return
    # The best phase may belong to the cell next to the peak.
    around = np.array(list(product((-1, 0, 1), repeat=2)))
    ys = (ys[:, None] + around[:, 0]).clip(0, scores.shape[0] - 1)
    xs = (xs[:, None] + around[:, 1]).clip(0, scores.shape[1] - 1)
    windows = sliding_window_view(coarse, usual.shape)
    step = max(1, 100_000 // usual.size)
    for start in range(0, len(ys), step):
        y, x = ys[start : start + step], xs[start : start + step]
        agreement = np.einsum("ik,jk->ij", _unit(windows[y.ravel(), x.ravel()]), shapes).reshape(len(y), -1)
        agreement = np.abs(agreement) if any_theme else agreement
        peaks, (cell, phase) = np.arange(len(y)), np.divmod(agreement.argmax(axis=1), len(offsets))
        corners = np.stack([y[peaks, cell], x[peaks, cell]], axis=1) * factor - np.array(offsets)[phase]
        for (top, left), score in zip(corners.tolist(), agreement.max(axis=1).tolist(), strict=True):
            yield Place(PixelBox(scene.box.x + left, scene.box.y + top, width, height), score)


def _unit(patches: Plane) -> Plane:
    flat = patches.reshape(len(patches), -1).astype(np.float32)
    flat -= flat.mean(axis=1, keepdims=True)
    flat /= np.sqrt(np.einsum("ij,ij->i", flat, flat))[:, None] + 1e-3
    return flat


def _peaks(scores: Plane, floor: float) -> tuple[Plane, Plane]:
    found = np.flatnonzero(scores >= np.maximum(cv2.dilate(scores, np.ones((3, 3), np.uint8)), floor))
    return np.divmod(found[np.argsort(-scores.ravel()[found])[: 4 * MOST_MATCHES]], scores.shape[1])


def _showing_through(scene: SearchArea, template: Template, alpha: Plane) -> Iterator[Place]:
    """Places where the opaque part fits, however busy the background."""
    for factor in (4, 2, 1):
        if (
            min(alpha.shape) >= factor
            and (mask := (_shrunk(alpha, factor) > 0.98).view(np.uint8)).sum() >= 30
        ):
            look = _shrunk(grey(template.over(0)), factor).astype(np.uint8)
            errors = cv2.matchTemplate(scene.shrunk(factor), look, cv2.TM_SQDIFF, mask=mask)
            scores = 1 - np.sqrt(np.abs(errors) / mask.sum()) / (3 * look[mask > 0].std() + 10)
            for y, x in zip(*_peaks(scores, 0.72), strict=True):
                box = PixelBox(int(x) * factor, int(y) * factor, template.width, template.height)
                yield Place(box.moved(scene.box.x, scene.box.y), float(scores[y, x]))
            return


def _settle(
    scene: SearchArea, template: Template, proposals: list[Place], any_theme: bool, patience: int
) -> list[Place]:
    """Judge proposals, likeliest first, until `patience` of them in a row have come to nothing."""
    places: list[Place] = []
    misses = 0
    for proposal in proposals:
        if (misses >= patience and proposal.score < 0.999) or len(places) >= 2 * MOST_MATCHES:
            break
        rivals = [place.score for place in places if _same_spot(proposal.box, place.box)]
        if len(rivals) >= 3 or max(rivals, default=0) > 0.95:
            continue
        box = _aligned(scene, template, proposal.box, any_theme)
        places.append(Place(box, likeness(scene.frame.crop(box), template, any_theme)))
        misses = 0 if places[-1].score >= _PLAUSIBLE else misses + (not rivals)
    return distinct(places)


def _aligned(scene: SearchArea, template: Template, rough: PixelBox, any_theme: bool) -> PixelBox:
    """The box near `rough` that fits best: to the pixel, and for a rescaled match in size too."""
    sizes = {(rough.width, rough.height)}
    if (template.width, template.height) not in sizes:
        scales = rough.width / template.width * np.linspace(0.955, 1.045, 13)
        sizes |= {
            (round(template.width * s), round(template.height * s)) for s in scales if abs(s - 1) > 0.06
        }
    elif np.array_equal(scene.frame.crop(rough), template.pixels) and scene.box.encloses(rough):
        return rough
    area = rough.grown(4 + rough.width // 30, 4 + rough.height // 30).clip(scene.box)
    seen = scene.cut(area).astype(np.float32)
    best = Place(rough.clip(scene.box), -1.0)
    for width, height in sorted(sizes):
        if width > area.width or height > area.height:
            continue
        sized = template.sized(width, height)
        masked = sized.alpha is not None and not template.plain
        for look in _looks(sized)[: 1 if masked else None]:
            scores = cv2.matchTemplate(seen, look, cv2.TM_CCOEFF_NORMED, mask=sized.alpha if masked else None)
            scores = np.nan_to_num(np.abs(scores) if any_theme else scores, posinf=0)
            _, score, _, (x, y) = cv2.minMaxLoc(scores)
            if score > best.score:
                best = Place(PixelBox(area.x + x, area.y + y, width, height), score)
    return best.box


def _patches_of_colour(frame: Frame, box: PixelBox, template: Template) -> list[Place]:
    """One match for a patch of about the template's size; in a larger one, as many as fit."""
    width, height = template.width, template.height
    colour = template.pixels.mean(axis=(0, 1))
    pixels = frame.crop(box)
    fits = cv2.erode(
        cv2.inRange(pixels, colour - 6, colour + 6),
        np.ones((height, width), np.uint8),
        anchor=(0, 0),
        borderType=cv2.BORDER_CONSTANT,
        borderValue=0,
    )
    places: list[Place] = []
    for x, y, across, down, _ in cv2.connectedComponentsWithStats(fits)[2][1:].tolist():
        middle = [(y + (down - 1) // 2, x + (across - 1) // 2)]
        grid = np.argwhere(fits[y : y + down : height, x : x + across : width]) * (height, width) + (y, x)
        spots = grid[:MOST_MATCHES].tolist()
        if len(spots) <= 1:
            spots = (
                middle
                if fits[middle[0]]
                else (np.argwhere(fits[y : y + down, x : x + across])[:1] + np.array([y, x])).tolist()
            )
        for top, left in spots:
            error = np.abs(pixels[top : top + height, left : left + width] - colour).mean()
            places.append(Place(PixelBox(box.x + left, box.y + top, width, height), 1 - float(error) / 150))
    return places[:MOST_MATCHES]
