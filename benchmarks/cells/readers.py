"""Reads every cell of a corpus with the Truehand that is first on the path, and prints the answers."""

import asyncio
import json
import sys
import time
from pathlib import Path

from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox
from truehand.observers.pictures import load_picture
from truehand.observers.text import open_reader


async def by_box(reader, frame, box, field):
    found = await reader.read_box(frame, box, fixed=field)
    return found.text, found.sure, found.cut


async def by_window(reader, frame, box, field):
    """The lines of the whole window that lie mostly in the cell, with a second look at doubtful ones."""
    lines = [
        await reader.reread(frame, line) if 0.8 <= line.confidence < 0.95 else line
        for line in await reader.read(frame, frame.box)
        if 2 * line.box.clip(box).area > line.box.area
    ]
    text = " ".join(line.text for line in lines)
    cut = text.endswith(("...", "…"))
    return text, not cut and all(line.confidence >= 0.95 for line in lines), cut


async def main(folder: Path, way) -> None:
    answers = {}
    async with open_reader(["en", "zh-Hans"]) as reader:
        start = time.process_time()
        for picture in sorted(folder.glob("*.png")):
            frame = Frame.of(load_picture(picture))
            cells = json.loads(picture.with_suffix(".json").read_text("utf-8"))
            answers[picture.stem] = [
                await way(reader, frame, PixelBox(*cell[1:5]), cell[6]) for cell in cells
            ]
    json.dump({"answers": answers, "seconds": time.process_time() - start}, sys.stdout)


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), {"box": by_box, "window": by_window}[sys.argv[2]]))
