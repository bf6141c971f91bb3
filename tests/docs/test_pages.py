"""The manual's links lead somewhere, and it keeps up with the code."""

import posixpath
import re
import shlex

import pytest
import typer

from tests.docs.pages import FENCED, PAGES, ROOT, blocks
from tests.docs.reasons import all_reasons, reasons_in
from truehand.actors.files.faults import PASSED_OVER, WORDS
from truehand.engine.spec.condition import CONDITIONS
from truehand.engine.spec.step import STEPS
from truehand.interfaces.cli import _application


def links(name):
    """Each as a path from the root, and an anchor."""
    prose = re.sub(r"`[^`\n]*`", "code", FENCED.sub("", PAGES[name]))
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose):
        path, _, anchor = link.partition("#")
        yield posixpath.normpath(posixpath.join(posixpath.dirname(name), path)) if path else name, anchor


def anchors(name):
    headings = re.findall(r"(?m)^#+ (.*)", FENCED.sub("", PAGES.get(name, "")))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def entries(name):
    """The code words in the first cells of a page's tables."""
    cells = re.findall(r"(?m)^\|([^|]*)\|", PAGES[name])
    return set(re.findall(r"`([a-z_]+)`", " ".join(cells)))


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    broken = [
        f"{path}#{anchor}"
        for path, anchor in links(name)
        if not (ROOT / path).exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    assert set(PAGES) - {"README.md", *(path for path, _ in links("README.md"))} == set()


def test_troubleshooting_has_every_reason_and_no_other():
    reasons = all_reasons() | dict.fromkeys([*WORDS, *PASSED_OVER], "actors/files/faults.py")
    del reasons["approved"]  # It only makes a step look again, and is never reported.
    listed = entries("docs/troubleshooting.md")
    assert {reason: file for reason, file in reasons.items() if reason not in listed} == {}
    assert listed - set(reasons) == set()


@pytest.mark.parametrize(
    "code",
    [
        "class Stop:\n def __init__(self, text, reason): ...\nStop('Some words.', 'new_one')",
        "class Ended:\n status: str\n reason: str\nNEW = 'new_one'\nEnded('failed', NEW)",
        "replace(result, reason=None if fine else 'new_one')",
        "reason, advice = {1: ('new_one', 'wait')}[kind]",
        "_REASONS = {OSError: 'new_one'}",
        "def give_up(message, reason='new_one'): ...",
        "ending = (Status.FAILED, 'new_one', 'Some words.')",
    ],
)
def test_the_ways_of_giving_a_reason_are_seen(code):
    assert reasons_in({"file": code}) == {"new_one": "file"}


def test_every_verb_and_condition_is_in_the_reference():
    kinds = {**STEPS.kinds, **CONDITIONS.kinds}
    built_in = {key for key, kind in kinds.items() if kind.__module__.startswith("truehand.")}
    assert built_in - entries("docs/steps.md") == set()


def test_the_commands_and_options_that_are_shown_exist():
    root, unknown = typer.main.get_command(_application()), []
    for name, text in PAGES.items():
        scripts = "".join(block.text for block in blocks(text) if block.language == "sh")
        shown = re.findall(r"(?m)^truehand .*", scripts) + re.findall(r"`(truehand [a-z][^`]*)`", text)
        for line in shown:
            command, words = root, shlex.split(line, comments=True)[1:]
            while words and hasattr(command, "commands"):
                command = command.commands.get(words.pop(0))
            options = {"--help", *(option for each in getattr(command, "params", ()) for option in each.opts)}
            if command is None or {word for word in words if word.startswith("--")} - options:
                unknown.append(f"{name}: {line}")
    assert unknown == []
