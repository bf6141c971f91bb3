import io
import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image

from truehand.model.errors import BadInput
from truehand.observers.pictures import load_picture


def png(size: int = 64) -> bytes:
    file = io.BytesIO()
    Image.effect_noise((size, size), 50).save(file, "PNG")
    return file.getvalue()


def claiming(width: int, height: int) -> bytes:
    """A small file whose header claims a large picture."""
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    return png()[:12] + header + struct.pack(">I", zlib.crc32(header)) + png()[33:]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"just words", "not a picture"),
        (png()[:500], "corrupt"),
        (claiming(10_000, 10_000), "limit is 50 megapixels"),
        (claiming(90_000, 90_000), "limit is 50 megapixels"),
        (claiming(2_000_000, 1), r"too long \(2000000×1\): the limit is 65,535 pixels on a side"),
        (claiming(1, 2_000_000), "too long"),
    ],
    ids=["empty", "text", "truncated", "large", "huge", "wide", "tall"],
)
def test_a_bad_picture_is_refused_with_its_cause(tmp_path, content, message):
    (tmp_path / "bad.png").write_bytes(content)
    with pytest.raises(BadInput, match=message):
        load_picture(tmp_path / "bad.png")


def test_a_missing_picture_and_a_folder_are_refused(tmp_path):
    with pytest.raises(BadInput, match="does not exist"):
        load_picture(tmp_path / "none.png")
    with pytest.raises(BadInput, match="is not a file"):
        load_picture(tmp_path)


@pytest.mark.parametrize(
    ("image", "expected"),
    [
        (Image.new("L", (3, 2), 90), [90, 90, 90]),
        (Image.new("I;16", (3, 2), 0x5A00), [90, 90, 90]),
        (Image.new("RGB", (3, 2), "red").quantize(), [0, 0, 255]),
        (Image.new("RGBA", (3, 2), (0, 0, 255, 255)), [255, 0, 0]),
    ],
    ids=["grey", "16-bit grey", "palette", "opaque alpha"],
)
def test_every_colour_model_becomes_bgr(tmp_path, image, expected):
    image.save(tmp_path / "截图 é.png")
    assert load_picture(tmp_path / "截图 é.png", keep_alpha=True).tolist() == [[expected] * 3] * 2


def test_16_bit_colour_is_scaled(tmp_path):
    cv2.imwrite(str(tmp_path / "deep.png"), np.full((2, 2, 3), (0x1000, 0x8000, 0xFF00), np.uint16))
    assert load_picture(tmp_path / "deep.png")[0, 0].tolist() == [0x10, 0x80, 0xFF]


@pytest.mark.parametrize(("ink", "backdrop"), [(0, 255), (255, 0)])
def test_transparency_is_kept_or_shows_a_backdrop_that_leaves_the_ink_visible(tmp_path, ink, backdrop):
    image = Image.new("LA", (2, 1), (ink, 0))
    image.putpixel((0, 0), (ink, 255))
    image.save(tmp_path / "clear.png")
    assert load_picture(tmp_path / "clear.png")[0, :, 0].tolist() == [ink, backdrop]
    assert load_picture(tmp_path / "clear.png", keep_alpha=True)[0, :, 3].tolist() == [255, 0]
