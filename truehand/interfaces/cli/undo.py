"""`truehand undo`."""

from __future__ import annotations

from typing import Annotated

import typer

from truehand.interfaces.cli.history import ask
from truehand.interfaces.cli.options import ConfigOption, JsonOption, configuration
from truehand.interfaces.cli.run import perform


def undo(
    run: Annotated[str, typer.Argument(metavar="RUN", help="A run's id, its start or end, or `last`.")],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Touch nothing; show what would be put back.")
    ] = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Put back the files that a run moved. Later changes are never overwritten."""
    from truehand.model.records import RunRequest

    loaded = configuration(config)
    run_id = ask(loaded, lambda history: history.find(run)).run_id
    if run == "last":  # a preview, of the job or of its undo, is never the run that is meant
        real = ask(
            loaded, lambda history: anext((o async for o in history.each(steps=False) if not o.dry_run), None)
        )
        run_id = real.run_id if real else run_id
    request = RunRequest(job="undo", dry_run=dry_run, parent=run_id)
    perform(loaded, request, {"steps": [{"undo": run_id}]}, as_json=as_json)
