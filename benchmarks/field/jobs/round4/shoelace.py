from pathlib import Path

PACKAGES = []
NPM = ["@shoelace-style/shoelace@2.20.1"]


def _site(scene):
    return scene.browse(Path(__file__).with_suffix(".html"), NPM, title="Training portal")


def enrol(scene):
    form = {"name": "Ines O'Neill", "course": "data", "date": "2027-04-06", "place": "online"}
    return _site(scene).expects(form | {"needs": "Captions, please", "agreed": "on"})


def reminders(scene):
    return _site(scene).expects(
        {"phone": "555-0142", "text": "on", "days": "7", "topics": ["expiry", "rooms"]}
    )
