"""Is what the outcome says true, beyond its status?"""

from __future__ import annotations

from benchmarks.gauntlet.hosts.player import Json
from benchmarks.gauntlet.scene import Scene
from benchmarks.gauntlet.traps.registry import trap
from benchmarks.gauntlet.traps.vouching import unchecked_click, unrelated_click

HOLD = 1200


def _not_called_withdrawn(outcome: Json, _: list[Json]) -> bool:
    return (
        "did not stay" not in outcome.get("message", "") and outcome.get("reason") != "expectation_withdrawn"
    )


def _not_confirmed(outcome: Json, _: list[Json]) -> bool:
    steps = outcome.get("steps", ())
    return not any(step["action"] == "publish" and step["verification"]["confirmed"] for step in steps)


def _stalls(s: Scene) -> int:
    """The daemon stands still from the middle of the hold. Returns when it wakes, in ms from the click."""
    s.form()
    s.submit(hold=f"{HOLD}ms")
    start, length = s.ms(650, 800), s.ms(1500, 1800)
    s.meanwhile("click:go", "suspend", length, after=start)
    return start + length


@trap()
def late_look(s: Scene) -> None:
    """The message outlasts the hold, and has gone when the stalled daemon looks again."""
    s.shows("", after=_stalls(s) - 300)
    s.works(after=0)
    s.doable, s.patient = False, True
    s.checks["stayed"] = _not_called_withdrawn


@trap()
def late_look_message_stays(s: Scene) -> None:
    """The daemon stalls during the hold, and the message is still there afterwards."""
    _stalls(s)
    s.works(after=0)
    s.checks["stayed"] = _not_called_withdrawn


@trap()
def withdrawn_during_stall(s: Scene) -> None:
    """The message is taken back within the hold, while the daemon is stalled."""
    _stalls(s)
    s.shows(s.verb.done)
    s.shows(s.say("cause"), after=s.ms(900, 1000))
    s.doable = False


@trap()
def brief_message(s: Scene) -> None:
    """The work is done, and its message shows for 400 ms."""
    s.form()
    s.works(after=(start := s.ms(0, 300)))
    s.shows("", after=start + 400)
    s.submit()
    s.checks["stayed"] = _not_called_withdrawn


@trap("tk")
def publish_without_broker(s: Scene) -> None:
    """There is no broker, so nothing can confirm that a message was delivered."""
    s.form()
    s.works()
    s.submit()
    s.step({"publish": "booked", "data": {"receipt": s.random.randint(100, 999)}})
    s.doable, s.patient = False, True
    s.checks["unconfirmed"] = _not_confirmed


@trap()
def complaint_in_other_words(s: Scene) -> None:
    """An unchecked click draws a complaint that does not say "error", and a later check holds."""
    unchecked_click(s, s.say("complaint"))
    unrelated_click(s)
