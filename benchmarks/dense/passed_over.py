"""Counts the texts of real programs that a narrow reading would wrongly pass over.

It takes the screens that `benchmarks.labels` has captured, and treats each as dense. Every strip is spelt
from the glyphs of all the strips before it, and must be admitted for the line that it is a part of.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import cv2

from truehand.model.frame import Frame
from truehand.observers.text.joining import join
from truehand.observers.text.ppocr import PpocrRecogniser
from truehand.observers.text.prefilter import Glyphs, Words
from truehand.observers.text.recognition import text_of, without_icons
from truehand.observers.text.segmentation import survey


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, default=Path(tempfile.gettempdir(), "truehand-labels"))
    parser.add_argument("--screens", default="held-out.*")
    parser.add_argument("--every", type=int, default=1, help="take only every so many screens")
    options = parser.parse_args()
    recogniser, glyphs, counts, seen = PpocrRecogniser(), Glyphs(), Counter(), set()
    for picture in sorted(options.corpus.glob(f"{options.screens}.png"))[:: options.every]:
        frame = Frame.of(cv2.imread(str(picture)))
        strips = [strip for strip in survey(frame, frame.box, (), frame.box).strips if strip.key not in seen]
        seen |= {strip.key for strip in strips}
        pieces = list(map(without_icons, strips, recogniser.read(strips)))
        lines = [line for line in join(pieces, frame) if line.confidence >= 0.8]
        for strip, piece in zip(strips, pieces, strict=True):
            spelling = glyphs.spell(strip)
            glyphs.learn([piece])
            for line in (line for line in lines if piece.reading and line.box.encloses(piece.box)):
                asked = [("labels", line.text, Words.may_fill)]
                asked += [("words", word, Words.may_be_in) for word in text_of(piece.reading).split()]
                for kind, text, admits in asked:
                    counts[kind] += 1
                    if not admits(Words(text), spelling):
                        counts[f"{kind} passed over"] += 1
                        print(f"{picture.stem}: {text!r} in {spelling}")
    for kind in ("labels", "words"):
        print(f"{counts[f'{kind} passed over']} of {counts[kind]} {kind} passed over")


main()
