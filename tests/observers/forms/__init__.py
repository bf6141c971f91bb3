"""One form drawn by real toolkits, with the truth about it as each toolkit reports it."""

import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from tests.support import TK_PYTHON, chromium_argv
from truehand.app.sandbox import PrivateDesktop
from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox

HERE = Path(__file__).parent


@dataclass
class Item:
    kind: str
    name: str
    label: PixelBox
    box: PixelBox
    value: PixelBox | None
    """Where the control's own text is."""
    on: bool | None
    disabled: bool


@dataclass
class Form:
    name: str
    frame: Frame
    within: PixelBox
    items: list[Item]

    @property
    def texts(self) -> list[PixelBox]:
        return [box for item in self.items for box in (item.label, item.value) if box]


def draw(toolkit: str, folder: Path) -> None:
    with PrivateDesktop((1900, 1100), folder, accessibility=False, window_manager=False) as desktop:

        def run(argv, **env):
            with (folder / "output").open("w+") as output:
                code = desktop.start(argv, env=desktop.env | env, stderr=output).wait(150)
            assert code == 0, (folder / "output").read_text()
            return (folder / "output").read_text()

        if toolkit == "tk":
            run([TK_PYTHON, HERE / "draw_tk.py", folder, sys.executable])
        for scale in "12":
            if toolkit == "gtk":
                run([TK_PYTHON, HERE / "draw_gtk.py", folder], GDK_SCALE=scale)
            elif toolkit == "qt":
                run([sys.executable, HERE / "draw_qt.py", folder], QT_SCALE_FACTOR=scale)
            elif toolkit == "web":
                page, picture = folder / "page.html", folder / f"page-{scale}.png"
                page.write_text(
                    (HERE / "page.html").read_text().replace("LAYOUT;", (HERE / "layout.json").read_text())
                )
                options = (
                    "--headless",
                    "--enable-logging=stderr",
                    "--window-size=2300,1400",
                    "--hide-scrollbars",
                )
                options += f"--screenshot={picture}", f"--force-device-scale-factor={scale}"
                log = run(chromium_argv(page, folder / "profile", *options, app=False))
                for truth in map(json.loads, re.findall("TRUTH(.*?)TRUTH", log)):
                    (folder / f"{truth['name']}.json").write_text(
                        json.dumps(truth | {"picture": picture.name})
                    )


def load(folder: Path) -> list[Form]:
    forms, frames = [], {}
    for path in sorted(folder.glob("*.json")):
        truth = json.loads(path.read_text())
        picture = truth.get("picture", f"{path.stem}.png")
        frame = frames[picture] = frames.get(picture) or Frame.of(cv2.imread(str(folder / picture)))
        within = PixelBox(*truth["within"]) if "within" in truth else frame.box
        forms.append(
            Form(path.stem, frame, within, [_item(frame, raw, truth["scale"]) for raw in truth["items"]])
        )
    return forms


def _item(frame: Frame, raw: dict, scale: int) -> Item:
    box, value = PixelBox(*raw["box"]), None
    if raw.get("content"):
        value = ink_of(frame, PixelBox(*raw["content"]))
    elif raw.get("value"):
        area = box if raw["kind"] == "static" else box.grown(-2 - scale, -3 - scale)
        if raw["kind"] == "combo":
            area = PixelBox(area.x, area.y, area.width * 2 // 3, area.height)
        value = ink_of(frame, area)
    label = ink_of(frame, PixelBox(*raw["text"]))
    return Item(raw["kind"], raw["label"], label, box, value, raw.get("on"), raw.get("disabled", False))


def ink_of(frame: Frame, box: PixelBox) -> PixelBox:
    """Tight round the text, as a reader reports it: without the lines and corners of a border."""
    pixels = frame.crop(box).astype(int)
    ink = (np.abs(pixels - np.median(pixels, axis=(0, 1))).max(axis=2) > 35).astype(np.uint8)
    corner = 4 if min(ink.shape) > 24 and box.width > 50 else 0
    for rows in (slice(0, corner), slice(len(ink) - corner, None)):
        ink[rows, :corner] = ink[rows, ink.shape[1] - corner :] = 0
    return PixelBox(*cv2.boundingRect(ink)).moved(box.x, box.y)
