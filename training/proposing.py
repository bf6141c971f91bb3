"""What the proposer is taught. It returns to the places where it was most wrong."""

import random
from collections import deque
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from training.batches import HEIGHT, WIDTH, Crop, Place, Sample, crop, random_place
from training.fitting import scores_of
from truehand.observers.controls.proposals import (
    CHANNELS,
    CONTAINERS,
    CONTROLS,
    LAYERS,
    ROLE_WEIGHT,
    STATE_VOTES,
    STATE_WEIGHT,
    STRIDE,
)

_BATCH, _MINED = 8, 2
_CELLS = WIDTH * HEIGHT // STRIDE**2
_bce = functional.binary_cross_entropy_with_logits


class ProposerLessons:
    def __init__(self, samples: Sequence[Sample]) -> None:
        self._samples = samples
        self._hard: deque[Place] = deque(maxlen=2500)

    def __call__(self, network: nn.Module) -> Tensor:
        """One batch's losses for cores, edges, roles and states."""
        places = [random.choice(self._hard) for _ in range(_MINED * (len(self._hard) > 300))]
        mined = len(places)
        places += [random_place(self._samples) for _ in range(_BATCH - mined)]
        crops = [crop(self._samples[number], x, y) for number, x, y in places]
        losses, errors = _losses(
            scores_of(network, [one.planes for one in crops]).reshape(-1, CHANNELS), crops
        )
        self._hard.append(places[mined + int(errors[mined:].argmax())])
        return losses


def _losses(maps: Tensor, crops: list[Crop]) -> tuple[Tensor, Tensor]:
    """The four losses, and how wrong each crop was."""
    core = torch.from_numpy(np.stack([one.core for one in crops])).view(-1, len(LAYERS))
    weight = torch.from_numpy(np.stack([one.weight for one in crops])).view(-1, len(LAYERS))
    scores = maps[:, : 5 * len(LAYERS)].float()
    logits = scores[:, ::5].contiguous()
    wrong = (logits.detach().sigmoid() - core).abs()
    cells = _bce(logits, core, weight * (0.25 + wrong), reduction="none") * torch.tensor([1, 0.25, 1.5])
    errors = cells.detach().view(len(crops), -1).sum(1)

    offsets = np.eye(7, dtype=np.float32)[0] * _CELLS
    tables = [table + number * offsets for number, one in enumerate(crops) for table in one.edges]
    table = torch.from_numpy(np.concatenate([np.zeros((0, 7), np.float32), *tables]).astype(np.float32))
    given = scores.reshape(-1, 5).index_select(0, (table[:, 0] * len(LAYERS) + table[:, 1]).long())[:, 1:]
    # Only a near edge is ever read from a cell.
    edges = functional.smooth_l1_loss(given, table[:, 3:], beta=0.1, reduction="none")
    edges = edges * table[:, 2:3] * torch.where(table[:, 3:] < 2, 1, 0.15)
    role, state = _vote_losses(maps, crops)
    return torch.stack([cells.sum() / 2500, edges.sum() / 8000, role / 60, state / 80]), errors


def _vote_losses(maps: Tensor, crops: list[Crop]) -> tuple[Tensor, Tensor]:
    instances = [(number, instance) for number, one in enumerate(crops) for instance in one.instances]
    if not instances:
        return torch.zeros(()), torch.zeros(())
    cells = torch.from_numpy(np.concatenate([one.cells + number * _CELLS for number, one in instances]))
    sizes = torch.tensor([one.cells.size for _, one in instances])
    owners = torch.repeat_interleave(sizes)
    values = maps.index_select(0, cells).float()

    def pooled(weight: int, votes: slice) -> Tensor:
        shares = values[:, weight, None].clamp(-20, 20).exp()
        rows = torch.cat([shares, shares * values[:, votes]], 1)
        sums = torch.zeros(len(instances), rows.shape[1]).index_add(0, owners, rows)
        return sums[:, 1:] / sums[:, :1]

    # What tells a role or a state may lie outside the crop.
    trust = torch.tensor([1 if one.whole else 0.3 for _, one in instances])
    both = slice(CONTROLS.votes.start, CONTAINERS.votes.stop)
    roles = torch.tensor([LAYERS[one.layer].first_role - both.start + one.role for _, one in instances])
    role = functional.cross_entropy(pooled(ROLE_WEIGHT, both), roles, reduction="none", label_smoothing=0.005)
    states = torch.tensor([one.states for _, one in instances], dtype=torch.float32)
    judged = (states >= 0) * trust[:, None] * torch.tensor([2, 0.7, 0.7, 1.5])
    return role @ trust, _bce(pooled(STATE_WEIGHT, STATE_VOTES), states.clamp(0), judged, reduction="sum")
