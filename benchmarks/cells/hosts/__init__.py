"""Each host draws its share of `sheets.json` in one toolkit, and saves a picture and the truth for each."""

import json
import sys
from pathlib import Path

NARROW_EMS = 11


def sheets_for(toolkit: str) -> list[dict]:
    sheets = json.loads(Path(sys.argv[1], "sheets.json").read_text("utf-8"))
    return [sheet for sheet in sheets if sheet["toolkit"] == toolkit]


def picture_of(sheet: dict) -> str:
    return str(Path(sys.argv[1], f"{sheet['name']}.png"))


def save_cells(sheet: dict, cells: list) -> None:
    """A cell is its text, x, y, width and height, whether the text is cut, and whether it is a field."""
    Path(picture_of(sheet)).with_suffix(".json").write_text(json.dumps(cells, ensure_ascii=False), "utf-8")
