from pathlib import Path

from benchmarks.field.judge import Judge

PACKAGES = ["caja"]
FILES = ["agenda.txt", "budget.csv", "minutes.txt", "payroll.csv", "rota.txt", "Archive/letter.txt"]
WHO = ("owner", "group", "others")


def _judge(scene, wanted):
    for name in FILES:
        scene.write(f"Shared/{name}", name).chmod(0o644)
    scene.start("caja", "--no-desktop", scene.home / "Shared", title="Shared")

    def read():
        shared = scene.home / "Shared"
        folders = [path.name for path in shared.rglob("*") if path.is_dir()]
        # A new folder has Caja's own name for a while, which is no stray change.
        facts = {"folders": len(folders)} | {name: "folder" for name in folders if name != "未命名文件夹"}
        for path in filter(Path.is_file, shared.rglob("*")):
            text = path.read_text()
            facts[str(path.relative_to(shared))] = text
            rights = f"{path.stat().st_mode & 0o777:03o}"
            facts |= {f"{text} {who}": right for who, right in zip(WHO, rights, strict=True)}
        return facts

    return Judge(read, wanted)


def permissions(scene):
    return _judge(scene, {"payroll.csv group": "6", "payroll.csv others": "0"})


def folder_zh(scene):
    return _judge(
        scene, {"folders": 2, "会议": "folder", "minutes.txt": None, "会议/minutes.txt": "minutes.txt"}
    )


def tidy(scene):
    trashed = dict.fromkeys(["agenda.txt", *(f"agenda.txt {who}" for who in WHO)])
    return _judge(scene, trashed | {"rota.txt": None, "rota-march.txt": "rota.txt"})
