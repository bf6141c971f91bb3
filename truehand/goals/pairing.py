"""Which label a goal or a document gives a value for, told from where the two stand."""

from __future__ import annotations

import re
from collections.abc import Iterable

from truehand.goals.words import HAN, JOINT
from truehand.model.text import plain

_MARKS = r"[\s\"'「」『』`:=]*"
_LINK = rf"{_MARKS}(?:(?:[a-z]{{2,4}} )?(?:the )?|[{HAN}]{{1,3}}){_MARKS}"
"""At most one short word, as in "set Payee to Ada", "Ada into the Payee" and "电话是 138"."""


def bare(label: str) -> str:
    return plain(label).strip(" :*.…")


def _whole(text: str) -> str:
    return rf"(?<![a-z0-9]){re.escape(text)}(?![a-z0-9]|[.,]\d)"


def _distance(source: str, label: str, value: str) -> int | None:
    """0 if the label comes directly before the value, and more for a looser pair."""
    name, given = _whole(bare(label)), _whole(plain(value))
    forms = (f"{name}{_MARKS}{given}", f"{name}(?P<link>{_LINK}){given}", f"{given}(?P<link>{_LINK}){name}")
    for distance, form in enumerate(forms):
        found = re.search(form, plain(source))
        if found and not JOINT.search(link := found.groupdict().get("link", "")):
            # In "Ada amount 12", the label begins the next pair.
            return None if distance == 2 and not re.search(r"\w", link) else distance
    return None


def misplacement(source: str, value: str, label: str, labels: Iterable[str]) -> str | None:
    """Why `value` does not belong in the field `label`. `labels` are the form's."""
    near = {each: _distance(source, each, value) for each in {label, *labels} if bare(each) and value.strip()}
    paired = [each for each, distance in near.items() if distance is not None]
    # "Company name Acme" gives nothing for "Name".
    owners = [
        each
        for each in paired
        if not any(bare(o).endswith(bare(each)) and bare(o) != bare(each) for o in paired)
    ]
    if not owners or (label in owners and not any(near[o] == 0 != near[label] for o in owners)):
        return None
    return f'"{value}" is given for "{min(owners, key=lambda o: (near[o], o))}", not for "{label}".'
