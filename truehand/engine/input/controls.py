"""Sets whatever kind of control a label names."""

from __future__ import annotations

from truehand.engine.input.drop_down import pick
from truehand.engine.input.text import Typed
from truehand.engine.input.tick_box import tick
from truehand.engine.locate.fields import find_field
from truehand.engine.locate.match import find_all, only_controls
from truehand.engine.locate.states import tick_state
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet
from truehand.engine.spec.target import Target
from truehand.model.text import plain
from truehand.policies.proof import Verdict

_YES_AND_NO = {
    **dict.fromkeys(("yes", "y", "true", "on", "1", "x", "是"), True),
    **dict.fromkeys(("no", "n", "false", "off", "0", "", "否"), False),
}


async def set_control(context: StepContext, label: Target, typed: Typed) -> Verdict | None:
    """For `fill`: None if the label names neither a tick box nor a drop-down list."""
    view = context.view(await context.look())
    try:
        named = only_controls(await find_all(view, label))
        wanted = _YES_AND_NO.get(plain(typed.text))
        if (
            len(named) == 1
            and wanted is not None
            and await tick_state(view.look, named[0], named[0].node) is not None
        ):
            return await tick(context, label, wanted)
        node = (await find_field(view, label)).node
    except NotYet:
        return None
    if node and node.role == "combobox" and "editable" not in node.states:
        return await pick(context, Target(text=typed.text), label)
    return None
