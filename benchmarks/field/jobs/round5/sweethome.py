import zipfile
from xml.etree import ElementTree

from benchmarks.field.judge import Judge, records

PACKAGES = ["sweethome3d", "libatk-wrapper-java-jni"]
PIECES = [("Cabinet", 80, 40, 180), ("Desk", 160, 80, 74), ("Printer", 50, 45, 40), ("Safe", 60, 55, 90)]
PIECE = "<pieceOfFurniture name='{}' width='{}' depth='{}' height='{}' x='{x}' y='150' model='box.obj'/>"
FRAME = {
    "FrameX": 0,
    "FrameY": 0,
    "FrameWidth": 1024,
    "FrameHeight": 720,
    "ScreenWidth": 1280,
    "ScreenHeight": 900,
}
PLACE = "".join(
    f"<property name='com.eteks.sweethome3d.SweetHome3D.{k}' value='{v}'/>" for k, v in FRAME.items()
)
BOX = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 1 2 4\nf 1 3 4\nf 2 3 4\n"
SETTINGS = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE properties SYSTEM "http://java.sun.com/dtd/properties.dtd">
<properties><entry key="checkUpdatesEnabled">false</entry><entry key="unit">CENTIMETER</entry></properties>
"""
DEFAULTS = {
    **dict.fromkeys(
        ["furnitureCatalogViewedInTree", "magnetismEnabled", "rulersVisible", "gridVisible"], "true"
    ),
    **dict.fromkeys(["roomFloorColoredOrTextured", "checkUpdatesEnabled", "valueAddedTaxEnabled"], "false"),
    **dict.fromkeys(["currency", "defaultFontName"]),
    "extensibleUnit": "CENTIMETER",
    "newWallPattern": "hatchUp",
    "newWallThickness": "7.5",
    "newHomeWallHeight": "250.0",
    "newFloorThickness": "12.0",
    "autoSaveDelayForRecovery": "600000",
}


def _judge(scene, wanted):
    plan = scene.home / "office.sh3d"
    pieces = "".join(PIECE.format(*piece, x=100 + 180 * n) for n, piece in enumerate(PIECES))
    with zipfile.ZipFile(plan, "w") as archive:
        archive.writestr("Home.xml", f"<home version='7000' wallHeight='250'>{PLACE}{pieces}</home>")
        archive.writestr("box.obj", BOX)
    settings = scene.write(".eteks/sweethome3d/preferences.xml", SETTINGS)
    # With OpenGL, which Debian's launcher turns on, most of the window stays black on a virtual screen.
    scene.env["_JAVA_OPTIONS"] = "-Dcom.eteks.sweethome3d.no3D=true -Dsun.java2d.opengl=false"
    scene.start("sweethome3d", plan, title="office")

    def read():
        with zipfile.ZipFile(plan) as archive:
            saved = ElementTree.fromstring(archive.read("Home.xml")).iter("pieceOfFurniture")
        facts = {
            f"piece {n} {name}": value.removesuffix(".0")
            for n, piece in enumerate(saved)
            for name, value in piece.items()
            if name not in ("id", "model", "modelSize")
        }
        stored = {one.get("key"): one.text for one in ElementTree.parse(settings).iter("entry")}
        facts |= {name: stored.get(name, default) for name, default in DEFAULTS.items()}
        return facts | records(line.split("\t") for line in scene.text("inventory.csv").splitlines())

    return Judge(read, wanted)


def furniture(scene):
    desk = {"name": "Corner desk", "width": "185", "height": "76", "nameVisible": "true"}
    return _judge(scene, {f"piece 1 {name}": value for name, value in desk.items()})


def export(scene):
    rows = [[*piece, str(piece[0] != "Safe").lower()] for piece in PIECES]
    return _judge(scene, records([["Name", "Width", "Depth", "Height", "Visible"], *rows]))


def preferences_zh(scene):
    return _judge(
        scene,
        {
            "extensibleUnit": "MILLIMETER",
            "gridVisible": "false",
            "roomFloorColoredOrTextured": "true",
            "newHomeWallHeight": "280.0",
        },
    )
