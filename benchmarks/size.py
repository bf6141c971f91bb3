"""Peak memory and CPU time of `truehand run`, `show` and `runs`, as rows and history grow tenfold.

python -m benchmarks.size [ROWS] [RUNS]
"""

import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

JOB = {
    "steps": [{"for_each": {"csv": "rows.csv"}, "steps": [{"publish": "row", "data": {"n": "{row.name}"}}]}]
}


def measure(label: str, folder: Path, *words: str) -> None:
    with (folder / "output").open("wb") as output:
        process = subprocess.Popen([sys.executable, "-m", "truehand", *words], cwd=folder, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    memory = usage.ru_maxrss / 1024
    size, cpu = (folder / "output").stat().st_size / 1e6, usage.ru_utime + usage.ru_stime
    print(f"{label:>14}  {' '.join(words):<14} {memory:5.0f} MB {cpu:5.1f} s CPU {size:6.1f} MB out")


def site(parent: str, rows: int) -> Path:
    folder = Path(tempfile.mkdtemp(dir=parent))
    (folder / "truehand.yaml").write_text(json.dumps({"state_dir": "state", "jobs": {"j": JOB}}))
    (folder / "rows.csv").write_text("name,amount\n" + "".join(f"n{row},{row}\n" for row in range(rows)))
    return folder


def repeat_the_run(folder: Path, runs: int) -> None:
    copies = f"WITH RECURSIVE n (id) AS (SELECT 2 UNION SELECT id + 1 FROM n WHERE id < {runs})"
    columns = "job, status, finished_at, outcome"
    with closing(sqlite3.connect(folder / "state" / "journal.db")) as db, db:
        db.execute(
            f"{copies} INSERT INTO runs SELECT id, job, NULL, '', 0, NULL, '', started_at FROM n, runs"
        )
        db.execute(f"{copies} INSERT INTO outcomes SELECT NULL, id, {columns} FROM n, outcomes")


def main(rows: int = 20_000, runs: int = 100_000) -> None:
    with tempfile.TemporaryDirectory() as parent:
        for count in (rows // 10, rows):
            folder = site(parent, count)
            for words in (("run", "j", "--json"), ("runs",), ("show", "--json")):
                measure(f"{count:,} rows", folder, *words)
        for count in (runs // 10, runs):
            folder = site(parent, 1)
            subprocess.run(
                [sys.executable, "-m", "truehand", "run", "j"], cwd=folder, capture_output=True, check=True
            )
            repeat_the_run(folder, count)
            measure(f"{count:,} runs", folder, "runs", "--json")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
