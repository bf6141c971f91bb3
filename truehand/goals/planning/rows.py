"""Whether work that went through the rows of a table, in a file or on the screen, has left one out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from truehand.goals.planning import peers, rivals
from truehand.goals.planning.contract import Contract
from truehand.goals.planning.history import History, Taken
from truehand.goals.planning.rivals import Table
from truehand.goals.words import quotes, words_of
from truehand.model.text import label_key
from truehand.policies.values import same_value


class Rows:
    def __init__(self, contract: Contract, history: History) -> None:
        self._contract, self._request, self._history = contract, contract.request, history
        self.used = self.exhausted = False
        """Whether values came from a table; and whether they came from each row that the goal means."""

    def left_out(self, sent: Sequence[Sequence[str]]) -> Iterator[str]:
        """`sent` has the values of each thing that was proven."""
        history, goal = self._history, self._request.text
        own = [text for text in history.typed if not quotes(goal, text)]
        carried = [
            [text for text in texts if any(same_value(each, text) or quotes(text, each) for each in own)]
            for texts in sent
        ]
        tables = {tuple(map(tuple, rows)) for rows in history.documents.values()}
        tables |= {
            table for taken in history.actions if taken.before for table in rivals.tables_in(taken.before)
        }
        for table in sorted(tables):
            taken = [row for row in table if any(_carries(texts, row, table) for texts in carried)]
            if not taken:
                continue
            if len(taken) == 1 and not self._request.sweeping and not self._is_file(table):
                yield from self._beside_one(table, taken[0], carried)
                continue
            self.used = True
            if left := [row for row in self._meant(table, taken) if row not in taken]:
                self.exhausted = False
                yield f'The row "{", ".join(left[0])}" is in nothing that was proven.'
                return
            if cell := self._cell_left_out(table, taken, list(zip(carried, sent, strict=True))):
                self.exhausted = False
                yield f'"{cell}" was not sent with the rest of its row.'
                return
            self.exhausted = True

    def not_carried(self, sendings: Sequence[Taken], proven: Sequence[str]) -> Iterator[str]:
        """A form with room left went without a value that was read, or whose label the goal names."""
        if not any(taken.sends and _may_have_room(taken) for taken in sendings):
            return
        asked, wanted = self._request.in_words(), list(self._history.facts.values())
        for screen in self._history.screens:
            for label, value in pairwise(screen.items):
                texts = {label.role, value.role} <= {"", "label", "cell"} and label.window == value.window
                is_pair = texts and label.text.endswith((":", "：")) and not value.text.endswith((":", "："))
                if is_pair and words_of(label.text) and quotes(asked, label.text.rstrip(":：")):
                    wanted.append(value.text)
        for text in (text for text in wanted if text.strip() and not _has(proven, text)):
            yield f'The form was sent without "{text}".'

    def _beside_one(
        self, table: Table, own: tuple[str, ...], carried: Sequence[Sequence[str]]
    ) -> Iterator[str]:
        """One value beside its label is no record, so there only a line that fits the goal better counts."""
        request, like = self._request, self._meant(table, [own])
        if len(own) <= 2 and not any(all(_has(texts, cell) for cell in own) for texts in carried):
            like = [row for row in like if rivals.fit_of(request, (), own) < rivals.fit_of(request, (), row)]
        for row in list(peers.passed_over(self._contract, self._history, [own], like))[:1]:
            yield f'The row "{", ".join(row)}" is in nothing that was proven.'

    def _cell_left_out(
        self,
        table: Table,
        taken: Sequence[tuple[str, ...]],
        sent: Sequence[tuple[Sequence[str], Sequence[str]]],
    ) -> str | None:
        """A column is needed if any row's value came from it, or if the form has a field of its name."""
        forms = {row: [pair for pair in sent if _carries(pair[0], row, table)] for row in taken}
        needed = {
            n for row in taken for own, _ in forms[row] for n, cell in enumerate(row) if _has(own, cell)
        }
        fields = {
            label_key(e.label) for t in self._history.inputs if t.sends for e in t.form if e.kind == "field"
        }
        needed |= {n for n, header in enumerate(table[0]) if header.strip() and label_key(header) in fields}
        for row in taken:
            cells = [cell for n, cell in enumerate(row) if n in needed and cell.strip()]
            if left := min(([c for c in cells if not _has(texts, c)] for _, texts in forms[row]), key=len):
                return left[0]
        return None

    def _is_file(self, table: Table) -> bool:
        is_list = len(table[0]) > 1 and not table[0][0].endswith((":", "："))
        return is_list and any(tuple(map(tuple, rows)) == table for rows in self._history.documents.values())

    def _meant(self, table: Table, taken: Sequence[tuple[str, ...]]) -> list[tuple[str, ...]]:
        """Those that the goal singles out by a cell, such as "unpaid"; else all that look like the taken."""
        goal = self._request.text
        like = [row for row in table if any(_shape(row) == _shape(each) for each in taken)]
        like = [row for row in like if row is not table[0] or row in taken or any(map(_has_digit, row))]
        like = [
            row for row in like if row in taken or label_key(row[0]) not in ("total", "sum", "合计", "总计")
        ]
        keys = [
            {cell for cell in row if words_of(cell) and quotes(goal, cell.rstrip(":："))} for row in taken
        ]
        if all(keys):
            return [row for row in like if any(key <= set(row) for key in keys)]
        # A row of a form, such as "Total: 5" above "Tax: 1", is no record among others.
        return [] if all(row[0].endswith((":", "：")) for row in taken) else like


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def _shape(row: Sequence[str]) -> tuple[bool, ...]:
    return tuple(map(_has_digit, row))


def _may_have_room(taken: Taken) -> bool:
    """With no tree, only the fields that were typed into are known."""
    pane, fields = taken.case.pane, [entry for entry in taken.form if entry.kind == "field"]
    listed = any("editable" in i.states for i in taken.case.scene.items if pane and i.window == pane.id)
    return any(not entry.value.strip() for entry in fields) or bool(fields and not listed)


def _has(texts: Sequence[str], cell: str) -> bool:
    return bool(cell.strip()) and any(same_value(text, cell) or quotes(text, cell) for text in texts)


def _carries(texts: Sequence[str], row: Sequence[str], table: Table) -> bool:
    """Whether the values have more of this row than of any other, apart from rows that they have as well."""

    def cells(of: Sequence[str]) -> set[str]:
        return {cell for cell in of if _has(texts, cell)}

    own = cells(row)
    return bool(own) and not any(own < cells(other) for other in table)
