from pathlib import Path

PACKAGES = []
NPM = ["vue@3.5.13", "primevue@4.2.5", "@primevue/themes@4.2.5", "primeicons@7.0.0"]


def _site(scene):
    return scene.browse(Path(__file__).with_suffix(".html"), NPM, title="Purchasing")


def request(scene):
    form = {"item": "Standing desk", "centre": "Training", "price": 429.5, "needed": "2027-04-19"}
    return _site(scene).expects(form | {"delivery": "Courier", "quote": True})


def stock(scene):
    return _site(scene).expects({"Code": "P-319", "Product": "Toner", "Quantity": 240, "Shelf": "Cellar"})


def access(scene):
    return _site(scene).expects({"folders": ["Holidays", "Invoices"], "notify": True})
