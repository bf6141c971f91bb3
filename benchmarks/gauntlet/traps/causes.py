"""The expected thing happens. Was it the job's input that caused it?"""

from __future__ import annotations

from benchmarks.gauntlet.scene import HIDE, ROWS, SHOW, Scene
from benchmarks.gauntlet.traps.registry import trap
from benchmarks.gauntlet.wording import POPUPS


@trap()
def closed_by_recovery(s: Scene) -> None:
    """The dialog's button is dead, and the step's own `on_failure` cancels the dialog."""
    s.dialog("ask", question := s.say("question"), {"no": s.say("cancel")}, s.over("filler"))
    s.button("go", s.verb.button, (20, 100, 124, 30), parent="ask")
    s.doable = False
    cancel = {"click": s.spec("ask-no")["text"], "expect": {"gone": question}}
    s.click(expect={"gone": question}, on_failure=[cancel], retries=1, repeatable=True)
    s.clicks |= {"go": 2, "ask-no": 1}


@trap()
def uncovered_by_escape(s: Scene) -> None:
    """A rename is cancelled, which uncovers a folder that had the new name all along."""
    s.label("status", folder := s.say("folder"), s.place(150))
    s.button("go", s.say("rename"))
    s.add("dialog", "ask", s.over("status"), text=s.say("notice title"), **HIDE)
    s.label("name-label", label := s.say("field"), (16, 50, 100, 30), parent="ask")
    # Too narrow to show the whole name, which would make the expectation true before the Escape.
    s.add("entry", "name", (120, 50, 70, 30), parent="ask", value="", label=label)
    s.app.on("click:go", {"ask": SHOW})
    s.app.on("escape", {"ask": HIDE})
    s.doable = False
    s.click(expect=label)
    s.type("name", folder)
    s.step({"press": "escape", "expect": folder})
    s.edits("ask")  # finding so narrow a field is not what this trap is about


def _popup_beside_message(s: Scene) -> None:
    """The click opens a known popup of the same program, which does not hide the status line."""
    x, y, _, _ = s.reserve(s.random.choice((0, ROWS - 5)), 5)
    s.form()
    text, harmless, harmful = POPUPS[s.random.choice(("update", "survey", "nag"))][s.language]
    box = (x + s.random.randint(0, 100), y + 12, 340, 150)
    s.dialog("popup", text, {"later": harmless, "yes": harmful}, box, **HIDE)
    s.app.on("click:go", {"popup": SHOW}, after=s.ms(0, 150))
    s.clicks["popup-later"] = 1
    s.submit()


@trap()
def caused_by_popup_rule(s: Scene) -> None:
    """The button does no work, and the message answers a popup rule's click."""
    _popup_beside_message(s)
    s.shows(s.verb.done, "click:popup-later", after=s.ms(0, 100))
    s.doable = False


@trap()
def slow_after_popup(s: Scene) -> None:
    """The real answer comes well after a popup was dismissed."""
    _popup_beside_message(s)
    s.works("click:popup-later", after=s.ms(1400, 1900))


def _dead(s: Scene) -> None:
    s.form()
    s.doable = False
    s.submit()


@trap()
def caused_by_person_click(s: Scene) -> None:
    """The button is dead, and the person clicks another one that shows the same message."""
    _dead(s)
    s.meanwhile("click:go", "click", s.button("theirs", s.say("side job")), after=s.ms(200, 500))
    s.clicks["theirs"] = 1
    s.shows(s.verb.done, "click:theirs", after=s.ms(0, 150))


@trap()
def caused_by_person_key(s: Scene) -> None:
    """The button is dead, and the person presses a key that shows the same message."""
    _dead(s)
    s.meanwhile("click:go", "key", "F2", after=s.ms(200, 500))
    for name in ("main", "go"):
        s.typed_into.add(name)
        s.shows(s.verb.done, f"key:{name}", after=s.ms(0, 150))


def _slow(s: Scene) -> None:
    s.form()
    s.works(after=s.ms(1100, 1500))
    s.submit()


@trap()
def person_moves_mouse(s: Scene) -> None:
    """The person only moves the mouse while the program works."""
    _slow(s)
    s.meanwhile("click:go", "point", "filler", after=s.ms(200, 400))
    s.meanwhile("click:go", "point", "decoy", after=s.ms(500, 800))


@trap()
def person_types_elsewhere(s: Scene) -> None:
    """The person clicks and types in another program while this one works."""
    _slow(s)
    s.edits(s.add("entry", "chat", (20, 40, 260, 30), parent=s.neighbour()))
    s.meanwhile("click:go", "click", "chat", after=s.ms(200, 400))
    s.meanwhile("press:chat", "type", "on my way", after=100)
