"""Which stretch of a table lies under which header."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby, pairwise

from truehand.observers.tables.linework import Span, joined, overlap


def columns_of(
    table: Span, dividers: Sequence[Span], headers: Sequence[Span], ink: Sequence[Span], unit: int
) -> list[Span]:
    """Dividers decide. Between two of them, or with none, the gutters in the body's `ink` do."""
    edges = [(table[0], table[0]), *dividers, (table[1], table[1])]
    sections = [(left[1], right[0]) for left, right in pairwise(edges) if right[0] - left[1] >= unit]
    found = []
    for section in sections:
        own = [header for header in headers if overlap(header, section)]
        if len(own) <= 1:
            found.append(section)
        else:
            found += _by_gutters(section, own, [span for span in ink if overlap(span, section)], unit)
    return found


def _by_gutters(section: Span, headers: Sequence[Span], ink: Sequence[Span], unit: int) -> list[Span]:
    """Each is only as wide as its header and its values, since the gutter may belong to either side."""
    groups = _groups(headers, ink, unit)

    def kind(group: Span) -> str:
        headed, filled = (any(overlap(group, span) for span in some) for some in (headers, ink))
        return "both" if headed and filled else "header" if headed else "values"

    # A sign may stand at the far side of its number's cell, as it does in accounts.
    for index in range(len(groups) - 2, 0, -1):
        start, end = groups[index]
        between = kind(groups[index - 1]) == kind(groups[index + 1]) == "both"
        if between and kind(groups[index]) == "values" and end - start <= 2 * unit:
            groups[index : index + 2] = [(start, groups[index + 1][1])]
    found: list[Span] = []
    # A header may stand to one side of its values, as over numbers that are set to the right.
    for whole, each in groupby(groups, key=lambda group: kind(group) == "both"):
        run = list(each)
        kinds = [kind(group) for group in run]
        if whole or len(set(kinds)) == 1:
            found += run
        elif len(run) % 2 == 0 and all(kinds[n] != kinds[n + 1] for n in range(0, len(run), 2)):
            found += [(first[0], second[1]) for first, second in zip(run[::2], run[1::2], strict=True)]
    limits = [section[0], *((left[1] + right[0]) // 2 for left, right in pairwise(found)), section[1]]
    return [
        (max(low, start - unit // 2), min(high, end + unit // 2))
        for (start, end), (low, high) in zip(found, pairwise(limits), strict=False)
    ]


def _groups(headers: Sequence[Span], ink: Sequence[Span], unit: int) -> list[Span]:
    """Words that lie close are one value, but never at the cost of joining two headers."""
    groups = joined([*headers, *ink], 0)

    def has(index: int, some: Sequence[Span]) -> bool:
        return 0 <= index < len(groups) and any(overlap(groups[index], span) for span in some)

    def is_claimed(index: int, other: int) -> bool:
        """Values with no header, beside a header with no values."""
        return not has(index, headers) and has(other, headers) and not has(other, ink)

    while True:
        gaps = [
            (right[0] - left[1], index)
            for index, (left, right) in enumerate(pairwise(groups))
            if right[0] - left[1] < unit
            and sum(overlap((left[0], right[1]), h) for h in headers) <= 1
            and has(index, ink)
            and has(index + 1, ink)
            and not (
                right[0] - left[1] > 0.4 * unit
                and (
                    (has(index + 1, headers) and is_claimed(index, index - 1))
                    or (has(index, headers) and is_claimed(index + 1, index + 2))
                )
            )
        ]
        if not gaps:
            return [group for group in groups if sum(overlap(group, header) for header in headers) <= 1]
        index = min(gaps)[1]
        groups[index : index + 2] = [(groups[index][0], groups[index + 1][1])]
