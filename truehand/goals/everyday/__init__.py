"""The goals that need no model. A goal is understood whole or not at all."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from truehand.goals.everyday.desktop import desktop_task, in_words
from truehand.goals.everyday.files import file_task
from truehand.goals.everyday.naming import naming_task
from truehand.goals.everyday.sentence import MARK, Sentence
from truehand.goals.everyday.task import Task, Unclear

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
_COMMAND = re.compile(r"(?i)(?:save|send|submit|book|pay|delete|remove|print|sign|log|close)\b")
"""Written with a capital, these would pass for such a value."""
_MOST_CLAUSES = 24
_CHECKED_LATER = ("click", "double_click", "right_click", "press", "submit")


@dataclass(frozen=True, slots=True)
class Understanding:
    tasks: tuple[Task, ...] = ()
    """Empty unless they are all that the goal asks for."""
    unclear: str | None = None
    """Words that stood in the way."""

    @property
    def only_files(self) -> bool:
        return bool(self.tasks) and all(task.verb == "archive" for task in self.tasks)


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
    def tasks_from(first: int, previous: str = "") -> tuple[Task, ...] | None:
        if first == len(starts):
            return ()
        for last in reversed(range(first, len(ends))):
            clause = _COURTESY.sub("", text[starts[first] : ends[last]])
            verb, shape = _WITHOUT_VERB.get(previous, ("", ""))
            if verb and re.fullmatch(shape, clause) and not _COMMAND.match(clause):
                clause = f"{verb} {clause}"
            task = _task(clause, sentence, unclear, first=not first)
            if task and (rest := tasks_from(last + 1, task.verb)) is not None:
                return (task, *rest)
        if first:
            unclear.insert(0, sentence.restored(text[starts[first] : ends[first]]))
        return None

    tasks = tasks_from(0) if len(starts) <= _MOST_CLAUSES else None
    if tasks and unsent and any(task.verb not in ("form", "fill", "enter") for task in tasks):
        return Understanding(unclear=sentence.restored(sentence.text[len(text) :]).strip(" ,，"))
    return Understanding(_joined(tasks)) if tasks else Understanding(unclear=next(iter(unclear), None))


def _task(clause: str, sentence: Sentence, unclear: list[str], *, first: bool) -> Task | None:
    try:
        if task := naming_task(clause, sentence):
            return task
    except Unclear as error:
        unclear.append(str(error))
    try:
        if task := file_task(clause, sentence, first=first):
            return task
    except Unclear as error:
        unclear.append(str(error))
    try:
        return desktop_task(clause, sentence)
    except Unclear as error:
        unclear.append(str(error))
    return None


def _through_menus(task: Task) -> list[Task]:
    """A click on "File > Save As" is one on each."""
    labels = re.split(r"(?<=\w)\s*(?:-?>|→)\s*(?=\w)", task.step.get("click", ""))
    steps = [task.step | {"click": label} for label in labels]
    return [Task(in_words(step), step) for step in steps] if len(steps) > 1 else [task]


def _joined(tasks: tuple[Task, ...]) -> tuple[Task, ...]:
    """What is to be seen after a click is that click's expectation."""
    joined: list[Task] = []
    for task in (part for each in tasks for part in _through_menus(each)):
        unchecked = joined and joined[-1].verb in _CHECKED_LATER and "expect" not in joined[-1].step
        if task.verb == "wait" and unchecked:
            step = joined[-1].step | {"expect": task.step["wait"]}
            joined[-1] = replace(joined[-1], intent=in_words(step), step=step)
        else:
            joined.append(task)
    return tuple(joined)
