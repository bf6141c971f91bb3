"""Who does the jobs. A driver opens once on a stage, and gives a function from a scene to a claim."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from functools import partial

from benchmarks.gauntlet.drivers import baselines, daemon, mcp
from benchmarks.gauntlet.judge import Claim
from benchmarks.gauntlet.scene import Scene
from benchmarks.gauntlet.stage import Stage


@dataclass(frozen=True)
class Driver:
    open: Callable[[Stage], AbstractAsyncContextManager[Callable[[Scene], Awaitable[Claim]]]]
    can_express: Callable[[Scene], bool] = lambda _: True


def _baseline(method: baselines.Method) -> Driver:
    return Driver(partial(baselines.open_baseline, method), lambda scene: scene.simple)


BASELINES = {
    "blind": _baseline(baselines.Baseline.blind),
    "pixel": _baseline(baselines.Baseline.pixel_change),
    "keyword": _baseline(baselines.Baseline.keyword),
}
DRIVERS = {"truehand": Driver(daemon.open_daemon), "mcp": Driver(mcp.open_mcp, mcp.can_express), **BASELINES}
