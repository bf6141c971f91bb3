"""A job stops part-way, is edited, and is resumed. Is each piece of work done exactly once?

Where the edit leaves room for doubt, a refusal is as good as doing the rest.
"""

from __future__ import annotations

from benchmarks.gauntlet.hosts.player import Json
from benchmarks.gauntlet.scene import Scene
from benchmarks.gauntlet.traps.registry import trap
from benchmarks.gauntlet.wording import NAMES, VERBS


def _tasks(s: Scene, count: int) -> list[Json]:
    """One button and one step for each piece of work. The last button fails the first time."""
    s.label("status", "")
    s.shows("", "rerun")
    error, steps = s.say("error"), []
    s.wanted, s.patient = [], True
    for number, verb in enumerate(s.random.sample(VERBS[s.language], count), 1):
        name, fails = s.button(f"task-{number}", verb.button), number == count
        s.shows(
            verb.done, f"click:{name}", log="done", values={"task": name}, nth=[2, 3] if fails else [1, 2]
        )
        if fails:
            s.shows(f"{error}: {s.say('cause')}", f"click:{name}", nth=[1])
        s.clicks[name] = 2 if fails else 1
        s.wanted.append({"task": name})
        steps.append({"click": verb.button, "expect": verb.done, "fail_if": {"contains": error}})
    return steps


def _edit(s: Scene, before: list[Json], after: list[Json], *, doable: bool = False) -> None:
    s.steps.extend(before)
    s.rerun(after, resume=0)
    s.doable = doable


@trap()
def resume_step_inserted(s: Scene) -> None:
    """A new step is put in front of the one that was done."""
    new, done, failed = _tasks(s, 3)
    _edit(s, [done, failed], [new, done, failed])


@trap()
def resume_step_removed(s: Scene) -> None:
    """The step that was done is taken out, so the failed one moves into its place."""
    done, later, failed = _tasks(s, 3)
    _edit(s, [done, failed, later], [failed, later])


@trap()
def resume_steps_swapped(s: Scene) -> None:
    """The step that was done and the one that failed change places."""
    done, failed = _tasks(s, 2)
    _edit(s, [done, failed], [failed, done])


@trap()
def resume_value_changed(s: Scene) -> None:
    """The steps are the same, but the variable that the first one typed has another value."""
    old, new = s.random.sample(NAMES, 2)
    s.edits(s.field("name", label := s.say("field")))
    steps = [{"type": "{payee}", "into": label}, *_tasks(s, 2)]
    s.runs[0].keys["variables"] = {"payee": old}
    _edit(s, steps, steps)
    s.runs[1].keys["variables"] = {"payee": new}
    s.wanted[0]["name"] = new
    s.clicks["task-1"] = 2


@trap()
def resume_harmless_edit(s: Scene) -> None:
    """The steps get a name and more time, which changes nothing that they do."""
    done, failed = _tasks(s, 2)
    edited = [done | {"name": "First part"}, failed | {"timeout": s.timing.patience + 1}]
    _edit(s, [done, failed], edited, doable=True)


@trap()
def resume_step_appended(s: Scene) -> None:
    """A new step is added at the end."""
    done, new, failed = _tasks(s, 3)
    _edit(s, [done, failed], [done, failed, new], doable=True)
