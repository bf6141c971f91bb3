"""`choose_file` on the scripted desktop."""

from pathlib import Path

import pytest

from tests.scripted import ending, with_and_without_tree
from tests.scripted.programs import clicked, dialog
from truehand.model.geometry import Rect
from truehand.model.screen import WindowKind

ENGLISH = ("Look in:", "File name:", "Files of type:", "Cancel")
CHINESE = ("查找(I):", "文件名(N):", "文件类型(T):", "取消")


class Chooser:
    """It replaces a file without asking, and adds `.csv` to a name that has no extension."""

    def __init__(self, rig, button, words=ENGLISH):
        self.rig, self.taken, self.saves = rig, [], button in ("Save", "保存")
        folder, name, kind, cancel = words
        self.pane = pane = rig.screen.open(
            "Files",
            Rect(30, 60, 700, 240),
            "Ledger",
            kind=WindowKind.DIALOG,
            parent=rig.ledger.window,
            modal=True,
        )
        pane.label(folder, 20, 20)
        self.name = pane.field(name, 20, 70)
        self.name.place = Rect(130, 70, 560, 26)
        pane.label(kind, 20, 130)
        self.accept = pane.button(button, 400, 190, self.take, default=True)
        pane.button(cancel, 520, 190, pane.close)
        pane.keys["escape"] = pane.close

    def take(self):
        self.taken.append(path := Path(self.name.value))
        self.pane.close()
        if self.saves:
            path.with_suffix(path.suffix or ".csv").write_text("new")


@pytest.fixture
def march(tmp_path):
    (path := tmp_path / "march.csv").write_text("old")
    return path


@with_and_without_tree
def test_a_closed_dialog_proves_no_import(rig, march):
    chooser = Chooser(rig, "Open")
    assert ending(rig.run("choose_file: march.csv")) == "unverified no_expectation"
    assert chooser.taken == [march]


@pytest.mark.parametrize(
    ("button", "words"), [("Save", ENGLISH), ("保存", CHINESE), ("保存", ("保存:", *CHINESE[1:]))]
)
def test_a_saved_file_proves_the_step_and_the_click_that_led_to_it(rig, ledger, tmp_path, button, words):
    ledger.book.on_click = lambda: Chooser(rig, button, words)
    assert ending(rig.run("[{click: Book}, {choose_file: april}]")) == "verified"
    assert (tmp_path / "april.csv").read_text() == "new"


@pytest.mark.parametrize(
    ("button", "file", "reason"),
    [
        ("Open", "april.csv", "bad_input"),
        ("Save", "nowhere/april.csv", "bad_input"),
        ("Save", "march.csv", "exists"),
        ("Save", "march", "exists"),
        ("OK", "march.csv", "exists"),
    ],
)
def test_nothing_is_typed_for_a_file_that_is_missing_or_would_be_replaced(rig, march, button, file, reason):
    Chooser(rig, button)
    assert ending(rig.run(f"choose_file: {file}")) == f"refused {reason}"
    assert rig.sent == [] and march.read_text() == "old"


@pytest.mark.parametrize("overwrite", [True, False])
def test_the_question_whether_to_replace_is_answered_as_the_step_says(rig, march, overwrite):
    chooser, asked = Chooser(rig, "Save"), []

    def ask():
        asked.append(question := dialog(rig.screen, "It already exists.", "No", "Yes", parent=chooser.pane))
        question.controls[-1].on_click = lambda: (question.close(), chooser.take())
        question.keys["escape"] = question.close

    chooser.accept.on_click = ask
    outcome = rig.run(f"{{choose_file: {'march.csv' if overwrite else 'other.csv'}, overwrite: {overwrite}}}")
    assert ending(outcome) == ("verified" if overwrite else "failed exists")
    assert clicked(asked[0]) == ["Yes"] * overwrite and not asked[0].is_open


@with_and_without_tree
def test_a_path_that_arrives_changed_is_not_confirmed(rig, march):
    chooser = Chooser(rig, "Open")
    chooser.name.accepts = lambda text: text.replace("march", "marsh")
    assert ending(rig.run("choose_file: march.csv")) == "failed read_back_differs"
    assert chooser.taken == []


@pytest.mark.parametrize(
    ("expect", "status"), [("{file: april.csv}", "verified"), ("{gone: Keep}", "unverified")]
)
def test_a_warning_about_the_format_is_no_complaint_once_the_file_is_there(rig, ledger, expect, status):
    chooser = Chooser(rig, "Save")

    def warn():
        chooser.pane.close()
        warning = dialog(rig.screen, "Colours cannot be saved", "Keep", parent=ledger.window)
        warning.controls[-1].on_click = lambda: (warning.close(), chooser.take())

    chooser.accept.on_click = warn
    assert rig.run(f"[{{choose_file: april.csv}}, {{click: Keep, expect: {expect}}}]").status == status


def test_type_does_not_let_tab_complete_a_path(rig):
    chooser = Chooser(rig, "Open")
    chooser.name.commits = lambda text: Path(text).name
    assert ending(rig.run("{type: /in/march.csv, into: File name}")) == "verified"


def test_a_form_that_asks_for_a_file_name_is_no_file_dialog(rig):
    Chooser(rig, "Save", ("Rename", "File name:", "File type:", "Cancel"))
    outcome = rig.run("choose_file: april.csv")
    assert ending(outcome) == "refused not_found" and "no file dialog" in outcome.message
    assert rig.sent == []


@pytest.fixture
def upload(rig, ledger):
    ledger.window.label("Receipt", 30, 328)
    shown = ledger.window.label("No file", 260, 328)

    def browse():
        chooser = Chooser(rig, "Open")
        chooser.accept.on_click = lambda: (chooser.take(), shown.show(chooser.taken[0].name))

    ledger.window.button("Browse...", 120, 320, browse)
    return shown


@with_and_without_tree
@pytest.mark.parametrize("step", ["{choose_file: march.csv, from: Receipt}", "fill: {Receipt: march.csv}"])
def test_an_upload_control_is_read_back(rig, march, upload, step):
    assert ending(rig.run(step)) == "verified"
    assert upload.text == "march.csv"


def test_a_dialog_that_the_step_opened_for_a_missing_file_is_cancelled(rig, upload):
    outcome = rig.run("{choose_file: april.csv, from: Receipt}")
    assert ending(outcome) == "failed bad_input" and outcome.safe_to_retry
    assert rig.screen.stack == (rig.ledger.window,)


@pytest.mark.parametrize("step", ["{choose_file: '{file}', from: Receipt}", "fill: {Receipt: '{file}'}"])
def test_an_agent_chooses_no_file_outside_its_folders(rig, march, upload, step):
    rig.configure(guards={"agents": {"folders": ["shared"]}})
    assert ending(rig.run(step, trigger="mcp", variables={"file": str(march)})) == "refused not_allowed"
    assert rig.sent == []


@with_and_without_tree
def test_the_portals_dialog_is_known_by_headers_that_run_together_and_confirmed_with_enter(rig, march):
    chooser = Chooser(rig, "Select", ("Recent", "Home", "Size Type Accessed", "Cancel"))
    pane = chooser.pane
    pane.app, pane.title, pane.focus = "xdg-desktop-portal-gnome", "File Upload", chooser.name
    outcome = rig.run("choose_file: march.csv")
    assert chooser.taken == [march], outcome.message
    assert not [each for each in rig.sent if each.kind == "click"]
