"""From a candidate that the verifier has passed to a step. A model never writes a step's keys itself."""

from __future__ import annotations

import asyncio
from pathlib import Path

from truehand.engine.locate.describe import target_for
from truehand.engine.locate.fields import find_field
from truehand.engine.run.endings import NotYet
from truehand.engine.spec.target import Target
from truehand.goals.effort import Effort
from truehand.goals.everyday import programs, understand
from truehand.goals.models import vision
from truehand.goals.planning.checks import named_paths
from truehand.goals.scenes import Observation, off_limits
from truehand.goals.verifier.case import Case
from truehand.goals.words import demands_of, quotes
from truehand.model.errors import BadInput
from truehand.model.geometry import Rect
from truehand.model.outcome import Json
from truehand.model.screen import Element, Window, WindowKind
from truehand.policies.agent_access import allows_program
from truehand.policies.templates import expand


async def step_for(effort: Effort, case: Case, observation: Observation | None) -> tuple[Json, bool]:
    """The step, and whether it would find its target another day. Raises `BadInput` if there is none."""
    action = case.action
    if action.do == "files":
        return await _archiving(effort, action.text), True
    if action.do == "launch":
        return {"launch": await _command(effort, action.text)}, True
    window = observation.window(case.pane.id) if observation and case.pane else None
    if observation is None or window is None:
        raise BadInput("There is no window for it.")
    name = observation.name_of(window)
    within = {"window": name} if name else {}
    if action.do in ("focus", "close"):
        return {
            action.do: name
            if name and window.kind == WindowKind.NORMAL and not window.parent
            else window.title
        }, True
    if action.do == "fill":
        path = await asyncio.to_thread(_named_document, effort, action.text)
        return {"form": str(path)} | ({"window": window.title} if window.title else {}), True
    if action.do == "point":
        return {"click": {"at": await _pointed(effort, observation, window, action.text)}, **within}, False
    element = observation.seen.elements.get(action.element)
    if action.do == "press" or element is None:
        dialog = {"window": window.title} if window.kind == WindowKind.DIALOG and window.title else {}
        return {action.do: action.text, **(dialog or within)}, True
    target, lasting = await target_of(effort, observation, element, action.element)
    steps: dict[str, Json] = {
        "type": {"type": action.text, "into": target},
        "select": {"select": action.text, "from": target} if action.text else {"select": target},
        "scroll": {"scroll": action.text, "over": target},
        "uncheck": {"check": target, "to": False},
        "read": {
            "read": await _reading(effort, observation, element, target),
            "as": f"read_{len(case.facts) + 1}",
        },
    }
    step = steps.get(action.do) or {action.do: target}
    # A value that is found by its own text would not be found once it has changed.
    by_own_text = action.do == "read" and isinstance(step["read"], dict) and "id" in step["read"]
    return step | within, lasting and not by_own_text


async def target_of(
    effort: Effort, observation: Observation, element: Element, element_id: str
) -> tuple[Json | str, bool]:
    """An index could stand for another row tomorrow, or even now, so there the id is used."""
    window = element.window
    view = effort.context.view(observation.look).named(observation.name_of(window) if window else None)
    target = await target_for(view, element, observation.elements_in(window) if window else [])
    if target is None or (isinstance(target, dict) and "index" in target):
        return {"id": element_id}, False
    return target, True


async def _reading(
    effort: Effort, observation: Observation, element: Element, target: Json | str
) -> Json | str:
    """A label stands for the value beside it. Anything else is read itself, by its label if it has one."""
    element_id = next(key for key, each in observation.seen.elements.items() if each is element)
    view = effort.context.view(observation.look)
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
    return {"right_of": max(row, key=lambda other: other.rect.x).text} if row else {"id": element_id}


async def _command(effort: Effort, name: str) -> list[str]:
    if allows_program(effort.context.settings.guards.agents.launches, [name]):
        return [name]
    command = await asyncio.to_thread(programs.application, name) if quotes(effort.goal, name) else None
    nowhere = Rect(0, 0, 0, 0)
    would_open = Window(0, "", Path(command[0]).name if command else "", 0, nowhere, nowhere)
    if command is None or off_limits(would_open):
        raise BadInput(
            f'"{name}" is not an application that the goal names, nor in `guards.agents.launches`.'
        )
    return command


async def _archiving(effort: Effort, sentence: str) -> Json:
    understood = await asyncio.to_thread(understand, sentence, effort.cwd)
    if not understood.only_files or len(understood.errands) > 1:
        raise BadInput('Say it as in: move *.pdf from "A" to "B".')
    errand, named = understood.errands[0], named_paths(demands_of(effort.goal), effort.cwd).values()
    for folder in map(Path, errand.variables.values()):
        if not any(folder.is_relative_to(each) or folder == each.parent for each in named):
            raise BadInput(f"The goal does not give the path {folder}.")
        if any(part.startswith(".") for part in folder.parts) and folder not in named:
            raise BadInput(f"{folder} is hidden.")
    if "{" in errand.variables.get("destination", errand.variables["source"]):
        raise BadInput("The destination has braces in its name, which `archive` would fill in.")
    places = {
        key: expand(errand.step[key], errand.variables) for key in ("archive", "to") if key in errand.step
    }
    return errand.step | places


def _named_document(effort: Effort, text: str) -> Path:
    path = (
        (effort.cwd / Path(text).expanduser())
        if not text.startswith("~") or text[1:2] in "/\\"
        else Path(text)
    )
    demands = demands_of(effort.goal)
    if path not in named_paths(demands, effort.cwd).values() and text not in demands.values:
        raise BadInput(f"The goal does not name {text}.")
    return path


async def _pointed(effort: Effort, observation: Observation, window: Window, wanted: str) -> list[int]:
    if not (effort.model and effort.model.settings.vision):
        raise BadInput("`point` needs a model with `vision: true`.")
    picture = await asyncio.to_thread(observation.picture, marked=False)
    point = await vision.point_at(effort.model, picture, window.rect, wanted)
    if isinstance(point, str):
        raise BadInput(point)
    now = await effort.context.look()
    round_it = now.pixels(Rect.at(point).grown(16))
    if now.frame.box != observation.look.frame.box or now.frame.changes_since(
        observation.look.frame, round_it
    ):
        raise BadInput("The screen changed there while the model was looking.")
    return [point.x, point.y]
