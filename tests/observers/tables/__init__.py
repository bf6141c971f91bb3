"""Tables drawn by a real browser in many styles, with the truth from the page."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from tests.observers.forms import ink_of
from tests.support.browsing import chromium
from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox


@dataclass
class Cell:
    text: str
    box: PixelBox
    ink: PixelBox | None


@dataclass
class Drawn:
    name: str
    frame: Frame
    rows: list[list[Cell]]


def draw(seeds):
    with chromium() as browser:
        pages = [
            browser.new_page(viewport={"width": 900, "height": 720}, device_scale_factor=scale)
            for scale in (1, 1.25, 1, 2)
        ]
        for page in pages:
            page.goto(Path(__file__).with_name("page.html").as_uri())
        for seed in seeds:
            page = pages[seed % len(pages)]
            truth = page.evaluate("draw", seed)
            frame = Frame.of(cv2.imdecode(np.frombuffer(page.screenshot(), np.uint8), cv2.IMREAD_COLOR))
            rows = [[_cell(frame, cell) for cell in row] for row in truth["rows"]]
            yield Drawn(f"{truth['style']} {seed}", frame, rows)


def _cell(frame, raw):
    return Cell(
        raw["text"], PixelBox(*raw["box"]), ink_of(frame, PixelBox(*raw["ink"])) if raw["text"] else None
    )
