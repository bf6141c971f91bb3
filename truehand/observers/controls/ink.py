"""What is drawn on a plain background, and how strongly."""

from __future__ import annotations

import cv2
import numpy as np
from numpy.typing import NDArray

from truehand.model.frame import Frame, Pixels, window_on
from truehand.model.geometry import PixelBox

Colour = tuple[int, ...]
FAINTEST_INK = 24
_MOST_BLOBS = 400
_VEILED_WHITE = 145


def background(pixels: Pixels) -> Colour:
    sample = pixels[:: 1 + len(pixels) // 24, :: 1 + pixels.shape[1] // 48].reshape(-1, 3)
    return tuple(np.sort(sample, axis=0)[len(sample) // 2].tolist())


def distance(pixels: Pixels, colour: Colour) -> NDArray[np.uint8]:
    """How far each pixel is from the colour, in its furthest channel."""
    blue, green, red = cv2.split(cv2.absdiff(pixels, np.array([*colour, 0], float)))
    return np.asarray(cv2.max(cv2.max(blue, green), red))


def apart(one: Colour, other: Colour) -> int:
    return max(abs(a - b) for a, b in zip(one, other, strict=True))


def chroma(colour: Colour) -> int:
    return max(colour) - min(colour)


def blobs(mask: NDArray[np.bool_]) -> list[PixelBox]:
    """The connected parts of a mask, from left to right."""
    _, _, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    leftmost = np.argsort(stats[1:, 0], kind="stable")[:_MOST_BLOBS]
    return [PixelBox(*row) for row in stats[1:, :4][leftmost].tolist()]


def cut(pixels: NDArray[np.uint8], box: PixelBox) -> NDArray[np.uint8]:
    return window_on(pixels, PixelBox(0, 0, 0, 0), box)


def points_down(shape: NDArray[np.uint8]) -> bool:
    """Whether a mark, cut out tightly, is a flat chevron or triangle."""
    height, width = shape.shape
    if height < 3 or not 1.45 <= width / height <= 3:
        return False
    reach = (np.abs(np.arange(width) - (width - 1) / 2) * (shape > 0)).max(axis=1) / (width / 2)
    narrows = reach[0] > 0.6 and np.all(reach <= np.linspace(1.25, 0.4, height))
    return bool(narrows and np.mean(shape == shape[:, ::-1]) > 0.8)


def text_colours(frame: Frame, text: PixelBox) -> tuple[Colour, Colour]:
    """The ink and the paper. Channel by channel, because smoothing may leave no pixel wholly inked."""
    pixels = frame.crop(text.grown(2))
    paper = background(np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])[None])
    channels = cv2.split(frame.crop(text))
    darkest, lightest = tuple(int(c.min()) for c in channels), tuple(int(c.max()) for c in channels)
    return max(darkest, lightest, key=lambda ink: abs(sum(ink) - sum(paper))), paper


def same_style(frame: Frame, one: PixelBox, other: PixelBox) -> bool:
    """Whether two texts have one colour, size and weight. Capitals and descenders add to the height."""
    heights, strokes = sorted((one.height, other.height)), sorted(_stroke(frame, box) for box in (one, other))
    inks = [text_colours(frame, box)[0] for box in (one, other)]
    return apart(*inks) <= 50 and heights[1] <= 1.9 * heights[0] and strokes[1] <= 1.25 * strokes[0]


def _stroke(frame: Frame, text: PixelBox) -> float:
    """The mean width of its strokes: their area over half their outline."""
    ink = distance(frame.crop(text.grown(1)), text_colours(frame, text)[1]).astype(np.float32)
    outline = np.hypot(np.diff(ink, axis=0)[:, 1:], np.diff(ink, axis=1)[1:]).sum()
    return float(2 * ink.sum() / max(outline, 1))


def looks_like_a_hint(frame: Frame, text: PixelBox) -> bool:
    """Whether it is as pale as a field's placeholder. Values are darker, even where they are grey."""
    colours = text_colours(frame, text)
    ink, paper = (sum(colour) / 3 for colour in colours)
    return chroma(colours[0]) < 40 and abs(ink - paper) < 0.57 * (paper if ink < paper else 255 - paper)


def has_raised_digits(frame: Frame, number: PixelBox) -> bool:
    """As in a price with its cents set high, a power or a footnote's mark."""
    pixels = frame.crop(number.grown(1))
    marks = blobs(distance(pixels, background(pixels)) > 2 * FAINTEST_INK)
    tallest = max(marks, key=lambda mark: mark.height, default=None)
    return tallest is not None and any(
        mark.height >= 0.4 * tallest.height and tallest.bottom - mark.bottom >= 0.3 * tallest.height
        for mark in marks
    )


def looks_disabled(frame: Frame, box: PixelBox) -> bool:
    """Whether the text is greyed out. Says no when in doubt: secondary grey text is often clickable."""
    if not box.overlaps(frame.box):
        return False
    ink, paper = text_colours(frame, box)
    if chroma(ink) > max(30, chroma(paper)) or apart(ink, paper) < FAINTEST_INK:
        return False
    fore, back = _luminance(ink) + 0.05, _luminance(paper) + 0.05
    if fore < back:
        return back / fore < 2.35
    if chroma(paper) > 30:
        # On a deep colour, white would stand out far more than this. On a light one it would not.
        return back < 0.26 and fore / back < 2.35
    return back < 0.2 and fore / back < 2.9  # White on a mid-grey button is a style.


def looks_veiled(frame: Frame, box: PixelBox, within: PixelBox) -> bool:
    """Whether a dark veil lies over the box: nothing is bright but one message or dialog, on top of it."""
    if not box.overlaps(frame.box) or int(frame.crop(box.grown(box.height // 2)).max()) > _VEILED_WHITE:
        return False
    within = within.clip(frame.box)
    bright = distance(frame.crop(within), (0, 0, 0)) > _VEILED_WHITE + 30
    on_top = PixelBox(*cv2.boundingRect(bright.view(np.uint8))).moved(within.x, within.y)
    return 0 < on_top.area < 0.6 * within.area and not on_top.encloses(box)


def has_ink(frame: Frame, box: PixelBox) -> bool:
    """Whether the box shows anything but its background and a caret."""
    pixels = frame.crop(box)
    if not pixels.size:
        return False
    marks = blobs(distance(pixels, background(pixels)) > FAINTEST_INK)
    return len(marks) > 1 or any(not _is_caret(cut(pixels, mark)) for mark in marks)


def has_only_a_caret(frame: Frame, box: PixelBox) -> bool:
    pixels = frame.crop(box)
    marks = blobs(distance(pixels, background(pixels)) > FAINTEST_INK) if pixels.size else []
    return len(marks) == 1 and _is_caret(cut(pixels, marks[0]))


def is_masked(frame: Frame, field: PixelBox) -> bool:
    """Whether the field shows a row of identical dots or stars."""
    pixels = frame.crop(field)
    if not pixels.size:
        return False
    strength = distance(pixels, background(pixels))
    # The smoothed rims of close dots run together, and their cores do not.
    return any(_is_dots(strength > max(FAINTEST_INK, share * int(strength.max()))) for share in (0.4, 0.75))


def _is_dots(ink: NDArray[np.bool_]) -> bool:
    carets = [mark for mark in blobs(ink) if mark.height >= max(13, 2.2 * mark.width)]
    for caret in carets[:1]:
        ink[:, caret.x : caret.right] = False
    row = _first_word(_glyphs(ink))
    # A caret may touch the last one.
    row = row[:-1] if len(row) > 3 and carets else row
    if len(row) < 2:
        return False
    first = row[0]
    slack = 1 + first.height // 8
    pitches = np.diff([mark.x for mark in row])
    alike = all(
        abs(mark.y - first.y) <= 1
        and max(abs(mark.width - first.width), abs(mark.height - first.height)) <= slack
        for mark in row
    )
    if (
        not alike
        or np.ptp(pitches) > slack + 1
        or abs(first.width - first.height) > max(1, first.height // 5)
    ):
        return False
    shape = cut(ink.view(np.uint8), first)
    is_dot = shape.mean() > 0.7 and shape[first.height // 2, first.width // 2] and first.height >= 3
    spine = shape[:, (first.width - 1) // 2 : first.width // 2 + 1].max(axis=1)
    is_star = first.height >= 4 and spine[: first.height * 2 // 3].all() and shape[1:-1, 0].any()
    return bool(is_dot or is_star) and first.width >= 0.42 * float(pitches.mean())


def _glyphs(ink: NDArray[np.bool_]) -> list[PixelBox]:
    """Split at empty columns, since a small star falls apart into its rays."""
    edges = np.flatnonzero(np.diff(ink.any(axis=0), prepend=False, append=False)).tolist()
    return [
        PixelBox(*cv2.boundingRect(ink[:, left:right].astype(np.uint8))).moved(left, 0)
        for left, right in zip(edges[0:_MOST_BLOBS:2], edges[1:_MOST_BLOBS:2], strict=True)
    ]


def _first_word(marks: list[PixelBox]) -> list[PixelBox]:
    """Leaves out the eye or padlock that a password field has at either end."""
    word: list[PixelBox] = []
    for mark in marks:
        if word and mark.x - word[-1].right > 1.5 * min(mark.height, word[-1].height) + 1:
            if len(word) > 1:
                break
            word = []
        word.append(mark)
    return word


def _is_caret(mark: Pixels) -> bool:
    """Unlike the letter l, a caret is as tall as a line and has no smoothed edge."""
    height, width = mark.shape[:2]
    return height >= 13 and width <= 0.7 * height and int(distance(mark, background(mark)).max()) <= 2


def _luminance(colour: Colour) -> float:
    weights = (0.0722, 0.7152, 0.2126)
    return float(sum(weight * (level / 255) ** 2.2 for weight, level in zip(weights, colour, strict=True)))
