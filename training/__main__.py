"""Captures the training data, trains both networks, and puts their weights in the package."""

import argparse
import shutil
from functools import partial
from pathlib import Path

import cv2
import torch

from training import data
from training.classifying import ClassifierLessons, proposed
from training.fitting import fit
from training.network import Classifier, Proposer
from training.proposing import ProposerLessons
from training.samples import load
from truehand.observers.controls.detector import CLASSIFIER, PROPOSER, WEIGHTS, run
from truehand.observers.controls.tiles import TiledProposer


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("--folder", type=Path, default=data.FOLDER, help="for the data and the checkpoints")
    parser.add_argument("--steps", type=int, default=9000, help="of training, for each network")
    parser.add_argument("--output", type=Path, default=WEIGHTS, help="the folder that gets the weights")
    parser.add_argument("--start", type=Path, help="a folder with weights to go on from")
    options = parser.parse_args()
    folder, steps, start = options.folder, options.steps, options.start
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    torch.manual_seed(0)

    paths = data.samples(folder, "training")
    samples = [load(path) for path in paths]
    fit(Proposer(), ProposerLessons(samples), folder / PROPOSER, steps, start)
    proposer = TiledProposer(partial(run, folder / PROPOSER))
    boxes = [
        proposed(proposer, pixels, folder / "boxes" / path.name)
        for path, (pixels, _) in zip(paths, samples, strict=True)
    ]
    fit(Classifier(), ClassifierLessons(samples, boxes), folder / CLASSIFIER, steps, start)
    options.output.mkdir(parents=True, exist_ok=True)
    for name in (PROPOSER, CLASSIFIER):
        shutil.copy(folder / name, options.output)


main()
