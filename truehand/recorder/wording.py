"""Which words tell of success or of a password, and which name a window. No I/O."""

from __future__ import annotations

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from truehand.model.text import plain, squeezed
from truehand.model.windows import is_browser
from truehand.policies.labels import first_word_in, same_label
from truehand.policies.popups import HARMLESS
from truehand.policies.steady_text import has_number, steady_part
from truehand.policies.window_names import TITLE_PARTS, UNSAVED_MARKS
from truehand.policies.wording import complains

_ANYONES = re.compile(r"tk|toplevel|python[\d.]*|.*\.py|java.*|sun-awt.*|electron|wine|-c")
_SUCCESS = (
    *("saved", "success", "successful", "successfully", "done", "complete", "completed", "created", "added"),
    *("sent", "submitted", "thank", "thanks", "welcome", "updated", "booked", "received", "confirmed"),
    *("finished", "applied", "signed in", "logged in", "placed", "exported", "imported", "moved", "copied"),
    *("deleted", "removed", "成功", "完成", "已", "欢迎", "歡迎", "谢谢", "謝謝", "感谢"),
)
_BACKING_OUT = ("Cancel", "Close", "No", "Back", "Dismiss", "取消", "关闭", "關閉", "否", "返回", *HARMLESS)
_ACKNOWLEDGING = ("OK", "Got it", "确定", "確定", "知道了", "我知道了")
_PROGRESS = re.compile(
    r"(\.\.\.|…)$|^(loading|saving|sending|please wait|waiting)\b|正在|请稍|請稍|\d\s*%", re.I
)
_PASSWORD = (
    *("password", "passphrase", "passcode", "passwd", "pin", "cvv", "cvc", "secret", "token", "api key"),
    *("passwort", "kennwort", "mot de passe", "contraseña", "senha", "пароль", "パスワード", "비밀번호"),
    *("密码", "密碼", "口令", "密钥", "密鑰"),
)


def tells_of_success(text: str) -> bool:
    asks = text.rstrip().endswith((":", "：", "?", "？"))
    return first_word_in(text, _SUCCESS) is not None and not (asks or complains(text))


def tells_of_progress(text: str) -> bool:
    return _PROGRESS.search(text.strip()) is not None


def backs_out(label: str) -> bool:
    return any(same_label(label, word) for word in _BACKING_OUT)


def acknowledges(label: str) -> bool:
    return any(same_label(label, word) for word in _ACKNOWLEDGING)


def is_mask(text: str) -> bool:
    return len(text) > 1 and sum(map(text.count, "*•●·∙⬤★＊")) > 0.6 * len(text)


def asks_for_secret(text: str) -> bool:
    return first_word_in(text, _PASSWORD) is not None


def shared_length(one: str, other: str) -> int:
    """How many characters two texts have in common, in runs of two or more."""
    one, other = squeezed(one)[:2000], squeezed(other)[:2000]
    runs = SequenceMatcher(None, one, other, autojunk=False).get_matching_blocks()
    return sum(run.size for run in runs if run.size >= min(2, len(one), len(other)))


def echoes(seen: str, typed: str) -> bool:
    """Whether `seen` shows what was typed, or as much of it as fits or has been painted yet."""
    shared, whole, shown = shared_length(seen, typed), len(squeezed(typed)), len(squeezed(seen))
    if shared >= max(1, 0.75 * whole) and (shown <= 2 * whole or squeezed(typed) in squeezed(seen)):
        return True
    return shared >= max(4, 0.8 * shown)


def title_parts(title: str) -> list[str]:
    """A path counts as its last name."""
    parts = (part.strip(UNSAVED_MARKS) for part in TITLE_PARTS.split(title))
    return [re.sub(r"^(?:~|[A-Za-z]:)?[/\\](?:.*[/\\])?(?=.)", "", part) for part in parts if part]


def is_marked_unsaved(title: str) -> bool:
    return any(part != part.strip(UNSAVED_MARKS) for part in TITLE_PARTS.split(title.strip()))


def window_names(titles: Sequence[str], app: str) -> list[str]:
    """Best first, given every title that the window had. A name need only fit when the job begins."""
    parts = title_parts(titles[0])
    kept = [part for part in parts if all(plain(part) in plain(title) for title in titles)]
    steady = [part for part in kept if not has_number(part)]
    own = [] if _ANYONES.fullmatch(app.lower()) else [app]
    shortened = [short for part in parts if len(short := steady_part(part)) > 3]
    if is_browser(app):
        # The page is what the job is about; the browser would match any other.
        names = [*(part for part in parts[:1] if not has_number(part)), *shortened[:1], *steady, *own]
    else:
        names = [*reversed(steady), *own, *reversed(shortened)]
    return [name for name in dict.fromkeys([*names, *parts, titles[0].strip(), app]) if name.strip()]
