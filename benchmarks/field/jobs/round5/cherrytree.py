from xml.etree import ElementTree

from benchmarks.field.judge import Judge

PACKAGES = ["cherrytree"]
NODE = '<node name="{}" unique_id="{}" prog_lang="custom-colors" tags="" readonly="0" custom_icon_id="0" is_bold="0" foreground=""><rich_text>{}</rich_text>{}</node>'
NOTES = "".join(
    [
        NODE.format("Reception", 1, "Open from eight.", ""),
        NODE.format("Suppliers", 2, "Ask for three quotes.", NODE.format("Paper", 3, "Marlow Print", "")),
        NODE.format("Travel", 4, "Book trains two weeks ahead.", ""),
    ]
)
USUAL = (None, "", "0", "custom-colors")


def _judge(scene, wanted):
    notes = scene.write(
        "handbook.ctd", f'<?xml version="1.0" encoding="UTF-8"?><cherrytree>{NOTES}</cherrytree>'
    )
    scene.write(
        ".config/cherrytree/config.cfg",
        "[state]\nwin_size_w=1100\nwin_size_h=720\n[misc]\ncheck_version=false\n",
    )
    scene.start("cherrytree", notes, title="handbook")

    def read():
        facts = {}
        for parent in ElementTree.parse(notes).iter():
            for node in parent.findall("node"):
                parts = {
                    name: node.get(name) for name in ("name", "tags", "readonly", "is_bold", "prog_lang")
                }
                parts |= {
                    "parent": parent.get("name"),
                    "text": "".join(one.text or "" for one in node.findall("rich_text")),
                }
                facts |= {
                    f"{node.get('unique_id')} {name}": value
                    for name, value in parts.items()
                    if value not in USUAL
                }
        return facts | {name: " ".join(text.split()) for name, text in scene.texts("**/*.txt").items()}

    return Judge(read, wanted)


def node_zh(scene):
    node = {
        "name": "快递公司",
        "parent": "Suppliers",
        "tags": "物流",
        "is_bold": "1",
        "prog_lang": "plain-text",
    }
    return _judge(scene, {f"5 {name}": value for name, value in node.items()})


def lock(scene):
    return _judge(scene, {"3 name": "Paper and toner", "3 tags": "stationery", "3 readonly": "1"})


def export(scene):
    text = "Open from eight. Ask for three quotes. Marlow Print Book trains two weeks ahead."
    return _judge(scene, {"handbook.txt": text})
