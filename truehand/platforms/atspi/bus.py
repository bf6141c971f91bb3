"""The accessibility bus, on which no program can keep a caller waiting."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dbus_fast import Message, MessageType
from dbus_fast.aio import MessageBus

PATIENCE = 0.3
"""A program that answers nothing for this long is stalled until it is heard from again."""
_SERVICE_PATIENCE = 3.0
_BUSY_FOR = 3.0
"""A program that has been stalled for longer is taken to hang, and nobody waits for it."""
_PROBE_GAP, _REVIVAL_POLL = 0.25, 0.02
_IN_FLIGHT = 48
"""More could fill the socket, which the library takes for a lost connection."""

DAEMON = "org.freedesktop.DBus"
REGISTRY = "org.a11y.atspi.Registry"
ROOT = "/org/a11y/atspi/accessible/root"
NULL = "/org/a11y/atspi/null"


class Silent(Exception):
    """No answer came in time, or the bus is lost. Its argument is the program, if that has stalled."""


class Stalled(Silent):
    """Nothing was sent."""


class Declined(Exception):
    """The answer was an error: the object is gone, or lacks that interface."""


class Ref(NamedTuple):
    program: str
    path: str


@dataclass(slots=True)
class _Peer:
    name: str
    patience: float
    waiting: set[asyncio.Future[Message]] = field(default_factory=set)
    turns: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(_IN_FLIGHT // 2))
    heard: float = 0.0
    stalled: bool = False
    stalled_at: float = 0.0
    watchdog: asyncio.TimerHandle | None = None


class Bus:
    def __init__(self, connection: MessageBus) -> None:
        self.on_signal: Callable[[Message], None] = lambda _: None
        self._connection = connection
        self._loop = asyncio.get_running_loop()
        self._replies: dict[int, asyncio.Future[Message]] = {}
        self._peers: dict[str, _Peer] = {}
        self._turns = asyncio.Semaphore(_IN_FLIGHT)
        connection.add_message_handler(self._receive)

    @classmethod
    async def find(cls, env: Mapping[str, str]) -> Bus | None:
        """The session's accessibility bus. Asking starts it, which Qt programs only wait for."""
        # Whatever is wrong with the address or the server behind it, there is simply no tree.
        with suppress(Exception):
            async with asyncio.timeout(_SERVICE_PATIENCE):
                address = env.get("AT_SPI_BUS_ADDRESS") or await _ask_session(env)
                return cls(await MessageBus(address).connect())
        return None

    @property
    def connected(self) -> bool:
        return bool(self._connection.connected)

    async def close(self) -> None:
        await _hang_up(self._connection)

    def forget(self, program: str) -> None:
        self._peers.pop(program, None)

    async def call(self, ref: Ref, method: str, signature: str = "", *body: object) -> Any:
        """Call `Interface.Method`, where a short interface name is AT-SPI's. Returns the first result."""
        if ref.program not in self._peers:
            patience = PATIENCE if ref.program.startswith(":") else _SERVICE_PATIENCE
            self._peers[ref.program] = _Peer(ref.program, patience)
        peer = self._peers[ref.program]
        async with peer.turns, self._turns:
            if not self.connected:
                raise Stalled
            if peer.stalled:
                self._probe(ref.program, peer)
                raise Stalled(ref.program)
            reply = await self._exchange(peer, _message(ref, method, signature, body))
        if reply.message_type is MessageType.ERROR:
            raise Silent if reply.error_name == f"{DAEMON}.Error.NoReply" else Declined(reply.error_name)
        return reply.body[0] if reply.body else None

    async def revival(self, failure: Exception) -> None:
        """Returns once a program that was only busy answers again. Raises `Silent` otherwise."""
        peer = self._peers.get(failure.args[0]) if isinstance(failure, Silent) and failure.args else None
        while peer and peer.stalled and self._loop.time() - peer.stalled_at < _BUSY_FOR:
            self._probe(peer.name, peer)
            await asyncio.sleep(_REVIVAL_POLL)
        if peer is None or peer.stalled or not self.connected:
            raise Silent from failure

    async def get(self, ref: Ref, name: str) -> Any:
        """Read `Interface.Property`."""
        return (await self.call(ref, f"{DAEMON}.Properties.Get", "ss", *_split(name))).value

    def tell(self, ref: Ref, method: str, signature: str = "", *body: object) -> None:
        """Call without waiting for the answer."""
        if self.connected:
            self._send(_message(ref, method, signature, body))

    async def _exchange(self, peer: _Peer, message: Message) -> Message:
        reply: asyncio.Future[Message] = self._loop.create_future()
        if not peer.waiting:
            peer.heard = self._loop.time()
        peer.waiting.add(reply)
        peer.watchdog = peer.watchdog or self._loop.call_later(peer.patience, self._check, peer)
        message.serial = self._connection.next_serial()
        self._replies[message.serial] = reply
        try:
            self._send(message)
            return await reply
        finally:
            peer.waiting.discard(reply)
            del self._replies[message.serial]

    def _send(self, message: Message) -> None:
        self._connection.send(message).add_done_callback(lambda sent: sent.cancelled() or sent.exception())

    def _check(self, peer: _Peer) -> None:
        peer.watchdog = None
        if not peer.waiting:
            return
        if (left := peer.heard + peer.patience - self._loop.time()) > 0:
            peer.watchdog = self._loop.call_later(left, self._check, peer)
            return
        peer.stalled, peer.stalled_at = peer.patience == PATIENCE, self._loop.time()
        for reply in peer.waiting:
            if not reply.done():
                reply.set_exception(Silent(peer.name))

    def _probe(self, program: str, peer: _Peer) -> None:
        """A program held in one call, as by a modal dialog, may still answer another."""
        if self._loop.time() - peer.heard > _PROBE_GAP:
            peer.heard = self._loop.time()
            self.tell(Ref(program, ROOT), "Accessible.GetRole")

    def _receive(self, message: Message) -> bool:
        if message.message_type is MessageType.SIGNAL:
            self.on_signal(message)
        elif message.message_type is MessageType.METHOD_CALL:
            return False
        else:
            if peer := self._peers.get(message.sender or ""):
                peer.heard, peer.stalled = self._loop.time(), False
            if (reply := self._replies.get(message.reply_serial)) and not reply.done():
                reply.set_result(message)
        return True


def _split(name: str) -> tuple[str, str]:
    interface, _, member = name.rpartition(".")
    return (interface if "." in interface else f"org.a11y.atspi.{interface}"), member


def _message(ref: Ref, method: str, signature: str, body: tuple[object, ...]) -> Message:
    return Message(
        ref.program, ref.path, *_split(method), signature=signature, body=list(body), validate=False
    )


async def _ask_session(env: Mapping[str, str]) -> str:
    session = await MessageBus(
        env.get("DBUS_SESSION_BUS_ADDRESS") or f"unix:path={env['XDG_RUNTIME_DIR']}/bus"
    ).connect()
    try:
        reply = await session.call(Message("org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus", "GetAddress"))
        if reply.message_type is MessageType.ERROR or not reply.body[0]:
            raise Declined(reply.error_name)
        return str(reply.body[0])
    finally:
        await _hang_up(session)


async def _hang_up(connection: MessageBus) -> None:
    with suppress(Exception):  # It raises whatever broke the connection earlier.
        connection.disconnect()
        async with asyncio.timeout(PATIENCE):
            await connection.wait_for_disconnect()  # type: ignore[no-untyped-call]
