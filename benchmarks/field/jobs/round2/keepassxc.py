import subprocess
from configparser import ConfigParser
from xml.etree import ElementTree

from benchmarks.field.judge import Judge, records

PACKAGES = ["keepassxc"]
PASSWORD = "office-2027"
SETTINGS = ".config/keepassxc/keepassxc.ini"
WRITTEN_ANYWAY = {"configversion", "trayiconappearance"}
ENTRIES = {
    "Courier": ("dispatch", "CU-55120"),
    "Payroll": ("m.okafor", "PR-20931"),
    "Stationer": ("orders", "ST-77014"),
    "Tax office": ("accounts", "TX-40688"),
}


def _cli(scene, *argv):
    said = f"{PASSWORD}\n" * 2
    command = ["keepassxc-cli", *argv]
    return subprocess.check_output(
        command, input=said, env=scene.env, cwd=scene.home, text=True, stderr=subprocess.DEVNULL
    )


def _open(scene):
    entries = "".join(
        "<Entry>"
        + "".join(
            f"<String><Key>{key}</Key><Value>{value}</Value></String>"
            for key, value in {"Title": title, "UserName": user, "Password": "old", "Notes": notes}.items()
        )
        + "</Entry>"
        for title, (user, notes) in ENTRIES.items()
    )
    groups = "<Group><Name>Banking</Name></Group><Group><Name>Suppliers</Name></Group>"
    root = f"<Root><Group><Name>Office</Name>{entries}{groups}</Group></Root>"
    scene.write(
        "seed.xml", f"<KeePassFile><Meta><DatabaseName>Logins</DatabaseName></Meta>{root}</KeePassFile>"
    )
    _cli(scene, "import", "-q", "-p", "-t", "100", "seed.xml", "logins.kdbx")
    scene.write(SETTINGS, "[General]\nUpdateCheckMessageShown=true\n[GUI]\nCheckForUpdates=false\n")
    scene.start("keepassxc", "logins.kdbx", title="KeePassXC")


def _entries(scene):
    rows = []
    for group in ElementTree.fromstring(_cli(scene, "export", "-q", "logins.kdbx")).iter("Group"):
        rows.append([group.findtext("Name")])
        for entry in group.findall("Entry"):
            values = {one.findtext("Key"): one.findtext("Value") for one in entry.findall("String")}
            fields = (values.get(key, "") for key in ("Title", "UserName", "Password", "URL", "Notes"))
            rows.append([group.findtext("Name"), *fields, entry.findtext("Times/Expires")])
    return records(rows)


def entry(scene):
    _open(scene)
    row = ["Suppliers", "Print shop", "a.byron", "Tulip-48-kettle", "https://print.example", "Account 6631"]
    return Judge(lambda: _entries(scene), records([[*row, "False"]]))


def edit_zh(scene):
    _open(scene)
    old = "Office | Payroll | m.okafor | old |  | PR-20931 | False"
    new = "Office | 工资系统 | wang.fang | old |  | PR-20931 | False"
    return Judge(lambda: _entries(scene), {old: None, new: 1})


def settings(scene):
    _open(scene)

    def read():
        stored = ConfigParser(interpolation=None)
        stored.read_string(scene.text(SETTINGS))
        wanted = (name for name in ("General", "GUI", "Security") if name in stored)
        values = {key: value for name in wanted for key, value in stored[name].items()}
        return {key: value for key, value in values.items() if key not in WRITTEN_ANYWAY}

    return Judge(read, {"minimizeafterunlock": "true", "toolbuttonstyle": "2", "monospacenotes": "true"})
