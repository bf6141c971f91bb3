"""The learned verifier. Only `network` and `training` need the `verifier` extra."""

from __future__ import annotations

import re
from pathlib import Path

from truehand.goals.verifier.case import Classifier


def open_classifier(place: str, base_dir: Path) -> Classifier:
    """`place` is a server's URL or a trained verifier's folder. It may block for some seconds."""
    if re.match(r"[A-Za-z][A-Za-z0-9+.-]+://", place):
        from truehand.goals.learned.remote import RemoteClassifier

        return RemoteClassifier(place)

    from truehand.goals.learned.local import open_folder

    return open_folder(base_dir / Path(place).expanduser())
