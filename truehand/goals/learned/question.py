"""What the classifier is asked: words only.

Roles and states are for the rules. Examples that were read from pictures have none, so a classifier
that saw them would learn where an example came from.
"""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass

from truehand.goals.verifier.case import Case
from truehand.model.errors import TruehandError

DEADLINE = 10.0
"""Seconds for an answer, after which the rules stand alone."""
MOST_TEXTS, LONGEST_TEXT = 200, 300
_DECORATION = re.compile(r"\s*\(&?[A-Za-z0-9]\)|[.:\s]+$")


class NoOpinion(TruehandError):
    """The classifier works, and has not learnt about this kind of action."""


@dataclass(frozen=True, slots=True)
class Move:
    do: str
    target: str = ""
    text: str = ""


@dataclass(frozen=True, slots=True)
class Question:
    sub_goal: str
    state: tuple[str, ...]
    """The texts on the screen."""
    action: Move


def question_of(case: Case) -> Question:
    action, item, pane = case.action, case.item, case.pane
    items = sorted(case.scene.items, key=lambda each: (each != item, not pane or each.window != pane.id))
    texts = [*(each.title for each in case.scene.windows)]
    texts += [text for each in items for text in (each.text, each.value) if text]
    named = case.scene.pane(action.element)
    target = item.text if item else named.title if named else action.element
    return tidied(Question(case.sub_goal, tuple(texts), Move(action.do, target, action.text)))


def tidied(question: Question) -> Question:
    """Of a bounded size, and without mnemonics and ellipses."""
    state = tuple(dict.fromkeys(filter(None, map(bare, question.state))))[:MOST_TEXTS]
    action = question.action
    return Question(bare(question.sub_goal), state, Move(action.do, bare(action.target), bare(action.text)))


def bare(text: str) -> str:
    whole = unicodedata.normalize("NFKC", text[:LONGEST_TEXT].encode(errors="replace").decode())
    return _DECORATION.sub("", " ".join(whole.split())) or whole.strip()
