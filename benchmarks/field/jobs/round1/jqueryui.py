from pathlib import Path

PACKAGES = []
NPM = ["jquery@3.7.1", "jquery-ui@1.14.1"]


def _site(scene):
    return scene.browse(Path(__file__).with_suffix(".html"), NPM, title="Front desk")


def booking(scene):
    wanted = {"host": "Lin Wei", "day": "03/09/2027", "room": "Studio 2", "seats": "12", "coffee": "on"}
    return _site(scene).expects(wanted)


def visitors(scene):
    scene.write(
        "visitors.csv", "name,company,badge\nEva Novak,Northwind,Contractor\nBo Chen,Globex,Week pass\n"
    )
    return _site(scene).expects(
        {"name": "Eva Novak", "company": "Northwind", "badge": "Contractor"},
        {"name": "Bo Chen", "company": "Globex", "badge": "Week pass"},
    )
