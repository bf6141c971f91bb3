"""Whether the row, cell or box that was taken has a neighbour which has more of the goal's words."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from truehand.goals.observing import Observation
from truehand.goals.planning.contract import Contract, Part
from truehand.goals.planning.history import History, Taken
from truehand.goals.planning.request import Request
from truehand.goals.words import mentions, terms
from truehand.model.screen import Element
from truehand.model.text import label_key
from truehand.policies import layout

Row = list[Element]
Table = tuple[tuple[str, ...], ...]

_PICKING = ("click", "double_click", "right_click", "select", "check")
_ANY_TEXT = ("cell", "checkbox")
"""They pick a table's row whatever they are called. A button does so if each row has its twin."""


def row_of(taken: Taken) -> list[str]:
    """What stands beside a button that each row has, or in the row of a cell that is clicked."""
    own, others = _picked(taken)
    return _texts(own) if others else []


def rows_beside(taken: Taken) -> list[list[str]]:
    """The other rows in which the same could have been done."""
    return [texts for row in _picked(taken)[1] if (texts := _texts(row))]


def kind_of_pick(taken: Taken) -> tuple[int | None, str]:
    """Equal for the same thing done in two rows."""
    element = _element(taken)
    return taken.client, element.text if element and element.role not in _ANY_TEXT else ""


def picks_a_record(taken: Taken) -> bool:
    """Unlike a day in a calendar, a page in a side bar or a name in a file dialog."""
    (own, others), texts = _picked(taken), row_of(taken)
    if not (others and taken.before) or taken.before.is_file_dialog(taken.window):
        return False
    in_table = len(texts) > 1 and any(each.role == "cell" for each in own)
    return (taken.sends or in_table) and any(map(str.isalpha, "".join(texts)))


def may_go_on(taken: Taken) -> bool:
    """Whether the window has no room for another row under the last."""
    own, others = _picked(taken)
    tops = sorted(row[0].rect.y for row in (own, *others) if row)
    return bool(
        taken.window and len(tops) > 1 and tops[-1] + 2 * (tops[-1] - tops[-2]) > taken.window.rect.bottom
    )


def other_row(request: Request, part: Part, taken: Taken) -> str | None:
    """Why the row that this action picks is not the one that the goal means."""
    own, others = _picked(taken)
    # In "all but the first", the row that is named is the one to be left.
    if set(request.sweeping) & set(part.covers or request.sweeping):
        return None
    rival = _better(request, part, _texts(own), map(_texts, others))
    return rival and f'It is in the row "{", ".join(_texts(own))}", but the goal speaks of "{rival}".'


def other_cell(request: Request, part: Part, taken: Taken, answer: str, history: History) -> str | None:
    """Why what a `read` has found is not what the question is about."""
    seen, element = taken.before, _element(taken)
    if not (seen and element):
        return None
    own, rows = _rows(seen, element)
    others = [row for row in rows if len(row) == len(own) > 1 and _in_line(row, element)]
    headers = _headers(seen, own, others)
    filled = {label_key(label) for each in history.actions for label in each.entered}
    others = [row for row in others if row != headers and label_key(row[0].text) not in filled]
    if rival := _better(request, part, _texts(own), map(_texts, others)):
        return f'"{answer}" is in the row of "{own[0].text}", but the goal speaks of "{rival}".'

    def over(cells: Iterable[Element]) -> list[Element]:
        return [header for cell in cells for header in headers if layout.same_column(header.rect, cell.rect)]

    # A column that tells the row is not the one that is asked for. With none, a named one may only rank them.
    keys = over(cell for cell in own if fit_of(request, part.covers, [cell.text]))
    column = over(cell for cell in own if label_key(cell.text) == label_key(answer))
    rivals = ([header.text] for header in headers if header not in keys)
    if keys and column and (rival := _better(request, part, [column[0].text], rivals)):
        return f'"{answer}" is in the column "{column[0].text}", but the goal speaks of "{rival}".'
    return None


def other_box(contract: Contract, part: Part, history: History) -> str | None:
    """Why the tick box, or the like, that proves a part is not the one that the goal means."""
    if part.state is None or part.check.value:
        return None
    label, planned = part.state.label, {label_key(state.label) for state in contract.states}
    if part.kind == "checked" and contract.request.rules_out(label):
        return f'The goal speaks against "{label}", which is ticked.'
    items = [item for screen in history.screens for item in screen.items]
    places = {(item.window, item.role) for item in items if item.text == label and item.role != "label"}
    others = ([i.text] for i in items if (i.window, i.role) in places and label_key(i.text) not in planned)
    rival = _better(contract.request, part, [label], others if any(role for _, role in places) else ())
    return rival and f'"{label}" was checked, but the goal speaks of "{rival}".'


def tables_in(seen: Observation) -> Iterator[Table]:
    """Runs of lines that have the same number of cells, one under the other."""
    for window in seen.seen.windows:
        texts = [e for e in seen.elements_in(window) if e.text.strip() and "editable" not in e.states]
        run: list[list[Element]] = []
        for row in [*(sorted(row, key=lambda e: e.rect.x) for row in layout.rows_of(texts)), []]:
            last = run[-1] if run else []
            if len(row) != len(last) or not all(map(_under, row, last)):
                if len(run) > 1 and len(last) > 1:
                    yield tuple(tuple(cell.text for cell in each) for each in run)
                run = []
            run.append(row)


def _under(cell: Element, above: Element) -> bool:
    return layout.same_column(cell.rect, above.rect)


def _better(request: Request, part: Part, own: Sequence[str], others: Iterable[Sequence[str]]) -> str | None:
    """One that has all of the goal that `own` has, and more."""
    fit = fit_of(request, part.covers, own)
    for texts in (texts for texts in others if fit < fit_of(request, part.covers, texts)):
        named = [text for text in texts if fit_of(request, part.covers, [text]) - fit]
        if named and not request.rules_out(named[0]):
            return named[0]
    return None


def fit_of(request: Request, covers: Sequence[int], texts: Sequence[str]) -> set[str]:
    """The words and values of these clauses, or of the whole goal, that the texts have."""
    clauses = covers or range(len(request.clauses))
    words = terms(". ".join(request.prose[n] for n in clauses))
    values = {value.text for value in request.values if value.clause in clauses and value.among(texts)}
    return values | {word for word in words if mentions(". ".join(texts), [word])}


def _element(taken: Taken) -> Element | None:
    return taken.before.seen.elements.get(taken.case.action.element) if taken.before else None


def _picked(taken: Taken) -> tuple[Row, list[Row]]:
    element = _element(taken)
    if not (taken.before and element and taken.do in _PICKING):
        return [], []
    own, rows = _rows(taken.before, element)
    twin = None if element.role in _ANY_TEXT and any(e.role == "cell" for e in own) else element.text
    if element.role == "checkbox":  # Neither the box for all rows nor one that is ticked is left to do.
        rows = [r for r in rows if not any(e.role == "columnheader" or "checked" in e.states for e in r)]

    def beside(row: Row) -> Row:
        return [each for each in row if each.text != twin]

    return beside(own), [beside(row) for row in rows if _in_line(row, element, twin)]


def _rows(seen: Observation, element: Element) -> tuple[Row, list[Row]]:
    """Its own, and the others of its window."""
    shown = seen.elements_in(element.window) if element.window else []
    rows = layout.rows_of(each for each in shown if each.text.strip() or each is element)
    own = next((row for row in rows if element in row), [])
    return own, [row for row in rows if row is not own]


def _in_line(row: Row, element: Element, text: str | None = None) -> bool:
    alike = (each for each in row if each.role == element.role and text in (None, each.text))
    return any(layout.same_column(each.rect, element.rect) for each in alike)


def _headers(seen: Observation, own: Row, others: Sequence[Row]) -> Row:
    """Without a tree, the top row is taken for them if it has no figure."""
    _, rows = _rows(seen, own[0]) if own else ([], [])
    above = [row for row in rows if row[0].rect.y < own[0].rect.y]
    named = [row for row in above if any(each.role == "columnheader" for each in row)]
    top = [row for row in others[:1] if row in above and not any(map(layout.is_figure, row))]
    return (named[-1:] or [row for row in top if not row[0].text.endswith((":", "："))] or [[]])[0]


def _texts(row: Row) -> list[str]:
    return list(dict.fromkeys(each.text for each in row if each.text.strip() and each.role != "button"))
