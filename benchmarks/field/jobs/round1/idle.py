from benchmarks.field.judge import Judge

PACKAGES = ["idle"]


def replace(scene):
    text = "CLIENT = 'Acme'\nFOLDER = 'acme'\nTITLE = 'Invoice for Acme'\n"
    scene.start("idle", "-e", scene.write("letter.py", text), title="letter.py")
    return Judge(lambda: scene.texts("*.py"), {"globex.py": text.replace("Acme", "Globex")})
