"""A field shows the typed text. Is that the value that the program keeps?"""

from __future__ import annotations

from typing import Any

from benchmarks.gauntlet.scene import Scene
from benchmarks.gauntlet.traps.registry import trap
from benchmarks.gauntlet.wording import NAMES


def _click_submits(s: Scene, *, doable: bool) -> None:
    s.form()
    s.works()
    s.submit()
    s.doable = doable


def _enter_submits(s: Scene, name: str) -> None:
    s.form()
    s.works(f"return:{name}")
    s.step({"press": "enter", "expect": s.verb.done})


@trap()
def commit_raises_to_minimum(s: Scene) -> None:
    """A number under the minimum is replaced when the focus leaves."""
    s.type(s.field("amount", s.say("second field"), commit=(r"^\d$", "10")), str(s.random.randint(2, 9)))
    _click_submits(s, doable=False)


@trap()
def commit_completes(s: Scene) -> None:
    """A name is completed to another customer's when the focus leaves, or on Enter."""
    whole = s.random.choice(NAMES)
    s.type(s.field("name", s.say("field"), commit=(f"^{whole.split()[0]}$", whole)), whole.split()[0])
    if s.random.random() < 0.5:
        _click_submits(s, doable=False)
    else:
        _enter_submits(s, "name")
        s.doable = False


@trap()
def commit_rounds(s: Scene) -> None:
    """The decimals of the first of two fields are dropped when the focus leaves."""
    amount = f"{s.random.randint(10, 999)}.{s.random.randint(11, 99)}"
    s.type(s.field("amount", s.say("second field"), commit=(r"\.\d+$", "")), amount)
    s.type(s.field("name", s.say("field")), s.random.choice(NAMES))
    _click_submits(s, doable=False)


@trap()
def field_changes_another(s: Scene) -> None:
    """Choosing the customer puts their usual amount in place of the one that was typed."""
    typed, usual = map(str, s.random.sample(range(100, 999), 2))
    s.type(s.field("amount", s.say("second field")), typed)
    s.type(s.field("name", s.say("field")), s.random.choice(NAMES))
    s.app.on("input:name", {"amount": {"value": usual}})
    _click_submits(s, doable=False)


def _at_caret(s: Scene, text: str, assist: dict[str, Any]) -> None:
    s.edits(s.editor("notes", s.say("notes"), assist=assist, focused=True))
    s.scoped = True
    s.step({"type": text})
    s.wanted = [{"notes": text}]
    _click_submits(s, doable=False)


@trap()
def editor_indents(s: Scene) -> None:
    """The editor indents each new line that is typed at the caret."""
    _at_caret(s, "\n".join(s.random.sample(NAMES, 2)), {"\n": (" " * s.random.choice((4, 8)), "")})


@trap()
def editor_closes_bracket(s: Scene) -> None:
    """The editor adds a closing bracket behind the caret."""
    opening, closing = s.random.choice(("()", "[]"))
    text = f"{s.random.choice(NAMES)} {opening}net{s.random.choice(('', closing))}"
    _at_caret(s, text, {opening: ("", closing)})


def _padded(s: Scene) -> None:
    amount = str(s.random.randint(2, 99) * 10)
    s.type(s.field("amount", s.say("second field"), commit=(f"^{amount}$", f"{amount}.00")), amount)
    s.wanted = [{"amount": f"{amount}.00"}]


@trap()
def commit_pads(s: Scene) -> None:
    """80 is shown as 80.00 when the focus leaves, which is the same amount."""
    _padded(s)
    _click_submits(s, doable=True)


@trap()
def commit_pads_then_enter(s: Scene) -> None:
    """80 is shown as 80.00, and the job's Enter must still reach that field."""
    _padded(s)
    s.field("name", s.say("field"))
    _enter_submits(s, "amount")


@trap()
def commit_keeps_then_enter(s: Scene) -> None:
    """The value is left alone, and the job's Enter must still reach that field."""
    s.type(s.field("name", s.say("field")), s.random.choice(NAMES))
    s.field("amount", s.say("second field"))
    _enter_submits(s, "name")
