"""Obeying the broker's clients, as far as the configuration allows."""

from __future__ import annotations

import asyncio
import json
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from typing import Any

import aiomqtt
import structlog
from pydantic import ValidationError

from truehand.config.service import MqttSettings
from truehand.daemon.mqtt.bridge import Hear
from truehand.daemon.mqtt.connection import BrokerConnection, NotAllowed
from truehand.daemon.mqtt.discovery import announce
from truehand.daemon.mqtt.messages import Command, ReplyData, node_topic, pool_topic
from truehand.daemon.service import Service
from truehand.engine.spec.base import did_you_mean
from truehand.journal.database import JournalError
from truehand.model.events import Event, new_run_id
from truehand.model.records import RunRequest
from truehand.model.serial import to_json

log = structlog.get_logger()

SOURCE = "MQTT"
_LARGEST = 64 * 1024
_BURST_SECONDS = 10
_REMEMBERED_CLAIMS = 20_000


class _Rejected(Exception):
    def __init__(self, reason: str, message: str) -> None:
        self.reason, self.message = reason, message


class Commands:
    """A pool's broker hands a command to one node, but may hand its duplicate to another. So that node
    first publishes a claim, which every member sees in the same order, and only the first claim runs.
    """

    def __init__(self, service: Service) -> None:
        self._service = service
        self._allowance, self._counted = float("inf"), time.monotonic()
        self._claimed = OrderedDict[tuple[str, str], str]()
        """The run id of the first claim to each command of each pool."""
        self._claiming = OrderedDict[str, Command]()
        """This node's claims that have not come back yet, by run id."""

    async def serve(
        self, link: BrokerConnection, settings: MqttSettings, ready: Callable[[], Awaitable[Hear]]
    ) -> None:
        claims = {pool_topic(pool, "claim"): pool for pool in settings.pools}
        pooled = {pool_topic(pool, "command"): pool for pool in settings.pools}
        shared = [f"$share/{pool}/{topic}" for topic, pool in pooled.items()]
        try:
            for topic in (node_topic(settings.node, "command"), *claims, *shared):
                await link.subscribe(topic)
            await announce(link, settings, self._service.live.value.jobs, self._service.journal)
        except NotAllowed as error:
            (log.warning if settings.commands or settings.home_assistant else log.debug)(error.message)
        about_the_node = await ready()
        if settings.home_assistant:
            self._service.bridge.take(self._service.desk.state())
        while True:
            message = await link.receive()
            topic = message.topic.value
            if await about_the_node(message):
                continue
            if not message.payload:
                continue  # Somebody cleared a retained message.
            if message.retain:
                log.warning("a retained command was ignored", topic=topic)
            elif topic in claims:
                await self._on_claim(claims[topic], _parsed(message), settings)
            else:
                await self._on_command(link, pooled.get(topic), _parsed(message), settings)

    async def _on_command(
        self, link: BrokerConnection, pool: str | None, raw: Any, settings: MqttSettings
    ) -> None:
        raw = Command.longhand(raw)
        command_id = str(raw["id"])[:200] if isinstance(raw, dict) and "id" in raw else None
        try:
            if not settings.commands:
                raise _Rejected("commands_off", "This node takes no commands; mqtt.commands allows them.")
            if not pool and isinstance(raw, dict) and raw.get("stop") not in (None, False):
                # Whatever else is wrong with it: stopping once too often does no harm.
                await self._service.stop(self._service.stop_file.source() or SOURCE)
                return self._reply(ReplyData(command_id, "accepted", "Stopped."))
            self._count(settings)
            command = await self._checked(raw, settings)
            if pool:
                await self._claim(link, pool, command)
            else:
                await self._obey(command, new_run_id(), settings)
        except _Rejected as rejection:
            self._reject(command_id, rejection)

    def _count(self, settings: MqttSettings) -> None:
        now, rate = time.monotonic(), settings.command_rate
        self._allowance = min(self._allowance + (now - self._counted) * rate, max(1, rate * _BURST_SECONDS))
        self._counted = now
        if self._allowance < 1:
            raise _Rejected("rate_limited", f"More than {rate:g} commands a second; send it again later.")
        self._allowance -= 1

    async def _checked(self, raw: Any, settings: MqttSettings) -> Command:
        if not isinstance(raw, dict):
            raise _Rejected(
                "bad_command", 'A command is JSON of up to 64 kB, like {"id": "1", "run": "JOB"}.'
            )
        try:
            command = Command.model_validate(raw)
        except ValidationError as error:
            first = error.errors()[0]
            cause = ": ".join((*map(str, first["loc"]), first["msg"].removeprefix("Value error, ")))
            raise _Rejected("bad_command", cause) from None
        if _expiry(command, settings) < time.time():
            raise _Rejected("expired", "The command had expired when it arrived.")
        if command.resume and self._service.stop_file.source() not in (None, SOURCE):
            raise _Rejected(
                "not_allowed", "It was stopped at the machine; `truehand resume` there lifts that."
            )
        if command.run:
            jobs = {name: job for name, job in self._service.live.value.jobs.items() if settings.allows(name)}
            if command.run not in jobs:
                raise _Rejected("unknown_job", f'No job "{command.run}"; {did_you_mean(command.run, jobs)}')
            declared = self._service.live.value.variables | jobs[command.run].variables
            for name in command.set.keys() - declared.keys():
                raise _Rejected(
                    "not_allowed", f'The job has no variable "{name}"; {did_you_mean(name, declared)}'
                )
        return command

    async def _claim(self, link: BrokerConnection, pool: str, command: Command) -> None:
        if not command.run:
            raise _Rejected("bad_command", "A pool takes only `run`; send anything else to a node.")
        run_id = new_run_id()
        _remember(self._claiming, run_id, command)
        claim = json.dumps({"id": command.id, "run_id": run_id}).encode()
        try:
            await link.publish((pool_topic(pool, "claim"), claim))
        except NotAllowed as error:
            raise _Rejected("not_allowed", error.message) from None

    async def _on_claim(self, pool: str, claim: Any, settings: MqttSettings) -> None:
        if not isinstance(claim, dict):
            return
        key, run_id = (pool, str(claim.get("id"))[:200]), str(claim.get("run_id"))[:200]
        first = self._claimed.get(key, run_id)
        _remember(self._claimed, key, first)
        if command := self._claiming.pop(run_id, None):
            if first == run_id:
                await self._obey(command, run_id, settings)
            else:
                self._reply(ReplyData(command.id, "duplicate", "The pool has had this id.", run_id=first))

    async def _obey(self, command: Command, run_id: str, settings: MqttSettings) -> None:
        """A lost connection must not come between a command's record and its run."""

        async def obey() -> None:
            try:
                await self._record_and_obey(command, run_id, settings)
            except _Rejected as rejection:
                self._reject(command.id, rejection)

        await asyncio.shield(obey())

    async def _record_and_obey(self, command: Command, run_id: str, settings: MqttSettings) -> None:
        service = self._service
        request = RunRequest(
            job=command.run or "",
            run_id=run_id,
            trigger="mqtt",
            variables=command.set,
            dry_run=command.dry_run,
        )
        try:
            if command.run:
                first = await service.journal.claim_command(command.id, request)
            else:
                first = await service.journal.marks.claim_command(command.id, run_id)
        except JournalError as error:
            if not command.cancel:
                raise _Rejected(error.reason, f"{error.message} Nothing was done.") from None
            first = run_id
        if first != run_id:
            earlier = first if command.run else None
            self._reply(ReplyData(command.id, "duplicate", "This node has had this id.", run_id=earlier))
        elif command.run:
            service.dispatcher.start(request, _expiry(command, settings))
            self._reply(ReplyData(command.id, "accepted", f"Running {command.run}.", run_id=run_id))
        elif command.resume:
            await service.resume()
            self._reply(ReplyData(command.id, "accepted", "Resumed."))
        else:
            runs = [run for run in service.dispatcher.active if command.cancel in (run.run_id, run.job)]
            ended = [
                each for run in runs if settings.allows(run.job) for each in await service.cancel(run.run_id)
            ]
            if not ended:
                raise _Rejected("not_running", f'"{command.cancel}" is not running.')
            self._reply(ReplyData(command.id, "accepted", f"Cancelled {', '.join(ended)}."))

    def _reject(self, command_id: str | None, rejection: _Rejected) -> None:
        self._reply(ReplyData(command_id, "rejected", rejection.message, rejection.reason))

    def _reply(self, reply: ReplyData) -> None:
        self._service.bus.publish(Event("reply", to_json(reply), cause=reply.run_id))


def _parsed(message: aiomqtt.Message) -> Any:
    try:
        value = json.loads(message.payload) if len(message.payload) <= _LARGEST else None
        json.dumps(value, ensure_ascii=False).encode()  # JSON can spell text that is not Unicode.
    except (ValueError, RecursionError):
        return None
    return value


def _expiry(command: Command, settings: MqttSettings) -> float:
    if command.expires_at:
        return command.expires_at.timestamp()
    return (command.time.timestamp() if command.time else time.time()) + settings.command_ttl


def _remember(memory: OrderedDict[Any, Any], key: object, value: object) -> None:
    memory[key] = value
    if len(memory) > _REMEMBERED_CLAIMS:
        memory.popitem(last=False)
