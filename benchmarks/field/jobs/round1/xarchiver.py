import zipfile

from benchmarks.field.judge import Judge

PACKAGES = ["xarchiver", "zip", "unzip"]


def extract(scene):
    months = ("january", "february", "march")
    with zipfile.ZipFile(scene.home / "invoices.zip", "w") as archive:
        for month in months:
            archive.writestr(f"2027/{month}.txt", month)
    (scene.home / "Out").mkdir()
    scene.start("xarchiver", "invoices.zip", title="invoices.zip")
    return Judge(lambda: scene.texts("**/*.txt"), {f"Out/{month}.txt": month for month in months})
