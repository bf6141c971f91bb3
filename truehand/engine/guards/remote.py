"""Keeps a job for another computer's desktop from taking this machine's programs and files for its own."""

from __future__ import annotations

from truehand.engine.conditions.command import CommandSucceeds
from truehand.engine.conditions.file import File
from truehand.engine.conditions.process import Process
from truehand.engine.run.endings import Declined
from truehand.engine.spec.base import Spec
from truehand.engine.steps.choose_file import ChooseFile
from truehand.engine.steps.command import Command
from truehand.engine.steps.launch import Launch


def refuse_local_parts(spec: Spec) -> None:
    """Raises `Declined` for the first part that would act or look here without saying that it means to."""
    if isinstance(spec, Launch):
        raise Declined(
            "remote_desktop",
            f"The desktop is another computer's, and `launch` would start {spec.launch[0]} on this one.",
            "Start it from that desktop's own menu, or through ssh in a `command` with `local: true`.",
        )
    if isinstance(spec, Command | CommandSucceeds | File | Process | ChooseFile) and not spec.local:
        key = next(key for key in ("choose_file", "file", "process", "command") if key in vars(spec))
        raise Declined(
            "remote_desktop",
            f"The desktop is another computer's, and `{key}` knows only this one.",
            "Add `local: true` to it if this machine is meant, as with a shared folder or ssh.",
        )
    for part in spec.parts():
        refuse_local_parts(part)
