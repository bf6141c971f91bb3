"""`truehand mcp` and `truehand serve`."""

from __future__ import annotations

from typing import Annotated

import typer

from truehand.interfaces.cli.options import ConfigOption, JsonOption, complete, configuration
from truehand.interfaces.cli.output import print_json, say


def mcp(config: ConfigOption = None) -> None:
    """Serve the Model Context Protocol on stdio, for an AI agent."""
    loaded = configuration(config)

    from truehand.interfaces import mcp

    complete(mcp.serve(loaded))


def serve(
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free one.")] = 8737,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Serve the HTTP API on this machine's loopback address."""
    loaded = configuration(config)

    from truehand.interfaces.web import access, server

    token, source = access.token(loaded.state_dir)

    def announce(url: str) -> None:
        if as_json:
            print_json({"url": url, "token_source": source}, one_line=True)
        else:
            say(f"Serving on {url}. The token is in {source}. Ctrl-C ends this.", stderr=True)

    complete(server.serve(loaded, port, token, announce))
