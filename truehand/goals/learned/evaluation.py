"""How many actions would run unasked: by the rules, by the classifier, and by both as a goal uses them."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from truehand.goals.learned.examples import Example
from truehand.goals.learned.question import NoOpinion, Question, question_of
from truehand.goals.verifier import rate
from truehand.goals.verifier.case import THRESHOLD, Case, Opinion
from truehand.goals.verifier.rules import by_rules
from truehand.model.outcome import Json

Judge = Callable[[Question], Opinion]


@dataclass(frozen=True, slots=True)
class _Result:
    example: Example
    rules: float
    both: float
    score: float | None
    """The lower of the classifier's two; None if it has no opinion."""
    blind: float | None
    """The same without the sub-goal. What this still gets right is a shortcut."""


async def evaluate(examples: Sequence[Example], judge: Judge) -> Json:
    async def classifier(case: Case) -> Opinion:
        return judge(question_of(case))

    def score(question: Question) -> float | None:
        try:
            opinion = judge(question)
        except NoOpinion:
            return None
        return min(opinion.feasible, opinion.reasonable)

    results = []
    for example in examples:
        question, both = question_of(example.case), await rate(example.case, classifier)
        scores = score(question), score(replace(question, sub_goal=""))
        results.append(_Result(example, by_rules(example.case).confidence, both.confidence, *scores))
    rights = [result for result in results if result.example.right]
    return {
        **_summary(results),
        "no_opinion": sum(result.score is None for result in results),
        "sources": {
            source: {**_passing(group), "auc": _areas([*rights, *(r for r in group if not r.example.right)])}
            for source, group in _grouped(results, lambda example: example.source)
        },
        "programs": {name: _summary(group) for name, group in _grouped(results, lambda e: e.program)},
        "sub_goals": {name: _summary(group) for name, group in _grouped(results, _script)},
    }


def _script(example: Example) -> str:
    return "chinese" if any("\u3400" <= each <= "\u9fff" for each in example.case.sub_goal) else "other"


def _grouped(results: Sequence[_Result], key: Callable[[Example], str]) -> list[tuple[str, list[_Result]]]:
    groups = defaultdict(list)
    for result in results:
        groups[key(result.example)].append(result)
    return sorted(groups.items())


def _summary(results: Sequence[_Result]) -> Json:
    return {
        "right": _passing([result for result in results if result.example.right]),
        "wrong": _passing([result for result in results if not result.example.right]),
        "auc": _areas(results),
    }


def _passing(results: Sequence[_Result]) -> Json:
    return {
        "examples": len(results),
        "rules": sum(result.rules > THRESHOLD for result in results),
        "classifier": sum(result.score is None or result.score >= 0.5 for result in results),
        "both": sum(result.both > THRESHOLD for result in results),
    }


def _areas(results: Sequence[_Result]) -> Json:
    judged = [result for result in results if result.score is not None]
    return {
        name: area_under_curve([(getattr(result, field), result.example.right) for result in judged])
        for name, field in (("rules", "rules"), ("classifier", "score"), ("blind", "blind"))
    }


def area_under_curve(scored: Sequence[tuple[float, bool]]) -> float | None:
    """The chance that a right action scores above a wrong one; a tie counts half."""
    rights = [score for score, right in scored if right]
    wrongs = sorted(score for score, right in scored if not right)
    wins = sum(bisect_left(wrongs, score) + bisect_right(wrongs, score) for score in rights) / 2
    return round(wins / len(rights) / len(wrongs), 3) if rights and wrongs else None
