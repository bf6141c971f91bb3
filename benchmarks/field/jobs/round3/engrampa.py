import zipfile

from benchmarks.field.judge import Judge

PACKAGES = ["engrampa", "zip", "unzip"]
FILES = ["contract.txt", "draft.txt", "prices.csv", "summary.txt", "scans/receipt.txt"]


def _judge(scene, wanted):
    with zipfile.ZipFile(scene.home / "tender.zip", "w") as archive:
        for name in FILES:
            archive.writestr(name, name)
    scene.write("Inbox/appendix.txt", "appendix")
    scene.write("Inbox/letter.txt", "letter")
    (scene.home / "Out").mkdir()
    scene.start("engrampa", "tender.zip", title="tender.zip")

    def read():
        with zipfile.ZipFile(scene.home / "tender.zip") as archive:
            packed = {f"zip:{name}": archive.read(name).decode() for name in archive.namelist()}
        return packed | scene.texts("**/*.txt") | scene.texts("**/*.csv")

    return Judge(read, wanted)


def rename_zh(scene):
    return _judge(scene, {"zip:draft.txt": None, "zip:final.txt": "draft.txt"})


def add(scene):
    return _judge(scene, {"zip:draft.txt": None, "zip:appendix.txt": "appendix"})
