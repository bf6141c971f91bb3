"""What many commands share."""

from __future__ import annotations

from collections.abc import Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from truehand.interfaces.cli.output import say
from truehand.model.errors import BadInput

if TYPE_CHECKING:
    from truehand.config import Configuration

T = TypeVar("T")

ConfigOption = Annotated[
    Path | None,
    typer.Option("--config", "-c", metavar="FILE", help="The configuration. Default: truehand.yaml."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on stdout.")]


def configuration(path: Path | None, *, required: bool = False) -> Configuration:
    """The defaults if there is no file, unless the command is no use without one."""
    from truehand.config import FILE_NAME, load

    loaded = load(path)
    if required and loaded.path is None:
        raise BadInput(
            f"There is no {FILE_NAME} in this folder or in your configuration folder.",
            "`truehand init` writes one; --config FILE or TRUEHAND_CONFIG names one elsewhere.",
        )
    return loaded


def reachable(path: Path | None, *, urgent: bool = False) -> Configuration:
    """For commands that only need to find the daemon, which a bad edit must not put out of reach."""
    from truehand.config import load, salvage
    from truehand.formats.text import BadFile

    try:
        return load(path)
    except BadFile as error:
        if not urgent and not Path(error.file).is_file():
            raise
        say(("warning: ", "bold yellow"), error.message, stderr=True)
        return salvage(path)


def complete(work: Coroutine[Any, Any, T]) -> T:
    import asyncio  # a quarter of the time that `--help` would take

    return asyncio.run(work)
