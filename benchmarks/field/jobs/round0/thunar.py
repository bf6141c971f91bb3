from benchmarks.field.judge import Judge

PACKAGES = ["thunar"]


def move(scene):
    invoices = ["invoice-jan.txt", "invoice-feb.txt", "invoice-mar.txt"]
    for name in [*invoices, "notes.txt", "todo.txt"]:
        scene.write(f"Inbox/{name}", name)
    (scene.home / "Inbox/Done").mkdir()
    scene.start("thunar", "Inbox", title="Inbox")
    moved = {f"Inbox/{name}": None for name in invoices} | {f"Inbox/Done/{name}": name for name in invoices}
    return Judge(lambda: scene.texts("Inbox/**/*"), moved)
