"""Whether to leave a field before reading it. Many programs take, correct or drop its text only then."""

from __future__ import annotations

from collections.abc import Sequence

from truehand.engine.input.pointer import Aim
from truehand.engine.locate.match import find_all
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet, Refusal
from truehand.engine.run.judging import come_to_rest
from truehand.engine.spec.step import Step
from truehand.engine.spec.target import Target
from truehand.model.geometry import Rect
from truehand.model.screen import Element, Wanted, WindowKind
from truehand.model.text import label_key
from truehand.observers.same_picture import same_shape
from truehand.observers.sight import Look
from truehand.observers.text_changes import read_changes

_FEW_LABELS, _LIST_ROWS = 4, 10
_AIMED = ("click", "double_click", "check", "select", "fill", "type")


def is_multiline(look: Look, field: Element) -> bool:
    """Without a tree, a field is taken to be so if it has room for three lines as high as its label."""
    if field.node or field.window is None:
        return field.node is not None and "multiline" in field.node.states
    labels = [e.rect.height for e in look.already_read([field.window]) if e.text == field.text]
    return bool(labels) and field.rect.height >= 3.5 * max(*labels, 12)


def suggests(aim: Aim, look: Look) -> bool:
    """Whether a list has opened under the field, which leaving it would close or choose from."""
    own = (w for w in look.stack if w.client == aim.window.client and not aim.look.window(w.id))
    if any(window.kind in (WindowKind.MENU, WindowKind.TOOLTIP, WindowKind.NOTIFICATION) for window in own):
        return True
    field = aim.element.rect
    below = Rect(field.x, field.bottom + 6, field.width, min(field.height, 40))
    return any(box.height > 4 for box in look.frame.changes_since(aim.look.frame, look.pixels(below)))


async def offers(context: StepContext, aim: Aim, text: str) -> bool:
    """Whether the text has appeared outside the field, as an entry of its list."""
    await come_to_rest(context, aim.look, aim.window)
    look, field = await context.look(), aim.element.rect
    near = Wanted(areas=(field.grown(field.height, _LIST_ROWS * field.height),))
    own = [window for window in look.stack if window.client == aim.window.client]
    return any(
        label_key(e.text) == label_key(text)
        and not field.y <= e.rect.center.y < field.bottom
        and look.frame.changes_since(aim.look.frame, look.pixels(e.rect))
        for e in await look.elements(own, near)
    )


def keys_come_next(context: StepContext) -> bool:
    step = _next_input(context)
    return step is not None and (step.verb == "press" or (step.verb == "type" and not step.converges))


def pointer_comes_next(context: StepContext) -> bool:
    """Whether the job is known to go on with a step that does not care where the keyboard is."""
    step = _next_input(context)
    return step is not None and is_aimed(step)


def is_aimed(step: Step) -> bool:
    return step.verb in _AIMED and (step.verb != "type" or step.converges)


async def opened_in_place(context: StepContext, aim: Aim) -> bool:
    """Whether the job's last input put this field into a page that was there, as Rename does."""
    field, before = aim.element, context.run.pending.before_last_input
    if before is None or not before.window(aim.window.id) or before.frame.box != aim.look.frame.box:
        return False
    if field.node and (nodes := before.known_nodes(aim.window)) and nodes.covers(field.rect):
        new = all(node.ref != field.node.ref for node in nodes)
    else:
        new = not same_shape(before.frame, aim.look.frame, before.pixels(field.rect.grown(3)))
    if not new:
        return False
    for look in (before := before.frozen(), aim.look):  # In a `fill`, neither need have been read yet.
        await look.elements([aim.window], Wanted(areas=(field.rect,)))
    if not (read := await read_changes(before, [aim.window], aim.look, [aim.window])):
        return False
    were, are = ({element.text for element in elements} for elements in read)
    return len(are - were) <= _FEW_LABELS


def _next_input(context: StepContext) -> Step | None:
    return next((step for step in context.place.following if step.sends_input or step.holds_steps), None)


async def next_step_passes_list(context: StepContext, before: Look) -> bool:
    """Whether the job goes on to something that was there before the list, and so does not choose from it."""
    step = _next_input(context)
    if step is None:
        return context.step.verb == "fill"
    keys = vars(step := step.expanded(context.variables))
    if keys.get("fill") or keys.get("into") or keys.get("from_"):
        return True
    target = keys.get("click") or keys.get("check") or keys.get("select")
    if not isinstance(target, Target):
        return False
    try:
        return bool(await find_all(context.view(before).named(step.window), target))
    except (NotYet, Refusal):
        return False


async def became_a_label(aim: Aim, look: Look, text: str) -> bool:
    """A field of tags empties itself, and an editor closes, to show the text in a label."""
    window, field = look.window(aim.window.id), aim.element.rect
    near = field.grown(field.width, field.height)

    def labels(elements: Sequence[Element]) -> set[str]:
        shown = (e.text for e in elements if e.source != "accessibility" and near.overlaps(e.rect))
        return {label for label in shown if label_key(label).strip("×x✕ ") == label_key(text).strip("×x✕ ")}

    if window is None or not text.strip():
        return False
    wanted = Wanted(areas=(near,))
    before = await aim.look.frozen().elements([aim.window], wanted)
    return bool(labels(await look.elements([window], wanted)) - labels(before))
