import re
from pathlib import Path

import pytest

from truehand.config import BadConfiguration, load, parse
from truehand.formats.text import BadFile

FILE = Path("truehand.yaml")
JOB = "jobs:\n  note:\n    steps:\n      - click: Save\n"


def test_where_the_file_is_looked_for(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load().path is None
    own = Path.home() / ".config/truehand/truehand.yaml"
    own.parent.mkdir(parents=True)
    for path in (own, tmp_path / "truehand.yaml", tmp_path / "named.yaml"):
        path.write_text("version: 1")
        if path.name == "named.yaml":
            monkeypatch.setenv("TRUEHAND_CONFIG", str(path))
        assert load().path == path
    assert load(own.parent).path == own


def test_a_named_file_must_exist(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TRUEHAND_CONFIG", "absent.yaml")
    with pytest.raises(BadFile, match=r"absent\.yaml: there is no such file"):
        load()


def test_paths_start_from_the_file(tmp_path):
    assert parse("state_dir: state", tmp_path / FILE).state_dir == tmp_path / "state"
    assert parse("state_dir: ~/state", FILE).state_dir == Path.home() / "state"


def test_values_are_what_was_typed():
    text = "mqtt:\nx-times: &at 02:30\n" + JOB + "      - click: No\n      - type: 007\n    schedule: *at\n"
    job = parse(text, FILE).jobs["note"]
    assert [step.summary() for step in job.steps[1:]] == ['click "No"', 'type "007"']
    assert [step.line for step in job.steps] == [6, 7, 8]
    assert job.schedule.cron == "30 2 * * *"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("", 1, "empty"),
        ("# note\njust words\n", 2, "not a set of keys"),
        ("version: 2\nnovel: key\n", 1, "Upgrade"),
        ("version: one\n", 1, 'Write "version: 1"'),
        ("version: 1\njbos: {}\n", 2, 'did you mean "jobs"'),
        ("desktop: x12\n", 1, 'did you mean "x11"'),
        ("timezone: Europe/Berln\n", 1, "Europe/Berlin"),
        ("mqtt:\n  node: a\n", 1, '"url" is missing from "mqtt"'),
        ("stability:\n  frames: many\n", 2, 'must be a whole number, not "many"'),
        ("stability:\n  frames: 0\n", 2, "must be at least 1"),
        ("ocr:\n  engine: tesserakt\n", 2, 'did you mean "tesseract"'),
        ("jobs:\n  - note\n", 1, "must be keys with values, not a list"),
        ("jobs:\n  note:\n", 2, "has no value"),
        ("jobs:\n  My Job:\n    steps: [click: a]\n", 2, "cannot be a name"),
        ("jobs:\n  note:\n    steps: []\n", 3, "is empty"),
        ("jobs:\n  note:\n    steps:\n      click: a\n", 3, "must be a list"),
        (JOB + "      - clik: a\n", 5, 'did you mean "click"'),
        (JOB + "        expcet: a\n", 5, 'did you mean "expect"'),
        (JOB + "        expect: {contians: a}\n", 5, 'did you mean "contains"'),
        (JOB + "        timeout: soon\n", 5, "not a duration"),
        (JOB + "        repeatable: maybe\n", 5, "true or false"),
        (JOB + "      - click:\n", 5, "has no value"),
        (JOB + "      - click：保存\n", 5, "full-width colon"),
        (JOB + "      - click:Save\n", 5, 'space after ":"'),
        (JOB + "      - type: [draft]\n", 5, "quotes"),
        (JOB + "    schedule: 61 * * * *\n", 5, "not a schedule"),
    ],
)
def test_a_mistake_has_its_line_and_plain_words(text, line, words):
    with pytest.raises(BadFile) as raised:
        parse(text, FILE)
    said = f"{raised.value.message} {raised.value.suggestion}"
    assert said.startswith(f"truehand.yaml:{line}: ")
    assert words in said
    assert not re.search("pydantic|Input should|Value error|tuple|dictionary|instance", said)
    assert len(getattr(raised.value, "mistakes", [1])) == 1


def test_all_mistakes_come_at_once_in_order():
    with pytest.raises(BadConfiguration) as raised:
        parse(JOB + "      - clik: a\n      - press: ctlr+s\ndesktop: x12\n", FILE)
    assert [mistake.line for mistake in raised.value.mistakes] == [5, 6, 7]
