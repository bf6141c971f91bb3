"""Tells a file dialog from any other by its controls, and whether it opens or saves."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from os.path import normcase
from typing import Literal

from truehand.model.screen import Element
from truehand.model.text import label_key, squeezed
from truehand.policies import layout
from truehand.policies.labels import first_word_in

Mode = Literal["open", "save"]


def _keys(labels: str) -> frozenset[str]:
    return frozenset(label_key(label) for label in labels.split("|"))


_CANCEL = _keys("Cancel|取消")
_NAME = _keys("File name|文件名|文件名称|檔案名稱|檔名")
_FOLDER = _keys(
    "Look in|Save in|Directory|New folder|Create folder"
    "|查找|查看|查找范围|保存在|保存于|目录|新建文件夹|查詢|儲存於|新增資料夾"
)
_BARE_SAVE_IN = re.compile(r"(保存|儲存)(\(.\))?:")
"""In Swing's Chinese, only the colon tells it from the button."""
_FILTER = _keys("Files of type|Save as type|File type|Filter|文件类型|保存类型|檔案類型|存檔類型")
_PLACES = _keys(
    "Recent|Home|Desktop|Documents|Downloads|Other Locations|Computer|This PC|Places|File System|Trash"
    "|最近使用|最近|主目录|主文件夹|桌面|文档|下载|其他位置|其它位置|计算机|我的电脑|此电脑|回收站|家目錄|下載|本機"
)
_COLUMNS = _keys(
    "Size|Type|Modified|Date modified|Accessed|大小|类型|修改日期|修改时间|已修改|访问时间|類型|修改時間"
)
_SAVES = ("save", "export", "保存", "另存", "导出", "儲存", "存檔", "匯出")
_OPENS = (
    *("open", "import", "upload", "attach", "load", "insert"),
    *("打开", "导入", "上传", "插入", "開啟", "匯入", "上傳"),
)
_SAVE_LABELS = _keys("Save in|Save as type|保存在|保存于|保存类型|儲存於|存檔類型")
_BROWSE = _keys(
    "Browse|Choose file|Choose files|Select file|Select files|Choose a file|Select a file"
    "|浏览|选择文件|选取文件|瀏覽|選擇檔案"
)
_REPLACE = _keys("Replace|Overwrite|Yes|替换|覆盖|是|取代|覆寫")
_EXISTS = ("exists", "overwrite", "replace", "存在", "覆盖", "替换", "取代")


def is_file_dialog(lines: Sequence[Element]) -> bool:
    """A form can have a "File name" and a Save button too, but it has no way to browse."""
    keys = {label_key(line.text) for line in lines}
    headers = layout.rows_of(header for line in lines for header in _headers_in(line))
    if any(_BARE_SAVE_IN.fullmatch(squeezed(line.text)) for line in lines):
        keys.add(label_key("Save in"))
    places, listing = len(keys & _PLACES) >= 2, any(len(row) >= 2 for row in headers)
    signs = [places, listing, *(bool(keys & group) for group in (_NAME, _FOLDER, _FILTER))]
    return bool(keys & _CANCEL) and (sum(signs) >= 3 or (places and listing))


def _headers_in(line: Element) -> list[Element]:
    """Those of narrow columns are read as one line."""
    known, words = _COLUMNS | _keys("Name|名称|名稱"), line.text.split()
    if label_key(line.text) in known:
        return [line]
    return [line] * len(words) if all(label_key(word) in known for word in words) else []


def mode_of(title: str, lines: Sequence[Element]) -> Mode | None:
    """From its title and the buttons beside Cancel, and not from the names of the files in it."""
    cancels = [line.rect for line in lines if label_key(line.text) in _CANCEL]
    words = [title] + [
        line.text
        for line in lines
        if any(
            layout.same_row(line.rect, cancel)
            or (layout.same_column(line.rect, cancel) and layout.gap(line.rect, cancel) < 3 * cancel.height)
            for cancel in cancels
        )
        and "*" not in line.text
    ]
    return "save" if _among(lines, _SAVE_LABELS) else mode_named(words)


def mode_named(words: Sequence[str]) -> Mode | None:
    """By the titles and labels of a dialog, or of the command that shows it."""
    if any(first_word_in(text, _SAVES) for text in words):
        return "save"
    return "open" if any(first_word_in(text, _OPENS) for text in words) else None


def accept_button(lines: Sequence[Element]) -> Element | None:
    cancels = _among(lines, _CANCEL)
    buttons = _among(lines, _keys("Open|Save|Select|打开|保存|选择|開啟|儲存"))
    beside = [each for each in buttons if any(layout.same_row(each.rect, c.rect) for c in cancels)]
    return max(beside, key=lambda button: button.rect.x, default=None)


def name_label(lines: Sequence[Element]) -> str | None:
    """GTK's dialogs have none."""
    return next((line.text for line in _among(lines, _NAME)), None)


def is_browse_button(text: str) -> bool:
    return label_key(text) in _BROWSE


def replace_button(lines: Sequence[Element]) -> Element | None:
    """If the lines ask whether to replace a file."""
    buttons = _among(lines, _REPLACE)
    asks = any(first_word_in(line.text, _EXISTS) for line in lines if line not in buttons)
    return max(buttons, key=lambda button: button.rect.y, default=None) if asks else None


def could_become(name: str, others: Iterable[str]) -> list[str]:
    """The files that saving under this name could replace, as many programs add an extension."""
    longer = re.compile(re.escape(normcase(name).rstrip(".")) + r"\.(?!bak$)\w{1,8}(\.(gz|bz2|xz|zst))?")
    return sorted(other for other in others if longer.fullmatch(normcase(other)))


def _among(lines: Sequence[Element], keys: frozenset[str]) -> list[Element]:
    return [line for line in lines if label_key(line.text) in keys]
