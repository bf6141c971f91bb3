from benchmarks.field.judge import Judge

PACKAGES = ["mousepad"]


def save_as(scene):
    scene.start("mousepad", "--disable-server", title="Mousepad")
    return Judge(lambda: scene.texts("*.txt"), {"note.txt": "Call Zoë at 10:30"})


def replace_zh(scene):
    scene.start(
        "mousepad", "--disable-server", scene.write("通知.txt", "会议定于周三举行。\n"), title="Mousepad"
    )
    return Judge(lambda: scene.texts("*.txt"), {"通知.txt": "会议定于周五举行。\n"})
