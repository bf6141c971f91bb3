from xml.etree import ElementTree

from benchmarks.field.judge import Judge

PACKAGES = ["abiword"]
SIDES = ("top", "right", "bottom", "left")
WRITTEN_ANYWAY = ("abiword.date", "abiword.generator", "dc.date", "dc.format")
LINES = [
    "Dear Ms Novak,",
    "Your order with Contoso has been shipped.",
    "Contoso thanks you for your custom.",
    "Write to help@contoso.example.",
]


def _open(scene):
    text = "".join(f"<p>{line}</p>" for line in LINES)
    page = '<pagesize pagetype="Letter" orientation="portrait" width="8.5" height="11" units="in" page-scale="1"/>'
    scene.write("letter.abw", f'<?xml version="1.0"?>\n<abiword>{page}<section>{text}</section></abiword>')
    scene.start("abiword", "--geometry=1100x760", "letter.abw", title="letter.abw")


def _lines(document):
    return ["".join(line.itertext()) for line in ElementTree.fromstring(document).iterfind(".//{*}p")]


def _read(scene):
    root = ElementTree.fromstring(scene.text("letter.abw"))
    paper = root.find("{*}pagesize")
    props = root.find("{*}section").get("props", "")
    section = dict(one.strip().split(":") for one in props.split(";") if one)
    about = {one.get("key"): one.text for one in root.iterfind("{*}metadata/{*}m")}
    return {
        "text": _lines(scene.text("letter.abw")),
        **{name: paper.get(name) for name in ("pagetype", "orientation")},
        **{side: float(section.get(f"page-margin-{side}", "1in").removesuffix("in")) for side in SIDES},
        **{key: value for key, value in about.items() if not key.startswith(WRITTEN_ANYWAY)},
        "files": sorted(path.name for path in scene.home.glob("*.abw")),
    }


def page(scene):
    _open(scene)
    return Judge(lambda: _read(scene), {"pagetype": "Legal", "orientation": "landscape", "left": 1.5})


def sign(scene):
    _open(scene)
    (scene.home / "Outbox").mkdir()

    def read():
        return _read(scene) | {name: _lines(text) for name, text in scene.texts("Outbox/*").items()}

    return Judge(read, {"Outbox/novak.abw": [*LINES, "Kind regards, Ada Byron"]})


def properties_zh(scene):
    _open(scene)
    return Judge(
        lambda: _read(scene), {"dc.title": "发货通知", "dc.publisher": "北辰科技", "abiword.keywords": "订单"}
    )
