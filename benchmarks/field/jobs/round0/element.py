from pathlib import Path

PACKAGES = []


def supplier_zh(scene):
    site = scene.browse(
        Path(__file__).with_suffix(".html"), ["vue@3.5.48", "element-plus@2.14.9"], title="采购系统"
    )
    return site.expects(
        {"name": "南方纸业", "city": "广州", "signed": "2027-03-08", "days": 45, "kinds": ["办公用品"]}
    )
