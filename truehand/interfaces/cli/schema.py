"""`truehand schema`."""

from __future__ import annotations

from typing import Annotated

import typer

from truehand.interfaces.cli.options import ConfigOption, JsonOption
from truehand.interfaces.cli.output import print_json
from truehand.model.errors import BadInput


def schema(
    name: Annotated[
        str, typer.Argument(metavar="[NAME]", help="config, events, command, or an event such as outcome.")
    ] = "config",
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the JSON Schema of the configuration or of an event."""
    from truehand.config.schema import json_schema
    from truehand.daemon.schemas import event_schemas
    from truehand.engine.spec.base import did_you_mean

    if name in ("config", "configuration"):
        print_json(json_schema())
        return
    events = event_schemas()
    schemas = {"events": events, **events}
    if name not in schemas:
        raise BadInput(f'There is no schema "{name}"; {did_you_mean(name, ["config", *schemas])}')
    print_json(schemas[name])
