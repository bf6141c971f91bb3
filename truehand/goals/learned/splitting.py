"""Which examples train, and which choose the epoch and the threshold."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Callable, Collection, Sequence

from truehand.goals.learned.examples import Example
from truehand.model.errors import BadInput

FEWEST = 10
"""Right examples, and wrong ones, to train on; also right ones of a verb, to have an opinion on it."""
_VALIDATING = (0.1, 0.35)


def without(examples: Sequence[Example], held_out: Collection[str]) -> list[Example]:
    programs, names = {example.program for example in examples}, {name.casefold() for name in held_out}
    if unknown := sorted(names - programs):
        raise BadInput(
            f'No example is from "{unknown[0]}".', f"The programs are {', '.join(sorted(programs))}."
        )
    return [example for example in examples if example.program not in names]


def split(examples: Sequence[Example], seed: int) -> tuple[list[Example], list[Example]]:
    """By program if that can be done, as new programs are what it will meet. Otherwise by sub-goal."""
    keys: tuple[Callable[[Example], str], ...] = (lambda e: e.program, lambda e: e.case.sub_goal)
    for key in keys:
        sizes = Counter(map(key, examples))
        order = sorted(sizes)
        random.Random(seed).shuffle(order)
        aside: set[str] = set()
        for group in sorted(order, key=sizes.__getitem__) if key is keys[0] else order:
            if sum(sizes[each] for each in {*aside, group}) <= _VALIDATING[1] * len(examples):
                aside.add(group)
        training = [example for example in examples if key(example) not in aside]
        validation = [example for example in examples if key(example) in aside]
        enough = len(validation) >= _VALIDATING[0] * len(examples)
        if enough and _fewer_kind(training) >= FEWEST and _fewer_kind(validation) >= 2:
            return training, validation
    right = sum(example.right for example in examples)
    raise BadInput(
        f"There is too little to learn from: {right} right actions and {len(examples) - right} wrong ones.",
        f"It takes about {2 * FEWEST} of each, for several sub-goals. Run more jobs, and export again.",
    )


def _fewer_kind(examples: Sequence[Example]) -> int:
    return min(sum(e.right and bool(e.reasonable) for e in examples), sum(not e.right for e in examples))
