"""Home Assistant discovery: a button and last-outcome sensors for each job, and a stop switch."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable, Iterator

from truehand.config.service import MqttSettings
from truehand.daemon.mqtt.connection import BrokerConnection
from truehand.daemon.mqtt.messages import node_topic
from truehand.journal.journal import Journal
from truehand.model.outcome import Json, Status
from truehand.model.serial import to_json

_MARK = "home_assistant"
_NEW_ID = "ha-{{ now().timestamp() }}"
_DETAILS = ("run_id", "reason", "message", "safe_to_retry")


async def announce(
    link: BrokerConnection, settings: MqttSettings, jobs: Collection[str], journal: Journal
) -> None:
    """Publish the node's entities and their values, and withdraw those that it no longer has."""
    jobs = jobs if settings.home_assistant else ()
    now = entities(settings, jobs) if settings.home_assistant else {}
    topics = [*now, *(_last_topic(settings, job) for job in jobs)]
    before = await journal.marks.get(_MARK, wait=False) or []
    if now or before:
        withdrawn = [(topic, b"") for topic in before if topic not in topics]
        await link.publish(*withdrawn, *((t, json.dumps(e).encode()) for t, e in now.items()), retain=True)
        if topics != before:
            journal.marks.put(_MARK, topics)
        ended = await journal.history.last_of(jobs)
        await link.publish(*(last_outcome(settings, to_json(each)) for each in ended), retain=True)


def last_outcome(settings: MqttSettings, outcome: Json) -> tuple[str, bytes]:
    """What the sensors read. It is retained, which an outcome must not be: a subscriber would act on it."""
    brief = {key: outcome[key] for key in ("status", "finished_at", *_DETAILS)}
    return _last_topic(settings, outcome["job"]), json.dumps({"data": brief}).encode()


def _last_topic(settings: MqttSettings, job: str) -> str:
    return node_topic(settings.node, f"last/{job}")


def entities(settings: MqttSettings, jobs: Iterable[str]) -> dict[str, Json]:
    """By discovery topic."""
    device = "truehand_" + re.sub(r"[^A-Za-z0-9-]", lambda found: f"_{ord(found[0]):x}", settings.node)
    shared = {
        "availability_topic": node_topic(settings.node, "status"),
        "device": {"identifiers": [device], "name": f"Truehand {settings.node}", "manufacturer": "Truehand"},
    }
    return {
        f"{settings.home_assistant}/{component}/{device}/{name}/config": {
            **entity,
            **shared,
            "unique_id": f"{device}_{name}",
        }
        for component, name, entity in _entities(settings, jobs)
    }


def _entities(settings: MqttSettings, jobs: Iterable[str]) -> Iterator[tuple[str, str, Json]]:
    commands = {"command_topic": node_topic(settings.node, "command"), "qos": 1}
    stop = {
        "name": "Emergency stop",
        "state_topic": node_topic(settings.node, "state"),
        "value_template": "{{ 'stop' if value_json.data.stopped else 'resume' }}",
        "payload_on": "stop",
        "payload_off": "resume",
    }
    if settings.commands:
        template = json.dumps({"id": _NEW_ID, "{{ value }}": True})
        yield "switch", "stop", {**stop, **commands, "command_template": template}
    else:
        yield "binary_sensor", "stop", stop
    for job in jobs:
        outcomes = _last_topic(settings, job)
        details = ", ".join(f"'{key}': value_json.data.{key}" for key in _DETAILS)
        status = {
            "name": f"{job} outcome",
            "state_topic": outcomes,
            "value_template": "{{ value_json.data.status }}",
            "device_class": "enum",
            "options": list(Status),
            "json_attributes_topic": outcomes,
            "json_attributes_template": "{{ {" + details + "} | tojson }}",
        }
        finished = {
            "name": f"{job} last run",
            "state_topic": outcomes,
            "value_template": "{{ value_json.data.finished_at }}",
            "device_class": "timestamp",
        }
        yield "sensor", f"{job}_outcome", status
        yield "sensor", f"{job}_finished", finished
        if settings.allows(job):
            template = json.dumps({"id": _NEW_ID, "run": job})
            yield "button", f"{job}_run", {"name": f"Run {job}", **commands, "command_template": template}
