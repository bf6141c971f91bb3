import json
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("across", "step", "lacking"),
    [
        (True, {}, 0),
        (True, {}, 1),
        (True, {}, 2),
        (True, {"zip": "all"}, 0),
        (False, {}, 1),
        (False, {"to": None, "mode": "trash"}, 0),
    ],
    ids=["across", "across-by-links", "across-without-links", "zip", "by-links", "trash"],
)
@pytest.mark.slow
def test_a_kill_at_every_point_leaves_each_file_in_one_place(tmp_path, other_device, across, step, lacking):
    out = (other_device if across else tmp_path) / "out"
    command = [
        sys.executable,
        "-m",
        "tests.files.crashes",
        tmp_path / "root",
        out,
        json.dumps(step),
        str(lacking),
    ]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert int(result.stdout.split()[-1]) >= 4
