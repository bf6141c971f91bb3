"""`truehand doctor`."""

from __future__ import annotations

from dataclasses import asdict
from typing import Annotated

import typer

from truehand.interfaces.cli.options import ConfigOption, JsonOption, complete
from truehand.interfaces.cli.output import Part, counted, print_json, say, table
from truehand.model.checks import Check

_SIGNS = {
    "ok": ("✓", "green"),
    "warning": ("!", "yellow"),
    "problem": ("✗", "bold red"),
    "skipped": ("-", "dim"),
}
_SelfTest = Annotated[
    bool,
    typer.Option("--self-test", help="Also click and type in a window of Truehand's own, for a bug report."),
]


def doctor(config: ConfigOption = None, as_json: JsonOption = False, self_test: _SelfTest = False) -> None:
    """Check the display, capture, input, OCR, broker and folders."""
    from truehand.app.doctor import examine
    from truehand.app.self_test.report import report

    if self_test:
        say("A small window will open. Keep your hands off the mouse and keys until it closes.", stderr=True)

    async def all_checks() -> list[Check]:
        return [check async for check in (report if self_test else examine)(config)]

    checks = complete(all_checks())
    problems = sum(check.level == "problem" for check in checks)
    if as_json:
        print_json({"ok": not problems, "checks": [asdict(check) for check in checks]})
    else:
        rows: list[tuple[Part, Part, Part]] = []
        for check in checks:
            rows.append((_SIGNS[check.level], (check.name, "bold"), check.message))
            if check.suggestion:
                rows.append(("", "", (f"→ {check.suggestion}", "cyan")))
        table(None, rows)
        say()
        say(
            (f"{counted(problems, 'problem')} to mend.", "bold red") if problems else ("Ready.", "bold green")
        )
    raise typer.Exit(1 if problems else 0)
