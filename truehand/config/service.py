"""The settings of the long-running part: the broker, evidence, and what starts a job."""

from __future__ import annotations

import re
import socket
from collections.abc import Mapping
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, ByteSize, Field, ValidationInfo, model_validator

from truehand.config.schedule import Schedule
from truehand.engine.guards.secrets import Secret
from truehand.engine.spec.base import Duration, OneOrMany, Spec, base_dir, did_you_mean, reject, resolve_path
from truehand.engine.spec.condition import AnyCondition
from truehand.engine.spec.settings import Job
from truehand.model.outcome import Status

POOLS = "pools"
"""The topic level that pools are under, which no node may therefore be called."""

_YES, _NO = ("true", "yes", "on"), ("false", "no", "off")
_NOT_IN_A_NAME = re.compile(r"[^\w.-]")


def _switch(yes: object, no: object) -> BeforeValidator:
    """Let `true` and `false` stand for two values of a setting that has more."""
    meanings = {**dict.fromkeys(_YES, yes), **dict.fromkeys(_NO, no)}
    return BeforeValidator(lambda value: meanings.get(str(value).lower(), value))


def _topic_level(name: str) -> str:
    if not 0 < len(name) <= 64 or _NOT_IN_A_NAME.search(name):
        raise ValueError(f'"{name}" cannot be part of a topic; use up to 64 letters, digits, ".", "-" or "_"')
    return name


def _host_name() -> str:
    return _NOT_IN_A_NAME.sub("-", socket.gethostname())[:64] or "truehand"


def _located(value: Path, info: ValidationInfo) -> Path:
    return resolve_path(str(value), base_dir(info))


_TopicLevel = Annotated[str, AfterValidator(_topic_level)]
_Located = Annotated[Path, AfterValidator(_located)]


class MqttSettings(Spec):
    url: str = Field(repr=False)
    """`mqtt://HOST:PORT`, `mqtts://HOST:PORT`, or `local` or `local:PORT` for a private Mosquitto."""
    node: _TopicLevel = Field(default_factory=_host_name)
    username: str | None = None
    password: Secret | str | None = Field(None, repr=False)
    ca_file: _Located | None = None
    cert_file: _Located | None = None
    key_file: _Located | None = None
    protocol: Annotated[Literal["5", "3.1.1"], BeforeValidator(str)] = "5"
    keepalive: Annotated[Duration, Field(ge=5, le=3600)] = 30.0
    commands: Annotated[OneOrMany[str], _switch("*", ())] = ()
    """`true`, or the jobs that the broker's clients may start."""
    command_ttl: Duration = 600.0
    command_rate: Annotated[float, Field(gt=0)] = 10.0
    """Commands a second. Ten seconds' worth may come at once."""
    pools: OneOrMany[_TopicLevel] = ()
    home_assistant: Annotated[_TopicLevel | None, _switch("homeassistant", None)] = None
    """`true`, or Home Assistant's discovery prefix."""

    @property
    def local(self) -> bool:
        return self.url.partition(":")[0] == "local"

    @property
    def tls(self) -> bool:
        return urlsplit(self.url).scheme == "mqtts"

    @property
    def port(self) -> int:
        """0 for a private broker that may choose its own."""
        if self.local:
            return urlsplit(f"//{self.url}").port or 0
        return urlsplit(self.url).port or (8883 if self.tls else 1883)

    @property
    def shown_url(self) -> str:
        """Without any password."""
        return re.sub(r"//.*@", "//", self.url)

    def allows(self, job: str) -> bool:
        return "*" in self.commands or job in self.commands

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        try:
            parts = urlsplit(self.url)
            known = self.local or (
                parts.scheme in ("mqtt", "mqtts") and (parts.hostname or "").encode("idna")
            )
            readable = known and self.port >= 0 and not self.url.startswith("local:/")
        except ValueError:
            readable = False
        if not readable:
            examples = "mqtt://127.0.0.1:1883, mqtts://broker.example:8883 or local"
            reject(f'"{self.shown_url}" is not a broker\'s address; write one like {examples}', "url")
        for key in ("ca_file", "cert_file", "key_file"):
            if getattr(self, key) and not self.tls:
                reject(f"{key} is for TLS, so the url must begin with mqtts://", key)
        if self.key_file and not self.cert_file:
            reject("key_file needs the cert_file that it belongs to", "key_file")
        if self.password is not None and not (self.username or parts.username):
            reject("a password needs a username", "password")
        if self.pools and not self.commands:
            reject("a pool shares commands, so it needs `commands: true`", "pools")
        if self.node == POOLS:
            reject(f'"{POOLS}" is where pools have their topics; choose another name', "node")
        return self


class EvidenceSettings(Spec):
    max_age: Duration = 30 * 86400.0
    max_size: ByteSize = ByteSize(500 * 10**6)
    """Of all pictures together. With 0, none are kept."""
    history: Duration = 365 * 86400.0
    """How long a run's records are kept, and with them the means to undo it."""
    max_runs: Annotated[int, Field(ge=1)] = 100_000


class NotificationSettings(Spec):
    approvals: bool = True
    failures: bool = True

    @classmethod
    def longhand(cls, value: Any) -> Any:
        return dict.fromkeys(cls.keys(), value) if str(value).lower() in (*_YES, *_NO) else value


_TRIGGER_KEYS = {"screen": {"window"}, "file": {"match", "quiet_for", "edits"}, "after": {"status"}}


class Trigger(Spec):
    screen: AnyCondition | None = None
    """Fires each time this condition becomes true."""
    window: str | None = None
    file: _Located | None = None
    """Fires for each new file in this folder, whose path is the variable `file`."""
    match: OneOrMany[str] = ("*",)
    quiet_for: Duration = 2.0
    edits: bool = False
    """Whether a file that is changed where it lies fires again."""
    after: str | None = None
    """Fires when this job ends in one of `status`."""
    status: OneOrMany[Status] = (Status.VERIFIED,)

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        kinds = [kind for kind in _TRIGGER_KEYS if getattr(self, kind) is not None]
        if len(kinds) != 1:
            raise ValueError("a trigger has exactly one of `screen`, `file` and `after`")
        for key in sorted(self.model_fields_set - {*_TRIGGER_KEYS, *_TRIGGER_KEYS[kinds[0]]}):
            reject(f"`{key}` does not go with a `{kinds[0]}` trigger", key)
        if self.file and "*" in self.file.name:
            reject(f'`file` names a folder; put the pattern beside it, as match: "{self.file.name}"', "file")
        return self


class ServiceJob(Job):
    schedule: Schedule | None = None
    triggers: OneOrMany[Trigger] = ()
    overlap: Literal["auto", "skip", "queue", "restart"] = "auto"
    """While it runs already. `auto` skips what a schedule or the screen starts, and queues the rest."""
    catch_up: Annotated[Duration, _switch("36500d", 0)] = 36500 * 86400.0
    """`true`, `false`, or how late a scheduled run may still be made up for."""
    wait_for_unlock: Annotated[Duration, _switch("12h", 0)] = 0.0
    hold_after_unverified: bool = False


def check_references(jobs: Mapping[str, ServiceJob], mqtt: MqttSettings | None) -> None:
    """Reject a trigger, or a list of commands, that names no job."""
    named: list[tuple[str, tuple[Any, ...]]] = [
        (trigger.after, ("jobs", name, "triggers", index, "after"))
        for name, job in jobs.items()
        for index, trigger in enumerate(job.triggers)
        if trigger.after is not None
    ]
    named += [(name, ("mqtt", "commands")) for name in (mqtt.commands if mqtt else ()) if name != "*"]
    for name, location in named:
        if name not in jobs:
            reject(f'there is no job "{name}"; {did_you_mean(name, jobs)}', *location)


def next_times(job: ServiceJob, zone: tzinfo, start: datetime, count: int) -> list[datetime]:
    """When the job is next due after `start`, which is in `zone` unless it has an offset."""
    times: list[datetime] = []
    moment: datetime | None = start if start.tzinfo else start.replace(tzinfo=zone)
    while job.schedule and moment and len(times) < count:
        if moment := job.schedule.after(moment, zone):
            times.append(moment.astimezone(zone))
    return times
