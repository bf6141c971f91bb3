"""Which libraries, looks and programs make up each split, and how many windows of each."""

import itertools
import tempfile
from collections.abc import Callable
from pathlib import Path

from training.scenes import browser, programs, toolkits

FOLDER = Path(tempfile.gettempdir(), "truehand-controls")
SPLITS = ("training", "validation", "held-out")

_KITS = {
    "own": 38,
    "native": 4,
    "antd": 3,
    "element": 3,
    "bootstrap": 2,
    "bootswatch": 2,
    "layui": 2,
    "mui": 2,
    "fluent": 2,
    "bootstrap3": 1,
    "bulma": 1,
    "semantic": 1,
    "windows98": 1,
    "windowsxp": 1,
    "windows7": 1,
}
_PAGES = {
    "training": [
        *(
            ("chromium", scale, {kit: share * times for kit, share in _KITS.items()})
            for scale, times in ((1, 8), (1.25, 2), (1.5, 2), (2, 2))
        ),
        ("firefox", 1, {"native": 26, "own": 10, "bootstrap": 6}),
        ("firefox", 1.5, {"native": 10}),
    ],
    "validation": [("chromium", 1, {"pico": 10, "arco": 10}), ("chromium", 1.5, {"pico": 5, "arco": 5})],
    "held-out": [
        ("chromium", 1, {"tdesign": 7, "uikit": 5, "spectre": 5}),
        ("chromium", 2, {"tdesign": 2, "uikit": 2, "spectre": 2}),
        ("firefox", 1.25, {"tdesign": 3, "uikit": 2, "spectre": 2}),
    ],
}
"""A browser, a scale, and the number of pages for each kit."""
_WINDOWS = {
    "training": {
        "qt": [
            ("Fusion", 1, 22),
            ("Fusion:dark", 1, 8),
            ("Fusion", 1.5, 8),
            ("Fusion", 2, 5),
            ("Windows", 1, 12),
            ("Breeze", 1, 12),
            ("Breeze:dark", 1.25, 6),
            ("cleanlooks", 1, 6),
            ("Adwaita-Dark", 1, 4),
        ],
        "gtk": [
            ("Adwaita", 1, 26),
            ("Adwaita:dark", 1, 12),
            ("Adwaita", 2, 8),
            ("Arc", 1, 7),
            ("Arc-Dark", 1, 5),
            ("Breeze", 1, 7),
            ("Yaru", 1, 10),
            ("Yaru-dark", 1, 6),
            ("Materia", 1, 6),
            ("HighContrast", 1, 4),
        ],
        "tk": [
            ("plain", 1, 18),
            ("plain", 1.5, 5),
            ("default", 1, 12),
            ("clam", 1, 10),
            ("alt", 1, 5),
            ("arc", 1, 5),
            ("winxpblue", 1, 4),
        ],
        "wine": [("themed", 1, 24), ("classic", 1, 10)],
        "swing": [("Metal", 1, 18), ("Metal", 2, 5), ("Nimbus", 1, 14), ("Steel", 1, 4)],
    },
    "validation": {
        "qt": [("plastique", 1, 10)],
        "gtk": [("Greybird", 1, 10), ("Numix", 1, 6)],
        "tk": [("breeze", 1, 6)],
    },
    "held-out": {},
}
"""For each toolkit: a look, a scale and a number of windows."""
_TOURS = {
    "training": [
        ("en_US", "Adwaita", ""),
        ("zh_CN", "Adwaita:dark", "Adwaita-Dark"),
        ("zh_TW", "Yaru", "Breeze"),
    ],
    "validation": [("en_US", "Adwaita", "")],
    "held-out": [("en_US", "Adwaita", ""), ("zh_CN", "Adwaita:dark", "Adwaita-Dark")],
}
"""A language, a GTK theme and a Qt style."""
_PAGES_PER_LOAD = {"bootswatch": 4}
"""It draws a new theme at each load."""


def samples(folder: Path, split: str) -> list[Path]:
    """They are captured first, unless an earlier run has finished them."""
    finished = folder / split / "finished"
    if not finished.exists():
        _capture(folder, split)
        finished.touch()
    return sorted((folder / split).glob("*.json"))


def _capture(folder: Path, split: str) -> None:
    seeds = _seeds(100_000 * SPLITS.index(split) + 1)
    modules = browser.install(folder / "libraries")
    for name, scale, kits in _PAGES[split]:
        print(f"{split}: {name} at scale {scale}", flush=True)
        jobs = [
            (kit, seeds(each))
            for kit, count in kits.items()
            for each in [_PAGES_PER_LOAD.get(kit, count)]
            for _ in range(count // each)
        ]
        browser.capture(folder / split, modules, name, scale, jobs)
    for toolkit, looks in _WINDOWS[split].items():
        print(f"{split}: {toolkit}", flush=True)
        toolkits.capture(
            folder / split, [(toolkit, look, scale, seeds(count)) for look, scale, count in looks]
        )
    for language, theme, style in _TOURS[split]:
        print(f"{split}: real programs in {language}", flush=True)
        programs.capture(folder / split, programs.PROGRAMS[split], language, theme, style)


def _seeds(first: int) -> Callable[[int], list[int]]:
    numbers = itertools.count(first)
    return lambda count: list(itertools.islice(numbers, count))
