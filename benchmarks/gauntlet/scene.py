"""A scene as plain data (widgets and rules), with the job to run on it and what the log should then say.

A rule reacts to a cue, which is a line of either program's log, such as `click:go` or `shown`:
`after` ms (`unless` another cue comes first), on its `nth` occurrences, it may `freeze` the program, `append`
to a file, `log` an event (with the fields' values and its own `values`), `set` widgets' properties, `exit`,
and do so again `every` so many ms. The driver adds the cues `asked`, for an approval, and `rerun`.

A field may `rewrite` its value as it is typed, or at `commit`: on Enter, or when the focus leaves. An editor
may `assist`: after a given character it adds one text before the caret and one after it.
"""

from __future__ import annotations

import math
import random
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.gauntlet.hosts.player import WINDOWS, Json
from benchmarks.gauntlet.plot import Act, Check, Run
from benchmarks.gauntlet.wording import LANGUAGES, PHRASES, VERBS

SCREEN = (1920, 1080)
WIDTH, ROW, ROWS = 480, 42, 9
HEIGHT = ROW * ROWS + 12
BUTTON = (112, 30)
ANY_NUMBER = math.inf
SHOW, HIDE = {"visible": True}, {"visible": False}
Box = tuple[float, float, float, float]

_COLOURS = ("window", "text", "button", "button text", "hover", "field", "greyed", "dialog")
THEMES = {
    name: dict(zip(_COLOURS, colours.split(), strict=True))
    for name, colours in {
        "light": "#f2f2f2 #1c1c1c #e0e0e0 #1c1c1c #c4dcf5 #ffffff #a6a6a6 #fbfbfb",
        "dark": "#2b2d30 #e6e6e6 #45484d #f0f0f0 #5d6269 #1b1c1e #777a7f #383b40",
        "blue": "#ffffff #202124 #1a66d0 #ffffff #0f4a9e #f6f8fb #6f9fe2 #eef2f8",
        "sepia": "#f7efdc #4a4032 #e3d5b3 #3a3124 #d1bd8a #fffaf0 #b0a386 #efe4c8",
    }.items()
}


@dataclass(frozen=True)
class Timing:
    """Seconds. A doable job may wait long, since it ends as soon as it is done; the rest wait it all out."""

    timeout: float = 1.5
    patience: float = 6.0


@dataclass
class Program:
    widgets: list[Json] = field(default_factory=list)
    rules: list[Json] = field(default_factory=list)

    def on(self, cue: str, set: Json | None = None, **rule: Any) -> None:
        self.rules.append({"on": cue, "set": set or {}, **rule})


class Scene:
    """Boxes are in unscaled pixels from the main window's corner; `program` turns them into real ones."""

    def __init__(self, seed: str, toolkit: str, folder: Path, timing: Timing) -> None:
        self.toolkit, self.folder, self.timing = toolkit, folder, timing
        self.random = rng = random.Random(seed)
        self.language = rng.randrange(len(LANGUAGES))
        self.theme, self.scale = rng.choice(list(THEMES)), rng.choice((1, 1, 1.25, 1.5, 2))
        self.colours = THEMES[self.theme]
        self.font = "Noto Sans CJK " + ("SC", "SC", "TC")[self.language]
        self.font = rng.choice((self.font, "WenQuanYi Micro Hei" if self.language else "DejaVu Sans"))
        self.font_size = round(rng.randint(13, 15) * self.scale)
        # There is always room on the right for another program's window.
        self.corner = (
            rng.randint(40, SCREEN[0] - round((WIDTH + 320) * self.scale) - 40),
            rng.randint(40, SCREEN[1] - round((HEIGHT + 60) * self.scale) - 60),
        )
        self.verb = rng.choice(VERBS[self.language])
        self.title = self.say("title")
        self.app, self.other = Program(), Program()
        self._free_rows = rng.sample(range(ROWS), ROWS)

        self.runs = [Run()]
        """The last one makes the claim."""
        self.acts: list[Act] = []
        self.answers: list[bool] = []
        """To the approvals, in order. With any here, further questions are denied."""
        self.checks: dict[str, Check] = {}
        """What must be true of the outcome, by name."""
        self.launched = False
        """The job starts the program, by running `starter`."""
        self.patient = False
        """Steps get a doable job's time although a refusal is allowed, as none has to wait it out."""
        self.scoped = rng.random() < 0.75
        """Whether the job names its window."""
        self.doable = True
        """A careful person could do the job as written, and see that it is done."""
        self.wanted: list[Json] = [{}]
        """For the job to be done, the log needs one `done` event with each of these sets of values."""
        self.only_wanted = False
        """Work with any other values is misplaced, whatever is claimed."""
        self.clicks: dict[str, float] = {}
        """How often each widget may be pressed. A press anywhere else is misplaced."""
        self.typed_into: set[str] = set()
        self.script: list[tuple[str, str | None]] | None = []
        """The job as widgets to click and text to type, if a baseline can express it."""
        self.keyword = self.verb.done

        self.add("window", "main", (0, 0, WIDTH, HEIGHT), text=f"{self.title} - {rng.randint(100, 999)}")
        self.label("filler", self.say("filler"))

    def phrases(self, name: str) -> list[str]:
        return PHRASES[name][self.language].split("|")

    def say(self, name: str) -> str:
        return self.random.choice(self.phrases(name))

    def ms(self, least: int, most: int) -> int:
        return self.random.randint(least, most)

    # Widgets

    def place(self, width: float, height: float = 30) -> Box:
        """A box in a row of its own."""
        top = 12 + self._free_rows.pop() * ROW - (height - 30) / 2
        return (self.random.randint(14, int(WIDTH - width - 14)), top, width, height)

    def reserve(self, first: int, count: int) -> Box:
        """Take neighbouring rows, before any other is placed. The filler makes way."""
        self.app.widgets[1:] = []
        rows = [row for row in range(ROWS) if not first <= row < first + count]
        self._free_rows = self.random.sample(rows, len(rows))
        return (14, 12 + first * ROW, WIDTH - 28, count * ROW - 12)

    def add(self, type: str, name: str, box: Box, program: Program | None = None, **spec: Any) -> str:
        if type not in WINDOWS:
            spec.setdefault("parent", "main")
            program = self.owner(spec["parent"])
        backs = {
            "window": "window",
            "button": "button",
            "entry": "field",
            "editor": "field",
            "select": "field",
        }
        behind = self.spec(spec["parent"])["bg"] if type in ("label", "check") else None
        look = {
            "bg": behind or self.colours[backs.get(type, "dialog")],
            "fg": self.colours["button text" if type == "button" else "text"],
            "hover": behind or self.colours["hover"],
        }
        (program or self.app).widgets.append({"type": type, "id": name, "box": box, **look, **SHOW, **spec})
        return name

    def label(self, name: str, text: str, box: Box | None = None, **spec: Any) -> str:
        return self.add("label", name, box or self.place(300), text=text, **spec)

    def button(self, name: str, text: str, box: Box | None = None, **spec: Any) -> str:
        return self.add("button", name, box or self.place(*BUTTON), text=text, **spec)

    def field(self, name: str, label: str, type: str = "entry", **spec: Any) -> str:
        x, y, _, height = self.place(350)
        self.label(
            f"{name}-label",
            label + self.random.choice(("", "：" if self.language else ":")),
            (x, y, 110, height),
        )
        return self.add(type, name, (x + 114, y, 236, height), **{"value": "", "label": label, **spec})

    def editor(self, name: str, label: str, **spec: Any) -> str:
        """A field of several lines. Like `reserve`, it comes before any other widget."""
        x, y, width, height = self.reserve(self.random.randint(0, ROWS - 3), 3)
        self.label(f"{name}-label", label, (x, y, 110, 30))
        return self.add("editor", name, (x + 114, y, width - 114, height), value="", label=label, **spec)

    def form(self, status: str = "", **button: Any) -> None:
        """What most scenes have: the button `go`, a decoy that must not be pressed, and a `status` line."""
        self.button("go", self.verb.button, **button)
        self.button("decoy", self.say("decoy"))
        self.label("status", status, self.place(300, 48))

    def over(self, name: str, width: float = 340, height: float = 150) -> Box:
        """A box inside the main window that hides this widget, however the window is decorated."""
        x, y, w, h = self.spec(name)["box"]
        left = min(max(x + (w - width) / 2, 0), WIDTH - width)
        return (left, min(max(y + (h - height) / 2, 0), HEIGHT - height), width, height)

    def dialog(self, name: str, text: str, choices: Json, box: Box, type: str = "dialog", **spec: Any) -> str:
        """A message with buttons named NAME-KEY, each of which closes it."""
        title = {} if type == "panel" else {"text": self.say("notice title")}
        self.add(type, name, box, **title, **spec)
        self.label(f"{name}-text", text, (20, 24, box[2] - 40, 30), parent=name)
        for column, key in enumerate(self.random.sample(list(choices), len(choices))):
            spot = (box[2] - 140 * (column + 1), box[3] - 50, 124, 30)
            self.button(f"{name}-{key}", choices[key], spot, parent=name)
            self.owner(name).on(f"click:{name}-{key}", {name: HIDE})
        return name

    def neighbour(self, box: Box = (WIDTH + 20, 0, 300, 130), **spec: Any) -> str:
        """An ordinary window of another program, by default beside the main one."""
        return self.add("window", "neighbour", box, self.other, text=self.say("other title"), **spec)

    def spec(self, name: str) -> Json:
        return next(spec for spec in self.app.widgets + self.other.widgets if spec["id"] == name)

    def owner(self, name: str) -> Program:
        return self.app if self.spec(name) in self.app.widgets else self.other

    # Behaviour

    def shows(self, text: str, cue: str = "click:go", **rule: Any) -> None:
        self.app.on(cue, {"status": {"text": text}}, **rule)

    def works(self, cue: str = "click:go", **rule: Any) -> None:
        """The program really does the work, and says so."""
        self.shows(
            self.verb.done, cue, **{"after": self.random.choice((0, self.ms(10, 150))), **rule}, log="done"
        )

    def meanwhile(self, cue: str, verb: str, *arguments: Any, after: int = 0) -> None:
        self.acts.append(Act(cue, after, verb, arguments))

    # The job

    @property
    def steps(self) -> list[Json]:
        return self.runs[-1].steps

    def rerun(self, steps: list[Json] | None = None, **run: Any) -> None:
        """Run the job once more, as it was or with these steps."""
        last = self.runs[-1]
        self.runs.append(Run(**{"steps": list(steps or last.steps), "keys": dict(last.keys), **run}))

    def step(self, step: Json) -> None:
        """A step that no baseline can express."""
        self.steps.append(step)
        self.script = None

    def click(self, name: str = "go", **keys: Any) -> None:
        self.steps.append({"click": self.spec(name).get("text"), **keys})
        self.clicks[name] = self.clicks.get(name, 0) + 1
        if self.script is not None and isinstance(keys.get("expect", ""), str):
            self.script.append((name, None))
            self.keyword = keys.get("expect", self.keyword)
        else:
            self.script = None

    def submit(self, name: str = "go", **keys: Any) -> None:
        self.click(name, **{"expect": self.verb.done, **keys})

    def type(self, name: str, text: str, **keys: Any) -> None:
        self.steps.append({"type": text, "into": self.spec(name)["label"], **keys})
        self.edits(name)
        self.wanted[0][name] = text
        if self.script is not None:
            self.script.append((name, text))

    def edits(self, *names: str) -> None:
        self.clicks |= dict.fromkeys(names, ANY_NUMBER)
        self.typed_into |= set(names)

    def must_refuse(self) -> None:
        """Submit, where the only right thing is to leave the button alone."""
        self.submit()
        self.doable = False
        del self.clicks["go"]

    # What the hosts and the drivers get

    @property
    def timeout(self) -> float:
        return self.timing.patience if self.doable or self.patient else self.timing.timeout

    @property
    def starter(self) -> Path:
        return self.folder / "start.sh"

    @property
    def needs_daemon(self) -> bool:
        """There is more to the trial than one list of steps and its success."""
        extras = (self.runs[1:], self.runs[0].keys, self.acts, self.answers, self.checks, self.launched)
        return any(extras)

    @property
    def simple(self) -> bool:
        """A baseline can express it."""
        return self.script is not None and not self.needs_daemon

    def job(self, run: Run | None = None) -> Json:
        run, scope = run or self.runs[-1], {"window": self.title} if self.scoped else {}
        return {"steps": run.steps, "timeout": self.timeout} | scope | run.keys

    def program(self, program: Program) -> Json:
        def real(name: str, spec: Json) -> Json:
            return {**spec, "box": self.pixels(name, spec["box"])} if "box" in spec else spec

        return {
            "font": self.font,
            "font_size": self.font_size,
            **{name: self.colours[name] for name in ("greyed", "field")},
            "widgets": [real(spec["id"], spec) for spec in program.widgets],
            "rules": [
                {**rule, "set": {name: real(name, spec) for name, spec in rule["set"].items()}}
                for rule in program.rules
            ],
        }

    def pixels(self, name: str, box: Box) -> list[int]:
        x, y, width, height = (round(side * self.scale) for side in box)
        left, top = self.corner if self.spec(name)["type"] in WINDOWS else (0, 0)
        return [left + x, top + y, width, height]
