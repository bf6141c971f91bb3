"""The other desktops on the broker."""

from __future__ import annotations

import asyncio
import contextlib

from truehand.config import Configuration
from truehand.daemon.mqtt.nodes import follow_nodes, list_nodes
from truehand.model.errors import TruehandError
from truehand.model.outcome import Json

_MOST_NODES = 1000
_LONGEST_TEXT = 500
_RETRY_SECONDS = 3.0


class Nodes:
    def __init__(self) -> None:
        self._latest: dict[str, Json] = {}

    async def follow(self, configuration: Configuration) -> None:
        """Keep each node's latest outcome, cut to short texts: anyone on the broker can send one."""
        while configuration.mqtt:
            with contextlib.suppress(TruehandError):  # `listing` tells of it.
                async with contextlib.aclosing(
                    follow_nodes(configuration.mqtt, configuration.state_dir)
                ) as events:
                    async for node, event in events:
                        if event.kind == "outcome" and (
                            node in self._latest or len(self._latest) < _MOST_NODES
                        ):
                            names = ("job", "status", "message", "finished_at")
                            self._latest[node] = {
                                n: str(event.data.get(n, ""))[:_LONGEST_TEXT] for n in names
                            }
            await asyncio.sleep(_RETRY_SECONDS)

    async def listing(self, configuration: Configuration) -> Json:
        """The broker is asked afresh, so that a node is never shown as online on an old word."""
        mqtt = configuration.mqtt
        if mqtt is None:
            return {"broker": None, "nodes": []}
        found = list((await list_nodes(mqtt, configuration.state_dir)).items())[:_MOST_NODES]
        nodes = [
            {"name": name, "status": status, "here": name == mqtt.node, "latest": self._latest.get(name)}
            for name, status in found
        ]
        return {"broker": mqtt.shown_url, "nodes": nodes}
