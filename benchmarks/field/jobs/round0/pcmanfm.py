from benchmarks.field.judge import Judge

PACKAGES = ["pcmanfm"]


def rename(scene):
    for name in ("notes", "scan", "todo"):
        scene.write(f"Inbox/{name}.txt", name)
    scene.start("pcmanfm", "Inbox", title="Inbox")
    return Judge(lambda: scene.texts("Inbox/*"), {"Inbox/scan.txt": None, "Inbox/contract.txt": "scan"})
