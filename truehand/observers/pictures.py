"""Loads picture files, whatever their depth and colour model."""

from __future__ import annotations

import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from truehand.model.errors import BadInput
from truehand.model.frame import Pixels

MOST_PIXELS = 50_000_000
"""Half as much again as an 8K screen."""
LONGEST_SIDE = 65_535
"""As in JPEG and GIF. Work is done tile by tile, so a thin picture costs far more than its area."""
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "WEBP", "TIFF", "PPM")


def load_picture(path: Path | str, keep_alpha: bool = False) -> Pixels:
    """BGR pixels; BGRA if `keep_alpha` and any is transparent. Otherwise transparency shows a backdrop."""
    path = Path(path)
    try:
        if not path.is_file():  # a pipe would block
            raise BadInput(f"The picture {path} {'is not a file' if path.exists() else 'does not exist'}.")
        if not path.stat().st_size:
            raise BadInput(f"The picture {path} is empty.")
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as image:
            if image.width * image.height > MOST_PIXELS:  # only the header has been read
                raise _too_large(path, f" ({image.width}×{image.height})")
            if max(image.size) > LONGEST_SIDE:
                raise BadInput(
                    f"The picture {path} is too long ({image.width}×{image.height}): "
                    f"the limit is {LONGEST_SIDE:,} pixels on a side.",
                    "Crop it or scale it down.",
                )
            rgba = _rgba(ImageOps.exif_transpose(image))
    except Image.DecompressionBombError as error:
        raise _too_large(path, "") from error
    except UnidentifiedImageError as error:
        message = f"The picture {path} is corrupt, or is not a picture."
        raise BadInput(message, f"Use one of these formats: {', '.join(_FORMATS)}.") from error
    except PermissionError as error:
        raise BadInput(f"The picture {path} cannot be read: permission denied.") from error
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise BadInput(f"The picture {path} is corrupt or unreadable: {error}.") from error

    pixels = np.asarray(rgba)
    if pixels[..., 3].min() < 255:
        if keep_alpha:
            return np.ascontiguousarray(pixels[..., [2, 1, 0, 3]])
        pixels = np.asarray(Image.alpha_composite(Image.new("RGBA", rgba.size, _backdrop(pixels)), rgba))
    return np.ascontiguousarray(pixels[..., 2::-1])


def _rgba(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # Pillow would clip 16-bit grey instead of scaling it
        image = Image.fromarray((np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8))
    return image.convert("RGBA")


def _backdrop(rgba: Pixels) -> str:
    """White, unless light ink would vanish on it."""
    opaque = rgba[rgba[..., 3] > 127][:, :3]
    return "black" if opaque.size and opaque.mean() > 200 else "white"


def _too_large(path: Path, size: str) -> BadInput:
    message = f"The picture {path} is too large{size}: the limit is {MOST_PIXELS // 1_000_000} megapixels."
    return BadInput(message, "Crop it or scale it down.")
