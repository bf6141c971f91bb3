from benchmarks.field.judge import Judge

PACKAGES = ["xfe", "xfe-i18n"]
FILES = ["agenda.txt", "budget-2026.csv", "budget-2027.csv", "minutes.txt", "Archive/old.txt"]


def _open(scene):
    for name in FILES:
        scene.write(f"Office/{name}", name).chmod(0o644)
    scene.write(".config/xfe/xferc", "[OPTIONS]\nroot_warn=0\npanel_view=1\n")
    scene.start("xfe", scene.home / "Office", title="Xfe")


def _judge(scene, wanted):
    def read():
        paths = (scene.home / "Office").rglob("*")
        return {
            str(path.relative_to(scene.home / "Office")): "folder"
            if path.is_dir()
            else f"{path.read_text()} {path.stat().st_mode & 0o777:o}"
            for path in paths
        }

    _open(scene)
    return Judge(read, wanted)


def rename_zh(scene):
    return _judge(scene, {"minutes.txt": None, "会议纪要.txt": "minutes.txt 644"})


def move(scene):
    moved = {"budget-2026.csv": None, "Closed/budget-2026.csv": "budget-2026.csv 644"}
    return _judge(scene, {"Closed": "folder"} | moved)


def permissions(scene):
    return _judge(scene, {"budget-2027.csv": "budget-2027.csv 660"})
