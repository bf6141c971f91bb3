"""A run's trace as one HTML file, which needs nothing else and may fetch nothing."""

from __future__ import annotations

import base64
import json
import secrets
from html import escape
from pathlib import Path

from truehand.interfaces.web import assets
from truehand.interfaces.web.traces import read_picture
from truehand.model.outcome import Json

PICTURE_BYTES = 40_000_000
_MODULES = ("report", "dom", "words", "shot", "timeline", "trace")
"""The viewer's, with those whose names begin so."""


def render(trace: Json, evidence: Path) -> bytes:
    """It blocks while it reads the pictures."""
    run, style, nonce = trace["run"], assets.style(), secrets.token_hex(16)
    names = (name for name in assets.modules() if name.startswith(_MODULES))
    imports = assets.import_map(names, lambda name: assets.data_url(name, "text/javascript"))
    policy = (
        f"default-src 'none'; img-src data:; style-src {assets.digest(style)}; script-src 'nonce-{nonce}'; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    data = json.dumps(trace | _pictures(trace, evidence), ensure_ascii=False, separators=(",", ":"))
    inert = data.replace("<", "\\u003c")
    icon = assets.data_url("icon.svg", "image/svg+xml")
    title = escape(f"{run['job']}: {run['status']}")
    page = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · Truehand trace</title>
<link rel="icon" href="{icon}">
<style>{style}</style>
<body class="report">
<noscript><h1>{title}</h1><p>{escape(run.get("message", ""))}</p><p>The steps need JavaScript.</p></noscript>
<script type="application/json" id="trace">{inert}</script>
<script type="importmap" nonce="{nonce}">{imports}</script>
<script type="module" nonce="{nonce}">import "truehand/report.js";</script>
</html>
"""
    return page.encode(errors="backslashreplace")


def _pictures(trace: Json, evidence: Path) -> Json:
    """Equal pictures are held once. If they do not all fit, those nearest the first bad step come first."""
    run, room = trace["run"], PICTURE_BYTES
    places: dict[str, int | None] = {}
    held: dict[bytes, int] = {}
    for _, step in sorted(enumerate(run["steps"]), key=lambda pair: abs(pair[0] - trace["opens_at"])):
        for name in step["pictures"].values():
            if room <= 0:
                places[name] = None
            elif png := read_picture(evidence, run["run_id"], name):
                room -= 0 if png in held else len(png)
                places[name] = held.setdefault(png, len(held))
    return {"picture_places": places, "pictures": [base64.b64encode(png).decode() for png in held]}
