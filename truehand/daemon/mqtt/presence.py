"""A node's `status`, and making sure that only one daemon answers to its name.

Daemons speak on the node's `claim` topic only when the status suggests that there are two. A newcomer asks
there, whoever holds the name says since when, and the later of two holders gives way.
"""

from __future__ import annotations

import asyncio
import contextlib
import getpass
import json
import os
import socket
from typing import NamedTuple

import aiomqtt
import structlog

from truehand.daemon.mqtt.connection import BrokerConnection, NotAllowed
from truehand.daemon.mqtt.messages import node_topic
from truehand.model.errors import TruehandError
from truehand.model.events import new_run_id, timestamp

log = structlog.get_logger()

_ANSWER_SECONDS = 2.0
_RENAME = "Give each its own mqtt.node."


class NameTaken(TruehandError):
    """Another daemon is this node."""


class _Claim(NamedTuple):
    since: str
    """Empty for one that only asks."""
    id: str
    who: str


class Presence:
    """It lasts through reconnections."""

    def __init__(self, node: str) -> None:
        self.status = node_topic(node, "status")
        self._node = node
        self._claims = node_topic(node, "claim")
        who = f"process {os.getpid()} on {socket.gethostname()}"
        with contextlib.suppress(KeyError, OSError):
            who += f", of {getpass.getuser()}"
        self._own = _Claim("", new_run_id(), who)
        self._echoes = 0
        """How many of its own `online` messages have yet to come back."""

    @property
    def holds_name(self) -> bool:
        return bool(self._own.since)

    async def take_name(self, link: BrokerConnection) -> None:
        """Raises `NameTaken`. The link must have no last will, nor a client id that the other may have."""
        with contextlib.suppress(NotAllowed, TimeoutError):
            await self._listen(link)
            # A retained status has come before the second subscription was granted.
            if link.has_messages and (await link.receive()).payload == b"online":
                await self._say(link)
                async with asyncio.timeout(_ANSWER_SECONDS):
                    while not ((other := self._other(await link.receive())) and other.since):
                        pass
                raise self._taken(other)
        self._own = self._own._replace(since=timestamp())

    async def go_online(self, link: BrokerConnection) -> None:
        self._echoes = 0
        with contextlib.suppress(NotAllowed):
            await self._listen(link)
        await self._say_online(link)

    async def go_offline(self, link: BrokerConnection) -> None:
        await link.publish((self.status, b"offline"), retain=True)

    async def hear(self, link: BrokerConnection, message: aiomqtt.Message) -> bool:
        """False if the message is about something else. Raises `NameTaken`."""
        if other := self._other(message):
            if other.since and other < self._own:
                raise self._taken(other)
            log.warning(f'Another daemon ({other.who}) wants the node name "{self._node}".', hint=_RENAME)
            await self._say(link)
        elif message.topic.value != self.status:
            return message.topic.value == self._claims
        elif message.payload == b"online" and self._echoes:
            self._echoes -= 1
        elif message.payload == b"online":
            await self._say(link)
        elif message.payload == b"offline" and not self._echoes:  # It was somebody else's goodbye.
            await self._say_online(link)
        return True

    async def _listen(self, link: BrokerConnection) -> None:
        await link.subscribe(self.status)
        await link.subscribe(self._claims)

    async def _say_online(self, link: BrokerConnection) -> None:
        self._echoes += 1
        await link.publish((self.status, b"online"), retain=True)

    async def _say(self, link: BrokerConnection) -> None:
        with contextlib.suppress(NotAllowed):
            await link.publish((self._claims, json.dumps(self._own._asdict()).encode()))

    def _other(self, message: aiomqtt.Message) -> _Claim | None:
        if message.topic.value != self._claims or message.retain:
            return None
        try:
            raw = json.loads(message.payload)
            claim = _Claim(*(str(raw[name])[:200] for name in _Claim._fields))
        except (ValueError, LookupError, TypeError, RecursionError):
            return None
        return claim if claim.id != self._own.id else None

    def _taken(self, other: _Claim) -> NameTaken:
        return NameTaken(
            f'Another daemon ({other.who}) has the node name "{self._node}", so this one takes no commands.',
            f"{_RENAME} If the other has gone for good, restart this one.",
        )
