"""Everyday goals with no model, on the scripted desktop and through the command line."""

import json
import os
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest

from benchmarks.goals.scripted import Boasts, Honest, check, serving
from benchmarks.goals.tasks import TASKS
from benchmarks.goals.trials import attempt
from tests.scripted import ending, with_and_without_tree
from tests.support.waiting import eventually_sync
from truehand.config import load
from truehand.interfaces.cli import execute
from truehand.model.geometry import Rect


def filling(rig, text, model=None):
    (rig.folder / "a b.txt").write_text(text, "utf-8")
    return rig.do('fill this form from "a b.txt"', model)


@with_and_without_tree
def test_a_form_is_found_by_its_labels_and_filled(rig, ledger):
    rig.screen.open("Other", Rect(10, 30, 700, 440)).field("Title", 30, 30)
    assert ending(filling(rig, "Order 17\n\nAmount：12.50\npayee: {Ada}\nUrgent: yes\n")) == "verified"
    assert (ledger.payee.value, ledger.amount.value, ledger.urgent.checked) == ("{Ada}", "12.50", True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Payee: Ada\nAmount: 1\nUrgent: no\nFax: 2", "verified"),
        ("Payee: Ada\nAmount: 1\nRush: yes", "failed form_incomplete"),
        ("Payee: Ada", "verified"),
        ("Payee: Ada\nSum: 1", "failed form_incomplete"),
        ("Payee: Ada\n\nThe amount is twelve.", "failed form_incomplete"),
        ("Name: Ada", "refused not_found"),
        ("Please give Ada twelve.", "refused needs_model"),
        ("", "refused bad_input"),
    ],
)
def test_whatever_is_left_over_is_accounted_for(rig, text, expected):
    assert ending(filling(rig, text)) == expected


def test_fields_further_down_are_scrolled_to(rig, ledger):
    def scroll(notches):
        if not below:
            below.append(ledger.window.field("Memo", 30, 240))

    below, ledger.window.on_scroll = [], scroll
    assert ending(filling(rig, "Memo: rent\nPayee: Ada")) == "verified"
    assert (ledger.payee.value, below[0].value) == ("Ada", "rent")


def test_a_word_document(rig, ledger):
    cell = "<w:tc><w:p><w:r><w:t>{}</w:t></w:r></w:p></w:tc>".format
    with zipfile.ZipFile(rig.folder / "a.docx", "w") as file:
        body = f"<w:tr>{cell('Payee')}{cell('A &amp; B')}</w:tr><w:p><w:t>Amount: 7</w:t></w:p>"
        file.writestr("word/document.xml", f'<w:document xmlns:w="word">{body}</w:document>')
    assert ending(rig.do("fill the form from a.docx")) == "verified"
    assert (ledger.payee.value, ledger.amount.value) == ("A & B", "7")


def test_prose_is_read_by_a_model_that_must_quote_it(rig, ledger):
    values = [{"label": "Payee", "quote": "give Ada", "value": "Ada"}]
    assert ending(filling(rig, "Please give Ada twelve.", Boasts([], []))) == "refused extraction_unfounded"
    outcome = filling(rig, "Please give Ada twelve.", Honest([], [], values))
    assert (ending(outcome), ledger.payee.value) == ("verified", "Ada")
    assert outcome.steps[0].details["extracted"] == values


@pytest.mark.parametrize(
    ("goal", "expected", "booked"),
    [
        ("click Book", "unverified goal_unchecked", 1),
        ("type Ada into Payee, then click Book and wait for Booked", "verified", 1),
        ("click Book until Paid appears", "unverified expectation_not_met", 1),
        ("type Ada into Payee and click Nope", "failed not_found", 0),
        ("click Book and tell my boss", "refused needs_model", 0),
        ("open the moon", "refused not_found", 0),
    ],
)
def test_things_by_name(rig, ledger, goal, expected, booked):
    assert (ending(rig.do(goal)), len(ledger.booked)) == (expected, booked)


def test_a_name_that_is_nowhere_goes_to_the_model(rig, ledger):
    model = Honest(
        [("Tick it", check("checked", "Urgent"), [("check", "Urgent")])], [check("checked", "Urgent")]
    )
    outcome = rig.do("tick the box for urgent", model)
    assert (ending(outcome), outcome.steps[0].details["way"], ledger.urgent.checked) == (
        "verified",
        "model",
        True,
    )


def test_nothing_is_typed_into_the_terminal_that_the_goal_came_from(rig):
    rig.screen.open("bash", Rect(690, 200, 70, 100), app="XTerm")
    assert (ending(rig.do("type ls")), rig.sent) == ("refused no_focus", [])


def do(*arguments, answer=""):
    command = [sys.executable, "-m", "truehand", "do", *arguments, "--json"]
    ended = subprocess.run(command, input=answer, capture_output=True, text=True, cwd=Path.home())
    return ended.returncode, json.loads(ended.stdout), ended.stderr


@pytest.fixture
def downloads():
    (folder := Path.home() / "My {year} Downloads").mkdir()
    for name in ("a.pdf", "setup.exe"):
        (folder / name).write_text(name)
        os.utime(folder / name, (time.time() - 2,) * 2)
    return folder


def test_the_plan_is_shown_first_and_needs_a_yes(downloads):
    code, outcome, said = do(f"sort {downloads} by type")
    assert (code, outcome["reason"], (downloads / "a.pdf").exists()) == (4, "plan_not_accepted", True)
    assert "Would move 2 files" in said
    code, outcome, _ = do(f"sort {downloads} by type", "--save", "tidy", answer="y\n")
    assert (code, outcome["success"], (downloads / "Documents/a.pdf").exists()) == (0, True, True)
    assert load(Path.home() / "truehand.yaml").jobs["tidy"].variables == {"source": str(downloads)}


def test_guards_hold_and_other_goals_say_how_to_set_a_model(downloads):
    (Path.home() / "truehand.yaml").write_text("guards: {folders: [~/Elsewhere]}")
    assert do(f"sort {downloads} by type", "--yes")[1]["reason"] == "guarded"
    code, outcome, _ = do("book me a flight", "--yes")
    assert (code, outcome["reason"], "TRUEHAND_MODEL" in outcome["suggestion"]) == (4, "needs_model", True)


def test_a_model_can_move_files_with_no_display_and_no_configuration(downloads, monkeypatch):
    moved = check("file", "~/Tax/a.pdf")
    model = Honest(
        [("Move it", moved, [("files", "", f'move *.pdf from "{downloads}" to "~/Tax"')])], [moved]
    )
    with serving(model) as endpoint:
        monkeypatch.setenv("TRUEHAND_MODEL", "scripted")
        monkeypatch.setenv("TRUEHAND_MODEL_URL", endpoint.url)
        code, outcome, _ = do(f'Move my statement a.pdf out of "{downloads}" over to ~/Tax', "--yes")
    assert (code, (Path.home() / "Tax/a.pdf").exists()) == (0, True), outcome["message"]
    assert [shape for shape, _ in model.asked] == ["Plan", "Turn", "Review"]


@pytest.mark.slow
@pytest.mark.desktop
@pytest.mark.slow
def test_a_real_program_is_learnt_once_and_replayed_free(tmp_path):
    task = next(task for task in TASKS if task.name == "book")
    with serving(Honest(task.script, [check("confirmed")])) as endpoint:
        first = attempt(task, {"name": "scripted", "url": endpoint.url, "provider": "anthropic"}, tmp_path)
    again = attempt(task, None, tmp_path)
    assert [(t.outcome["status"], t.reached, t.details["way"]) for t in (first, again)] == [
        ("verified", True, "model"),
        ("verified", True, "replay"),
    ]


def test_through_a_daemon_paths_start_where_the_command_was_given(downloads, tmp_path):
    (config := tmp_path / "truehand.yaml").write_text("state_dir: state")
    command = [sys.executable, "-m", "truehand", "daemon", "--config", str(config)]
    with (tmp_path / "log").open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as daemon:
        try:
            eventually_sync(lambda: "daemon ready" in (tmp_path / "log").read_text(), 120)
            code, outcome, _ = do(f"按类型整理“{downloads.name}”", "--yes", "--config", str(config))
            eventually_sync(lambda: outcome["run_id"] in (tmp_path / "log").read_text(), 60)
        finally:
            daemon.terminate()
    assert (code, (downloads / "Installers/setup.exe").exists()) == (0, True)


def test_a_stray_nul_does_not_make_a_document_utf_16(rig):
    (rig.folder / "o.csv").write_text("Full name,Postcode,Amount\nZoë Müller\0,00742,12.50\n", "utf-8")
    outcome = rig.do("fill the form from o.csv")
    assert (outcome.status, rig.sent) == ("refused", [])
    assert "o.csv:2: holds the control character U+0000" in outcome.message


def test_a_kind_of_program_that_fits_several_names_them(rig, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    (tmp_path / "applications").mkdir()
    for program in ("true", "false"):
        entry = f"[Desktop Entry]\nExec={program}\nGenericName=Sock Sorter\n"
        (tmp_path / "applications" / f"{program}.desktop").write_text(entry)
    outcome = rig.do("open the sock sorter")
    assert ending(outcome) == "refused ambiguous"
    assert "could be false or true" in outcome.message


def ending_of(capsys, goal):
    execute(["do", goal, "--yes", "--json"])
    outcome = json.loads(capsys.readouterr().out)
    return f"{outcome['status']} {outcome['reason'] or ''}".strip()


@pytest.fixture
def papers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.txt", "b [1].pdf", "c.pdf", "sub/d.pdf"):
        (path := tmp_path / "My Papers" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(name)
        os.utime(path, (time.time() - 60,) * 2)
    return tmp_path / "My Papers"


@pytest.mark.parametrize(
    ("goal", "names"),
    [
        ('rename "My Papers/a.txt" to final.txt', "b [1].pdf|c.pdf|final.txt"),
        ('Rename a.txt in "My Papers" to "x {year}"', "b [1].pdf|c.pdf|x {year}.txt"),
        ("把“My Papers”里的 a.txt 重命名为 合同.txt", "b [1].pdf|c.pdf|合同.txt"),
        ('add the prefix "old_" to the PDFs in "My Papers"', "a.txt|old_b [1].pdf|old_c.pdf"),
        ("给“My Papers”里的 txt 文件加上后缀“_旧”", "a_旧.txt|b [1].pdf|c.pdf"),
        ('rename the .txt files in "My Papers" to .md', "a.md|b [1].pdf|c.pdf"),
    ],
)
def test_renaming(capsys, papers, goal, names):
    assert ending_of(capsys, goal) == "verified"
    assert sorted(path.name for path in papers.iterdir() if path.is_file()) == names.split("|")


@pytest.mark.parametrize(
    ("goal", "made", "members"),
    [
        ('zip "My Papers"', "My Papers.zip", "a.txt|b [1].pdf|c.pdf|sub/d.pdf"),
        ('Compress the PDFs in "My Papers" into out/2027.zip', "out/2027.zip", "b [1].pdf|c.pdf"),
        ('zip a.txt and "b [1].pdf" in "My Papers" as two.zip', "My Papers/two.zip", "a.txt|b [1].pdf"),
        ('zip "My Papers/a.txt"', "My Papers/a.zip", "a.txt"),
        ("把“My Papers”里的PDF压缩成 资料.zip", "My Papers/资料.zip", "b [1].pdf|c.pdf"),
        ("把“My Papers”文件夹打包成压缩包", "My Papers.zip", "a.txt|b [1].pdf|c.pdf|sub/d.pdf"),
    ],
)
def test_zipping_keeps_the_originals(capsys, papers, goal, made, members):
    assert ending_of(capsys, goal) == "verified"
    with zipfile.ZipFile(papers.parent / made) as archive:
        assert sorted(archive.namelist()) == members.split("|")
    assert all((papers / name).exists() for name in members.split("|"))


@pytest.mark.parametrize(
    ("goal", "ends"),
    [
        ('rename "My Papers/c.pdf" to a.txt', "refused conflict"),
        ('rename "My Papers/none.txt" to b.txt', "refused not_found"),
        ('zip the videos in "My Papers"', "refused not_found"),
        ('zip the PDFs in "My Papers" into taken.zip', "refused conflict"),
        ('zip "My Papers" into a.rar', "refused needs_model"),
        ('zip "My Papers" with a password', "refused needs_model"),
        ('rename "My Papers" to Old', "refused needs_model"),
    ],
)
def test_a_name_that_is_taken_or_missing_is_no_success(capsys, papers, goal, ends):
    (papers / "taken.zip").write_text("mine")
    before = sorted(papers.parent.glob("My Papers*/**/*"))
    assert ending_of(capsys, goal) == ends
    assert sorted(papers.parent.glob("My Papers*/**/*")) == before
