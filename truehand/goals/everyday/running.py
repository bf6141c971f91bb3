"""Carries out tasks. Each becomes steps only when its turn comes, on the screen that the last one left."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from truehand.engine.run.endings import Declined
from truehand.goals import library
from truehand.goals.everyday import programs
from truehand.goals.everyday.documents import read_document
from truehand.goals.everyday.forms import fill_form
from truehand.goals.everyday.places import WELL_KNOWN, place_of
from truehand.goals.everyday.sentence import Sentence
from truehand.goals.everyday.task import Task
from truehand.goals.models.client import HOW_TO_SET
from truehand.goals.observing import observe, off_limits
from truehand.goals.run import GoalRun
from truehand.goals.words import quotes
from truehand.model.outcome import Json, Status, StepResult
from truehand.model.text import label_key, plain
from truehand.policies.proof import Verdict

_SUBMITTING = ("submit", "send", "save", "ok", "提交", "发送", "保存", "确定")
_OPENED_BY_ONE_CLICK = ("menu", "menuitem", "tab", "button", "link")
_MORE_THAN_A_NAME = f"A goal that is more than a name needs a model. {HOW_TO_SET}"
_STILL_TO_DO = ("changed", "vanished", "conflict", "interrupted")
"""Reasons for which a file is left although the goal meant it."""


async def run_tasks(run: GoalRun, tasks: Sequence[Task]) -> Verdict:
    expect = run.step.expect
    await run.announce(
        "rules", [(task.intent, None) for task in tasks], expect.describe() if expect else None
    )
    if run.context.dry_run:
        return await _preview(run, tasks)
    steps: list[Json] = []
    variables: dict[str, str] = {}
    remarks, aside = list[str](), list[str]()
    for index, task in enumerate(tasks):
        own = {"expect": expect.model_dump(mode="json", by_alias=True, exclude_unset=True)} if expect else {}
        own = own if index == len(tasks) - 1 else {}
        if task.verb == "form":
            filled = await fill_form(run, task.step)
            step, result, aside, remarks = (
                filled.step,
                filled.result,
                aside + filled.aside,
                remarks + filled.remarks,
            )
        else:
            step = await _as_step(run, task.step)
            step, own = (step, own) if "expect" in task.step or task.verb == "wait" else (step | own, {})
            result = await run.do(step, task.variables or None)
        steps += [step, *([{"wait": own["expect"]}] if own else [])]
        if own and _may_go_on(result):
            result = await run.do(steps[-1])
        run.mark(index, _may_go_on(result))
        if not _may_go_on(result):
            break
        if undone := _undone(task, result):
            run.mark(index, False)
            return undone
        clash = any(variables.get(name, value) != value for name, value in task.variables.items())
        variables, steps = ({}, [*steps, {}]) if clash else (variables | task.variables, steps)
    verdict = run.as_a_job(aside)
    if verdict.reason == "not_found" and task.verb != "archive" and run.model is None:
        verdict = replace(verdict, suggestion=f"{verdict.suggestion} {_MORE_THAN_A_NAME}")
    masked = any(r.action in ("type", "fill") and r.assumed for r in run.results)
    if verdict.status == Status.VERIFIED and masked:
        run.record["not_saved"] = "It types what cannot be read back, which may be a password."
    elif verdict.status == Status.VERIFIED:
        whole = [{"goal": run.goal, "folder": str(run.cwd)}]
        await library.keep(run, steps if all(steps) else whole, variables if all(steps) else {}, run.goal)
    return replace(verdict, message=" ".join([verdict.message, *remarks]))


async def can_begin(run: GoalRun, task: Task) -> bool:
    """Whether what it names is there."""
    step = task.step
    label = step.get("into") or step.get("from") or step[task.verb]
    if task.verb in ("archive", "form", "press", "wait", "focus", "close") or step.keys() == {"enter"}:
        return True
    if run.context.run.desk is None:
        return True
    try:
        if task.verb in ("open", "submit"):
            return bool(await _as_step(run, step))
    except Declined:
        return False
    scene = (await observe(run.context)).scene
    shown = {label_key(item.text) for item in scene.items} | {label_key(pane.app) for pane in scene.windows}
    return label_key(next(iter(label)) if isinstance(label, dict) else label) in shown


def _undone(task: Task, result: StepResult) -> Verdict | None:
    """A nightly `archive` may leave a file for next time, or find none. A goal that meant it may not."""
    reasons = result.details.get("reasons", ())
    left = [each for each in reasons if each in _STILL_TO_DO or (task.whole and each != "in_place")]
    if left:
        advice = "Choose another name, or move that file away." if left[0] == "conflict" else "Run it again."
        if result.input_sent:
            return Verdict(Status.FAILED, f"Stopped part-way. {result.message}", left[0], advice)
        return Verdict(Status.REFUSED if task.whole else Status.FAILED, result.message, left[0], advice)
    if task.whole and not (result.input_sent or reasons):
        return Verdict(Status.REFUSED, f"No file fits. {result.message}", "not_found", "Check the names.")
    return None


def _may_go_on(result: StepResult) -> bool:
    return result.status.good or result.reason == "no_expectation"


async def _preview(run: GoalRun, tasks: Sequence[Task]) -> Verdict:
    """Whatever can be known to stand in the way is found before the plan is offered."""
    if any(task.verb != "archive" for task in tasks):
        _ = run.context.desk
    for task in (task for task in tasks if task.verb == "form"):
        await run.permit({"fill": task.step["form"]})
        document = await asyncio.to_thread(read_document, run.cwd / task.step["form"])
        if not document.pairs:
            run.need_model(document.why_not_pairs)
    if tasks[0].verb == "archive":
        await run.do(tasks[0].step, tasks[0].variables)
        return run.as_a_job()
    return Verdict(Status.SKIPPED, "Would: " + "; ".join(task.intent for task in tasks) + ".")


async def _as_step(run: GoalRun, step: Json) -> Json:
    verb, rest = next(iter(step)), dict(list(step.items())[1:])
    if verb == "open":
        return await _opening(run, step)
    if verb == "submit":
        return {"click": await _submit_button(run), **rest}
    if verb == "enter" and "into" in step:
        observation = await observe(run.context)
        labelled = any(label_key(item.text) == label_key(step["into"]) for item in observation.scene.items)
        is_window = any(
            quotes(f"{pane.title} {pane.app}", step["into"]) for pane in observation.scene.windows
        )
        if is_window and not labelled and "window" not in step:
            return {"type": step["enter"], "window": step["into"]}
    elif verb in ("enter", "press") and not (step.get("window") or run.context.scope.name):
        focused = (await run.context.look()).focused()
        if focused and off_limits(focused):
            message = f'The keys would go to "{focused.title}", which is a terminal or Truehand\'s own.'
            raise Declined("no_focus", message, 'Say where they should go, as in: type "hello" in Mousepad')
    return {"type": step["enter"], **rest} if verb == "enter" else step


async def _submit_button(run: GoalRun) -> Json:
    observation, acted = await observe(run.context), run.context.run.acted_on
    window = observation.look.window(acted[0].id) if acted else observation.look.focused()
    found = [
        element.text
        for element in (observation.elements_in(window) if window else ())
        if (element.node is None or element.node.role == "button")
        and (plain(element.text).partition(" ")[0] in _SUBMITTING or label_key(element.text) in _SUBMITTING)
    ]
    if window is None or len(found) != 1:
        which = f"could be {' or '.join(found)}" if found else "was not found"
        raise Declined(
            "ambiguous" if found else "not_found", f"The form's button {which}.", "Say which to click."
        )
    return {"text": found[0]} | ({"window": name} if (name := observation.name_of(window)) else {})


async def _opening(run: GoalRun, step: Json) -> Json:
    """A path, else an application, else a window, else something on the screen, else any program."""
    name, sentence = step["open"], Sentence("", run.cwd)
    path = await asyncio.to_thread(place_of, name, sentence)
    is_place = set(name) & set("/\\.") or any(name.casefold() in names for names in WELL_KNOWN.values())
    exists = await asyncio.to_thread(path.exists)
    if "with" in step or (is_place and exists):
        command = await _program(step["with"]) if "with" in step else programs.opener(path)[:1]
        if command and exists:
            return {"launch": [*command, str(path)], "new": True, "window": path.name}
        missing = f'no program "{step["with"]}"' if exists else f"no {path}"
        raise Declined("not_found", f"There is {missing}.", "Check its name.")
    if command := await asyncio.to_thread(programs.application, name):
        return {"launch": command}
    observation = await observe(run.context)
    if any(plain(name) in (plain(pane.title), plain(pane.app)) for pane in observation.scene.windows):
        return {"focus": name}
    if item := next((i for i in observation.scene.items if label_key(i.text) == label_key(name)), None):
        verb = "click" if item.role in _OPENED_BY_ONE_CLICK else "double_click"
        return {verb: name} | ({} if item.role in ("menu", "tab") else {"expect": {"window": name}})
    if command := await _program(name):
        return {"launch": command}
    if several := await asyncio.to_thread(programs.applications, name):
        names = " or ".join(sorted({Path(command[0]).name for command in several}))
        raise Declined("ambiguous", f'"{name}" could be {names}.', "Say which to open.")
    message = f'There is no file, program, window or label "{name}".'
    raise Declined("not_found", message, f"Check its name. {_MORE_THAN_A_NAME}")


async def _program(name: str) -> list[str] | None:
    return await asyncio.to_thread(lambda: programs.application(name) or programs.executable(name))
