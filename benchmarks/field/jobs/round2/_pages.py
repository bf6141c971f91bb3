from pathlib import Path


def browse(scene, module, npm, english, chinese):
    """Show the page beside a module in the scene's language, which Chromium does not pass on."""
    page = Path(module).with_suffix(".html").read_text("utf-8")
    if scene.chinese:
        page = page.replace('<html lang="en">', '<html lang="zh-CN">')
    return scene.browse(scene.write("page.html", page), npm, title=chinese if scene.chinese else english)
