"""Trains the head on the encoder as it came, then both it and the encoder's top layers."""

from __future__ import annotations

import copy
import random
import tempfile
from collections import ChainMap, Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from truehand.goals.learned.card import Card
from truehand.goals.learned.examples import Example
from truehand.goals.learned.network import Network, all_texts, inputs_of, own_texts
from truehand.goals.learned.question import question_of
from truehand.goals.learned.splitting import FEWEST

_HEAD_STEPS, _HEAD_RATE = 300, 5e-3
_TUNED_LAYERS, _ENCODER_RATE, _BATCH = 3, 4e-5, 32
_DOUBTED = (0.02, 0.1)
"""The share of right actions that it may call infeasible, and unreasonable. Each may cost a question."""


class _Set:
    def __init__(self, examples: Sequence[Example]) -> None:
        ordered = sorted(examples, key=lambda example: example.run)  # One run's examples share their texts.
        self.questions = [question_of(example.case) for example in ordered]
        labels = [(example.feasible, example.reasonable) for example in ordered]
        self.yes = torch.tensor([[label is True for label in pair] for pair in labels])
        self.no = torch.tensor([[label is False for label in pair] for pair in labels])
        # Yes and no weigh the same in each output, however many wrong actions were made up.
        yes, no = (side / side.sum(0).clamp(min=FEWEST) for side in (self.yes, self.no))
        self._weights = yes + no

    def loss(self, logits: Tensor, rows: slice = slice(None)) -> Tensor:
        each = nn.functional.binary_cross_entropy_with_logits(
            logits, self.yes[rows].float(), reduction="none"
        )
        return (each * self._weights[rows]).mean() * len(self.questions) / 2


def train(
    parts: tuple[Sequence[Example], Sequence[Example]],
    folder: Path,
    *,
    encoder: str,
    epochs: int,
    threads: int,
    seed: int,
    progress: Callable[[str], None],
) -> Card:
    """`parts` are for training and for validation. `folder` appears only when all of it is there."""
    torch.set_num_threads(threads)
    torch.manual_seed(seed)
    network, chance = Network(encoder), random.Random(seed)
    training, validation = map(_Set, parts)
    tuned = _top_layers(network.encoder.requires_grad_(False)).requires_grad_(True)
    changing = nn.ModuleList([network.head, tuned])
    rates = [(network.head, _HEAD_RATE / 10), (tuned, _ENCODER_RATE)]
    optimiser = torch.optim.AdamW([{"params": part.parameters(), "lr": rate} for part, rate in rates])
    vectors: dict[str, Tensor] = {}
    best = None
    for epoch in range(epochs + 1):
        if epoch:
            _tune(network, training, vectors, optimiser, chance)
        with torch.no_grad():
            vectors = network.embed(all_texts([*training.questions, *validation.questions]))
        if not epoch:
            _fit_head(network, training, vectors)
        network.head.eval()
        with torch.no_grad():
            logits = network.logits(inputs_of(validation.questions, vectors))
        loss = float(validation.loss(logits))
        progress(f"Epoch {epoch} of {epochs}: validation loss {loss:.3f}")
        if best is None or loss < best[0]:
            best = loss, epoch, copy.deepcopy(changing.state_dict()), logits
    assert best
    _, epoch, weights, logits = best
    changing.load_state_dict(weights)

    examples = [*parts[0], *parts[1]]
    verbs = Counter(example.case.action.do for example in parts[0] if example.right)
    known = tuple(sorted(verb for verb, count in verbs.items() if count >= FEWEST))
    right = logits[validation.yes[:, 1] & ~validation.no[:, 0]]
    feasible, reasonable = (-float(right[:, at].quantile(share)) for at, share in enumerate(_DOUBTED))
    programs = tuple(sorted({example.program for example in examples}))
    card = Card(encoder, programs, known, len(examples), epoch, (max(0, feasible), max(0, reasonable)))
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".verifier-") as scratch:
        (draft := Path(scratch) / "draft").mkdir(0o700)
        network.save(draft, card)
        if folder.is_dir():
            folder.rmdir()
        draft.rename(folder)
    return card


def _top_layers(encoder: nn.Module) -> nn.Module:
    """Whatever an architecture calls its stack of layers, it is the longest list of modules."""
    stacks = (part for part in encoder.modules() if isinstance(part, nn.ModuleList))
    return max(stacks, key=len, default=nn.ModuleList([encoder]))[-_TUNED_LAYERS:]


def _fit_head(network: Network, training: _Set, vectors: dict[str, Tensor]) -> None:
    inputs = inputs_of(training.questions, vectors)
    optimiser = torch.optim.AdamW(network.head.train().parameters(), _HEAD_RATE, weight_decay=1.0)
    for _ in range(_HEAD_STEPS):
        _descend(optimiser, training.loss(network.logits(inputs)))


def _tune(
    network: Network,
    training: _Set,
    vectors: dict[str, Tensor],
    optimiser: torch.optim.Optimizer,
    chance: random.Random,
) -> None:
    """The screens' other texts keep their vectors for an epoch: encoding them is most of the work."""
    network.head.train()
    starts = list(range(0, len(training.questions), _BATCH))
    chance.shuffle(starts)
    for start in starts:
        questions = training.questions[rows := slice(start, start + _BATCH)]
        fresh = network.embed(text for question in questions for text in own_texts(question))
        _descend(
            optimiser, training.loss(network.logits(inputs_of(questions, ChainMap(fresh, vectors))), rows)
        )


def _descend(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
