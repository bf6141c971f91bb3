"""The `truehand` command. Each command imports what it needs when it runs, so that help is quick."""

from __future__ import annotations

import io
import os
import sys
from typing import Annotated, Any

import typer

from truehand.interfaces.cli import (
    check,
    control,
    daemon,
    demo,
    do,
    doctor,
    history,
    init,
    pages,
    record,
    run,
    schema,
    see,
    servers,
    service,
    undo,
    verifier,
    watch,
)
from truehand.interfaces.cli.failures import report
from truehand.model.errors import BadInput, TruehandError

_COMMANDS: tuple[Any, ...] = (
    demo.demo,
    init.init,
    doctor.doctor,
    check.check,
    record.record,
    run.run,
    run.try_,
    do.do,
    daemon.daemon,
    servers.mcp,
    servers.serve,
    control.status,
    watch.watch,
    watch.nodes,
    history.runs,
    history.show,
    pages.report,
    pages.ui,
    undo.undo,
    see.see,
    see.find,
    control.stop,
    control.resume,
    control.cancel,
    control.approvals,
    control.approve,
    control.deny,
    control.clear,
    schema.schema,
)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    sys.exit(execute(sys.argv[1:]))


def execute(arguments: list[str]) -> int:
    """Run one command line and return its exit code."""
    as_json = "--json" in arguments
    try:
        code = _application()(_command_first(arguments) or ["--help"], "truehand", standalone_mode=False)
        sys.stdout.flush()
    except typer.TyperException as error:
        command = getattr(getattr(error, "ctx", None), "command_path", "truehand")
        return report(BadInput(error.format_message(), f"See `{command} --help`."), as_json)
    except TruehandError as error:
        return report(error, as_json)
    except (typer.Abort, KeyboardInterrupt):
        return 130
    except BrokenPipeError:  # as in `truehand runs | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        return report(TruehandError(str(error)), as_json)
    return code if isinstance(code, int) else 0


def _application() -> typer.Typer:
    application = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    application.callback()(_truehand)
    for command in _COMMANDS:
        application.command(command.__name__.removesuffix("_"))(command)
    application.add_typer(service.group, name="service")
    application.add_typer(verifier.group, name="verifier")
    return application


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"truehand {version('truehand')}")
        raise typer.Exit


def _truehand(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Desktop automation that never reports a false success.

    New here? Try `truehand demo`, then `truehand init`. Every command takes --config FILE, and those
    that report take --json.
    """


def _command_first(arguments: list[str]) -> list[str]:
    """`--config` and `--json` belong to the commands, and may also be written before them."""
    count = 0
    while count < len(arguments):
        if arguments[count] in ("--config", "-c"):
            count += 2
        elif arguments[count] == "--json" or arguments[count].startswith("--config="):
            count += 1
        else:
            break
    shared, rest = arguments[:count], arguments[count:]
    words = 2 if rest[:1] in (["service"], ["verifier"]) else 1
    return [*rest[:words], *shared, *rest[words:]] if rest else []
