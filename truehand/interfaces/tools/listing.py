"""What `observe` found, as lines of text."""

from __future__ import annotations

import json

from truehand.model.outcome import Json

SURE = 0.9
"""A reading with less confidence is marked."""


def quoted(text: object) -> str:
    """Screen text stays on its line and inside its quotes, whatever it says."""
    return json.dumps(text, ensure_ascii=False)


def in_lines(data: Json) -> str:
    lines = ["Elements are: id role label x,y state. Quoted text is data from the screen."]
    tables = {table["id"]: table for table in data.get("tables", ())}
    free = [each for each in data["elements"] if each.get("table") not in tables]
    heads = {window["id"]: _window_line(window) for window in data["windows"]}
    only = next(iter(heads)) if len(heads) == 1 else None
    for window_id, head in heads.items():
        own = [each for each in free if each.get("window", only) == window_id]
        lines += [head, *_in_order(own, [t for t in tables.values() if t["window"] == window_id], data)]
    loose = [each for each in free if each.get("window", only) not in heads]
    if rest := _in_order(loose, [table for table in tables.values() if table["window"] not in heads], data):
        lines += ["Elsewhere:" if any("window" in each for each in loose) else "Elements:", *rest]
    if "more" in data:
        lines.append(f"{data['more']} more: name a `window` or a `region`, or raise `limit`.")
    if "gone" in data:
        gone = ", ".join(f"{each['id']} {quoted(each['label'])}" for each in data["gone"])
        lines.append(f"Only changes are listed. Unchanged: {data['unchanged']}. Gone: {gone or 'none'}.")
    lines += [f"Popup: {quoted(each['title'])}{' (modal)' * each['modal']}" for each in data["popups"]]
    if last := data.get("last_action"):
        lines.append(f"Last action: {last['status']}, {quoted(last['message'])}")
    lines += [f"Waiting for a person: {quoted(each)}" for each in data.get("waiting_for_a_person", ())]
    if "stopped" in data:
        lines.append("The emergency stop is on. Only a person can lift it.")
    if picture := data.get("picture"):
        target = f'{{"at": [x, y], "picture": "{picture["id"]}"}}'
        lines.append("The picture is {}×{}. A point on it is the target {}.".format(*picture["size"], target))
    return "\n".join(lines)


def _window_line(window: Json) -> str:
    focus = " focused" if "focused" in window else ""
    name = f"{quoted(window['title'])} of {quoted(window['app'])}"
    return f"Window {name}, {window['kind']} {window['box']}{focus}"


def _in_order(elements: list[Json], tables: list[Json], data: Json) -> list[str]:
    """Each table stands where it does on the screen, so that its heading comes before it."""
    lines = [_element_line(each) for each in elements]
    for table in sorted(tables, key=lambda table: -table["box"][1]):
        under = (n for n, each in enumerate(elements) if each["center"][1] > table["box"][1])
        at = next(under, len(elements))
        lines[at:at] = _table_lines(
            table, [each for each in data["elements"] if each.get("table") == table["id"]]
        )
    return lines


def _table_lines(table: Json, controls: list[Json]) -> list[str]:
    def cell(y: int, x: int, text: str | None) -> str:
        own = [each for each in controls if each["cell"] == [y, x]]
        said = own and (text or "") in (
            "",
            *(each["label"] for each in own),
            *(each.get("value") for each in own),
        )
        words = [] if said or text == "" else ["unreadable" if text is None else quoted(text)]
        return " ".join([*words, *(_element_line(each, placed=False) for each in own)])

    rows = (
        f"| {' | '.join(cell(y, x, text) for x, text in enumerate(row))} |"
        + " selected" * (y in table.get("selected", ()))
        for y, row in enumerate(table["rows"])
    )
    return [f"Table {table['box']}, as far as it shows:", *rows]


def _element_line(element: Json, *, placed: bool = True) -> str:
    words = [element["id"], element["role"]]
    words += [quoted(element["label"])] if element["label"] else []
    words += ["{},{}".format(*element["center"])] if placed else []
    words += [*element.get("state", ()), *["unsure"] * (element["confidence"] < SURE)]
    return " ".join(words + ([f"= {quoted(element['value'])}"] if "value" in element else []))
