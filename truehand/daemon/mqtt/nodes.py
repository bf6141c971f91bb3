"""Every node on a broker, as one of its clients sees them."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncGenerator
from pathlib import Path

from truehand.config.service import MqttSettings
from truehand.daemon.cloudevents import decode
from truehand.daemon.mqtt.connection import BrokerError, NotAllowed, open_link
from truehand.daemon.mqtt.messages import node_topic
from truehand.model.events import Event


async def list_nodes(settings: MqttSettings, state_dir: Path, quiet: float = 0.5) -> dict[str, str]:
    """`online` or `offline`, by node. MQTT does not mark the last retained message, so a silence does."""
    nodes = {}
    async with open_link(settings, state_dir) as link:
        await link.subscribe(node_topic("+", "status"))
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(quiet) as silence:
                while True:
                    message = await link.receive()
                    if message.payload in (b"online", b"offline"):
                        nodes[message.topic.value.split("/")[1]] = message.payload.decode()
                    if message.retain:
                        silence.reschedule(asyncio.get_running_loop().time() + quiet)
    return dict(sorted(nodes.items()))


async def follow_nodes(settings: MqttSettings, state_dir: Path) -> AsyncGenerator[tuple[str, Event], None]:
    """Each event with its node. A node's status comes as a `state` event with `online` and `message`.

    Failing to connect at first is an error; after that it reconnects.
    """
    connected_once = False
    while True:
        try:
            async with open_link(settings, state_dir) as link:
                await link.subscribe(node_topic("+", "#"))
                connected_once = True
                while True:
                    message = await link.receive()
                    _, node, *rest = message.topic.value.split("/")
                    if rest == ["status"] and message.payload in (b"online", b"offline"):
                        status = message.payload.decode()
                        yield node, Event("state", {"online": status == "online", "message": status})
                    elif event := decode(message.payload):
                        yield node, event
        except BrokerError as error:
            if not connected_once or isinstance(error, NotAllowed):
                raise
            await asyncio.sleep(1)
