"""How many table cells that real toolkits drew are read exactly, and how many wrongly as sure."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.cells.sheets import FONTS, ROWS, sheet
from truehand.app.sandbox import PrivateDesktop

ROOT = Path(__file__).parents[2]


def draw(folder: Path, sheets: list[dict]) -> None:
    installed = subprocess.check_output(["fc-list", ":", "family"], text=True)
    if missing := {s["font"] for s in sheets if s["font"] not in installed}:
        sys.exit(f"These fonts are not installed: {', '.join(sorted(missing))}.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "sheets.json").write_text(json.dumps(sheets, ensure_ascii=False), "utf-8")
    with PrivateDesktop((1600, 900), accessibility=False) as desktop:
        for toolkit in sorted({s["toolkit"] for s in sheets}):
            python = "/usr/bin/python3" if toolkit == "gtk" else sys.executable
            argv = [python, "-m", f"benchmarks.cells.hosts.{toolkit}", folder]
            if desktop.start(argv, cwd=ROOT, stderr=None).wait():
                sys.exit(f"The tables could not be drawn in {toolkit}.")


def plain(text: str) -> str:
    """Case counts, and so do spaces outside Chinese. The width of a character or a minus sign does not."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    return re.sub(r" (?=[一-鿿])|(?<=[一-鿿]) ", "", text)


def tally(folder: Path, sheets: list[dict], answers: dict, misses: bool) -> dict[str, Counter[str]]:
    """A cell whose text does not fit is read if it is reported as cut."""
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for table in sheets:
        cells = json.loads((folder / f"{table['name']}.json").read_text("utf-8"))
        fonts = "held-out fonts" if table["font"] in FONTS["held-out"] else "tuning fonts"
        for (truth, *box, clipped, _), (text, sure, cut) in zip(cells, answers[table["name"]], strict=True):
            right = cut if clipped else plain(text) == plain(truth)
            read, wrong = right and (sure or clipped), sure and not right
            for group in ("all", table["toolkit"], fonts):
                totals[group].update(cells=1, right=right, read=read, wrong=wrong)
            if misses and not read:
                look = [table[key] for key in ("name", "toolkit", "font", "size", "smoothing")]
                print(*look, box, repr(truth), repr(text), "cut" * cut, "WRONG" * wrong)
    return totals


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["tuning", "held-out"], default="held-out")
    parser.add_argument("--cells", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument(
        "--released", type=Path, help="a checkout of an earlier release, to measure beside this"
    )
    parser.add_argument("--window", action="store_true", help="also measure the reading of whole windows")
    parser.add_argument("--misses", action="store_true", help="list each cell that was not read")
    options = parser.parse_args()
    sheets = [sheet(options.split, number, options.seed) for number in range(options.cells // (5 * ROWS))]
    folder = Path(tempfile.gettempdir(), f"truehand-cells-{options.split}-{options.seed}-{options.cells}")
    if not all((folder / f"{table['name']}.png").exists() for table in sheets):
        draw(folder, sheets)
    readers = [("By box", ROOT, "box")]
    readers += [("Whole window", ROOT, "window")] * options.window
    readers += [("Released", options.released, "window")] * bool(options.released)
    print("| Reader | Tables | Cells | Right | Right and sure | Wrong and sure |\n|---|---|---|---|---|---|")
    script = [sys.executable, "-P", Path(__file__).with_name("readers.py"), folder]
    running = {
        name: subprocess.Popen(
            [*script, way], env=os.environ | {"PYTHONPATH": str(root)}, stdout=subprocess.PIPE
        )
        for name, root, way in readers
    }
    for name, process in running.items():
        result = json.loads(process.communicate()[0])
        for group, n in sorted(tally(folder, sheets, result["answers"], options.misses).items()):
            shares = f"{n['right'] / n['cells']:.1%} | {n['read'] / n['cells']:.1%}"
            print(f"| {name} | {group} | {n['cells']} | {shares} | {n['wrong']:d} |")
        print(f"{name}: {1000 * result['seconds'] / options.cells:.0f} ms of CPU for each cell")


if __name__ == "__main__":
    main()
