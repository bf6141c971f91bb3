"""Checks that this machine can do what a configuration asks. It sends no input and changes nothing."""

from __future__ import annotations

import asyncio
import os
import shutil
import sys
from collections.abc import AsyncIterator, Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from truehand.config import Configuration, load
from truehand.daemon.broker import broker_folder, find_mosquitto, running_port
from truehand.daemon.mqtt.connection import open_link
from truehand.engine.spec.base import resolve_path
from truehand.model.abilities import ABILITIES
from truehand.model.checks import Check, Level
from truehand.model.errors import TruehandError
from truehand.model.frame import Frame
from truehand.model.ports import Desktop
from truehand.observers.text import open_reader
from truehand.platforms import desktops

_SAMPLE = "Ready 2468"
_LITTLE_SPACE = 200 * 10**6


async def examine(path: Path | None) -> AsyncIterator[Check]:
    try:
        configuration = load(path)
    except TruehandError as error:
        configuration = Configuration()
        yield _failed("configuration", error)
    else:
        if configuration.path:
            yield Check("configuration", "ok", f"{configuration.path} is valid.")
        else:
            yield Check("configuration", "warning", "There is none yet.", "`truehand init` writes one.")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        risk = "Running as root: a job could move or overwrite any file on this machine."
        yield Check("user", "warning", risk, "Run Truehand as the user whose desktop it drives.")
    # Without a desktop, a configuration of file jobs still works.
    jobs = configuration.jobs.values()
    files_only = jobs and not configuration.popups and not any(job.needs_desktop for job in jobs)
    severity: Level = "warning" if files_only else "problem"
    async for check in _desktop(configuration, severity):
        yield check
    yield await _ocr(configuration, severity)
    yield await _broker(configuration)
    for check in _folders(configuration):
        yield check


def _failed(name: str, error: TruehandError, level: Level = "problem") -> Check:
    return Check(name, level, error.message, error.suggestion)


async def _desktop(configuration: Configuration, severity: Level) -> AsyncIterator[Check]:
    parts = {"capture": _capture, "input": _input, "windows": _windows}
    try:
        for check in await desktops.examine(configuration.desktop, state_dir=configuration.state_dir):
            yield replace(check, level=severity) if check.level == "problem" else check
        async with configuration.open_desktop() as desktop:
            yield Check("display", "ok", f"Connected ({desktop.name}).")
            for name, part in parts.items():
                try:
                    yield await part(desktop)
                except TruehandError as error:
                    yield _failed(name, error, severity)
            for check in _abilities(desktop, configuration):
                yield check
    except TruehandError as error:
        yield _failed("display", error, severity)
        for name in parts:
            yield Check(name, "skipped", "Needs a display.")


async def _capture(desktop: Desktop) -> Check:
    frame = await desktop.capture.frame()
    if obstacle := await desktop.capture.obstacle():
        raise TruehandError(f"The screen cannot be used: {obstacle}.", "Unlock it, and keep it awake.")
    sizes = " and ".join(f"{each.bounds.width}×{each.bounds.height}" for each in frame.layout.monitors)
    if not any(tile.any() for tile in frame.tiles):
        hint = "Open a window. If there is one, allow screen capture and turn the screen saver off."
        return Check("capture", "warning", f"{sizes}, but the picture is all black.", hint)
    return Check("capture", "ok", f"{sizes}.")


async def _input(desktop: Desktop) -> Check:
    await desktop.input.position()
    return Check("input", "ok", "The pointer and keyboard can be driven.")


def _abilities(desktop: Desktop, configuration: Configuration) -> Iterator[Check]:
    if has := [wording.name for ability, wording in ABILITIES.items() if desktop.can(ability)]:
        yield Check("abilities", "ok", f"It has: {', '.join(has)}.")
    for ability in desktop.lacking:
        why = f"No {ABILITIES[ability].name}. {desktop.lacks.get(ability, '')}".strip()
        yield Check("abilities", "warning", why, ABILITIES[ability].without)
    if desktop.can("windows"):
        return
    if configuration.guards.windows is not None or configuration.guards.sensitive:
        refused = "`guards.windows` and `guards.sensitive` need a window list, so all input is refused."
        yield Check("abilities", "problem", refused, "Use `guards.regions` on this desktop.")
    for rule in (rule for rule in configuration.popups if rule.needs_window_list):
        blind = f'The popup rule "{rule.name}" names a window in `when`, which cannot be seen here.'
        yield Check("abilities", "problem", blind, "Name words in the popup instead.")


async def _windows(desktop: Desktop) -> Check:
    if desktop.windows is None:
        return Check("windows", "skipped", "This desktop cannot list them.")
    windows = [window for window in await desktop.windows.stack() if window.visible]
    tree = desktop.accessibility
    trees = await asyncio.gather(*(tree.nodes(window) for window in windows)) if tree else []
    message = f"{len(windows)} showing, {sum(map(bool, trees))} with an accessibility tree."
    if windows and not any(trees) and sys.platform == "linux":
        hint = (
            "Pixels are enough, but a tree is more exact. Install at-spi2-core; start Qt programs with "
            "QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1 and Chromium with --force-renderer-accessibility."
        )
        return Check("windows", "warning", message, hint)
    return Check("windows", "ok", message)


async def _ocr(configuration: Configuration, severity: Level) -> Check:
    pixels = np.full((80, 320, 3), 255, np.uint8)
    cv2.putText(pixels, _SAMPLE, (20, 50), cv2.FONT_HERSHEY_DUPLEX, 0.9, (0, 0, 0), 1, cv2.LINE_AA)
    frame, ocr = Frame.of(pixels), configuration.ocr
    try:
        async with open_reader(ocr.languages, ocr.engine) as reader:
            read = " ".join(line.text for line in await reader.read(frame, frame.box))
    except TruehandError as error:
        return _failed("ocr", error, severity)
    # Only the digits, which every language's model knows.
    if _SAMPLE.split()[-1] not in read:
        return Check("ocr", severity, f'"{_SAMPLE}" was read as "{read}".', "Reinstall Truehand.")
    return Check("ocr", "ok", f"A test picture was read ({', '.join(ocr.languages)}).")


async def _broker(configuration: Configuration) -> Check:
    mqtt = configuration.mqtt
    if mqtt is None:
        return Check("broker", "skipped", "None is configured, and none is needed.")
    if mqtt.local and not running_port(broker_folder(configuration.state_dir)):
        if program := find_mosquitto():
            return Check("broker", "ok", f"The daemon will start a private {program}.")
        hint = "On Debian or Ubuntu: sudo apt-get install mosquitto"
        return Check("broker", "problem", "`url: local` needs Mosquitto, which is not installed.", hint)
    try:
        async with open_link(mqtt, configuration.state_dir) as link:
            return Check("broker", "ok", f"Connected to {link.url}; this node is {mqtt.node}.")
    except TruehandError as error:
        return _failed("broker", error)


def _folders(configuration: Configuration) -> Iterator[Check]:
    yield _state_folder(configuration.state_dir)
    named = dict.fromkeys(configuration.guards.folders or (), False)
    for job in configuration.jobs.values():
        named |= {str(trigger.file): True for trigger in job.triggers if trigger.file}
        sources = (vars(step)["archive"] for step in job.walk() if step.verb == "archive")
        named |= {text: True for each in sources for text in (each if isinstance(each, tuple) else [each])}
    for text, is_source in named.items():
        if "{" not in text and "*" not in text:
            yield _folder(resolve_path(text, configuration.base_dir), is_source)


def _state_folder(folder: Path) -> Check:
    nearest = next(each for each in (folder, *folder.parents) if os.path.lexists(each))
    if not os.path.isdir(nearest) or not os.access(nearest, os.W_OK | os.X_OK):  # noqa: PTH112 (never raises)
        return Check(
            "folders", "problem", f"{folder} cannot be written to.", "Set state_dir to one that can."
        )
    free = shutil.disk_usage(nearest).free
    if free < _LITTLE_SPACE:
        return Check("folders", "warning", f"{folder} has only {free // 10**6} MB free.", "Make room.")
    return Check("folders", "ok", f"{folder} is for the journal; {free / 10**9:.1f} GB free.")


def _folder(folder: Path, is_source: bool) -> Check:
    if not os.path.exists(folder):  # noqa: PTH110 (never raises)
        level: Level = "problem" if is_source else "warning"
        return Check("folders", level, f"{folder} does not exist.", "Create or mount it, or mend the path.")
    if not os.access(folder, os.R_OK | os.W_OK):
        return Check(
            "folders", "problem", f"{folder} cannot be changed by this user.", "Mend its permissions."
        )
    return Check("folders", "ok", f"{folder} can be read and written.")
