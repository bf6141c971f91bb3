"""What a person shows on the screen, as YAML: targets, templates and popup rules."""

from __future__ import annotations

import base64
import re
from itertools import count
from pathlib import Path

from truehand.config import Configuration
from truehand.config.writing import free_name, render_inline
from truehand.engine.locate.content import SURE
from truehand.engine.locate.describe import LONGEST_LABEL
from truehand.model.errors import BadInput
from truehand.model.outcome import Json
from truehand.model.payloads import PopupData
from truehand.policies.labels import same_label
from truehand.policies.popups import harmless_choice, reads_like_dialog

_TEMPLATES = "pictures"
_NUMBER = re.compile(r"(?<![!-~])[(\[#]?v?\d[!-~]*|v?\d+(\.\d+)+[!-~]*", re.IGNORECASE)


def pasteable(target: Json | str | None, window: str | None = None) -> Json:
    """`in_window` is the target with its window, for when other windows come to have the same words."""
    whole = {"text": target} if isinstance(target, str) else target
    narrowed = (
        {**whole, "window": lasting(window) or window} if whole and window and "window" not in whole else None
    )
    return {"target": target and render_inline(target), "in_window": narrowed and render_inline(narrowed)}


def lasting(words: str) -> str:
    """The longest stretch without a version, date or count, which will be another next time."""
    if not _NUMBER.search(words):
        return words
    stretches = (each.strip(" -–—:,.()_，：。（）") for each in _NUMBER.sub("\n", words).split("\n"))
    return max(stretches, key=len)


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
    """Its likely buttons, a harmless one first, and the lines that could tell it from other popups.

    Without roles, any short line may be a button, so those are offered as `others`.
    """
    elements = [each for each in picture["elements"] if each["text"].strip()]
    buttons = [each for each in elements if each["role"] in ("button", "link")]
    guessed = not buttons
    if guessed and elements:
        _, top, _, height = max((each["box"] for each in elements), key=lambda box: box[1])
        lowest = [
            each for each in elements if each["box"][1] + each["box"][3] > top and each["box"][3] < 3 * height
        ]
        buttons = [each for each in elements if each in lowest or reads_like_dialog([each["text"]])]
    choices = list(dict.fromkeys(each["text"] for each in buttons))
    harmless = harmless_choice(choices)
    seen = [each for each in elements if each["source"] in ("ocr", "both") and each not in buttons]
    seen.sort(key=lambda each: (each["confidence"] < SURE, -len(each["text"])))
    lines = [each["text"] for each in seen]
    return picture | {
        "choices": sorted(choices, key=lambda choice: choice != harmless),
        "others": [line for line in dict.fromkeys(lines[1:]) if guessed and len(line) <= LONGEST_LABEL],
        "lines": lines,
        "phrase": next(filter(None, map(lasting, lines)), None),
    }


def rule_for(configuration: Configuration, popup: PopupData, lines: list[str], when: str, click: str) -> Json:
    """`when` is one of the popup's lines, or a part of one."""
    title, when = popup.window.title.strip() if popup.window else "", when.strip()
    if not (when and click.strip()):
        raise BadInput("A rule needs some of the popup's words, and a button.")
    condition = when if any(same_label(line, when) for line in (*lines, title)) else {"contains": when}
    taken = [*(rule.name for rule in configuration.popups), *configuration.jobs]
    title = lasting(title) or (popup.window.app if popup.window else "")
    wordings = (title, when, f"{popup.window.app if popup.window else ''} popup")
    name = free_name(
        " ".join(next((w for w in wordings if w and w.isascii()), "").split()[:4]), taken, "popup"
    )
    # The title, or else the program, keeps the rule away from a document that happens to have the same words.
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
