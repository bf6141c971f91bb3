"""Whether the goal singles out the rows or files that were taken from those beside them that were not."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from truehand.goals.planning import leftovers, rivals, unaccounted
from truehand.goals.planning.contract import Contract, filled
from truehand.goals.planning.history import History, Taken
from truehand.goals.words import mentions, quotes, shares, terms

Texts = Sequence[str]


def passed_over(
    contract: Contract, history: History, taken: Sequence[Texts], others: Iterable[Texts]
) -> Iterator[Texts]:
    """Those that fit the goal as well as one that was taken, or that other words of it name."""
    request = contract.request
    said = [*unaccounted.done(contract, history), *(text for texts in taken for text in texts)]
    said += unaccounted.first_word(request.prose[0])
    left, fits = leftovers.unmatched(request, said), [rivals.fit_of(request, (), texts) for texts in taken]
    # Words such as "oldest" can pick out one, but not if the others have them too.
    picking = [
        part.picked_by for part in contract.parts if part.picked_by and quotes(request.text, part.picked_by)
    ]
    picking = picking if len(taken) == 1 and not request.sweeping else []
    for other in (other for other in others if other not in taken):
        fit, line = rivals.fit_of(request, (), other), ". ".join(other)
        if any(request.rules_out(text) and not shares(". ".join(said), text) for text in other):
            continue
        named = any(unaccounted.is_named(request, text, said) for text in other) or any(
            all(mentions(line, [word]) for word in terms(stretch)) for stretch in left
        )
        # "Tess" is enough for the row of Tess Oduya.
        named = named or mentions(
            ". ".join(left), (w for text in other for w in unaccounted.first_word(text))
        )
        picked = any(not shares(line, words) for words in picking)
        if named or (any(each <= fit for each in fits) and not picked):
            yield other


def rows_left(contract: Contract, history: History, picks: Sequence[Taken]) -> list[Texts]:
    """Of the tables in which these actions pressed a row's button, or chose a row."""
    left: list[Texts] = []
    for kind in dict.fromkeys(map(rivals.kind_of_pick, picks)):
        alike, others = [pick for pick in picks if rivals.kind_of_pick(pick) == kind], list[Texts]()
        taken = [rivals.row_of(pick) for pick in alike]
        for pick in alike:  # A row may show something else once it has been dealt with.
            known = {row[0] for row in (*others, *(taken if others else ()))}
            others += [row for row in rivals.rows_beside(pick) if row[0] not in known]
        left += passed_over(contract, history, taken, others)
    return left


def picks_of(history: History) -> list[Taken]:
    return [each for each in history.inputs if each.went_well and rivals.picks_a_record(each)]


def rows_left_out(contract: Contract, history: History) -> Iterator[str]:
    picks = picks_of(history)
    for row in rows_left(contract, history, picks)[:1]:
        yield f'The goal fits the row "{", ".join(row)}" too, and nothing was done with it.'
    fits = {frozenset(rivals.fit_of(contract.request, (), rivals.row_of(pick))) for pick in picks}
    if picks and (contract.request.sweeping or len(fits) < len(picks)) and rivals.may_go_on(picks[-1]):
        yield "The rows may go on below the window's edge."


def files_left_out(contract: Contract, history: History, taken: Taken) -> Iterator[str]:
    """Of the folders from which a file was attached. One that a later part attaches is not left out."""
    added = [filled(state.check, history.facts) for state in contract.states if state.check.kind == "added"]
    forms = (entry for each in (*history.inputs, taken) if each.sends for entry in each.form)
    names = {Path(c.target).name for c in added} | {entry.value for entry in forms if entry.kind == "file"}
    for files in history.folders.values():
        stems = {name: [Path(name).stem.replace("_", " "), name] for name in files}
        chosen = [texts for name, texts in stems.items() if name in names]
        for _, name in list(passed_over(contract, history, chosen, stems.values()) if chosen else ())[:1]:
            yield f'The goal fits "{name}" too, which is not attached.'


def went_through_all(contract: Contract, history: History, clause: int) -> bool:
    """Whether this clause's "all" is about rows or files, whose like are held against the goal here."""
    request = contract.request
    paths = (request.path(v.text) for v in request.values if v.kind == "file" and v.clause == clause)
    picks = [pick for pick in picks_of(history) if pick.sends or pick.do == "check"]
    texts = ". ".join(text for pick in picks for text in (pick.label, *rivals.row_of(pick)))
    return (
        any(path in history.folders for path in paths)
        or len(picks) > 1
        or shares(texts, request.prose[clause])
    )
