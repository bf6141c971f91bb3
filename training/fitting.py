"""The training loop of both networks."""

import random
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from training.network import export, take_weights


def scores_of(network: nn.Module, planes: list[np.ndarray]) -> Tensor:
    with torch.autocast("cpu", torch.bfloat16):
        return network(torch.from_numpy(np.stack(planes)))


def fit(
    network: nn.Module, lessons: Callable[[nn.Module], Tensor], weights: Path, steps: int, start: Path | None
) -> None:
    """Goes on from the checkpoint beside `weights`, or else from the file of that name in `start`."""
    if start:
        take_weights(network, start / weights.name)
    cooling = steps if start else max(1, steps // 3)  # The rate falls to zero in these last steps.
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.95), use_buffers=True)
    matrices = [value for value in network.parameters() if value.ndim == 2]
    others = [value for value in network.parameters() if value.ndim != 2]
    optimisers = (
        torch.optim.Muon(matrices, lr=0.012, weight_decay=0.02, ns_steps=4),
        torch.optim.AdamW(others, lr=0.004, weight_decay=0, fused=True),
    )
    parts, done, checkpoint = (network, average, *optimisers), 0, weights.with_suffix(".pt")
    if checkpoint.exists():
        done, *states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    random.seed(done)
    recent = []
    for step in range(done + 1, steps + 1):
        losses = lessons(network)
        losses.sum().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 3)
        for optimiser in optimisers:
            share = min(1, step / 60, (steps + 1 - step) / cooling)
            optimiser.param_groups[0]["lr"] = share * optimiser.defaults["lr"]
            optimiser.step()
            optimiser.zero_grad()
        if step % 8 == 0:
            average.update_parameters(network)
        recent.append(losses.detach())
        if step % 250 == 0 or step == steps:
            means = torch.stack(recent).mean(0).numpy().round(3)
            print(f"{weights.stem}: step {step}, losses {means}, {time.process_time():.0f} s", flush=True)
            recent.clear()
            torch.save([step, *(part.state_dict() for part in parts)], checkpoint)
            export(average.module, weights)
