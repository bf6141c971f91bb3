"""Which words of a screen will be the same next time, and which tell of success or of a password. No I/O."""

from __future__ import annotations

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from truehand.model.text import label_key, plain, squeezed
from truehand.policies.labels import first_word_in
from truehand.policies.window_names import TITLE_PARTS, UNSAVED_MARKS
from truehand.policies.wording import complains

_BROWSERS = ("chrom", "firefox", "edge", "safari", "brave", "opera", "vivaldi", "navigator", "epiphany")
_ANYONES = re.compile(r"tk|toplevel|python[\d.]*|.*\.py|java.*|sun-awt.*|electron|wine|-c")
_CLOCK = re.compile(r"\d\s*[:：]\s*\d\d|\d+[-/.]\d+[-/.]\d+|\d\s*[年月日时時分秒]|\bago\b|刚刚|剛剛", re.I)
_NUMBER = re.compile(r"[A-Za-z#-]*\d[\dA-Za-z]*(?:[-.,:：/]\d[\dA-Za-z]*)*", re.ASCII)
_SUCCESS = (
    *("saved", "success", "successful", "successfully", "done", "complete", "completed", "created", "added"),
    *("sent", "submitted", "thank", "thanks", "welcome", "updated", "booked", "received", "confirmed"),
    *("finished", "applied", "signed in", "logged in", "placed", "exported", "imported", "moved", "copied"),
    *("deleted", "removed", "成功", "完成", "已", "欢迎", "歡迎", "谢谢", "謝謝", "感谢"),
)
_PROGRESS = re.compile(
    r"(\.\.\.|…)$|^(loading|saving|sending|please wait|waiting)\b|正在|请稍|請稍|\d\s*%", re.I
)
_PASSWORD = (
    *("password", "passphrase", "passcode", "passwd", "pin", "cvv", "cvc", "secret", "token", "api key"),
    *("passwort", "kennwort", "mot de passe", "contraseña", "senha", "пароль", "パスワード", "비밀번호"),
    *("密码", "密碼", "口令", "密钥", "密鑰"),
)


def tidy(label: str) -> str:
    """Without what matching ignores anyway."""
    short = " ".join(label.split()).rstrip(".:…：。 ")
    return short if short and label_key(short) == label_key(label) else label.strip()


def is_wordy(text: str) -> bool:
    """Not a lone letter or sign, which is more likely an icon that was read as one."""
    letters = [character for character in text if character.isalnum()]
    return len(letters) >= 2 and len(letters) >= len(text.replace(" ", "")) / 2


def has_number(text: str) -> bool:
    return _NUMBER.search(text) is not None


def numbers_in(text: str) -> list[str]:
    return _NUMBER.findall(text)


def shape_of(text: str) -> str:
    """Equal for two states of one clock or counter."""
    return re.sub(r"s\b", "", _NUMBER.sub("#", plain(text))).replace(" ", "")


def steady_part(text: str) -> str:
    """The longest stretch without a number."""
    return max((part.strip(" .,:;!#()[]-–—，。：；！（）") for part in _NUMBER.split(text)), key=len)


def pattern_for(text: str) -> str:
    """Matches the text with any other numbers in it."""
    parts = (r"\s*".join(map(re.escape, part.split())) for part in _NUMBER.split(tidy(text)))
    return r"\s*\S*\d\S*\s*".join(parts).removeprefix(r"\s*").removesuffix(r"\s*")


def tells_time(text: str) -> bool:
    return _CLOCK.search(text) is not None


def tells_of_success(text: str) -> bool:
    asks = text.rstrip().endswith((":", "：", "?", "？"))
    return first_word_in(text, _SUCCESS) is not None and not (asks or complains(text))


def tells_of_progress(text: str) -> bool:
    return _PROGRESS.search(text.strip()) is not None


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
    if any(browser in app.lower() for browser in _BROWSERS):
        # The page is what the job is about; the browser would match any other.
        names = [*(part for part in parts[:1] if not has_number(part)), *shortened[:1], *steady, *own]
    else:
        names = [*reversed(steady), *own, *reversed(shortened)]
    return [name for name in dict.fromkeys([*names, *parts, titles[0].strip(), app]) if name.strip()]
