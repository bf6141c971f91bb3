"""What Truehand does by itself when a plan has gone astray. None of it can do anything lasting."""

from __future__ import annotations

from truehand.goals.effort import Effort
from truehand.goals.models.replies import Candidate
from truehand.goals.planning.acting import Actor
from truehand.goals.planning.actions import step_for
from truehand.goals.planning.choosing import Chooser
from truehand.goals.planning.proof import Part
from truehand.goals.planning.tracker import Deed, Tracker
from truehand.goals.scenes import Observation, observe
from truehand.goals.verifier.case import Attempt
from truehand.model.screen import WindowKind

_DEEPEST = 4
_SEARCH = "Scrolling shows nothing more. Use the program's search, a menu or another window."


async def go_back(effort: Effort, tracker: Tracker, good: Observation) -> str:
    """Close the menus and dialogs that the goal has opened since, and return to the window of then."""
    undone, ours = [], {deed.client for deed in tracker.deeds}
    for _ in range(_DEEPEST):
        now = await observe(effort.context)
        opened = [w for w in now.seen.windows if not good.look.window(w.id) and w.client in ours]
        top = next((w for w in opened if w.kind in (WindowKind.MENU, WindowKind.DIALOG)), None)
        if top is None:
            break
        name = top.title if top.kind == WindowKind.DIALOG and top.title else now.name_of(top)
        step = {"press": "escape"} | ({"window": name} if name else {})
        result = await effort.do(step)
        closed = (await effort.context.look()).window(top.id) is None
        attempt = Attempt('press "escape"', result.status.value, result.input_sent, closed)
        tracker.deeds.append(Deed("press", attempt, step, message="Recovery."))
        if not closed:
            break
        undone.append(f'"{top.title}"' if top.kind == WindowKind.DIALOG else "a menu")
    then = next((window for window in good.seen.windows if window.focused), None)
    current = (await effort.context.look()).window(then.id) if then else None
    if current and current.title and not current.focused:
        await effort.do({"focus": current.title})
    return f"Closed {', '.join(undone)}." if undone else ""


async def look_further(
    effort: Effort, tracker: Tracker, chooser: Chooser, actor: Actor, seen: Observation, milestone: Part
) -> Observation | None:
    """Scroll down, over plain text because the wheel changes some controls' values."""
    note, pane = tracker.note, next((pane for pane in seen.scene.windows if pane.focused), None)
    texts = [
        item for item in seen.scene.items if pane and item.window == pane.id and item.role in ("", "label")
    ]
    turn = chooser.begin_turn("Look further", seen.scene)
    scroll = (
        [Candidate(do="scroll", element=texts[len(texts) // 2].id, text="down", why="Stuck.")]
        if texts
        else []
    )
    choice = await chooser.choose(
        turn, seen.scene, scroll, lambda case: step_for(effort, case, seen), may_ask=False
    )
    after = await actor.act(choice, seen, turn, milestone) if choice else seen
    moved = turn["attempt"] and turn["attempt"]["changed"]
    tracker.note = f"{note} {'The window was scrolled down.' if moved else _SEARCH}"
    return after
