from pathlib import Path

PACKAGES = []
NPM = ["jquery@3.7.1", "select2@4.0.13", "flatpickr@4.6.13"]


def _site(scene):
    return scene.browse(Path(__file__).with_suffix(".html"), NPM, title="行政服务")


def trip_zh(scene):
    return _site(scene).expects(
        {"who": "周晓燕", "city": "厦门", "day": "2027-05-12", "note": "需要预订酒店"}
    )


def meeting_zh(scene):
    form = {"topic": "季度预算评审", "people": "李强,陈静", "room": "三楼大会议室"}
    return _site(scene).expects(form | {"date": "2027-03-18", "note": ""})
