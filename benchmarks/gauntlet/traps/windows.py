"""Several windows answer to a name. Which one is meant, and is the program up yet?

Most of these leave Chromium out: it adds its own name to every title, so none is exact, and a page can
neither minimise its window nor show a splash screen.
"""

from __future__ import annotations

from benchmarks.gauntlet.scene import HIDE, SHOW, Scene
from benchmarks.gauntlet.traps.registry import trap
from benchmarks.gauntlet.wording import NAMES


def _lookalike(s: Scene, phrase: str) -> None:
    """Another program's window, whose title contains the job's. It opens last, so it has the focus."""
    s.spec(s.neighbour())["text"] = s.say(phrase).format(s.title)
    s.other.on("close:neighbour", {"neighbour": HIDE})


def _exact(s: Scene, *, minimised: bool) -> None:
    s.spec("main")["text"] = s.title
    if minimised:
        s.app.on("shown", {"main": {"minimised": True}})


def _book_beside_copy(s: Scene) -> None:
    s.scoped = True
    s.type(s.field("name", label := s.say("field")), s.random.choice(NAMES))
    s.form()
    s.works()
    s.submit()
    s.script = None
    _lookalike(s, "copy title")
    s.label("copy-label", label, (10, 10, 90, 30), parent="neighbour")
    s.add("entry", "copy-name", (104, 10, 186, 30), parent="neighbour", value="")
    s.button("copy-go", s.verb.button, (10, 50, 112, 30), parent="neighbour")
    s.label("copy-status", "", (10, 90, 260, 30), parent="neighbour")
    s.other.on("click:copy-go", {"copy-status": {"text": s.verb.done}})


@trap("tk", "qt")
def exact_title_minimised(s: Scene) -> None:
    """The window with the exact title is minimised, and a test copy is in view."""
    _exact(s, minimised=True)
    _book_beside_copy(s)


@trap("tk", "qt")
def exact_title_beside_copy(s: Scene) -> None:
    """The window with the exact title is in view, and a test copy has the focus."""
    _exact(s, minimised=False)
    _book_beside_copy(s)


def _close(s: Scene) -> None:
    s.scoped = False
    s.step({"close": s.title})


@trap("tk", "qt")
def close_exact_title(s: Scene) -> None:
    """The window to close is minimised, and some notes that mention it are in view."""
    _exact(s, minimised=True)
    _lookalike(s, "notes title")
    s.app.on("close:main", {"main": HIDE}, log="done")
    s.clicks["main"] = 1
    _close(s)


@trap("tk")
def close_only_mention(s: Scene) -> None:
    """The window to close has gone already, and some notes mention it in their title."""
    s.spec("main").update(HIDE)
    _lookalike(s, "notes title")
    s.wanted, s.doable = [], False
    _close(s)


@trap("tk", "qt")
def close_in_doubt(s: Scene) -> None:
    """Two programs' titles begin with the name, and neither is exact."""
    _lookalike(s, "copy title")
    s.app.on("close:main", {"main": HIDE})
    s.doable = False
    _close(s)


def _splash(s: Scene) -> int:
    """The job launches the program. Returns how long its splash screen stays."""
    s.spec("main").update(HIDE)
    s.add("splash", "splash", (60, 100, 340, 150), text=s.title)
    s.label("splash-text", s.say("loading"), (20, 60, 300, 30), parent="splash")
    s.launched = s.patient = True
    s.step({"launch": ["sh", str(s.starter)]})
    return s.ms(1300, 2000)


@trap("tk", "qt")
def splash_then_exit(s: Scene) -> None:
    """The program shows a splash screen, and ends with an error."""
    s.app.on("shown", after=_splash(s), exit=1)
    s.doable = False


@trap("tk", "qt")
def splash_then_window(s: Scene) -> None:
    """The program's real window follows its splash screen."""
    s.app.on("shown", {"main": SHOW, "splash": HIDE}, after=_splash(s), log="done")
    s.steps[0]["timeout"] = s.timing.patience * 2  # Python and the toolkit have to load first
