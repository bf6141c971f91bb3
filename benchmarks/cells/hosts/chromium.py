"""HTML tables, some of them made of fields."""

import shutil
from html import escape

from playwright.sync_api import sync_playwright

from benchmarks.cells.hosts import NARROW_EMS, picture_of, save_cells, sheets_for

_LOOKS = [
    "table {border-collapse: collapse} td {border: 1px solid gray; padding: 2px 5px}",
    "table {border-collapse: collapse} td {border-bottom: 1px solid #8884; padding: 8px}",
    "table {border: 1px outset gray} td {border: 1px inset gray; padding: 1px 2px}",
    "table {border-spacing: 0} td {padding: 4px 8px} tr:nth-child(odd) {background: #8882}",
    "table {border-collapse: collapse} td {border: 1px solid; padding: 1px 3px}",
    "input {font: inherit; field-sizing: content; padding: 3px 8px; width: 100%; "
    "box-sizing: border-box; border: 1px solid #999; border-radius: 6px; text-align: inherit}",
]
_OVERFLOW = ["white-space: normal", "text-overflow: ellipsis", "text-overflow: clip", "white-space: normal"]
_MEASURE = """[...document.querySelectorAll('td > *')].map(inner => {
    const field = inner.tagName == 'INPUT', cut = inner.scrollWidth > inner.clientWidth + 1;
    const box = (field ? inner : inner.parentNode).getBoundingClientRect();
    const [x, y, x2, y2] = [box.x, box.y, box.right, box.bottom].map(n => Math.round(n * devicePixelRatio));
    return [inner.value ?? inner.textContent, x, y, x2 - x, y2 - y, cut, field];
})"""


def _page(sheet: dict) -> str:
    look = _LOOKS[sheet["variant"] % len(_LOOKS)]

    def cell(text: str, right: bool, narrow: bool) -> str:
        style = f"width: {NARROW_EMS}em; overflow: hidden; {_OVERFLOW[sheet['variant'] // 6 % 4]}" * narrow
        inner = f'<div style="{style}">{escape(text)}</div>'
        if look.startswith("input"):
            room = f"min-width: {len(text) * 0.75 + 4}em"
            inner = f'<input spellcheck=false value="{escape(text)}" style="{style or room}">'
        return f'<td align="{"right" if right else "left"}">{inner}</td>'

    rows = "".join(
        f"<tr class={'chosen' if index == sheet['selected'] else 'plain'}>"
        + "".join(map(cell, row, sheet["right"], sheet["narrow"]))
        for index, row in enumerate(sheet["rows"])
    )
    return f"""<!doctype html><meta charset=utf-8><style>
        :root {{color-scheme: {"dark" if sheet["dark"] else "light"}}}
        table {{font: {"bold" * sheet["bold"]} {sheet["size"]}px "{sheet["font"]}"; white-space: nowrap}}
        div {{min-width: {sheet["size"] + 3 * sheet["slack"]}px; min-height: 1lh}} {look}
        table tr.chosen {{background: #1a66d0; color: white}}</style><table>{rows}</table>"""


with sync_playwright() as playwright:
    flags = ["--host-resolver-rules=MAP * ~NOTFOUND", "--enable-lcd-text"]
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
    for sheet in sheets_for("chromium"):
        scale = [1, 1, 1, 1.25, 1.5][sheet["variant"] % 5]
        page = browser.new_page(viewport={"width": 1400, "height": 300}, device_scale_factor=scale)
        page.set_content(_page(sheet))
        if fields := page.locator("input").all():
            fields[sheet["variant"] % len(fields)].select_text()
        save_cells(sheet, page.evaluate(_MEASURE))
        page.screenshot(path=picture_of(sheet), full_page=True, caret="initial")
        page.close()
