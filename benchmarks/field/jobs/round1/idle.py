from configparser import ConfigParser

from benchmarks.field.judge import Judge

PACKAGES = ["idle"]


def settings(scene):
    scene.start("idle", "-e", scene.write("rates.py", "VAT = 20\n"), title="rates.py")

    def read():
        stored = ConfigParser()
        stored.read_string(scene.text(".idlerc/config-main.cfg"))
        return {name: value for section in stored.values() for name, value in section.items()}

    return Judge(read, {"width": "100", "editor-on-startup": "1", "autosave": "1"})


def replace(scene):
    text = "CLIENT = 'Acme'\nFOLDER = 'acme'\nTITLE = 'Invoice for Acme'\n"
    scene.start("idle", "-e", scene.write("letter.py", text), title="letter.py")
    return Judge(lambda: scene.texts("*.py"), {"globex.py": text.replace("Acme", "Globex")})
