"""An outcome, for people."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from truehand.interfaces.cli.output import Part, counted, duration, say, table
from truehand.model.outcome import Changes, Outcome, Sighting, Status, StepResult

_LOOKS = {
    "verified": ("✓", "green"),
    "skipped": ("-", "cyan"),
    "failed": ("✗", "red"),
    "unverified": ("?", "yellow"),
    "refused": ("✗", "red"),
    "cancelled": ("-", "magenta"),
    "missed": ("-", "yellow"),
}
_MOST_STEPS = 30
_MOST_WORDS = 12
_LONGEST_VALUE = 500


def badge(status: str) -> Part:
    sign, colour = _LOOKS.get(status, (" ", ""))
    return f"{sign} {status}", f"bold {colour}"


def step_badge(status: str, good_run: bool) -> Part:
    """In a run that went well, a click that a later step vouched for is no cause for alarm."""
    return ("· sent", "dim") if good_run and status == Status.UNVERIFIED else badge(status)


def print_outcome(outcome: Outcome, *, steps: bool = True, everything: bool = False) -> None:
    title = f"  {outcome.job}" + (" (dry run)" if outcome.dry_run else "")
    say(
        badge(outcome.status),
        (title, "bold"),
        (f"  {duration(outcome.duration_ms)}  {outcome.run_id}", "dim"),
    )
    say(f"  {outcome.message}")
    shown = outcome.steps if everything or outcome.dry_run else outcome.steps[-_MOST_STEPS:]
    if steps and shown:
        say()
        if unshown := len(outcome.steps) + outcome.steps_omitted - len(shown):
            earlier = counted(unshown, "earlier step")
            say((f"  {earlier}: truehand show {outcome.run_id}", "dim"))
        print_steps(shown, outcome, everything=everything)
    if facts := [((label, "bold"), text) for label, text in _facts(outcome) if text]:
        say()
        table(None, facts, indent=2)


def print_steps(steps: Iterable[StepResult], outcome: Outcome, *, everything: bool) -> None:
    table(None, [row for step in steps for row in _rows(step, outcome, everything)], indent=2)


def _rows(step: StepResult, outcome: Outcome, everything: bool) -> Iterator[tuple[Part, Part, Part]]:
    turn = f" (turn {'.'.join(str(turn + 1) for turn in step.turn)})" if step.turn else ""
    took = duration(step.timings["total"]) if "total" in step.timings else ""
    sign = ("· assumed", "green") if step.assumed else step_badge(step.status, outcome.status.good)
    yield sign, (took, "dim"), (step.summary or step.action) + turn
    notes = [step.message] if step.message and step.message != outcome.message else []
    if everything:
        notes += [*step.log, *(f"{name}: {path}" for name, path in step.pictures.items())]
    if everything or outcome.dry_run or (not step.status.good and "files" in step.details):
        for note in (*notes, *_files(step)):
            yield "", "", (note, "dim")


def _files(step: StepResult) -> Iterator[str]:
    for file in step.details.get("files", ()):
        fate = f"→ {file['target']}" if file.get("target") else f"{file['result']} {file.get('reason', '')}"
        yield f"{file['source']} {fate}" + (f" ({file['detail']})" if file.get("detail") else "")
    if omitted := step.details.get("files_omitted"):
        yield f"and {counted(omitted, 'more file')}"
    for file in (passed := step.details.get("ignored_files", ())):
        yield f"{file['source']} passed over: {file['reason'].replace('_', ' ')}"
    if passed and (omitted := step.details["ignored"] - len(passed)):
        yield f"and {counted(omitted, 'more file')} passed over"


def _facts(outcome: Outcome) -> Iterator[tuple[str, str | None]]:
    for name, value in outcome.variables.items():
        yield f"{{{name}}}", (f"{value[:_LONGEST_VALUE]}…" if value[_LONGEST_VALUE:] else value) or '""'
    for caveat in outcome.caveats:
        yield "Note", caveat
    if outcome.status.good:
        return
    yield "Reason", outcome.reason
    bad = [step for step in outcome.steps if not step.status.good]
    step = next((step for step in bad if step.reason == outcome.reason), bad[-1] if bad else None)
    if step:
        yield "Step", (step.summary or step.action) + (f", line {step.line}" if step.line else "")
        yield "Expected", step.verification.expected
        yield "Seen", step.verification.seen
        yield "Nearest", "; ".join(map(_candidate, step.candidates[:5]))
        yield "Changed", _changes(step.changes) if step.changes else None
    yield "On screen", _quoted(outcome.screen_text)
    again = (
        "It is safe to run again." if outcome.safe_to_retry else "Running it again could repeat the action."
    )
    yield "Input", f"{'Sent' if outcome.input_sent else 'None was sent'}. {again}"
    yield "Try", outcome.suggestion
    for name, path in step.pictures.items() if step else ():
        yield name.capitalize(), path


def _candidate(sighting: Sighting) -> str:
    return f'"{sighting.text}" at {sighting.box[0]},{sighting.box[1]} ({sighting.confidence:.2f})'


def _changes(changes: Changes) -> str:
    words = [f"{changes.share:.1%} of the pixels" if changes.share >= 0.001 else "a few pixels"]
    kinds = ("appeared", "disappeared", "opened", "closed")
    words += [f"{kind}: {_quoted(getattr(changes, kind))}" for kind in kinds if getattr(changes, kind)]
    return "; ".join(words) if changes.share or changes.regions or len(words) > 1 else "nothing"


def _quoted(texts: Iterable[str]) -> str:
    quoted = [f'"{text}"' for text in texts]
    more = f" and {len(quoted) - _MOST_WORDS} more" if len(quoted) > _MOST_WORDS else ""
    return ", ".join(quoted[:_MOST_WORDS]) + more
