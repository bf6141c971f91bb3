"""Gets the right window in front, and finds the one that keys should go to."""

from __future__ import annotations

from truehand.engine.guards import permission
from truehand.engine.locate.choose import Missing
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet, Refusal
from truehand.engine.screen import unlisted
from truehand.engine.screen.view import View, several_windows
from truehand.model.screen import Window, WindowKind
from truehand.model.text import plain
from truehand.model.windows import covers_of, modal_over, real_id, window_name
from truehand.observers.sight import Look
from truehand.policies.proof import Finding, at_once
from truehand.policies.window_names import Fit, fit

_RAISE_TAKES = 0.3
_MANAGED = (WindowKind.NORMAL, WindowKind.DIALOG)


async def activate(context: StepContext, look: Look, window: Window) -> None:
    """Raises `NotYet`, unless asking has already been tried and did not help."""
    windows, window_id = context.desk.desktop.windows, real_id(window)
    attempt = (window.id, tuple(each.id for each in look.stack), window.focused, context.trace.preempted)
    if windows is None or window_id is None or context.dry_run or attempt in context.raised:
        return
    permission.check_hours(context)
    permission.check_place(context, look, window)
    if await context.make_way(look):
        raise NotYet("preempted", "A popup was dismissed.", passing=True)
    context.raised.add(attempt)
    await context.send(lambda: windows.activate(window_id), counts=False)
    await context.desk.stream.after(look.snapshot, _RAISE_TAKES)
    raise NotYet("covered", f"Brought {window_name(window)} to the front.", passing=True)


async def bring_forward(context: StepContext, look: Look, window: Window, view: View | None = None) -> None:
    """Only past other programs' windows: raising it over its own dialog would hide a question."""
    covers = [c for c in covers_of(look.stack, window) if c.kind in _MANAGED and c.client != window.client]
    peers = [
        cover
        for cover in covers_of(look.stack, window)
        if cover.kind == WindowKind.NORMAL and cover not in (view or context.view(look)).windows
    ]
    if window.kind in _MANAGED and (covers or peers or not window.visible):
        await activate(context, look, window)


async def reveal(context: StepContext, look: Look, why: NotYet | None = None) -> None:
    """The target may be in a part of the job's window, or of its own, that cannot be seen."""
    view = context.view(look).named(why.window if isinstance(why, Missing) else None)
    if (view.scope.name or context.run.is_rule) and not view.scope.rivals(look.stack):
        members = [window for window in view.windows if window.kind in _MANAGED]
        if members:
            await bring_forward(context, look, members[0], view)


def named_window(context: StepContext, look: Look, name: str) -> Window:
    """The one window that a name means."""
    if look.snapshot.windows is None:
        raise Refusal("window_not_found", "This desktop cannot list its windows.", "Click in it instead.")
    view = context.view(look).named(name)
    view.check_one_program()
    heads = [window for window in view.scope.heads(look.stack) if window.kind in _MANAGED]
    if not heads:
        raise NotYet("window_not_found", f'No window is named "{name}".', "Start the program first.")
    exact = [window for window in heads if fit(name, window) == Fit.TITLE]
    main = [window for window in heads if window.parent is None and window.kind == WindowKind.NORMAL]
    chosen = [window for window in exact or main if window.id in view.scope.known.chosen]
    for narrowed in (heads, exact, main, chosen):
        if len(narrowed) == 1:
            return narrowed[0]
    raise several_windows(name, heads)


async def keyboard_window(context: StepContext, look: Look) -> Window:
    """The window of the step's scope that has the focus, after giving it the focus if need be."""
    focused, run = look.focused(), context.run
    if await context.make_way(look):
        raise NotYet("preempted", "A popup was dismissed.", passing=True)
    context.view(look).check_one_program()
    members = context.view(look).windows
    if look.snapshot.windows is None and context.scope.name:
        await _check_clicked_in(context, look)
    if context.scope.name is None and not run.is_rule:
        wanted = _continuing(context, look) or focused or look.stack[-1]
    elif focused and focused in members and focused.kind != WindowKind.SPLASH:
        wanted = focused
    else:
        last = look.window(run.acted_on[0].id) if run.acted_on else None
        named = last if last in members else members[0] if run.is_rule and members else None
        wanted = named or named_window(context, look, context.scope.name or "")
    wanted = modal_over(look.stack, wanted) or wanted
    permission.check_place(context, look, wanted)
    if _uninvited(context, wanted):
        message = f"{window_name(wanted)} has opened by itself and would take the keys."
        raise NotYet("covered", message, "Add a popup rule for it, or `wait` for it first.", blocker=wanted)
    if wanted != focused and real_id(wanted) is not None and not context.dry_run:
        await activate(context, look, wanted)
        thief = f"; {window_name(focused)} has it" if focused else ""
        raise NotYet("no_focus", f"{window_name(wanted)} does not get the focus{thief}.", blocker=focused)
    return wanted


async def _check_clicked_in(context: StepContext, look: Look) -> None:
    """With no window list, the only sign that a window has the focus is that the job clicked in it."""
    if unseen := await unlisted.unseen_window(context.view(look)):
        raise unseen
    if context.scope.known.acted_in != context.scope.name and not context.dry_run:
        raise Refusal(
            "no_focus",
            f'This desktop cannot list its windows, so "{context.scope.name}" may not have the focus.',
            "Click in it first, or leave out `window` to send the keys wherever the focus is.",
        )


def _continuing(context: StepContext, look: Look) -> Window | None:
    """With no window named, keys go on to the program last acted on, not to whatever stole the focus."""
    if context.run.acted_on is None:
        return None
    acted, focused = context.run.acted_on[0], look.focused()
    if focused and (
        focused.client == acted.client
        or any(e.window and e.window.id == focused.id for e in context.run.expected)
    ):
        return focused
    own = [w for w in look.stack if w.client == acted.client and w.visible and w.kind in _MANAGED]
    return own[0] if own and acted.kind not in (WindowKind.DESKTOP, WindowKind.DOCK) else None


def _uninvited(context: StepContext, window: Window) -> bool:
    """A dialog that the job neither opened, waited for nor named must not get Enter by accident."""
    run, known = context.run, context.scope.known
    if run.is_rule or window.parent is None or context.scope.name is None:
        return False
    awaited = any(element.window and element.window.id == window.id for element in run.expected)
    named = plain(context.scope.name) in plain(window.title) and context.step.window
    return not (awaited or named or window.id in known.opened or window.id in (known.at_start or ()))


async def give_focus(context: StepContext, window: Window) -> Finding:
    """Returns once the window, or its modal dialog, is seen to have the focus."""

    async def attempt(look: Look) -> Finding:
        current = look.window(window.id)
        if current is None:
            raise Refusal("window_not_found", f"{window_name(window)} has closed.")
        permission.check_place(context, look, current)
        wanted = modal_over(look.stack, current) or current
        if not (wanted.focused and wanted.visible):
            await permission.clear_effect(context, look, f"focus {window_name(window)}", None)
            await activate(context, look, wanted)
            raise NotYet("no_focus", f"{window_name(window)} does not get the focus.", blocker=look.focused())
        context.acted_in(current, look)
        return at_once(wanted.focused)

    return await context.prepare(attempt)
