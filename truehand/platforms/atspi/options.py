"""What a closed drop-down list offers. Its items do not show, so they are in no listing."""

from __future__ import annotations

from truehand.platforms.atspi import vocabulary as words
from truehand.platforms.atspi.program import Program, each

_MOST, _DEEPEST = 300, 3
_ITEMS = ("menuitem", "listitem", "cell")


async def options_of(program: Program, path: str, depth: int = _DEEPEST) -> list[str]:
    """They hang under the list's popup, and perhaps under a group in that."""
    if words.ROLES.get(await program.role(path)) in _ITEMS:
        return [name] if (name := (await program.own_name(path)).strip()) else []
    if not depth or await program.child_count(path) > _MOST:
        return []
    below = await each(options_of(program, child, depth - 1) for child in await program.children(path))
    return [name for names in below for name in names]
