import codecs

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from truehand.config import load
from truehand.config.writing import NameTaken, Noted, add_job, add_popup, free_name, render_inline, render_job
from truehand.formats.yaml import parse_yaml
from truehand.model.errors import BadInput

JOB = {
    "window": "Ledger",
    "steps": [{"type": "你好 é", "into": "Payee"}, {"click": "Book", "expect": {"gone": "A"}}],
}
RULE = {"name": "updater", "when": "New version", "steps": [{"click": "Later"}]}
FILES = {
    "comments": "# top\nversion: 1  # one\n\njobs:\n  old:   # mine\n"
    "    steps:\n      - wait: A\n      # - wait: B\n\n# end\n",
    "wide": "jobs:\n    old:\n        steps:\n        -   wait: A\n"
    "popups:\n# c\n- {name: a, when: A, steps: [{click: B}]}\n",
    "empty keys": "popups:   # none yet\njobs:  # nor here\ntimezone: UTC",
    "empty flows": "popups: []  # none\njobs: {}\n",
    "json": '{"version": 1,\n "jobs": {"old": {"steps": [{"wait": "A"}]}}}',
    "json with empties": '{"jobs": {}, "popups": []}',
    "block text": "---\njobs:\n  old:\n    steps:\n      - type: |\n          one\n\n          # two\n\n"
    "timezone: UTC\n...\n",
    "block text last": "jobs:\n  old:\n    steps:\n      - type: |\n          one\n",
    "anchors": "x-s: &s [{wait: A}]\njobs:\n  old:\n    steps: *s\n",
    "indented": "  version: 1\n  timezone: UTC\n",
    "only comments": "# nothing yet",
    "empty": "",
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "truehand.yaml"


@pytest.mark.parametrize("text", FILES.values(), ids=FILES)
def test_adding_keeps_every_comment_and_all_else(path, text):
    path.write_text(text)
    before = parse_yaml(text, path) or {}
    written = add_job(path, "new", JOB)
    assert "new:" in path.read_text("utf-8").split("\n")[written.line - 1]
    add_popup(path, RULE)

    after = path.read_text("utf-8")
    document = parse_yaml(after, path)
    assert document["jobs"] == {**(before.get("jobs") or {}), "new": JOB}
    assert document["popups"] == [*(before.get("popups") or ()), RULE]
    assert all(line[line.index("#") :] in after for line in text.split("\n") if "#" in line)


def test_a_job_reads_as_a_person_would_write_it():
    steps = [
        Noted({"check": "Urgent", "to": False}, "Why."),
        {"type": "12.50", "into": "No"},
        *JOB["steps"][1:],
    ]
    assert render_job("pay", {"steps": steps, "window": None}).split("\n") == [
        *("jobs:", "  pay:", "    steps:", "      # Why.", "      - check: Urgent", "        to: false"),
        *(
            '      - type: "12.50"',
            '        into: "No"',
            "      - click: Book",
            "        expect: {gone: A}",
            "",
        ),
    ]


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.text(st.characters(codec="utf-8") | st.sampled_from(" \n\t\\\"'#:{}[],-&*!C.~“”")))
def test_any_text_reads_back_exactly(text):
    value = {"type": text, "into": {"text": text, "near": [text]}}
    assert parse_yaml(render_inline(value), "test") == value
    assert parse_yaml(render_job("a", {"steps": [Noted(value, text)]}), "test")["jobs"]["a"]["steps"] == [
        value
    ]


@pytest.mark.parametrize(
    "mark, encoding, comment",
    [
        (codecs.BOM_UTF8, "utf-8", "Grüße"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "Grüße"),
        (codecs.BOM_UTF16_BE, "utf-16-be", "Grüße"),
        (b"", "gb18030", "每天晚上运行"),
        (b"", "cp1252", "Grüße"),
    ],
)
def test_the_encoding_and_line_ends_stay(path, mark, encoding, comment):
    original = mark + f"# {comment}\r\njobs:\r\n  old:\r\n    steps: [{{wait: A}}]".encode(encoding)
    path.write_bytes(original)
    add_job(path, "new", JOB)
    assert path.read_bytes().startswith(original)
    assert "\n" not in path.read_bytes().decode(encoding).replace("\r\n", "")
    assert load(path).jobs["new"].steps[0].type == "你好 é"


def test_replacing_touches_only_that_job(path):
    path.write_text(
        "jobs:\n  # first\n  a:\n    steps: [{wait: A}]  # old\n  # second\n  b: {steps: [{wait: B}]}\n"
    )
    add_job(path, "a", {"steps": [{"wait": "C"}]}, replace=True)
    assert (
        path.read_text()
        == "jobs:\n  # first\n  a:\n    steps:\n      - wait: C\n  # second\n  b: {steps: [{wait: B}]}\n"
    )


def test_a_link_stays_a_link_and_the_mode_is_kept(path, tmp_path):
    (real := tmp_path / "real.yaml").write_text("version: 1\n")
    real.chmod(0o600)
    path.symlink_to(real)
    add_job(path, "new", JOB)
    assert path.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o600
    assert "new" in load(real).jobs


@pytest.mark.parametrize(
    "text, mode, name, job, error, cause",
    [
        (FILES["comments"], 0o644, "old", JOB, NameTaken, 'already has a job "old"'),
        (FILES["comments"], 0o644, "new", {"steps": [{"clik": "A"}]}, BadInput, "clik"),
        (FILES["comments"], 0o644, "Bad Name", JOB, BadInput, "cannot be a name"),
        (FILES["comments"], 0o444, "new", JOB, BadInput, "read-only"),
        ("jobs: [oops", 0o644, "new", JOB, BadInput, "not closed"),
        (
            "jobs: &j\n  old: {steps: [{wait: A}]}\nx-copy: *j\n",
            0o644,
            "new",
            JOB,
            BadInput,
            "changing something else",
        ),
    ],
)
def test_a_refusal_leaves_the_folder_as_it_was(path, text, mode, name, job, error, cause):
    path.write_text(text)
    path.chmod(mode)
    with pytest.raises(error, match=cause):
        add_job(path, name, job)
    assert [(file, file.read_text()) for file in path.parent.iterdir()] == [(path, text)]


def test_any_text_gives_a_free_name():
    assert free_name("Café: Pay Bills!") == "cafe-pay-bills"
    assert free_name("你好", ["job", "job-2"]) == "job-3"
    assert len(free_name("a" * 80, ["a" * 64])) <= 64
