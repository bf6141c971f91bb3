from pathlib import Path

PACKAGES = []


def _site(scene):
    return scene.browse(Path(__file__).with_suffix(".html"), ["vue@3.5.13", "vant@4.9.15"], title="移动办公")


def claim_zh(scene):
    form = {"name": "孙丽", "kind": "住宿费", "amount": "468.50"}
    return _site(scene).expects(form | {"invoice": "电子", "note": "杭州出差两晚"})


def supplies_zh(scene):
    return _site(scene).expects({"things": ["打印纸", "文件夹"], "count": 12, "deliver": True})
