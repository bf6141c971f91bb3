from pathlib import Path

PACKAGES = []


def _site(scene):
    return scene.browse(Path(__file__).with_suffix(".html"), ["mdui@2.1.3"], title="Reception")


def visitor(scene):
    form = {"name": "Omar Haddad", "company": "Alder Lifts", "purpose": "Maintenance"}
    return _site(scene).expects(form | {"plate": "", "briefed": "on"})


def alerts(scene):
    form = {"address": "security@example.org", "arrivals": "on", "overdue": "on", "summary": "Weekly"}
    return _site(scene).expects(form)
