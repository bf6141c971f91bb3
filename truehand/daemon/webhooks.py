"""Announcing by webhook that a person's approval is needed."""

from __future__ import annotations

import asyncio
import socket

import structlog

from truehand.daemon.bus import Subscription
from truehand.daemon.cloudevents import encode
from truehand.daemon.reloading import LiveConfiguration
from truehand.platforms.hosts.http import Unreachable, post

log = structlog.get_logger()

_DEADLINE = 10.0
_HEADERS = {"Content-Type": "application/cloudevents+json"}


async def announce_approvals(approvals: Subscription, live: LiveConfiguration) -> None:
    """Nothing that the other end answers approves anything."""
    async for event in approvals:
        url, mqtt = live.value.guards.approval.webhook, live.value.mqtt
        if url and event.data["state"] == "waiting":
            body = encode(event, mqtt.node if mqtt else socket.gethostname())
            try:
                async with asyncio.timeout(_DEADLINE):
                    status, _ = await post(url, body, _HEADERS, by_proxy=True)
                why = None if 200 <= status < 300 else f"status {status}"
            except (Unreachable, TimeoutError) as error:
                why = str(error) or "no answer in time"
            if why:
                log.warning("the approval webhook failed", approval=event.data["id"], why=why)
