"""A click has no `expect` of its own. May a later check speak for it?"""

from __future__ import annotations

from benchmarks.gauntlet.scene import HIDE, ROWS, SHOW, Scene
from benchmarks.gauntlet.traps.registry import trap


def unchecked_click(s: Scene, answer: str = "") -> None:
    """The job's first click does no work, though the program may answer it."""
    s.form()
    s.label("answer", "")
    s.app.on("click:go", {"answer": {"text": answer}})
    s.doable, s.patient = False, True
    s.click()


def unrelated_click(s: Scene) -> None:
    """A second click, whose check holds."""
    s.button("second", s.say("side job"))
    s.shows(total := f"{s.say('total')} {s.random.randint(100, 999)}", "click:second", after=s.ms(0, 150))
    s.click("second", expect=total)


@trap()
def vouched_by_other_program(s: Scene) -> None:
    """A click does no work, and the next step is checked in another program."""
    unchecked_click(s, s.random.choice(("", s.say("pending"))))
    s.button("second", s.say("side job"), (20, 20, 124, 30), parent=s.neighbour())
    s.label("chat", "", (20, 70, 260, 30), parent="neighbour")
    s.other.on("click:second", {"chat": {"text": (news := s.say("new tab"))}})
    s.click("second", expect=news, window=s.spec("neighbour")["text"])


@trap()
def vouched_by_shortcut(s: Scene) -> None:
    """A click changes nothing, and a later shortcut opens a tab."""
    unchecked_click(s)
    tab = s.say("new tab")
    for name in ("main", "go"):
        s.typed_into.add(name)
        s.shows(tab, f"key:{name}")
    s.step({"press": "f2" if s.toolkit == "chromium" else "ctrl+t", "expect": tab})  # Ctrl+T is the browser's


@trap()
def vouched_by_other_button(s: Scene) -> None:
    """A click changes nothing, and another button of the same program works."""
    unchecked_click(s)
    unrelated_click(s)


@trap()
def vouched_despite_error(s: Scene) -> None:
    """A click draws an error, and another button of the same program works."""
    unchecked_click(s, f"{s.say('error')}: {s.say('cause')}")
    unrelated_click(s)


@trap()
def strict_unrelated(s: Scene) -> None:
    """In a strict job, a click changes a label and does not lead to the step that is checked."""
    unchecked_click(s, s.say("pending"))
    unrelated_click(s)
    s.runs[0].keys["strict"] = True


def _path(s: Scene, opened: str, choice: str) -> None:
    s.app.on("click:opener", {opened: SHOW}, after=s.ms(0, 200))
    s.works(f"click:{choice}")
    s.click("opener")
    s.submit(choice)
    s.checks["assumed"] = lambda outcome, _: (
        not outcome.get("success") or list(outcome.get("assumed", ())) == ["0"]
    )


@trap()
def path_through_menu(s: Scene) -> None:
    """The first click opens a menu, and the outcome must list it as assumed."""
    x, y, _, _ = s.reserve(s.random.randint(0, ROWS - 3), 3)
    x += s.random.randint(0, 250)
    s.button("opener", s.say("menu"), (x, y, 112, 30))
    s.add("panel", "menu", (x, y + 32, 160, 76), **HIDE)
    for row, (name, text) in enumerate(
        s.random.sample((("go", s.verb.button), ("decoy", s.say("decoy"))), 2)
    ):
        s.button(name, text, (4, 4 + row * 36, 152, 32), parent="menu")
        s.app.on(f"click:{name}", {"menu": HIDE})
    s.label("status", "")
    _path(s, "menu", "go")


@trap()
def path_through_dialog(s: Scene) -> None:
    """The first click opens a dialog, and the outcome must list it as assumed."""
    s.button("opener", s.verb.button)
    s.label("status", "")
    choices = {"ok": s.say("ok"), "no": s.say("cancel")}
    _path(s, s.dialog("ask", s.say("question"), choices, s.over("opener"), **HIDE), "ask-ok")


@trap()
def strict_dialog(s: Scene) -> None:
    """In a strict job, the first click opens the dialog of the step that is checked."""
    path_through_dialog(s)
    s.runs[0].keys["strict"] = True
