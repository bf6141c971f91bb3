from configparser import ConfigParser

from PIL import Image

from benchmarks.field.judge import Judge

PACKAGES = ["qpdfview", "qpdfview-pdf-poppler-plugin", "qpdfview-translations"]
_OFF = (
    "openUrl autoRefresh trackRecentlyUsed keepRecentlyClosed restoreTabs restoreBookmarks minimalScrolling"
)
DEFAULTS = dict.fromkeys([*_OFF.split(), "synchronizeOutlineView", "parallelSearchExecution"], "false") | {
    "synchronizeSplitViews": "true",
    "relativeJumps": "true",
    "zoomFactor": "1.1",
    "highlightDuration": "5000",
    "sourceEditor": "",
}


def _open(scene):
    page = Image.new("1", (595, 842), 1)
    page.save(scene.home / "scan.pdf", save_all=True, append_images=[page] * 4)
    scene.start("qpdfview", "scan.pdf", title="qpdfview")


def settings_zh(scene):
    _open(scene)

    def read():
        stored = ConfigParser(interpolation=None)
        stored.read_string(scene.text(".config/qpdfview/qpdfview.conf"))
        values = {name.lower(): value for section in stored.values() for name, value in section.items()}
        return {name: values.get(name.lower(), default) for name, default in DEFAULTS.items()}

    changed = {"restoreTabs": "true", "synchronizeSplitViews": "false"}
    return Judge(read, changed | {"zoomFactor": "1.25", "highlightDuration": "2000"})


def copy(scene):
    _open(scene)
    (scene.home / "Filed").mkdir()
    scan = (scene.home / "scan.pdf").read_bytes()
    return Judge(
        lambda: {str(f.relative_to(scene.home)): f.read_bytes() == scan for f in scene.home.rglob("*.pdf")},
        {"Filed/contract.pdf": True},
    )
