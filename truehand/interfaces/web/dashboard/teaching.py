"""What a person shows on the screen, as YAML: targets, templates and popup rules."""

from __future__ import annotations

import base64
from itertools import count
from pathlib import Path

from truehand.config import Configuration
from truehand.config.writing import free_name, render_inline
from truehand.engine.locate.content import SURE
from truehand.model.errors import BadInput
from truehand.model.outcome import Json
from truehand.model.payloads import PopupData
from truehand.policies.labels import same_label
from truehand.policies.popups import harmless_choice, reads_like_dialog

_TEMPLATES = "pictures"
_MOST_CHOICES = 6


def pasteable(target: Json | str | None) -> Json:
    return {"target": None if target is None else render_inline(target)}


def save_template(configuration: Configuration, wanted: str, png: str) -> Json:
    """It blocks. No file is ever replaced."""
    folder, stem = own_file(configuration).parent / _TEMPLATES, free_name(wanted, fallback="picture")
    try:
        folder.mkdir(exist_ok=True)
        for number in count(1):
            path = folder / f"{stem}{'' if number == 1 else f'-{number}'}.png"
            try:
                with path.open("xb") as file:
                    file.write(base64.b64decode(png))
                break
            except FileExistsError:
                continue
    except OSError as error:
        raise BadInput(f"The picture cannot be saved in {folder}: {error.strerror}.") from None
    return pasteable({"image": f"{_TEMPLATES}/{path.name}"})


def read_popup(picture: Json) -> Json:
    """Its likely buttons, a harmless one first, and the lines that could tell it from other popups."""
    elements = [each for each in picture["elements"] if each["text"].strip()]
    buttons = [each for each in elements if each["role"] in ("button", "link")]
    if not buttons and elements:
        _, top, _, height = max((each["box"] for each in elements), key=lambda box: box[1])
        lowest = [
            each for each in elements if each["box"][1] + each["box"][3] > top and each["box"][3] < 3 * height
        ]
        buttons = [each for each in elements if each in lowest or reads_like_dialog([each["text"]])]
    choices = list(dict.fromkeys(each["text"] for each in buttons))[:_MOST_CHOICES]
    harmless = harmless_choice(choices)
    seen = [each for each in elements if each["source"] != "accessibility" and each not in buttons]
    seen.sort(key=lambda each: (each["confidence"] < SURE, -len(each["text"])))
    return picture | {
        "choices": sorted(choices, key=lambda choice: choice != harmless),
        "lines": [each["text"] for each in seen],
    }


def rule_for(configuration: Configuration, popup: PopupData, lines: list[str], when: str, click: str) -> Json:
    """`when` is one of the popup's lines, or a part of one."""
    title, when = popup.window.title.strip() if popup.window else "", when.strip()
    if not (when and click.strip()):
        raise BadInput("A rule needs some of the popup's words, and a button.")
    condition = when if any(same_label(line, when) for line in (*lines, title)) else {"contains": when}
    taken = [*(rule.name for rule in configuration.popups), *configuration.jobs]
    wordings = (title, when, f"{popup.window.app if popup.window else ''} popup")
    name = free_name(
        " ".join(next((w for w in wordings if w and w.isascii()), "").split()[:4]), taken, "popup"
    )
    # The title keeps the rule away from a document that happens to have the same words.
    return {
        "name": name,
        **({"window": title} if title else {}),
        "when": condition,
        "steps": [{"click": click}],
    }


def own_file(configuration: Configuration) -> Path:
    if configuration.path is None:
        raise BadInput(
            "There is no configuration file.", "Run `truehand init`, and start `truehand ui` again."
        )
    return configuration.path
