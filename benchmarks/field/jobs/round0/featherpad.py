from benchmarks.field.judge import Judge

PACKAGES = ["featherpad", "featherpad-l10n", "qttranslations5-l10n"]


def save_as_zh(scene):
    scene.start("featherpad", "--standalone", scene.write("草稿.txt", "会议纪要\n"), title="草稿.txt")
    return Judge(lambda: scene.texts("*.txt"), {"纪要.txt": "会议纪要\n"})
