"""What the classifier is taught: the true controls, and the false boxes that the proposer finds."""

import json
import random
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from training.batches import Sample, recoloured
from training.fitting import scores_of
from training.samples import Control, overlap
from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox
from truehand.observers.controls.patches import Patch
from truehand.observers.controls.proposals import ROLES, STATES
from truehand.observers.controls.tiles import TiledProposer, TiledWindow

_BATCH, _MINED = 96, 20
_SHARES = {
    "false": 34,
    "fragment": 4,
    "icon": 10,
    "button": 10,
    "textbox": 11,
    "combobox": 6,
    "checkbox": 7,
    "radio": 5,
    "tab": 6,
    "list": 4,
    "table": 4,
}
"""How often each is drawn for a batch. Each other role has 2."""


@dataclass(frozen=True, slots=True)
class Example:
    pixels: np.ndarray
    box: PixelBox
    control: Control | None


def proposed(proposer: TiledProposer, pixels: np.ndarray, kept: Path) -> list[PixelBox]:
    """The boxes that the proposer offers for a picture. They are saved in `kept`."""
    if not kept.exists():
        frame = Frame.of(pixels)
        found = proposer.proposals(TiledWindow(frame, frame.box), frame.box)
        boxes = [one.box.clip(frame.box) for whole in found for one in (whole, *whole.parts)]
        kept.parent.mkdir(exist_ok=True)
        kept.write_text(json.dumps([box.as_tuple() for box in boxes if box.area]))
    return [PixelBox(*box) for box in json.loads(kept.read_text())]


def _examples(sample: Sample, boxes: Sequence[PixelBox]) -> Iterator[tuple[str, Example]]:
    pixels, controls = sample
    solid = [control for control in controls if not control.optional]
    for control in solid:
        box = control.area
        yield control.role, Example(pixels, box, control)
        if control.role in ("textbox", "combobox", "table") and box.width > 120:
            part = round(box.width * random.uniform(0.3, 0.7))
            yield (
                "fragment",
                Example(
                    pixels, PixelBox(random.choice((box.x, box.right - part)), box.y, part, box.height), None
                ),
            )
    for box in boxes:
        near = [control for control in controls if control.area.overlaps(box)]
        best = max(near, key=lambda control: overlap(control.area, box), default=None)
        shared = overlap(best.area, box) if best else 0
        if shared >= 0.75 and not best.optional:
            yield best.role, Example(pixels, box, best)
        elif shared < 0.45 and not any(_excuses(control, box) for control in near):
            yield "false", Example(pixels, box, None)


def _excuses(control: Control, box: PixelBox) -> bool:
    """Where the truth is not known, a box may be right."""
    could_be = control.role != "icon" or max(box.width, box.height) < 2 * min(box.width, box.height, 26)
    return control.optional and could_be and 2 * box.clip(control.area).area > box.area


def _planes(example: Example) -> np.ndarray:
    box, (height, width) = example.box, example.pixels.shape[:2]
    if random.random() < 0.7:
        spread = 0.5 + min(box.width, box.height, 60) / 30
        left, top, right, bottom = (
            round(random.gauss(edge, spread)) for edge in (box.x, box.y, box.right, box.bottom)
        )
        moved = PixelBox.from_edges(left, top, max(right, left + 2), max(bottom, top + 2)).clip(
            PixelBox(0, 0, width, height)
        )
        box = moved if moved.area else box
    patch = Patch(box)
    shown = patch.source.clip(PixelBox(0, 0, width, height))
    return patch.planes(
        recoloured(patch.cut(example.pixels[shown.y : shown.bottom, shown.x : shown.right], shown))
    )


class ClassifierLessons:
    def __init__(self, samples: Sequence[Sample], boxes: Sequence[Sequence[PixelBox]]) -> None:
        self._kinds: dict[str, list[Example]] = defaultdict(list)
        for sample, found in zip(samples, boxes, strict=True):
            for kind, example in _examples(sample, found):
                self._kinds[kind].append(example)
        print({kind: len(examples) for kind, examples in self._kinds.items()})
        self._hard: deque[Example] = deque(maxlen=5000)

    def __call__(self, network: nn.Module) -> Tensor:
        """One batch's losses for roles and states."""
        examples = [random.choice(self._hard) for _ in range(_MINED * (len(self._hard) > 2000))]
        mined = len(examples)
        kinds = random.choices(
            list(self._kinds), [_SHARES.get(kind, 2) for kind in self._kinds], k=_BATCH - mined
        )
        examples += [random.choice(self._kinds[kind]) for kind in kinds]
        scores = scores_of(network, [_planes(example) for example in examples]).float()
        controls = [example.control for example in examples]
        roles = torch.tensor([1 + ROLES.index(one.role) if one else 0 for one in controls])
        role = functional.cross_entropy(
            scores[:, : 1 + len(ROLES)], roles, reduction="none", label_smoothing=0.01
        )
        states = torch.tensor([[one.degree(state) if one else 0.0 for state in STATES] for one in controls])
        judged = torch.tensor(
            [[float(bool(one) and one.role in of) for of in STATES.values()] for one in controls]
        )
        judged *= torch.tensor([2, 0.6, 0.6, 1.5])
        state = functional.binary_cross_entropy_with_logits(
            scores[:, -len(STATES) :], states, judged, reduction="none"
        ).sum(1)
        self._hard += [examples[mined + at] for at in (role + state)[mined:].topk(6).indices.tolist()]
        return torch.stack([role.mean(), state.mean()])
