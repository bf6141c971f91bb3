"""Only the settings are worked on: nothing connects to any site."""

from xml.etree import ElementTree

from benchmarks.field.judge import Judge

PACKAGES = ["filezilla"]
SETTINGS = {
    "Greeting version": "99.0.0",
    "Update Check": "0",
    "Timeout": "20",
    "Reconnect count": "2",
    "Reconnect delay": "5",
    "Number of Transfers": "2",
    "Speedlimit enable": "0",
    "Speedlimit inbound": "1000",
    "Speedlimit outbound": "100",
    "Preallocate space": "0",
}
SITES = """<FileZilla3><Servers><Server><Host>archive.invalid</Host><Port>21</Port><Protocol>0</Protocol>
<Type>0</Type><Logontype>0</Logontype><Name>Archive</Name></Server></Servers></FileZilla3>"""


def _judge(scene, wanted):
    lines = "".join(f'<Setting name="{name}">{value}</Setting>' for name, value in SETTINGS.items())
    settings = scene.write(
        ".config/filezilla/filezilla.xml", f"<FileZilla3><Settings>{lines}</Settings></FileZilla3>"
    )
    sites = scene.write(".config/filezilla/sitemanager.xml", SITES)
    scene.start("filezilla", title="FileZilla")

    def read():
        stored = {one.get("name"): one.text for one in ElementTree.parse(settings).iter("Setting")}
        parts = ("Host", "Port", "Protocol", "Logontype", "User", "Comments")
        return {
            name: stored.get(name) for name in SETTINGS if name not in ("Greeting version", "Update Check")
        } | {
            site.findtext("Name"): [site.findtext(part) or "" for part in parts]
            for site in ElementTree.parse(sites).iter("Server")
        }

    return Judge(read, wanted)


def site(scene):
    return _judge(scene, {"Payroll": ["payroll.invalid", "2222", "0", "2", "ada", "Monthly upload"]})


def settings_zh(scene):
    return _judge(scene, {"Timeout": "45", "Number of Transfers": "4", "Preallocate space": "1"})
