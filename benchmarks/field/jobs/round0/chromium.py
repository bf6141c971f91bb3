from pathlib import Path

PACKAGES = ["chromium"]


def upload(scene):
    for name in ("receipt.txt", "receipt.txt.old", "wages.txt"):
        scene.write(name, f"This is {name}")
    return scene.browse(Path(__file__).with_suffix(".html"), [], title="Receipts").expects(
        "This is receipt.txt"
    )
