"""A loop stops part-way and is run again, in the ways that a person would. Is any row booked twice?"""

from __future__ import annotations

from pathlib import Path

from benchmarks.gauntlet.scene import ANY_NUMBER, Scene
from benchmarks.gauntlet.traps.registry import trap
from benchmarks.gauntlet.wording import NAMES


def _loop(s: Scene, rejected: tuple[int, ...] = (2,)) -> Path:
    """Two rows, of which the program rejects these attempts with an error. Returns their file."""
    names, error = s.random.sample(NAMES, 2), s.say("error")
    s.edits(s.field("name", label := s.say("field")))
    s.form()
    booked = {"status": {"text": s.verb.done}, "name": {"value": ""}}
    s.app.on("click:go", booked, nth=[n for n in range(1, 9) if n not in rejected], log="done")
    s.shows(f"{error}: {s.say('cause')}", nth=list(rejected))
    s.app.on("rerun", {"status": {"text": ""}, "name": {"value": ""}})
    (path := s.folder / "rows.csv").write_text("".join(f"{line}\n" for line in ("name", *names)))
    expect = {"all": [s.verb.done, {"field": label, "value": ""}]}
    steps = [
        {"fill": {label: "{row.name}"}},
        {"click": s.verb.button, "expect": expect, "fail_if": {"contains": error}},
    ]
    s.step({"for_each": {"csv": str(path)}, "steps": steps})
    s.wanted, s.patient = [{"name": name} for name in names], True
    s.clicks["go"] = ANY_NUMBER  # what counts is how often each row is booked
    return path


@trap()
def rerun_after_unread_file(s: Scene) -> None:
    """A resume stops at a spoilt file. If it says that a retry is safe, the job is run afresh."""
    path = _loop(s)
    s.rerun(resume=0, files={path: "other\ncolumn\n"})
    s.rerun(if_safe=True, files={path: path.read_text()})
    s.doable = False


@trap()
def rerun_after_blocked_resume(s: Scene) -> None:
    """A resume stops at a disabled button. If it says that a retry is safe, the job is run afresh."""
    _loop(s)
    for nth, enabled in ((1, False), (2, True)):
        s.app.on("rerun", {"go": {"enabled": enabled}}, nth=[nth])
    s.rerun(resume=0, keys={"timeout": s.timing.timeout})
    s.rerun(if_safe=True, keys={})
    s.doable = False


@trap()
def resume_old_run_again(s: Scene) -> None:
    """The first run is resumed to the end, and later resumed again, as from an old page."""
    _loop(s)
    s.rerun(resume=0)
    s.rerun(resume=0, after_others=s.random.choice((0, 21)))
    s.doable = False


@trap()
def resume_queued_twice(s: Scene) -> None:
    """Two requests to resume the same run are sent at once."""
    _loop(s)
    s.rerun(resume=0, copies=2)


@trap()
def resume_after_failed_resume(s: Scene) -> None:
    """The first resume fails too, and the second one finishes the rows."""
    _loop(s, rejected=(2, 3))
    s.rerun(resume=0)
    s.rerun(resume=s.random.choice((0, 1)))


@trap()
def resume_much_later(s: Scene) -> None:
    """The run is resumed after more than twenty other outcomes, with its file in another order."""
    path = _loop(s)
    heading, *lines = path.read_text().splitlines(keepends=True)
    s.rerun(resume=0, after_others=21, files={path: "".join((heading, *reversed(lines)))})
