"""One connection to the broker, whose failures are said plainly."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import secrets
import socket
import ssl
import sys
from collections.abc import AsyncIterator, Awaitable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast
from urllib.parse import unquote, urlsplit

import aiomqtt
from paho.mqtt.subscribeoptions import SubscribeOptions

from truehand.config.service import MqttSettings
from truehand.daemon.broker import HOST, broker_folder, running_port
from truehand.engine.guards.secrets import Secret, lookup
from truehand.model.errors import TruehandError

T = TypeVar("T")

_DEADLINE = 10.0
_LOGIN_REFUSED = (4, 5, 134, 135)  # bad password and not authorised, in MQTT 3.1.1 and in 5
_SILENT = logging.Logger("mqtt", logging.CRITICAL)  # Its failures reach the user as `BrokerError`s.


class BrokerError(TruehandError):
    """The broker cannot be reached, refused the login, or went away."""


class NotAllowed(BrokerError):
    """The broker refused one topic."""


class _Client(aiomqtt.Client):
    refusal: str | None = None

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        if sys.platform == "win32":
            from truehand.platforms.hosts.readiness import WatchingLoop

            self._loop = cast(asyncio.AbstractEventLoop, WatchingLoop(self._loop))

    def _on_publish(self, client: Any, userdata: Any, mid: int, reason_code: Any, properties: Any) -> None:
        # aiomqtt takes a refusal for an acknowledgement, and the outbox would drop what never arrived.
        if reason_code.is_failure:
            self.refusal = str(reason_code)
        super()._on_publish(client, userdata, mid, reason_code, properties)

    def _on_disconnect(self, *arguments: Any, **named: Any) -> None:
        if self._connected.cancelled():  # aiomqtt would raise that into the event loop.
            return
        # aiomqtt would wait out its deadline for a greeting that can no longer come.
        if not self._connected.done():
            self._connected.set_exception(aiomqtt.MqttError("it hung up before the login"))
            self._connected.exception()  # Nobody may be waiting any more, which asyncio would complain of.
        super()._on_disconnect(*arguments, **named)


class BrokerConnection:
    def __init__(self, client: _Client, settings: MqttSettings, url: str) -> None:
        self.url = url
        self._client = client
        self._settings = settings
        self._publishing = asyncio.Lock()  # so that a refusal reaches the caller that it is about

    async def publish(self, *messages: tuple[str, bytes], qos: int = 1, retain: bool = False) -> None:
        """Topics with payloads, in order. With `qos` 1 the broker has taken them all when this returns."""
        sends = (self._client.publish(topic, payload, qos, retain) for topic, payload in messages)
        async with self._publishing:
            for result in await self._call(asyncio.gather(*sends, return_exceptions=True)):
                if result is not None:
                    raise self._lost() from result
            refusal, self._client.refusal = self._client.refusal, None
        if refusal:
            raise _not_allowed(f"publish to {', '.join(sorted({topic for topic, _ in messages}))}", refusal)

    async def subscribe(self, topic: str) -> None:
        if self._settings.protocol == "5":
            # Otherwise a retained message looks like any other to those who were there when it was sent.
            request = self._client.subscribe(topic, options=SubscribeOptions(1, retainAsPublished=True))
        else:
            request = self._client.subscribe(topic, 1)
        code: Any = (await self._call(request))[0]
        if getattr(code, "value", code) >= 128:
            raise _not_allowed(f"subscribe to {topic}", code)

    @property
    def has_messages(self) -> bool:
        return len(self._client.messages) > 0

    async def receive(self) -> aiomqtt.Message:
        return await self._call(anext(self._client.messages))

    async def _call(self, call: Awaitable[T]) -> T:
        try:
            with _cancellable():
                return await call
        except aiomqtt.MqttError as error:
            raise self._lost() from error

    def _lost(self) -> BrokerError:
        return BrokerError(f"The connection to the broker {self.url} was lost.")


@contextlib.asynccontextmanager
async def open_link(
    settings: MqttSettings, state_dir: Path, client_id: str | None = None, will: aiomqtt.Will | None = None
) -> AsyncIterator[BrokerConnection]:
    options = await asyncio.to_thread(_options, settings, state_dir)
    url = f"mqtt://{HOST}:{options['port']}" if settings.local else settings.shown_url
    client = _Client(identifier=client_id or f"truehand-{secrets.token_hex(6)}", will=will, **options)
    try:
        try:
            with _cancellable():
                await client.__aenter__()
        except aiomqtt.MqttError as error:
            raise _not_connected(error, settings, url) from None
        yield BrokerConnection(client, settings, url)
    finally:
        with contextlib.suppress(aiomqtt.MqttError, TimeoutError, OSError), _cancellable():
            async with asyncio.timeout(2):
                await client.__aexit__(None, None, None)


@contextlib.contextmanager
def _cancellable() -> Iterator[None]:
    """aiomqtt uses `wait_for`, which in Python 3.11 can swallow a cancellation."""
    task = asyncio.current_task()
    assert task
    before = task.cancelling()
    try:
        yield
    finally:
        if task.cancelling() > before:
            raise asyncio.CancelledError


def _options(settings: MqttSettings, state_dir: Path) -> dict[str, Any]:
    address = urlsplit(settings.url)
    port = running_port(broker_folder(state_dir)) if settings.local else settings.port
    if port is None:
        raise BrokerError("The private broker is not running.", "`truehand daemon` starts it.")
    password = (
        lookup(settings.password.secret) if isinstance(settings.password, Secret) else settings.password
    )
    return {
        "hostname": HOST if settings.local else address.hostname,
        "port": port,
        "username": settings.username or (address.username and unquote(address.username)),
        "password": password or (address.password and unquote(address.password)),
        "tls_context": _tls_context(settings) if settings.tls else None,
        "protocol": aiomqtt.ProtocolVersion.V5 if settings.protocol == "5" else aiomqtt.ProtocolVersion.V311,
        "keepalive": round(settings.keepalive),
        "timeout": _DEADLINE,
        "max_queued_incoming_messages": 10_000,
        "socket_options": [(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
        "logger": _SILENT,
    }


def _tls_context(settings: MqttSettings) -> ssl.SSLContext:
    reading = f"ca_file {settings.ca_file}"
    try:
        context = ssl.create_default_context(cafile=settings.ca_file)
        if settings.cert_file:
            reading = f"cert_file {settings.cert_file} or its key"
            context.load_cert_chain(settings.cert_file, settings.key_file, password="")  # never prompts
    except OSError as error:
        raise BrokerError(
            f"The {reading} cannot be read: {error.strerror}.",
            "Give PEM files, and a key with no passphrase.",
        ) from None
    return context


def _not_connected(error: aiomqtt.MqttError, settings: MqttSettings, url: str) -> BrokerError:
    code = getattr(error, "rc", None)
    code, text = getattr(code, "value", code), str(error)
    if code in _LOGIN_REFUSED:
        who = f'for user "{settings.username}"' if settings.username else "with no mqtt.username"
        return BrokerError(
            f"The broker {url} refused the login {who}: wrong user name or password, or not authorised.",
            "Check mqtt.username and mqtt.password.",
        )
    if code is not None:
        hint = 'For a broker without MQTT 5, set mqtt.protocol: "3.1.1".'
        return BrokerError(f"The broker {url} refused the connection: {text}.", hint)
    if "CERTIFICATE_VERIFY_FAILED" in text:
        hint = (
            "Set mqtt.ca_file to its authority's certificate, and use the host name that it was issued for."
        )
        return BrokerError(f"The certificate of the broker {url} is not trusted: {text}.", hint)
    hint = "Check the port, that the broker is up, and whether it wants "
    hint += "a client certificate (mqtt.cert_file)." if settings.tls else "TLS (mqtts://)."
    return BrokerError(f"The broker {url} cannot be reached: {text}.", hint)


def _not_allowed(what: str, why: object) -> NotAllowed:
    return NotAllowed(f"The broker does not let this user {what}: {why}.", "Allow it in the broker's ACL.")
