"""Judges one place against the template.

Correlation is blind to contrast and forgives small parts, so it passes greyed buttons and unticked
boxes. Here the worst small patch decides, together with colour and contrast.
"""

from __future__ import annotations

import math
from itertools import product

import cv2
import numpy as np

from truehand.model.frame import Pixels
from truehand.observers.images.template import Plane, Template, grey, resized

_PATCH, _WIDE_PATCH = (5, 5), (7, 9)


def likeness(seen: Pixels, template: Template, any_theme: bool) -> float:
    """From 0 to 1. `seen` is the place, cut out at whatever size it has."""
    if np.array_equal(seen, template.pixels):
        return 1.0
    scale = seen.shape[1] / template.width
    width, height = min(seen.shape[1], template.width), min(seen.shape[0], template.height)
    actual, template = resized(seen.astype(np.float32), width, height), template.sized(width, height)
    score = max(_compare(actual, template.over(backdrop), scale) for backdrop in _backdrops(actual, template))
    if any_theme:
        expected = _silhouette(template)
        ink, expected_ink = _ink(actual), _ink(expected)
        if ink.max() >= 0.72 * min(expected_ink.max(), 200):  # less is greyed out, not another theme
            ink *= expected_ink.max() / max(float(ink.max()), 1)
            score = max(score, 0.99 - 0.8 * (1 - _compare(ink, expected_ink, scale)))
    return score


def _backdrops(actual: Plane, template: Template) -> list[Plane | float]:
    if template.alpha is None:
        return [0.0]
    clear = template.alpha <= template.alpha.min() + 0.05
    opacity = template.alpha[clear][:, None]
    behind = (actual[clear] - template.over(0)[clear]) / np.maximum(1 - opacity, 0.05)
    backdrops: list[Plane | float] = [np.median(behind, axis=0).clip(0, 255)]
    # Anything may show through, but a one-colour shape is only itself if its outline can be seen.
    colour = template.pixels[..., :3][template.alpha == template.alpha.max()][0]
    if not template.plain or np.mean(np.abs(actual[clear] - colour).max(axis=1) > 40) > 0.97:
        known = clear.astype(np.float32)
        weight = np.maximum(cv2.blur(known, _PATCH), 1e-3)[..., None]
        nearby = cv2.blur(actual * known[..., None], _PATCH) / weight
        backdrops.append(np.where(clear[..., None], actual, nearby))
    return backdrops


def _compare(actual: Plane, expected: Plane, scale: float) -> float:
    # Drawn afresh at another size, strokes land up to a pixel away from where scaling would put them.
    slack = 0 if scale == 1 else min(1, 0.25 + scale)
    actual, expected = (
        cv2.GaussianBlur(picture, (0, 0), 0.6 + 0.4 * slack) for picture in (actual, expected)
    )
    contrast = _contrast(expected)
    if contrast < 4:
        return 0.0
    # OpenCV's statistics take a tenth of NumPy's time on interleaved colours.
    (actual_mean, actual_spread), (expected_mean, expected_spread) = map(cv2.meanStdDev, (actual, expected))
    tint = (actual_mean - expected_mean).ravel()
    actual = cv2.subtract(actual, np.append(tint, 0))
    difference = actual - expected
    errors = _redrawn_errors(actual, expected, slack) if slack else _local(difference, difference)
    variances = float(np.mean(actual_spread**2)), float(np.mean(expected_spread**2))
    covariance = (sum(variances) - cv2.norm(difference, cv2.NORM_L2SQR) / difference.size) / 2
    penalties = (
        float(np.sqrt(errors.max())) / contrast * (0.85 if slack and scale > 1 else 1),
        float(np.sqrt(errors.mean() / variances[1])) * 0.3,
        0.6 * (1 - covariance / max(math.sqrt(math.prod(variances)), 1e-6)),
        float(np.abs(tint).max()) / 150,
        abs(float(np.log(max(_contrast(actual) / contrast, 0.01)))) * 0.4,
    )
    # Shrinking blurs away most of what tells two words apart, so what is left must count for more.
    return max(0.0, 1 - max(penalties) * max(1, 2.5 - 2 * scale))


def _redrawn_errors(actual: Plane, expected: Plane, slack: float) -> Plane:
    """Each patch's error once it is given the shift and the stroke weight that suit it best."""
    paper = np.median(expected, axis=(0, 1))
    actual, expected = actual - paper, expected - paper
    energy, errors = _local(actual, actual, _WIDE_PATCH), []
    for dx, dy in product(np.linspace(-2, 2, 9) * slack, np.linspace(-1, 1, 5) * slack):
        move = np.array([[1, 0, dx], [0, 1, dy]], np.float32)
        moved = cv2.warpAffine(expected, move, expected.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
        shared, own = _local(actual, moved, _WIDE_PATCH), _local(moved, moved, _WIDE_PATCH)
        weight = (shared / (own + 1e-3)).clip(0.75, 1.4)
        errors.append(energy - 2 * weight * shared + weight * weight * own)
    return np.asarray(np.min(errors, axis=0).clip(0))


def _local(a: Plane, b: Plane, patch: tuple[int, int] = _PATCH) -> Plane:
    """The mean product over each patch."""
    return cv2.blur(cv2.transform(a * b, np.full((1, 3), 1 / 3, np.float32)), patch)


def _contrast(picture: Plane) -> float:
    return max(high - low for low, high, *_ in map(cv2.minMaxLoc, cv2.split(picture)))


def _silhouette(template: Template) -> Plane:
    return template.over(0 if template.over(0).mean() > 255 - template.over(255).mean() else 255)


def _ink(picture: Plane) -> Plane:
    """How far each pixel stands out from the background, in either direction."""
    shades = grey(picture)
    ink = np.abs(shades - np.median(shades))
    return np.dstack([ink] * 3)
