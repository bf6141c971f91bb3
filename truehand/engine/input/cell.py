"""Sets a table's cell through the editor that a double click opens in it."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from truehand.engine.input.keyboard import Keyboard
from truehand.engine.input.pointer import Aim, Aimer
from truehand.engine.input.read_back import already, read_back, typed_verdict
from truehand.engine.input.text import Typed
from truehand.engine.locate.content import Content, read_field
from truehand.engine.locate.fields import find_field
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet, Refusal
from truehand.engine.run.judging import come_to_rest
from truehand.engine.run.trace import now
from truehand.engine.spec.target import Target
from truehand.model.screen import CELL_ROLES, Node, WindowKind
from truehand.model.windows import window_name
from truehand.observers.controls.fusion import is_field
from truehand.observers.same_picture import same_but_for_caret
from truehand.observers.sight import Look
from truehand.policies.proof import Verdict
from truehand.policies.values import same_value

_OPENS_WITHIN = 2.0
_NO_EDITOR = "If the program edits its cells elsewhere, `double_click` the cell and `type` there."


async def edit_cell(context: StepContext, aimer: Aimer, aim: Aim, target: Target, typed: Typed) -> Verdict:
    name = target.describe()
    typed = replace(typed, text=typed.text.removesuffix("\n")) if not typed.in_data else typed
    if typed.secret or "\n" in typed.text or "\t" in typed.text:
        raise Refusal("cannot_type", f"Only one line of plain text can be typed into {name}.")
    before = await read_field(aim.look, aim.element)
    if before.text == typed.text and not (context.trace.input_sent or context.step.expect):
        return already(f"{name} already holds {typed.quote()}.", before, typed.text)
    if context.sent:
        raise Refusal("interrupted", f"Typing into {name} was interrupted and is not safe to begin again.")
    had_focus = await aim.look.focus(aim.window)
    aim = await aimer.approach(aim)
    hands = context.desk.desktop.input
    await context.send(lambda: hands.click(aim.point, count=2, over=aim.over), on=aim.element)
    keyboard = await _open_editor(context, aim, name, had_focus[-1] if had_focus else None)
    opened = await context.look()
    # The keys that select a field's text would move to another cell if no editor had opened.
    await keyboard.press(*(context.desk.desktop.select_all or ("ctrl", "a")))
    await (keyboard.type(typed.text) if typed.text else keyboard.press("backspace"))
    await come_to_rest(context, opened, aim.window)
    inside = opened.pixels(aim.element.rect.grown(-2))
    editing = await context.look()
    if typed.text and same_but_for_caret(opened.frame, editing.frame, inside):
        raise Refusal("no_focus", f"What was typed did not appear in {name}.", _NO_EDITOR)
    await keyboard.press("enter")

    async def read(look: Look) -> Content:
        if same_but_for_caret(editing.frame, look.frame, look.pixels(aim.element.rect)) or await _editor(
            look, aim
        ):
            return Content(None, "ocr")  # An editor that is still open shows what the program has not taken.
        with suppress(NotYet):
            return await read_field(look, await find_field(context.view(look), target))
        # The cell may be the one by which its row was known.
        renamed = target.row and before.text and same_value(target.row.label or "", before.text)
        return await read_field(look, aim.element) if renamed else Content(None, "ocr")

    finding, content = await read_back(
        context, read, lambda text: same_value(typed.text, text), context.timeout
    )
    done = f"Typed {typed.quote()} into {name}"
    return Verdict.unread(done) if content.text is None else typed_verdict(finding, typed, content, done)


async def _open_editor(context: StepContext, aim: Aim, name: str, had_focus: Node | None) -> Keyboard:
    """A page may make its editor, and tell the tree of it, well after the click has shown."""
    await come_to_rest(context, aim.look, aim.window)
    limit = now() + _OPENS_WITHIN
    while not await _has_editor(look := await context.look(), aim, name, had_focus):
        if look.time >= limit:
            raise Refusal("no_focus", f"A double click opened no editor in {name}.", _NO_EDITOR)
        await context.desk.stream.after(look.snapshot, 0.1)
    return Keyboard(context, look, aim.window, aim.element.rect, None)


async def _has_editor(look: Look, aim: Aim, name: str, had_focus: Node | None) -> bool:
    new = [w for w in look.stack if not aim.look.window(w.id) and w.kind != WindowKind.TOOLTIP]
    if new or not look.window(aim.window.id):
        what = f"opened {window_name(new[0])}" if new else "closed its window"
        raise Refusal("no_focus", f"A double click on {name} {what}, and no editor.", _NO_EDITOR)
    editor, focus = await _editor(look, aim), await look.focus(aim.window)
    # A sheet may give the keyboard to its formula bar, and show the text in the cell as well.
    if focus and not editor and is_field(focus[-1]) and focus[-1].role not in (*CELL_ROLES, "table"):
        editor = None if had_focus is None or had_focus.ref != focus[-1].ref else False
    reacted = look.frame.changes_since(aim.look.frame, look.pixels(aim.element.rect.grown(2)))
    return editor is not False and bool(editor or reacted)


async def _editor(look: Look, aim: Aim) -> bool | None:
    """Whether a field in the cell has the keyboard; None if the tree cannot say."""
    focus = await look.focus(aim.window)
    if not focus:
        return None
    node = focus[-1]
    return node.role not in (*CELL_ROLES, "table") and is_field(node) and node.rect.overlaps(aim.element.rect)
