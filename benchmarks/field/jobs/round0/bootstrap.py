from pathlib import Path

PACKAGES = []


def ticket(scene):
    site = scene.browse(Path(__file__).with_suffix(".html"), ["bootstrap@5.3.9"], title="Help desk")
    return site.expects({"subject": "Re HD-20417", "team": "Network", "broken": "no", "copy": "on"})
