"""The goals that need no model. A goal is understood whole or not at all."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from truehand.goals.everyday.desk import desk_errand, in_words
from truehand.goals.everyday.errand import Errand, Unclear
from truehand.goals.everyday.files import file_errand
from truehand.goals.everyday.sentence import MARK, Sentence
from truehand.goals.words import deeds_named_by

_JOINT = re.compile(
    r"(?i)(?:\s*(?:[,;.](?=\s)|[,;](?=[^\x00-\x7f])|[，；。\n]|\b(?:and|then|after that|finally)\b|然后"
    r"|接着|并且|并|再|之后|最后))+\s*"
    r"|\s+(?=until\b|so that\b)|(?=直到)"
)
_COURTESY = re.compile(
    r"(?i)^(?:\s|please\b,?|kindly\b|(?:can|could|would|will) you\b|i(?: want| need|'d like| would like)"
    r"(?: you)? to\b"
    r"|help me\b|just\b|first\b|now\b|请你?|麻烦你?|帮我|帮忙|先)+"
)
_ENDING = re.compile(r"(?i)(?:[\s.!?。！？]|,? (?:please|for me|thanks|thank you)\b|，?谢谢|[吧吗])+$")
_NOT_SENDING = re.compile(
    r"(?i),? (?:but |and )?(?:(?:do not|don['’]t) (?:submit|send)|without (?:submitting|sending))"
    r"(?: it| the form)?(?: yet)?$|[，,]?但?是?先?(?:不要|不用|别)(?:提交|发送)$"
)
_NAMED = rf"(?:{MARK}|[A-Z\d][\w.@-]*(?: [A-Z][\w-]*)*)"
_WITHOUT_VERB = {
    "enter": ("type", rf"{_NAMED} (?:in|into) (?:the )?{_NAMED}(?: field| box)?"),
    "fill": ("set", rf"(?:the )?{_NAMED} to {_NAMED}"),
}
"""As in "type Ada into Payee and 12.50 into Amount"."""
_MOST_CLAUSES = 24
_CHECKED_LATER = ("click", "double_click", "right_click", "press", "submit")


@dataclass(frozen=True, slots=True)
class Understanding:
    errands: tuple[Errand, ...] = ()
    """Empty unless they are all that the goal asks for."""
    unclear: str | None = None
    """Words that stood in the way."""

    @property
    def only_files(self) -> bool:
        return bool(self.errands) and all(errand.verb == "archive" for errand in self.errands)


def understand(goal: str, cwd: Path | None) -> Understanding:
    """With a `cwd` it looks at the disk, and so may block."""
    sentence = Sentence.of(goal, cwd)
    text, unsent = _NOT_SENDING.subn("", _ENDING.sub("", sentence.text))
    joints = [
        found.span() for found in _JOINT.finditer(text) if found.start() > 0 and found.end() < len(text)
    ]
    starts, ends = [0, *(end for _, end in joints)], [*(start for start, _ in joints), len(text)]
    unclear: list[str] = []

    @cache
    def errands_from(first: int, previous: str = "") -> tuple[Errand, ...] | None:
        if first == len(starts):
            return ()
        for last in reversed(range(first, len(ends))):
            clause = _COURTESY.sub("", text[starts[first] : ends[last]])
            verb, shape = _WITHOUT_VERB.get(previous, ("", ""))
            clause = (
                f"{verb} {clause}"
                if verb and re.fullmatch(shape, clause) and not deeds_named_by(clause)
                else clause
            )
            errand = _errand(clause, sentence, unclear, first=not first)
            if errand and (rest := errands_from(last + 1, errand.verb)) is not None:
                return (errand, *rest)
        if first:
            unclear.insert(0, sentence.restored(text[starts[first] : ends[first]]))
        return None

    errands = errands_from(0) if len(starts) <= _MOST_CLAUSES else None
    if errands and unsent and any(errand.verb not in ("form", "fill", "enter") for errand in errands):
        return Understanding(unclear=sentence.restored(sentence.text[len(text) :]).strip(" ,，"))
    return Understanding(_joined(errands)) if errands else Understanding(unclear=next(iter(unclear), None))


def _errand(clause: str, sentence: Sentence, unclear: list[str], *, first: bool) -> Errand | None:
    try:
        if errand := file_errand(clause, sentence, first=first):
            return errand
    except Unclear as error:
        unclear.append(str(error))
    try:
        return desk_errand(clause, sentence)
    except Unclear as error:
        unclear.append(str(error))
    return None


def _through_menus(errand: Errand) -> list[Errand]:
    """A click on "File > Save As" is one on each."""
    labels = re.split(r"(?<=\w)\s*(?:-?>|→)\s*(?=\w)", errand.step.get("click", ""))
    steps = [errand.step | {"click": label} for label in labels]
    return [Errand(in_words(step), step) for step in steps] if len(steps) > 1 else [errand]


def _joined(errands: tuple[Errand, ...]) -> tuple[Errand, ...]:
    """What is to be seen after a click is that click's expectation."""
    joined: list[Errand] = []
    for errand in (part for each in errands for part in _through_menus(each)):
        unchecked = joined and joined[-1].verb in _CHECKED_LATER and "expect" not in joined[-1].step
        if errand.verb == "wait" and unchecked:
            step = joined[-1].step | {"expect": errand.step["wait"]}
            joined[-1] = replace(joined[-1], intent=in_words(step), step=step)
        else:
            joined.append(errand)
    return tuple(joined)
