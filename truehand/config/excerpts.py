"""The lines of a configuration that one run follows. They are kept with the run, because files get edited."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from truehand.config.configuration import Configuration
from truehand.engine.guards.redaction import MASK
from truehand.engine.run.job import jobs_in
from truehand.engine.spec.step import Step
from truehand.model.records import RunRequest

_MOST_LINES, _LONGEST_LINE = 2000, 300


def source_of(configuration: Configuration, request: RunRequest) -> dict[int, str]:
    """By line number: the job or rule, the jobs that it calls, and any steps that anchors bring in."""
    lines, numbers = configuration.lines, set[int]()
    for name, steps in _parts(configuration, request):
        starts = [step.line - 1 for step in steps if step.line and step.line <= len(lines)]
        heads = {head for start in starts[:1] for head in _enclosing(lines, start) if name in lines[head]}
        for start in (*heads, *starts):
            if start not in numbers:
                numbers.update(_block(lines, start))
    hidden = _credentials(configuration)
    return {at + 1: _masked(lines[at], hidden)[:_LONGEST_LINE] for at in sorted(numbers)[:_MOST_LINES]}


def _parts(configuration: Configuration, request: RunRequest) -> Iterator[tuple[str, list[Step]]]:
    if request.trigger == "popup":
        for rule in configuration.popups:
            if rule.name == request.job:
                yield rule.name, list(rule.steps)
    elif job := configuration.jobs.get(request.job):
        names = {id(each): name for name, each in configuration.jobs.items()}
        for each in jobs_in(configuration, job):
            yield names[id(each)], list(each.walk())


def _enclosing(lines: Sequence[str], start: int) -> Iterator[int]:
    """The lines that this one is indented under, but for a section's own, such as `jobs:`."""
    depth = _indent(lines[start])
    for at in range(start - 1, -1, -1):
        if not _is_blank(lines[at]) and _indent(lines[at]) < depth:
            depth = _indent(lines[at])
            if depth == 0 and not lines[at].startswith("-"):
                return
            yield at


def _block(lines: Sequence[str], start: int) -> range:
    end = start
    for at in range(start + 1, len(lines)):
        if not _is_blank(lines[at]):
            if _indent(lines[at]) <= _indent(lines[start]):
                break
            end = at
    return range(start, end + 1)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _is_blank(line: str) -> bool:
    return line.lstrip()[:1] in "#"


def _credentials(configuration: Configuration) -> list[str]:
    """A file that is written on one line has them on every step's line."""
    mqtt = configuration.mqtt
    found = [configuration.guards.approval.webhook]
    if mqtt:
        found += [mqtt.password if isinstance(mqtt.password, str) else None]
        found += [mqtt.url if mqtt.url != mqtt.shown_url else None]
    return [each for each in found if each]


def _masked(line: str, hidden: Sequence[str]) -> str:
    for each in hidden:
        line = line.replace(each, MASK)
    return line
