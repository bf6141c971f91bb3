"""The plainest target that finds one element: its name, narrowed only as far as its twins make it need."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from truehand.engine.locate.choose import find_one
from truehand.engine.locate.containers import HOLDERS
from truehand.engine.locate.describe.cells import cell_of
from truehand.engine.locate.describe.landmarks import LONGEST_LABEL, Landmarks
from truehand.engine.locate.describe.trial import Finder, Written, finds, shortest
from truehand.engine.locate.fields import find_field
from truehand.engine.screen.view import View
from truehand.model.outcome import Json
from truehand.model.screen import Element, WindowKind
from truehand.observers.controls.fusion import is_control, is_field
from truehand.policies import layout
from truehand.policies.steady_text import is_wordy, steady_part, tidy
from truehand.policies.window_names import TITLE_PARTS, UNSAVED_MARKS

_MOST_IN_ROW, _MOST_TITLES, _MOST_LANDMARKS, _MOST_TWINS = 3, 6, 8, 50


def _any_text(_: str) -> bool:
    return True


async def target_for(
    view: View,
    element: Element,
    others: Sequence[Element],
    *,
    names: Sequence[Json] | None = None,
    find: Finder | None = None,
    fits: Callable[[str], bool] = _any_text,
) -> Written | None:
    """`others` are what may serve as landmarks, and no text that `fits` objects to is used.

    Unless `find` is given, a field's target is what `into` takes. `names` replace the element's own.
    """
    field = bool(element.node and is_field(element.node) and element.source == "accessibility")
    find, others = find or (find_field if field else find_one), [e for e in others if fits(e.text)]
    if names is None:
        names = names_of(element, fits)
        is_value = not names or (len(element.text) > 1 and layout.is_figure(element))
        if (is_value or (field and not element.text)) and (
            cell := await cell_of(view, element, others, find)
        ):
            return cell
    window = _window_name(view, element)
    places: list[Json] = [{}, {"window": window}] if window and fits(window) else [{}]
    for narrowing in _narrowings(view, element, others, fits, rows=find is not find_field):
        # An index counts within one window, or any other window could shift it.
        for place in places[-1:] if "index" in narrowing else places:
            for name in names:
                if not name.keys() & narrowing and await finds(view, name | narrowing | place, element, find):
                    return shortest(name | narrowing | place)
    return None


def names_of(element: Element, fits: Callable[[str], bool] = _any_text) -> list[Json]:
    """What it may be called, best first."""
    node, text = element.node, tidy(element.text)
    names: list[Json] = []
    if text and fits(text) and not (node and is_field(node) and node.name == node.value):
        steady = steady_part(text)
        # The count in "Inbox (3)" will change, and a long line is more easily misread.
        counted = text.endswith((")", "）")) and text[-2:-1].isdigit() and is_wordy(steady)
        part = steady if counted else text[:LONGEST_LABEL].rpartition(" ")[0] * (len(text) > LONGEST_LABEL)
        names += [*([{"contains": part}] if part else []), {"text": text}]
    if node and node.name.strip() and node.name != node.value and fits(node.name):
        names.append({"role": node.role, "name": tidy(node.name)})
    elif element.role and not names and (node is None or is_control(node)):
        names.append({"role": element.role})
    return names


def _window_name(view: View, element: Element) -> str | None:
    """A scope that has a name already can be narrowed only to one of its dialogs."""
    window = element.window
    if window is None or window.kind == WindowKind.MENU:
        return None
    if window.parent is not None and window.title.strip():
        return TITLE_PARTS.split(window.title)[0].strip(UNSAVED_MARKS) or window.title
    return None if view.scope.name else next(filter(str.strip, (window.title, window.app)), None)


def _narrowings(
    view: View, element: Element, others: Sequence[Element], fits: Callable[[str], bool], *, rows: bool
) -> Iterator[Json]:
    """With `rows`, twins are more likely in rows than in groups, as buttons are and fields are not."""
    yield {}
    landmarks = Landmarks(element, others)
    keys = landmarks.row_keys() if rows else landmarks.that_it_is("right_of")
    in_row: list[Json] = [{"row": key.text} for key in keys[:1] if rows]
    in_row += [{"right_of": key.text} for key in keys[:_MOST_IN_ROW]]
    groups: list[Json] = [{"within": title} for title in _titles(view, element, landmarks) if fits(title)]
    yield from (*in_row, *groups) if rows else (*groups, *in_row)
    yield from ({"left_of": text.text} for text in landmarks.that_it_is("left_of")[:_MOST_IN_ROW])
    yield from ({"below": text.text} for text in landmarks.that_it_is("below")[:_MOST_LANDMARKS])
    yield from ({"near": text.text} for text in landmarks.all[:_MOST_LANDMARKS])
    yield from ({"index": index} for index in range(_MOST_TWINS))


def _titles(view: View, element: Element, landmarks: Landmarks) -> list[str]:
    """The names of the groups that the tree has round it, innermost first, and then the texts over it."""
    nodes, rect = view.look.known_nodes(element.window) if element.window else None, element.rect
    holders = [n for n in nodes or () if n.role in HOLDERS - {"row"} and n.rect.contains(rect.center)]
    listed = [tidy(node.name) for node in sorted(holders, key=lambda node: node.rect.area)]
    over = [text.text for text in landmarks.all if text.rect.bottom <= rect.y and text.rect.x < rect.right]
    return [title for title in dict.fromkeys([*listed, *over]) if 0 < len(title) <= LONGEST_LABEL][
        :_MOST_TITLES
    ]
