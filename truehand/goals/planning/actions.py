"""From a move that the verifier has passed to a step. A model never writes a step's keys itself."""

from __future__ import annotations

import asyncio
import os
from pathlib import Path

from truehand.engine.locate.describe import finds, target_for
from truehand.engine.locate.fields import find_field
from truehand.engine.run.endings import NotYet
from truehand.engine.spec.target import Target
from truehand.goals.everyday import programs, understand
from truehand.goals.models import vision
from truehand.goals.observing import Observation, off_limits
from truehand.goals.planning.forms import CELL
from truehand.goals.planning.request import Request
from truehand.goals.run import GoalRun
from truehand.goals.verifier.case import POINTING, Case, Item
from truehand.goals.words import quotes
from truehand.model.errors import BadInput
from truehand.model.geometry import Rect
from truehand.model.keys import MODIFIERS
from truehand.model.outcome import Json
from truehand.model.screen import Element, Window, WindowKind
from truehand.policies.agent_access import allows_program
from truehand.policies.layout import same_column
from truehand.policies.templates import expand

_PROGRAMS = (
    ".exe",
    ".bat",
    ".cmd",
    ".com",
    ".msi",
    ".ps1",
    ".vbs",
    ".js",
    ".lnk",
    ".desktop",
    ".app",
    ".jar",
)


async def step_for(
    run: GoalRun, request: Request, case: Case, seen: Observation | None, effect: str | None = None
) -> tuple[Json, bool]:
    """The step, and whether it would find its target another day. Raises `BadInput` if there is none."""
    step, lasting = await _written(run, request, case, seen)
    if effect == "overwrite" and "choose_file" in step:
        step["overwrite"] = True
    if step and "form" not in step:
        run.parse(step)
    return step, lasting


async def _written(run: GoalRun, request: Request, case: Case, seen: Observation | None) -> tuple[Json, bool]:
    do, text = case.action.do, case.action.text
    if do in ("wait", "describe"):
        return {}, True
    if do == "files":
        return await _archiving(run, request, text), True
    if do == "launch":
        return await _launching(run, request, text.strip()), True
    window = seen.window(case.pane.id) if seen and case.pane else None
    if seen is None or window is None:
        raise BadInput("There is no window for it.")
    name = seen.name_of(window)
    within = {"window": name} if name else {}
    if do in ("focus", "close"):
        return {
            do: name if name and window.kind == WindowKind.NORMAL and not window.parent else window.title
        }, True
    if do == "fill":
        return {"form": str(_given(request, text))} | ({"window": window.title} if window.title else {}), True
    if do == "point":
        return {"click": {"at": await _pointed(run, seen, window, text)}, **within}, False
    if do == "choose_file":
        _given(request, text)
        text = text if text.startswith("~/") else str(request.path(text))
    if do in ("menu", "press") or case.item is None or (do == "choose_file" and seen.choosing_file):
        own = do in ("press", "type") and window.kind == WindowKind.DIALOG and window.title
        return {do: text, **({"window": window.title} if own else within)}, True
    target, lasting = await _target(run, seen, case.action.element)
    if do == "drag":
        onto, lasts = await _target(run, seen, text)
        return {"drag": target, "to": onto}, lasting and lasts
    if do == "read":
        element = seen.seen.elements.get(case.action.element)
        target = await _reading(run, seen, element, target) if element else target
        # A value that is found by its own text would not be found once it has changed.
        by_own_text = isinstance(target, dict) and "id" in target
        stored = text.strip("{} ") or f"read_{len(case.facts) + 1}"
        return {"read": target, "as": stored, **within}, lasting and not by_own_text
    if do in ("type", "select") and text and await _names_its_field(run, seen, case.item, name):
        target, lasting = case.item.text, True
    is_tick = do == "click" and not text and case.item.role in ("checkbox", "switch")
    steps: dict[str, Json] = {
        "type": {"type": text, "into": target},
        "select": {"select": text, "from": target} if text else {"select": target},
        "scroll": {"scroll": text, "over": target},
        "uncheck": {"check": target, "to": False},
        "choose_file": {"choose_file": text, "from": target},
    }
    if is_tick:  # A saved job must set it, whatever it finds.
        return {"check": target, "to": "checked" not in case.item.states, **within}, lasting
    held = {"modifiers": text} if do in POINTING and set(text.lower().split("+")) <= set(MODIFIERS) else {}
    return (steps.get(do) or {do: target}) | held | within, lasting


async def _names_its_field(run: GoalRun, seen: Observation, item: Item, window: str | None) -> bool:
    """A caption has a twin in its field's own name, and needs nothing to tell the two apart."""
    try:
        is_caption = item.role in ("", "label") and bool(item.text.strip())
        return is_caption and bool(
            await find_field(run.context.view(seen.look).named(window), Target(text=item.text))
        )
    except NotYet:
        return False


async def _target(run: GoalRun, seen: Observation, element_id: str) -> tuple[Json | str, bool]:
    """What is not among the elements is a label or a cell that the step must seek."""
    if element := seen.seen.elements.get(element_id):
        return await target_of(run, seen, element, element_id)
    return {"cell": element_id} if CELL.fullmatch(element_id) else element_id, True


async def target_of(
    run: GoalRun, observation: Observation, element: Element, element_id: str
) -> tuple[Json | str, bool]:
    """An index could stand for another row tomorrow, or even now, so there the id is used."""
    window = element.window
    view = run.context.view(observation.look).named(observation.name_of(window) if window else None)
    target = await target_for(view, element, observation.elements_in(window) if window else [])
    if target is None or (isinstance(target, dict) and "index" in target):
        return {"id": element_id}, False
    return target, True


async def _reading(
    run: GoalRun, observation: Observation, element: Element, target: Json | str
) -> Json | str:
    """A label stands for the value beside it. Anything else is read itself, by its label if it has one."""
    element_id = next(key for key, each in observation.seen.elements.items() if each is element)
    view = run.context.view(observation.look)
    if element.text.rstrip().endswith((":", "：")) or (element.node and element.node.value is not None):
        return target
    try:
        await find_field(view, Target.model_validate(target))
        return target
    except NotYet:
        pass
    row = [
        other
        for other in (observation.elements_in(element.window) if element.window else ())
        if other.rect.right <= element.rect.x and other.rect.y < element.rect.center.y < other.rect.bottom
    ]
    if len(row) == 1:
        return {"right_of": row[0].text}
    # The cell beside it may be another row's tomorrow, so only the row's first cell and the header will do.
    others = observation.elements_in(element.window) if element.window and row else ()
    for header in (e for e in others if e.role == "columnheader" and same_column(e.rect, element.rect)):
        cell = {"row": min(row, key=lambda other: other.rect.x).text, "column": header.text}
        if await finds(view, cell, element):
            return cell
    return {"id": element_id}


async def _launching(run: GoalRun, request: Request, name: str) -> Json:
    if allows_program(run.context.settings.guards.agents.launches, [name]):
        return {"launch": [name]}
    path = request.path(name)
    if path in request.paths and await asyncio.to_thread(path.exists):
        if path.suffix.lower() in _PROGRAMS or (
            path.is_file() and os.access(path, os.X_OK) and os.name != "nt"
        ):
            raise BadInput(f"{name} is a program, and only a document is opened.")
        return {"launch": programs.opener(path), "new": True, "window": path.name}
    command = await asyncio.to_thread(programs.application, name) if quotes(run.goal, name) else None
    nowhere = Rect(0, 0, 0, 0)
    would_open = Window(0, "", Path(command[0]).name if command else "", 0, nowhere, nowhere)
    if command is None or off_limits(would_open):
        raise BadInput(
            f'"{name}" is not one application that the goal names, nor in `guards.agents.launches`. '
            "Use the goal's own words for it."
        )
    return {"launch": command}


async def _archiving(run: GoalRun, request: Request, sentence: str) -> Json:
    understood = await asyncio.to_thread(understand, sentence, run.cwd)
    if not understood.only_files or len(understood.tasks) > 1:
        raise BadInput('Say it as in: move *.pdf from "A" to "B".')
    task, named = understood.tasks[0], request.paths
    for folder in (Path(text) for name, text in task.variables.items() if name != "new_name"):
        if not any(folder.is_relative_to(each) or folder == each.parent for each in named):
            raise BadInput(f"The goal does not give the path {folder}.")
        if any(part.startswith(".") for part in folder.parts) and folder not in named:
            raise BadInput(f"{folder} is hidden.")
    if "{" in task.variables.get("destination", task.variables["source"]) + task.variables.get(
        "new_name", ""
    ):
        raise BadInput("A name has braces in it, which `archive` would fill in.")
    keys = [key for key in ("archive", "to", "rename", "zip") if key in task.step]
    return task.step | {key: expand(task.step[key], task.variables) for key in keys}


def _given(request: Request, text: str) -> Path:
    if "\0" in text or not request.gives(path := request.path(text)):
        raise BadInput(f"The goal names neither {text} nor its folder.")
    return path


async def _pointed(run: GoalRun, observation: Observation, window: Window, wanted: str) -> list[int]:
    if not (run.model and run.model.settings.vision):
        raise BadInput("`point` needs a model with `vision: true`.")
    picture = await asyncio.to_thread(observation.picture, marked=False)
    point = await vision.point_at(run.model, picture, window.rect, wanted)
    if isinstance(point, str):
        raise BadInput(point)
    now = await run.context.look()
    round_it = now.pixels(Rect.at(point).grown(16))
    if now.frame.box != observation.look.frame.box or now.frame.changes_since(
        observation.look.frame, round_it
    ):
        raise BadInput("The screen changed there while the model was looking.")
    return [point.x, point.y]
