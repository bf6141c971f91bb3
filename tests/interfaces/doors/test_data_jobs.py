"""The example of a spreadsheet entered into a form, and the clipboard, on a real program."""

import json
import shutil
import subprocess
from pathlib import Path

import openpyxl
import pytest

from tests.interfaces.doors.support import TRUEHAND, call, ending, mcp_client, run_python, serving

EXAMPLES = Path(__file__).parents[3] / "examples"


def truehand(desktop, folder, *arguments):
    argv = [*TRUEHAND, *arguments, "--json"]
    return json.loads(subprocess.run(argv, env=desktop.env, cwd=folder, capture_output=True).stdout)


@pytest.mark.desktop
def test_the_example_enters_a_sheet_and_goes_on_after_a_bad_row(wide, ledger, tmp_path):
    shutil.copy(EXAMPLES / "enter-payments.yaml", tmp_path / "truehand.yaml")
    shutil.copy(EXAMPLES / "payments.xlsx", tmp_path)
    outcome = truehand(wide, tmp_path, "run", "enter-payments")
    assert ending(outcome) == "failed bad_input", outcome["message"]
    booked = [entry[1:] for entry in ledger.entries() if entry[0] == "booked"]
    assert booked == [["Harbour Freight", "1500.00"], ["Müller GmbH", "95.80"]]
    results = list(openpyxl.load_workbook(tmp_path / "results.xlsx").active.values)
    assert [row[3] for row in results] == ["status", "verified", "refused", "verified"]
    assert '"to be agreed" is not a number' in results[2][4]


@pytest.mark.desktop
def test_text_goes_through_the_clipboard_both_ways(wide, ledger, tmp_path):
    steps = """
        - {type: Ada, into: Payee}
        - set_clipboard: ""
        - {press: [home, shift+end, ctrl+c], expect: {clipboard: ""}}
        - get_clipboard: who
        - set_clipboard: "Zoë {who}"
        - {press: [backspace, ctrl+v], expect: {field: Payee, contains: Zo}}
        - {click: Book, expect: Booked}
    """
    outcome = truehand(wide, tmp_path, "try", steps, "--window", "Ledger")
    assert (ending(outcome), ledger.booked) == ("verified", ["Zoë Ada"]), outcome["message"]


@pytest.mark.slow
async def test_each_door_writes_and_loads(tmp_path):
    env, row = {"HOME": str(tmp_path)}, {"id": 1, "picture": "=x", "door": "mcp"}
    async with mcp_client(env, tmp_path) as client:
        assert ending(await call(client, "write", file="out/a.xlsx", row=row)) == "verified"
    with serving(env, tmp_path) as http:
        steps = [{"let": {"n": "1 + 1"}}, {"write": "out/a.xlsx", "row": row | {"id": "{n}", "door": "http"}}]
        assert ending(http.curl("/act", {"steps": steps})[1]) == "verified"
    script = """if True:
        import truehand
        with truehand.connect() as desk:
            desk.write("out/a.xlsx", {"id": 3, "door": "python"})
            print(desk.load("out/a.xlsx").variables["value"])"""
    rows = json.loads(run_python(script, env, tmp_path))
    assert [[*row.values()] for row in rows] == [["1", "=x", "mcp"], ["2", "=x", "http"], ["3", "", "python"]]
