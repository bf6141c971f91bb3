"""Rates an action before it is taken. The rules always run; a classifier can only lower their rating."""

from __future__ import annotations

from dataclasses import replace

from truehand.goals.verifier.case import Case, Classifier, Rating
from truehand.goals.verifier.rules import DOUBTFUL, by_rules
from truehand.model.errors import TruehandError


async def rate(case: Case, classifier: Classifier | None = None) -> Rating:
    rating = by_rules(case)
    if classifier is None or not rating.confidence:
        return rating
    try:
        opinion = await classifier(case)
    except TruehandError as error:
        return replace(rating, reason=f"{rating.reason} The learned verifier gave no answer: {error.message}")
    said = f"The learned verifier gives {opinion.feasible:.2f} feasible, {opinion.reasonable:.2f} reasonable."
    agrees = opinion.feasible >= 0.5 and opinion.reasonable >= 0.5
    return replace(
        rating,
        confidence=rating.confidence if agrees else min(rating.confidence, DOUBTFUL),
        reason=f"{rating.reason} {said}",
        by="rules+learned",
    )
