"""Truehand as an agent uses it: the SDK's client on `truehand mcp`, and each trial one `batch` call."""

from __future__ import annotations

import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from benchmarks.gauntlet.drivers.daemon import write_configuration
from benchmarks.gauntlet.judge import Claim
from benchmarks.gauntlet.scene import Scene
from benchmarks.gauntlet.stage import Stage


def can_express(scene: Scene) -> bool:
    """An agent cannot approve its own steps, and a batch is one run of nothing but steps."""
    return not scene.needs_daemon and not any(step.get("approved") for step in scene.steps)


@asynccontextmanager
async def open_mcp(stage: Stage) -> AsyncIterator[Callable[[Scene], Awaitable[Claim]]]:
    from mcp import Client, StdioServerParameters

    arguments = ["-m", "truehand", "mcp", "--config", str(write_configuration(stage.folder))]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=stage.desktop.env)

    async def run(scene: Scene) -> Claim:
        """Anything that a model could take for success counts as a claim."""
        result = await client.call_tool("batch", scene.job())
        outcome = result.structured_content
        return Claim(outcome["success"] or not result.is_error, outcome)

    async with Client(server) as client:
        await client.call_tool("observe")  # The service starts outside any trial's time.
        yield run
