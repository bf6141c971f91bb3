from pathlib import Path

PACKAGES = []
NPM = ["vue@3.5.13", "vuetify@3.7.6", "@mdi/font@7.4.47", "@fontsource/roboto@5.1.1"]


def _site(scene):
    return scene.browse(Path(__file__).with_suffix(".html"), NPM, title="Back office")


def claim(scene):
    who = {"employee": "Zoë Müller", "category": "Travel", "amount": "184.20", "date": "2027-03-04"}
    return _site(scene).expects(who | {"purpose": "Trade fair in Lyon", "paid": "card", "receipt": True})


def edit_row(scene):
    return _site(scene).expects({"name": "Finn Berg", "office": "Lyon", "extension": "4520"})


def preferences(scene):
    return _site(scene).expects({"name": "Ada Byron", "email": False, "weekly": True, "day": "Friday"})
