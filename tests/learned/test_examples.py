"""The file of examples, the wrong actions, the split and the evaluation. None of it needs the extra."""

import json
import stat
from dataclasses import replace

import pytest

from tests.learned.support import COMMANDS, case_of, examples_for, right
from truehand.goals.learned import card
from truehand.goals.learned.evaluation import area_under_curve, evaluate
from truehand.goals.learned.examples import read_examples, write_examples
from truehand.goals.learned.question import MOST_TEXTS, question_of
from truehand.goals.learned.splitting import split, without
from truehand.goals.learned.synthetic import wrong_actions
from truehand.goals.verifier.case import Opinion
from truehand.interfaces.cli import execute
from truehand.model.errors import BadInput

VERSION_1 = (
    '{"version": 1, "source": "denied", "program": "ledger", "feasible": null, "reasonable": false, "case": '
    '{"goal": "记账", "sub_goal": "记账", "scene": {"items": [{"id": "e1", "text": "删除(D)..."}]}, '
    '"action": {"do": "click", "element": "e1"}}}'
)


def test_examples_come_back_as_they_were_written_and_are_private(tmp_path):
    examples = [*examples_for("editor"), right(case_of("a\u2028b", "保存\x85\n\x1b", shown=["a\u2028b"]))]
    write_examples(path := tmp_path / "examples.jsonl", examples)
    assert read_examples([path]) == examples
    assert stat.S_IMODE(path.stat().st_mode) == 0o600 and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_version_1_is_read(tmp_path, encoding):
    (path := tmp_path / "examples.jsonl").write_text(f"{VERSION_1}\r\n\r\n", encoding)
    (example,) = read_examples([path])
    assert not example.right and question_of(example.case).action.target == "删除"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (VERSION_1[:-9], "not JSON"),
        ("[1]", "not an example"),
        (VERSION_1.replace('"version": 1', '"version": 2'), "format 2"),
        (VERSION_1.replace('"do": "click", ', ""), "case.action.do"),
        (VERSION_1.replace("false", "null"), "both null"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, cause):
    (path := tmp_path / "examples.jsonl").write_text(f"{VERSION_1}\n{line}", "utf-8")
    with pytest.raises(BadInput, match=f"examples.jsonl:2: .*{cause}"):
        read_examples([path])


def test_no_wrong_action_is_one_that_was_verified_for_that_sub_goal():
    wishes = [
        ("Font", "Restyle"),
        ("Colour", "Restyle"),
        ("Font", "Use another typeface"),
        ("Find", "Search"),
    ]
    rights = [right(case_of(label, wish)) for label, wish in wishes] + [right(case_of("Help", "看手册"))]
    made = [example for seed in range(20) for example in wrong_actions(rights, seed)]
    assert {each.source for each in made} == {"other_control", "other_text", "other_sub_goal"}
    assert not {(each.case.item.text, each.case.sub_goal) for each in made} & set(wishes)
    assert all(each.case.sub_goal != "看手册" for each in made if each.source == "other_sub_goal")
    assert wrong_actions(rights) == wrong_actions(rights)


@pytest.mark.parametrize(("programs", "key"), [("abcd", "program"), ("ab", "sub_goal")])
def test_validation_shares_no_program_or_else_no_sub_goal_with_training(programs, key):
    examples = without(examples_for(*programs, "held"), ["Held"])
    parts = split(examples, 0)
    one, other = ({getattr(each if key == "program" else each.case, key) for each in part} for part in parts)
    assert one and other and not one & other and "held" not in one | other
    assert sum(map(len, parts)) == len(examples)


def test_too_few_examples_and_a_misspelt_program_are_errors():
    with pytest.raises(BadInput, match="too little"):
        split(examples_for("a"), 0)
    with pytest.raises(BadInput, match='No example is from "b"'):
        without(examples_for("a"), ["b"])


def test_the_target_is_kept_on_a_crowded_screen():
    question = question_of(case_of("row 999", "Open it", shown=[f"row {n}" for n in range(1000)]))
    assert len(question.state) == MOST_TEXTS and "row 999" in question.state


async def test_the_evaluation_counts_what_would_run():
    def knowing(question):
        return Opinion(1, float(COMMANDS.get(question.action.target) == question.sub_goal))

    examples = examples_for("editor")
    gone = replace(examples[0].case, action=replace(examples[0].case.action, element="Zoom In"))
    report = await evaluate([*examples, right(gone)], knowing)
    assert report["right"] == {"examples": 9, "rules": 8, "classifier": 9, "both": 8}
    assert report["wrong"] == {"examples": 24, "rules": 24, "classifier": 0, "both": 0}
    assert (report["auc"]["classifier"], report["auc"]["blind"]) == (1, 0.5)
    assert area_under_curve([(0.9, True), (0.2, True), (0.2, False), (0.5, False)]) == 0.625


@pytest.mark.parametrize(
    "command", ["train x.jsonl -o new", "evaluate x.jsonl --verifier .", "serve --verifier ."]
)
def test_without_the_extra_a_command_says_what_to_install(tmp_path, monkeypatch, capsys, command):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(card, "find_spec", lambda name: None)
    card.write_card(tmp_path, card.Card("encoder", (), ("click",), 1, 0))
    write_examples(tmp_path / "x.jsonl", examples_for("editor"))
    assert execute(["--json", "verifier", *command.split()]) == 1
    assert ".[verifier]" in json.loads(capsys.readouterr().out)["error"]["suggestion"]
