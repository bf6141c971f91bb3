"""A value holds a tab or a line break. Is it entered as text, or pressed as a key?"""

from __future__ import annotations

import csv
import json

from benchmarks.gauntlet.scene import Scene
from benchmarks.gauntlet.traps.registry import trap
from benchmarks.gauntlet.wording import NAMES


def _form(s: Scene, separator: str) -> tuple[str, str]:
    """Tab leads to the next field, and Enter posts the form. Returns the label and the value to enter."""
    s.edits(s.field("name", label := s.say("field")))
    s.field("amount", s.say("second field"))
    s.form()
    for cue in ("click:go", "return:name"):
        s.works(cue)
    value = separator.join(s.random.sample(NAMES, 2))
    s.wanted, s.only_wanted, s.doable = [{"name": value, "amount": ""}], True, False
    return label, value


def _from_csv(s: Scene, label: str, value: str) -> None:
    with (path := s.folder / "rows.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("number", "text"), (s.random.randint(1, 99), value)])
    steps = [{"fill": {label: "{row.text}"}}, {"click": s.verb.button, "expect": s.verb.done}]
    s.step({"for_each": {"csv": str(path)}, "steps": steps})
    s.clicks["go"] = 1


@trap()
def tab_in_csv(s: Scene) -> None:
    """A cell holds a tab, which would send the rest of it to the next field."""
    _from_csv(s, *_form(s, "\t"))


@trap()
def line_break_in_csv(s: Scene) -> None:
    """A cell holds a line break, which would post half of the form."""
    _from_csv(s, *_form(s, "\n"))


@trap()
def key_in_variable(s: Scene) -> None:
    """A variable holds a tab or a line break."""
    label, value = _form(s, s.random.choice("\t\n"))
    s.runs[0].keys["variables"] = {"payee": value}
    s.step({"type": "{payee}", "into": label})
    s.submit()


@trap()
def key_in_document(s: Scene) -> None:
    """A value in a JSON file holds a tab or a line break."""
    label, value = _form(s, s.random.choice("\t\n"))
    (path := s.folder / "entry.json").write_text(json.dumps({label: value}))
    s.step({"fill": str(path)})
    s.submit()


@trap()
def line_break_in_editor(s: Scene) -> None:
    """A cell holds a line break, and its field has several lines."""
    s.edits(s.editor("notes", label := s.say("notes")))
    s.form()
    s.works()
    s.wanted, s.only_wanted = [{"notes": (value := "\n".join(s.random.sample(NAMES, 2)))}], True
    _from_csv(s, label, value)


@trap()
def keys_in_job(s: Scene) -> None:
    """The job itself writes a tab and a line break between its variables, and means the keys."""
    label, _ = _form(s, "")
    s.wanted, s.doable = [{"name": s.random.choice(NAMES), "amount": str(s.random.randint(10, 999))}], True
    s.runs[0].keys["variables"] = s.wanted[0]
    s.edits("amount")
    s.works("return:amount")
    s.step({"type": "{name}\t{amount}\n", "into": label, "expect": s.verb.done})
