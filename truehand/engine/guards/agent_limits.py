"""The limits on MCP and HTTP. A configured job is the user's own, but its variables may be an agent's.

A run is checked before it begins, and each step again with its variables filled in.
"""

from __future__ import annotations

import asyncio
import glob
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from truehand.actors import files
from truehand.engine.guards.secrets import Secret
from truehand.engine.run.attempt import Attempt
from truehand.engine.run.endings import Declined
from truehand.engine.run.state import Run
from truehand.engine.spec.base import Spec, resolve_path
from truehand.engine.spec.settings import Job, Settings
from truehand.engine.spec.step import Step
from truehand.policies.agent_access import AllowedPaths, allows_program
from truehand.policies.templates import placeholders

STEPS = (
    *("click", "double_click", "right_click", "hover", "drag", "scroll", "type", "press", "check", "select"),
    *("fill", "read", "wait", "verify", "focus", "close", "launch", "command", "archive"),
    *("if", "for_each", "checkpoint", "approve", "while", "let", "load", "write", "set_clipboard", "extract"),
    *("menu", "choose_file"),
)
"""Any other needs `guards.agents.steps`."""

_ASK = "Only the user can allow it, under `guards.agents.{}`. Tell them; do not look for a way round."


@dataclass(frozen=True, slots=True)
class _Need:
    kind: Literal["commands", "launches", "secrets", "clipboard", "read", "write", "folder", "tree"]
    words: tuple[str, ...]


async def admit(run: Run, job: Job) -> None:
    """Raises `Declined`, before any secret is looked up or any input is sent."""
    if not run.request.by_agent:
        return
    allowed, name = run.settings.guards.agents, run.request.job
    if _is_configured(run, job):
        if allowed.jobs is not None and name not in allowed.jobs:
            raise Declined("not_allowed", f"An agent may not run the job {name}.", _ASK.format("jobs"))
        if not _begins_late(run):
            return
    for step in job.walk():
        if _begins_late(run) and (step.approved or step.verb == "approve"):
            raise Declined("not_allowed", f"An agent must run {name} from its start.", "Leave `from` out.")
        if step.approved:
            advice = "Leave `approved` out. The step then waits for a person, where it needs one."
            raise Declined("not_allowed", "An agent cannot approve its own request.", advice)
        if step.verb == "job":
            raise Declined("not_allowed", "An agent cannot use the `job` step.", "Run that job by its name.")
        if step.verb not in (*STEPS, *allowed.steps):
            raise Declined("not_allowed", f"An agent may not use `{step.verb}`.", _ASK.format("steps"))
    needs = {need for step in job.walk() for need in _needs(step)}
    known = [need for need in needs if need.kind == "secrets" or not placeholders(" ".join(need.words))]
    await _require(run.settings, known)


async def check(context: Attempt) -> None:
    """Coming `wait` conditions are included, because this step takes their baseline."""
    if not _steered(context):
        return
    run, job = context.run, context.place.job
    coming = [condition for condition, _ in context.awaited_next()]
    needs = {need for spec in (context.step, *coming) for need in _needs(spec)}
    if _is_configured(run, job) and not _begins_late(run):
        own = {**run.built_in, **run.settings.variables, **job.variables}
        written = (context.written, *context.place.following)
        needs -= {need for step in written for need in _needs(step.expanded(own))}
    await _require(run.settings, needs)


async def check_file(context: Attempt, file: str, *, writes: bool) -> None:
    """For a file that is handed to a program, unless it is the one that the user's own job names."""
    if not _steered(context):
        return
    run, job = context.run, context.place.job
    if _is_configured(run, job) and not _begins_late(run):
        step = context.written.expanded({**run.built_in, **run.settings.variables, **job.variables})
        named = vars(step)[step.verb]
        if file in (named.values() if isinstance(named, dict) else [named]):
            return
    await _require(run.settings, [_Need("write" if writes else "read", (file,))])


def fence(context: Attempt, guard: files.Guard) -> files.Guard:
    return _Fence(guard, context.settings) if _steered(context) else guard


class _Fence(files.Guard):
    """Destinations are known only once the files' own names and dates are."""

    def __init__(self, guard: files.Guard, settings: Settings) -> None:
        super().__init__(guard.folders)
        self._reach = _reach(settings)

    def allows(self, resolved: str) -> bool:
        return super().allows(resolved) and self._reach.may_rearrange(Path(resolved))

    def require(self, resolved: str) -> None:
        if super().allows(resolved) and not self.allows(resolved):
            raise files.FileRefusal(
                "not_allowed", f"An agent may not use {resolved}.", _ASK.format("folders")
            )
        super().require(resolved)


def _is_configured(run: Run, job: Job) -> bool:
    return any(job is each for each in run.settings.jobs.values())


def _begins_late(run: Run) -> bool:
    """The steps that are left out may be the job's own checks, so the rest count as the agent's."""
    return (run.request.first or 1) > 1


def _steered(context: Attempt) -> bool:
    request = context.run.request
    return request.by_agent and (
        bool(request.variables)
        or _begins_late(context.run)
        or not _is_configured(context.run, context.place.job)
    )


def _needs(spec: Spec) -> Iterator[_Need]:
    """Without those of the steps inside it. Steps and conditions name their resources by the same keys."""
    if isinstance(spec, Secret):
        yield _Need("secrets", (spec.secret,))
    for key, value in vars(spec).items():
        if key in ("command", "launch") and isinstance(value, tuple):
            yield _Need("commands" if key == "command" else "launches", value)
        elif (
            key in ("file", "image", "csv", "table", "files", "fill", "load") and isinstance(value, str)
        ) or key == "choose_file":
            yield _Need("read", (value,))
        elif key in ("write", "results", *(["to"] if "extract" in vars(spec) else [])) and isinstance(
            value, str
        ):
            yield _Need("write", (value,))
        elif key == "clipboard":
            yield _Need("clipboard", ())
        elif key == "archive":
            yield _Need("tree" if vars(spec).get("recursive") else "folder", (value,))
    for part in spec.parts():
        if not isinstance(part, Step):
            yield from _needs(part)


async def _require(settings: Settings, needs: Iterable[_Need]) -> None:
    allowed = settings.guards.agents
    for need in needs:
        what = " ".join(need.words)
        if need.kind == "secrets":
            key, action, fine = "secrets", f'use the secret "{what}"', what in allowed.secrets
        elif need.kind == "clipboard":
            key, action, fine = "steps", "read the clipboard", "get_clipboard" in allowed.steps
        elif need.kind in ("commands", "launches"):
            key, action = need.kind, f"run `{what}`"
            fine = allows_program(getattr(allowed, key), need.words)
        else:
            key, action = "folders", f"use {what}"
            fine = await asyncio.to_thread(_within_reach, settings, need)
            if (
                not fine
                and need.kind == "write"
                and await asyncio.to_thread(_within_reach, settings, replace(need, kind="read"))
            ):
                message = f"An agent may not write {what}, because settings are kept directly in that folder."
                raise Declined("not_allowed", message, "Use a folder inside it, or ask the user for one.")
        if not fine:
            raise Declined("not_allowed", f"An agent may not {action}.", _ASK.format(key))


def _within_reach(settings: Settings, need: _Need) -> bool:
    if "\0" in need.words[0]:
        return False
    reach, path = _reach(settings), resolve_path(need.words[0], settings.base_dir)
    if need.kind == "write":
        return reach.may_read(_real(path)) and reach.may_rearrange(_real(path).parent)
    if need.kind != "read":
        return reach.may_rearrange(_real(path), deep=need.kind == "tree")
    matches = glob.iglob(str(path).replace("[", "[[]"))  # noqa: PTH207 (as the `file` condition does)
    return reach.may_read(_real(path)) and all(reach.may_read(_real(match)) for match in matches)


def _reach(settings: Settings) -> AllowedPaths:
    guards, base_dir = settings.guards, settings.base_dir
    folders = guards.folders if guards.agents.folders is None else guards.agents.folders
    return AllowedPaths(
        None if folders is None else [_real(resolve_path(each, base_dir)) for each in folders],
        [_real(path) for path in settings.own_paths],
        _real(base_dir),
        _real(Path.home()),
    )


def _real(path: Path | str) -> Path:
    return Path(os.path.realpath(path))
