"""`verifier.json`: what a trained verifier's folder holds. It can be read without the extra."""

from __future__ import annotations

import json
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from pydantic import ValidationError

from truehand.formats.text import BadFile, read_text
from truehand.goals.learned.examples import first_mistake
from truehand.model.errors import BadInput, TruehandError
from truehand.model.serial import from_json, to_json

VERSION = 1
_NAME = "verifier.json"
_TRAIN = "`truehand verifier train` makes one."


@dataclass(frozen=True, slots=True)
class Card:
    encoder: str
    programs: tuple[str, ...]
    """All that training saw, those for validation too."""
    verbs: tuple[str, ...]
    """Those of which it saw enough to have an opinion."""
    examples: int
    epoch: int
    """The one that validated best; 0 is the encoder as it came."""
    shifts: tuple[float, float] = (0.0, 0.0)
    """Added to the two logits, so that few right actions fall under 0.5."""


def write_card(folder: Path, card: Card) -> None:
    text = json.dumps({"version": VERSION, **to_json(card)}, ensure_ascii=False, indent=2)
    (folder / _NAME).write_text(text + "\n", "utf-8")


def read_card(folder: Path) -> Card:
    path = folder / _NAME
    if not path.exists():
        raise BadInput(f"There is no trained verifier in {folder}: it has no {_NAME}.", _TRAIN)
    try:
        data = json.loads(read_text(path, 1024**2))
        if (version := data.get("version")) != VERSION:
            cause = f"it has format {version}, and this Truehand knows {VERSION}"
            raise BadFile(path, None, cause, "Upgrade Truehand, or train it again.")
        return from_json(Card, data)
    except ValidationError as error:
        raise BadFile(path, None, first_mistake(error), _TRAIN) from None
    except (ValueError, AttributeError, RecursionError):
        raise BadFile(path, None, "this is not a JSON object", _TRAIN) from None


def require_extra() -> None:
    if missing := [name for name in ("torch", "transformers") if find_spec(name) is None]:
        raise TruehandError(
            f"The learned verifier needs {' and '.join(missing)}, from the `verifier` extra.",
            'In Truehand\'s source folder, run `pip install ".[verifier]"`.',
        )
