"""What a list of moves came to, in counts and in words."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from truehand.actors.files.faults import PASSED_OVER, WORDS
from truehand.actors.files.names import shown
from truehand.model.moves import Move
from truehand.model.outcome import Json

_LISTED = 100
_LISTED_IN_DRY_RUN = 1000
_DONE = {"move": "moved", "copy": "copied", "trash": "trashed", "discard": "removed"}
_VERBS = {
    "moved": "move",
    "copied": "copy",
    "packed": "pack",
    "trashed": "trash",
    "restored": "restore",
    "removed": "remove",
}


@dataclass(frozen=True, slots=True)
class Report:
    details: Json
    message: str
    done: int
    """Files that were handled, or in a dry run would be."""
    method: str
    """How they were read back."""
    first_failure: str | None
    first_left: str | None


def report(moves: list[Move], ignored: Sequence[tuple[str, str]] = (), *, dry_run: bool = False) -> Report:
    results = [_result(move, dry_run) for move in moves]
    counts = Counter(results)
    done = [move for move, result in zip(moves, results, strict=True) if result in _VERBS]
    failed = [move for move in moves if move.state == "failed"]
    left = [move for move, result in zip(moves, results, strict=True) if result == "left"]
    rank = {"failed": 0, "left": 2 if dry_run else 1}
    limit = _LISTED_IN_DRY_RUN if dry_run else _LISTED
    listed = heapq.nsmallest(limit, range(len(moves)), lambda at: rank.get(results[at], 1 if dry_run else 2))
    details: Json = {
        **{name: counts[name] for name in (*_VERBS, "left", "failed")},
        "duplicate": sum(move.twin is not None and move.undoes is None for move in moves),
        "ignored": len(ignored),
        "bytes": sum(move.stamp.size for move in done),
        "reasons": dict(Counter(_reason(move) for move in (*failed, *left))),
        "files": [_entry(moves[at], results[at]) for at in listed],
        "files_omitted": len(moves) - len(listed),
        "ignored_reasons": dict(Counter(reason for _, reason in ignored)),
        "ignored_files": [{"source": shown(path), "reason": reason} for path, reason in ignored[:limit]],
    }
    copied_before = sum(move.reason == "already_copied" for move in left)
    message = _message(counts, details["duplicate"] - copied_before, left, failed, dry_run)
    if unsorted := Counter(reason for _, reason in ignored if reason != "sorted" and not done):
        message += f" Passed over {_files(unsorted.total())}: {_why(unsorted, PASSED_OVER)}."
    return Report(
        details,
        message,
        len(done),
        "hash" if done and all(move.digest for move in done) else "file",
        next(
            (_reason(move) for move in moves if move.state == "failed" or (move.open and not dry_run)), None
        ),
        _reason(left[0]) if left else None,
    )


def added(reports: Iterable[Json]) -> Json:
    """The counts in several steps' details, together."""
    counts, reasons = Counter[str](), Counter[str]()
    for details in reports:
        counts.update({name: details[name] for name in _VERBS})
        reasons.update(details["reasons"])
    return {name: counts[name] for name in _VERBS} | {"reasons": reasons}


def sum_up(reports: Iterable[Json]) -> str | None:
    """What several steps did together, from their details. None if that was nothing."""
    total = added(reports)
    reasons, counts = total.pop("reasons"), Counter(total)
    if not counts.total():
        return None
    left = f" Left {_files(reasons.total())}: {_why(reasons, WORDS)}." if reasons else ""
    return _message(counts, 0, [], [], dry_run=False) + left


def _why(reasons: Counter[str], words: Mapping[str, str]) -> str:
    return ", ".join(f"{words[reason]} ({count:,})" for reason, count in reasons.most_common())


def _result(move: Move, dry_run: bool) -> str:
    if move.state == "done" or (dry_run and move.open):
        if move.undoes is not None and move.action != "discard":
            return "restored"
        return "packed" if move.packs else _DONE[move.action]
    return "failed" if move.state == "failed" else "left"


def _reason(move: Move) -> str:
    return move.reason or "interrupted"


def _entry(move: Move, result: str) -> Json:
    entry = {"source": shown(move.source), "result": result}
    if result in _VERBS:
        extra = {"target": move.target, "member": move.member}
    else:
        extra = {"reason": _reason(move), "detail": move.detail}
    extra["duplicate_of"] = move.twin if move.undoes is None else None
    return entry | {key: shown(value) for key, value in extra.items() if value}


def _message(
    counts: Counter[str], duplicates: int, left: list[Move], failed: list[Move], dry_run: bool
) -> str:
    parts = [
        f"{verb if dry_run else past} {_files(counts[past])}" for past, verb in _VERBS.items() if counts[past]
    ]
    did = ", ".join(parts) or ("move nothing" if dry_run else "moved nothing")
    sentences = [f"Would {did}." if dry_run else f"{did.capitalize()}."]
    if duplicates:
        sentences.append(f"Found {duplicates:,} duplicate{'s' * (duplicates != 1)}.")
    if left:
        why = _why(Counter(map(_reason, left)), WORDS)
        sentences.append(f"{'Would leave' if dry_run else 'Left'} {_files(len(left))}: {why}.")
    if failed:
        first = failed[0]
        words = WORDS[_reason(first)]
        detail = f" ({first.detail})" if first.detail and first.detail.lower() != words else ""
        others = f" and {len(failed) - 1:,} more" if len(failed) > 1 else ""
        sentences.append(f"Could not move {shown(first.source)}{others}: {words}{detail}.")
    return " ".join(sentences)


def _files(number: int) -> str:
    return f"{number:,} file{'s' * (number != 1)}"
