from configparser import ConfigParser

from benchmarks.field.judge import Judge

PACKAGES = ["zim"]
PAGES = {
    "Home": "Notes of the front office.",
    "Clients": "One page for each client.",
    "Clients/Contoso": "Pays within 30 days.",
    "Clients/Northwind": "Contact: Eva Novak",
    "Meetings": "Eva Novak takes the minutes.",
    "Suppliers": "Paper comes from Marlow Print.\nMarlow Print delivers on Fridays.",
}


def _open(scene):
    scene.write("Office/notebook.zim", "[Notebook]\nversion=0.4\nname=Office\nhome=Home\n")
    for name, text in PAGES.items():
        head = f"Content-Type: text/x-zim-wiki\nWiki-Format: zim 0.6\n\n====== {name.split('/')[-1]} ======\n"
        scene.write(f"Office/{name}.txt", f"{head}\n{text}\n")
    scene.run("zim", "--index", scene.home / "Office")
    scene.start("zim", "--standalone", scene.home / "Office", title="Office")


def _pages(scene):
    return {
        name: text.partition("======\n")[2].strip() for name, text in scene.texts("Office/**/*.txt").items()
    }


def move(scene):
    _open(scene)
    return Judge(
        lambda: _pages(scene), {"Office/Meetings.txt": None, "Office/Clients/Visits.txt": PAGES["Meetings"]}
    )


def replace(scene):
    _open(scene)
    text = "Paper comes from Oakridge.\nOakridge delivers on Fridays."
    return Judge(lambda: _pages(scene), {"Office/Suppliers.txt": text})


def preferences_zh(scene):
    _open(scene)

    def read():
        stored = ConfigParser(interpolation=None)
        stored.read_string(scene.text(".config/zim/preferences.conf"))
        values = {name: value for section in stored.values() for name, value in section.items()}
        return {"always_create_missing_dirs": "True"} | values | _pages(scene)

    wanted = {"read_only_cursor": "True", "autolink_files": "False", "recursive_checklist": "True"}
    return Judge(read, wanted | {"copy_format": "Markdown (pandoc)"})
