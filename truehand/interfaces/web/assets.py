"""The pages' scripts and styles. Scripts import `truehand/NAME`, and each page's import map says where."""

from __future__ import annotations

import base64
import hashlib
import json
from collections.abc import Callable, Iterable
from importlib.resources import files

STATIC = files(__package__) / "static"


def style(*names: str) -> str:
    return "".join((STATIC / name).read_text("utf-8") for name in ("base.css", "trace.css", *names))


def modules() -> list[str]:
    return sorted(file.name for file in STATIC.iterdir() if file.name.endswith(".js"))


def import_map(names: Iterable[str], address: Callable[[str], str]) -> str:
    return json.dumps({"imports": {f"truehand/{name}": address(name) for name in names}})


def data_url(name: str, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode((STATIC / name).read_bytes()).decode()}"


def digest(text: str) -> str:
    """How a content security policy names one inline script or style."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
