"""How many controls the detector finds, how many of its boxes are false, and what it costs."""

import argparse
import asyncio
import itertools
import random
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from benchmarks.controls import rules
from benchmarks.controls.scoring import MAIN, TICKS, pairs, verdict
from training import data
from training.samples import load
from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox
from truehand.observers.controls.detector import WEIGHTS, ControlDetector
from truehand.observers.controls.proposals import STATES
from truehand.observers.text import open_reader


async def accuracy(paths: Sequence[Path], weights: Path, with_rules: bool) -> None:
    detector, errors = ControlDetector(weights), []
    boxes: dict[str, Counter[str]] = defaultdict(Counter)
    answers: dict[str, Counter[str]] = defaultdict(Counter)
    async with open_reader(["en", "zh-Hans"]) as reader:
        for number, path in enumerate(paths):
            pixels, truth = load(path)
            frame = Frame.of(pixels)
            found = detector.detect(frame, frame.box)
            for control, seen in pairs(truth, found):
                role = (control or seen).role
                for group in (
                    role,
                    *("all main roles", f"main roles in {path.name.split('-')[0]}") * (role in MAIN),
                ):
                    boxes[group]["found" if control and seen else "missed" if control else "false"] += 1
                if not (control and seen):
                    continue
                if role in MAIN:
                    edges = (seen.box.x, seen.box.y, seen.box.right, seen.box.bottom)
                    errors.append(np.abs(np.subtract(edges, control.box)).max())
                for state in (state for state, roles in STATES.items() if role in roles):
                    name = f"{state}, {'ticks' if role in TICKS else 'tabs'}" if state == "checked" else state
                    answers[name][verdict(control, seen, state)] += 1
            if with_rules and number % 3 == 0:  # Reading the labels is most of the work.
                lines = [line.box for line in await reader.read(frame, frame.box)]
                for work, who, outcome in rules.outcomes(frame, truth, found, lines):
                    answers[f"labelled {work}, {who}"][outcome] += 1
    print(f"| {len(paths)} windows | Controls | Recall | Precision |\n|---|---|---|---|")
    for group, tally in sorted(boxes.items()):
        right, real, stated = (
            tally["found"],
            tally["found"] + tally["missed"],
            tally["found"] + tally["false"],
        )
        print(f"| {group} | {real} | {right / max(real, 1):.1%} | {right / max(stated, 1):.1%} |")
    print("\n| Answer | Right | Wrong | None |\n|---|---|---|---|")
    for name, tally in sorted(answers.items()):
        print(f"| {name} | {tally['right']} | {tally['wrong']} | {tally['none']} |")
    print(
        "\nA box's worst edge is {:.0f} pixels off at the median, {:.0f} at the 95th percentile.".format(
            *np.percentile(errors, (50, 95))
        )
    )


def characters(weights: Path) -> None:
    """Lone Chinese characters, digits and minus signs, which must not be taken for anything."""
    choices, detector, roles = random.Random(0), ControlDetector(weights), Counter[str]()
    common = [
        bytes((row, place)).decode("gb2312") for row in range(0xB0, 0xD7) for place in range(0xA1, 0xFF)
    ]
    fonts = (
        "NotoSansCJK-Regular.ttc",
        "NotoSansCJK-Bold.ttc",
        "NotoSerifCJK-Regular.ttc",
        "wqy-microhei.ttc",
    )
    for font, size in itertools.product(fonts, (12, 14, 16, 24)):
        paper, ink = choices.choice((("white", "black"), ("#eee", "#333"), ("#2b2b2b", "#ddd")))
        picture, face = Image.new("RGB", (62 * size, 22 * size), paper), ImageFont.truetype(font, size)
        for x, y in itertools.product(range(20), range(10)):
            text = choices.choice(common if x % 5 else "0123456789-−")
            ImageDraw.Draw(picture).text(((1 + 3 * x) * size, (1 + 2 * y) * size), text, ink, face)
        frame = Frame.of(np.array(picture))
        roles.update(one.role for one in detector.detect(frame, frame.box))
    print(f"Detections among {len(fonts) * 4 * 200} lone characters: {dict(roles) or 'none'}")


def speed(paths: Sequence[Path], weights: Path) -> None:
    """On a 1080p screen filled with four of the web pages."""
    pages = [
        cv2.imread(str(path.with_suffix(".png")))[:540, :960] for path in paths if "chromium" in path.name
    ]
    frame = Frame.of(np.vstack([np.hstack(pages[:2]), np.hstack(pages[-2:])]))
    typed = frame.patched([(PixelBox(500, 300, 40, 16), np.zeros((16, 40, 3), np.uint8))], 1)

    def report(
        name: str, before: Callable[[ControlDetector], object], shown: Frame, within: PixelBox | None = None
    ) -> None:
        times = []
        for _ in range(5):
            before(detector := ControlDetector(weights))
            began = time.process_time()
            found = detector.detect(shown, frame.box, within)
            times.append(time.process_time() - began)
        print(f"| {name} | {len(found)} | {1000 * statistics.median(times):.0f} |")

    print("\n| Work | Detections | Milliseconds of one core |\n|---|---|---|")
    report("The whole screen", id, frame)
    report("A strip of 400 by 30 pixels", id, frame, PixelBox(100, 200, 400, 30))
    report("The whole screen again", lambda detector: detector.detect(frame, frame.box), frame)
    report("The whole screen after a small change", lambda detector: detector.detect(frame, frame.box), typed)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.controls", description=__doc__)
    parser.add_argument(
        "--folder", type=Path, default=data.FOLDER, help="where the captured windows are kept"
    )
    parser.add_argument("--split", choices=data.SPLITS, default="held-out")
    parser.add_argument("--weights", type=Path, default=WEIGHTS, help="the folder of the two networks")
    parser.add_argument(
        "--only", choices=("accuracy", "speed"), help="leave out the rules and the other part"
    )
    options = parser.parse_args()
    cv2.setNumThreads(1)
    paths = data.samples(options.folder, options.split)
    if options.only != "speed":
        asyncio.run(accuracy(paths, options.weights, with_rules=not options.only))
        characters(options.weights)
    if options.only != "accuracy":
        speed(paths, options.weights)


if __name__ == "__main__":
    main()
