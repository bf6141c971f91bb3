"""`truehand watch` and `truehand nodes`."""

from __future__ import annotations

import contextlib
import json
from collections.abc import AsyncGenerator, Callable
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from truehand.interfaces.cli.options import ConfigOption, JsonOption, complete, configuration, reachable
from truehand.interfaces.cli.outcomes import badge, step_badge
from truehand.interfaces.cli.output import Part, counted, local_time, print_json, say, table
from truehand.model.errors import BadInput

if TYPE_CHECKING:
    from truehand.config import Configuration
    from truehand.model.events import Event

_HERE = "local"


def watch(
    local: Annotated[bool, typer.Option("--local", help="Follow this machine, not the broker.")] = False,
    node: Annotated[str | None, typer.Option(metavar="NAME", help="Only this node's events.")] = None,
    kinds: Annotated[
        list[str] | None, typer.Option("--kind", metavar="KIND", help="Only these, such as outcome or popup.")
    ] = None,
    count: Annotated[int | None, typer.Option(metavar="N", min=1, help="End after this many.")] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Follow the events of this machine, or of the whole broker."""
    from truehand.engine.spec.base import did_you_mean
    from truehand.model.events import EventKind

    wanted = {kind for given in kinds or () for kind in given.split(",")}
    for unknown in wanted - set(get_args(EventKind)):
        raise BadInput(f'There are no "{unknown}" events; {did_you_mean(unknown, get_args(EventKind))}')

    def shown(source: str, event: Event) -> bool:
        return node in (None, source) and (not wanted or event.kind in wanted)

    with contextlib.suppress(KeyboardInterrupt):
        complete(_follow(_events(reachable(config), local), shown, count, as_json))


def nodes(config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """List the desktops on the broker."""
    from truehand.daemon.mqtt.nodes import list_nodes

    loaded = configuration(config, required=True)
    if loaded.mqtt is None:
        raise BadInput(f"{loaded.path} names no broker.", "Add `mqtt: {url: mqtt://HOST:1883}`.")
    found = complete(list_nodes(loaded.mqtt, loaded.state_dir))
    if as_json:
        print_json([{"node": name, "status": status} for name, status in found.items()])
    elif found:
        rows = [(name, (status, "green" if status == "online" else "red")) for name, status in found.items()]
        table(("Node", "Status"), rows)
    else:
        say(f"No node has been on {loaded.mqtt.shown_url} yet.")


async def _events(loaded: Configuration, local: bool) -> AsyncGenerator[tuple[str, Event], None]:
    from truehand.interfaces.client import connect

    mqtt = loaded.mqtt
    if mqtt and not mqtt.local and not local:
        from truehand.daemon.mqtt.connection import BrokerError
        from truehand.daemon.mqtt.nodes import follow_nodes

        say((f"Following every node on {mqtt.shown_url}. Ctrl-C ends this.", "dim"), stderr=True)
        try:
            async with contextlib.aclosing(follow_nodes(mqtt, loaded.state_dir)) as published:
                async for pair in published:
                    yield pair
        except BrokerError as error:
            say(("warning: ", "bold yellow"), error.message, stderr=True)
    async with connect(loaded) as client, contextlib.aclosing(client.events()) as events:
        waiting = "" if await client.daemon_status() else " No daemon is running yet."
        say((f"Following this machine.{waiting} Ctrl-C ends this.", "dim"), stderr=True)
        async for event in events:
            yield mqtt.node if mqtt else _HERE, event


async def _follow(
    events: AsyncGenerator[tuple[str, Event], None],
    shown: Callable[[str, Event], bool],
    count: int | None,
    as_json: bool,
) -> None:
    from truehand.daemon.cloudevents import envelope

    seen = 0
    async with contextlib.aclosing(events):
        async for node, event in events:
            if not shown(node, event):
                continue
            if as_json:
                print_json(envelope(event, node), one_line=True)
            else:
                time, source = local_time(event.time, "%H:%M:%S"), "" if node == _HERE else f"{node}  "
                say((f"{time}  ", "dim"), (source, "blue"), f"{event.kind:<10}", *_words(event))
            seen += 1
            if seen == count:
                return


def _words(event: Event) -> list[Part]:
    data = event.data
    # Anyone on the broker can send an event, so none is trusted to have its fields.
    with contextlib.suppress(LookupError, TypeError):
        match event.kind:
            case "outcome":
                return [badge(data["status"]), (f"  {data['job']}", "bold"), f"  {data['message']}"]
            case "action":
                return [step_badge(data["status"], True), f"  {data['job']}: {data['summary']}"]
            case "popup":
                return [(f"{data['state']}", "bold"), f"  {data['message']}"]
            case "approval":
                return [(f"{data['state']}", "bold"), f"  {data['id']}  {data['job']}: {data['effect']}"]
            case "screen":
                windows = [f'{how} "{each["title"]}"' for how in ("opened", "closed") for each in data[how]]
                windows += [f'focused "{data["focused"]["title"]}"'] if data["focused"] else []
                moving = [counted(len(data["animations"]), "animation")] if data["animations"] else []
                return [(", ".join([counted(len(data["regions"]), "region"), *moving, *windows]), "dim")]
            case "progress" | "state" | "reply":
                return [f"{data['message']}"]
    return [f"{event.subject or ''} {json.dumps(data, ensure_ascii=False)}".lstrip()]
