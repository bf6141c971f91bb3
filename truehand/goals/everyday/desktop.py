"""From a sentence to one thing done on the desktop by name: click, type, open, or fill a form."""

from __future__ import annotations

import re
from collections.abc import Callable

from truehand.goals.everyday.sentence import MARK, Sentence
from truehand.goals.everyday.task import Task, Unclear
from truehand.model.keys import parse_chord
from truehand.model.outcome import Json

_Parts = dict[str, str]
_SEVERAL = re.compile(
    r"(?i)[,;]\s|[，；。]|\b(?:and|then|but|if|unless|after|before|until|when)\b|然后|并|接着|再|如果|之后"
)
_DESCRIBING = re.compile(
    r"(?i)\b(?:an?|the|my|his|her|our|your|their|its?|this|that|these|some\w*|any\w*|every\w*|each|all|what\w*"
    r"|about|from|of|with|without|in|on|to|for|as|twice|times|again|backwards?|today|tomorrow|yesterday|random"
    r"|current|\w+ly)\b|\w's\b|一[首篇个段封些句条份下]|我的|今天|明天|昨天|当前|随[便机]|所有|[两三几\d]\s*[次遍]|的"
)
_COUNTING = re.compile(r"(?i)\b(?:twice|\w+ times|every|each)\b|[两三几\d]\s*[次遍下]")
_INDEFINITE = re.compile(r"(?:an?|some|any|all|something|it|them)\b(?!$)|(?:it|them)$|一[个下些份]|所有")
_KIND = (
    r"\s+(?:button|link|tab|menu(?: item)?|icon|field|(?:text |check |tick )?box|checkbox|input|option|list"
    r"|drop-?down(?: list)?|window|dialog|app|application|program)|\s*(?:这个)?(?:按钮|链接|标签页|菜单"
    r"|图标|输入框|文本框|字段"
    r"|复选框|下拉框|下拉列表|选项|窗口|对话框|应用|程序|一?栏|框)"
)
_IN_WINDOW = r"(?:\s+(?:in|on|inside|of)\s+(?P<window>(?:(?!\s(?:in|on)\s).)+))?"
_AT_WINDOW = r"(?:在\s*(?P<window>.+?)\s*(?:[里中上]面?)?\s*)?"
_FILE = rf"(?P<file>{MARK}|[\w.-]+\.[a-z]{{2,4}})"
_DOCUMENT = (
    r"(?:(?:the|my|this|that)\s+)?(?:(?:data|values|details|information|info|contents?|answers|fields|entries)"
    rf"\s+(?:in|from|of)\s+(?:the\s+)?)?(?:(?:text )?(?:file|document)\s+(?:at\s+)?)?{_FILE}(?:\s+(?:file"
    rf"|document))?"
)
_FORM = (
    r"(?:(?:the|this|that|my)\s+)?(?:(?:open|current|web)\s+)?(?:(?P<form>.+?)\s+)??(?:form|fields|window)"
    r"(?:\s+(?:on (?:the )?screen|that is open|that's open)|\s+(?:in|on|of|called|named|titled)\s+"
    r"(?P<window>.+?)"
    rf"|\s+(?P<title>{MARK}))?"
)
_FILL = r"(?:fill(?:\s+(?:in|out|up))?|complete|populate)"
_HAN_DOCUMENT = (
    rf"(?:文件|文档)?\s*(?P<file>{MARK}|[\w.-]+?\.[a-z]{{2,4}})\s*(?:这个|这份)?(?:文件|文档)?"
    rf"(?:[里中]面?)?的?(?:内容|信息|数据|资料|值)?"
)
_HAN_FORM = (
    r"(?:这个|这张|这份|当前的?|屏幕上的)?\s*(?:(?P<form>.+?)\s*(?:窗口)?(?:[里中上]的|的)?)??(?:表单|表格"
    r"|表|窗口)[里中]?"
)
_HAN_FILL = r"(?:来|去)?(?:自动)?(?:填写|填好|填完|填充|填一下|填上|填)(?:一下|好)?"
_SHOWS = r"(?:\s+(?:appears?|shows?(?: up)?|is (?:shown|displayed|visible)|to (?:appear|show(?: up)?)))"


class _Reader:
    def __init__(self, sentence: Sentence) -> None:
        self._sentence = sentence

    def name(self, text: str) -> str:
        """A label or a window's name, without "the" and "button"."""
        if _INDEFINITE.match(text.strip()):
            raise Unclear(self._sentence.restored(text))
        bare = re.sub(rf"(?i)^(?:the|my)\s+|(?<=\S)(?:{_KIND})$", "", text.strip()).strip()
        bare = re.sub(
            rf"(?i)^(?-i:button|link|field|window|app|program)\s+(?:called |named |labell?ed )?(?={MARK}|"
            rf"(?-i:[A-Z]))",
            "",
            bare,
        )
        if _SEVERAL.search(bare) or _COUNTING.search(bare) or not self._sentence.restored(bare).strip():
            raise Unclear(self._sentence.restored(text))
        return self._sentence.restored(bare)

    def text(self, text: str) -> str:
        """Without quotes it must be the words themselves, not a description such as "a poem"."""
        bare = re.sub(
            r"(?i)^(?:the\s+)?(?:text|words?|value|number)\s+(?=\S)|^(?:文字|文本|内容)?[:：]?\s*(?=\S)",
            "",
            text.strip(),
        )
        quoted_within = any((p := self._sentence.piece(c)) and p.quoted for c in bare) and len(bare) > 1
        if _SEVERAL.search(bare) or _DESCRIBING.search(bare) or quoted_within:
            raise Unclear(self._sentence.restored(text))
        return self._sentence.restored(bare)

    def click(self, parts: _Parts) -> Json:
        how = (parts.get("how") or "").lower()
        verb = (
            "double_click" if re.match("d|双", how) else "right_click" if re.match("r|右", how) else "click"
        )
        return {verb: self.name(parts["name"])}

    def press(self, parts: _Parts) -> Json:
        keys = re.sub(r"(?i)^the\s+|\s+key$|\s*键$", "", self._sentence.restored(parts["name"]).strip())
        keys = {"回车": "enter", "空格": "space"}.get(keys, re.sub(r"(?i)(ctrl|alt|shift)-", r"\1+", keys))
        try:
            parse_chord(keys)
        except ValueError:
            return self.click(parts)
        return {"press": keys.lower()}

    def type(self, parts: _Parts) -> Json:
        text = self.text(parts["text"])
        if (parts.get("verb") or "").lower() in ("write", "put") and not self._sentence.piece(parts["text"]):
            raise Unclear(text)
        if parts.get("name"):
            return {"enter": text, "into": self.name(parts["name"])}
        return {"enter": text}

    def set(self, parts: _Parts) -> Json:
        return {"fill": {self.name(parts["name"]): self.text(parts["text"])}}

    def tick(self, parts: _Parts) -> Json:
        return {"check": self.name(parts["name"])} | ({"to": False} if parts.get("off") else {})

    def select(self, parts: _Parts) -> Json:
        among = {"from": self.name(parts["name"])} if parts.get("name") else {}
        return {"select": self.name(parts["text"]), **among}

    def open(self, parts: _Parts) -> Json:
        program = {"with": self.name(parts["program"])} if parts.get("program") else {}
        name = re.sub(
            r"(?i)^(?:the\s+)?(?:file|folder)\s+|\s+(?:file|folder)$|(?<=\S)\s*(?:文件夹|目录)$",
            "",
            parts["name"],
        )
        return {"open": self.name(name), **program}

    def form(self, parts: _Parts) -> Json:
        window = parts.get("window") or parts.get("title") or parts.get("late")
        step = {"form": str(self._sentence.path(self._sentence.restored(parts["file"])))}
        hint = {"hint": self.name(parts["form"])} if parts.get("form") else {}
        return step | hint | ({"window": self.name(window)} if window else {})


def _simple(verb: str) -> Callable[[_Reader, _Parts], Json]:
    return lambda reader, parts: {verb: reader.name(parts["name"])}


_FORMS: tuple[tuple[str, Callable[[_Reader, _Parts], Json]], ...] = (
    (
        rf"{_FILL}\s+{_FORM}(?:\s+(?:in|out))?,?\s+(?:from|with|using|based on|according to)\s+{_DOCUMENT}"
        rf"(?:\s+in\s+(?P<late>.+))?",
        _Reader.form,
    ),
    (
        rf"{_FILL}\s+(?P<form>.+?)\s+(?:from|using|based on|with(?= (?:the )?\w+ (?:in|from|of) ))"
        rf"\s+{_DOCUMENT}",
        _Reader.form,
    ),
    (
        rf"(?:use|using|read|take|from|with)\s+{_DOCUMENT},?\s+(?:to\s+|and\s+)?{_FILL}\s+{_FORM}",
        _Reader.form,
    ),
    (rf"(?:enter|copy|put|type|transfer|{_FILL})\s+{_DOCUMENT}\s+(?:into|in|to)\s+{_FORM}", _Reader.form),
    (
        rf"{_AT_WINDOW}[，,]?(?:根据|按照?|用|使用|依据|参照|参考|从|照着|读取)\s*{_HAN_DOCUMENT}[，,]?并?{_HAN_FILL}\s*{_HAN_FORM}",
        _Reader.form,
    ),
    (
        rf"(?:根据|按照?|用|使用|依据|参照)\s*{_HAN_DOCUMENT}[，,]?{_HAN_FILL}\s*(?P<form>{MARK}"
        rf"|[a-z][\w ]*)",
        _Reader.form,
    ),
    (
        rf"(?:根据|按照?|用|使用|依据|参照)\s*{_HAN_DOCUMENT}[，,]?[把将]\s*{_HAN_FORM}{_HAN_FILL}",
        _Reader.form,
    ),
    (rf"[把将]\s*{_HAN_DOCUMENT}(?:填写?|录|输入?)[到入进]\s*{_HAN_FORM}", _Reader.form),
    (
        rf"{_HAN_FILL}\s*{_HAN_FORM}[，,]?(?:内容|数据|信息)?(?:来自|取自|根据|用)\s*{_HAN_DOCUMENT}",
        _Reader.form,
    ),
    (r"(?:submit|send)(?:\s+(?:it|the form))?|提交(?:它|表单)?", lambda reader, parts: {"submit": True}),
    (
        rf"(?:wait\s+(?:for|until|till)|until|expect(?:ing)?|(?:check|verify|confirm|make sure|ensure)\s+"
        rf"(?:that\s+)?(?:it says|you see))\s+(?:you see\s+|it says\s+)?(?P<name>.+?){_SHOWS}?",
        _simple("wait"),
    ),
    (rf"(?:check|verify|confirm|make sure|ensure|so)\s+(?:that\s+)?(?P<name>.+?){_SHOWS}", _simple("wait")),
    (
        r"(?:等待|等到|直到|确认|确保|等)(?:屏幕上?)?(?:出现|显示|看到)\s*(?P<name>.+?)(?:为止)?",
        _simple("wait"),
    ),
    (r"(?:等待|等到|直到|确认|确保|等)\s*(?P<name>.+?)\s*(?:出现|显示)(?:为止)?", _simple("wait")),
    (rf"(?:(?P<how>double|right)[ -]?)?(?:click|tap)(?:\s+on)?\s+(?P<name>.+?){_IN_WINDOW}", _Reader.click),
    (r"(?P<how>双击|点击|单击)\s*(?P<window>.+?)\s*[里中上]的\s*(?P<name>.+)", _Reader.click),
    (rf"输入\s*(?P<text>{MARK})\s*[到至]\s*(?P<name>.+?)[里中]?", _Reader.type),
    (
        rf"{_AT_WINDOW}(?P<how>双击|右键点击|右键单击|右击|点击|单击|点一下|点)(?:一下)?\s*(?P<name>.+)",
        _Reader.click,
    ),
    (rf"(?:press|hit|push)\s+(?P<name>.+?){_IN_WINDOW}", _Reader.press),
    (rf"{_AT_WINDOW}(?:按下|按一下|按(?=\s*(?:[a-z回空]|{MARK}|.*按钮$)))\s*(?P<name>.+)", _Reader.press),
    (
        rf"(?P<verb>type|enter|input|write|put)(?:\s+in)?\s+(?P<text>.+?)\s+(?:into|in|as)\s+(?P<name>.+?){_IN_WINDOW}",
        _Reader.type,
    ),
    (r"(?P<verb>type|enter|input|write)(?:\s+in)?:?\s+(?P<text>.+)", _Reader.type),
    (
        r"(?:在\s*(?:(?P<window>.+?)\s*(?:[里中]的|的)\s*)?(?P<name>.+?)\s*(?:[里中内处]面?)?\s*)?(?:输入(?!框)|键入|填入|填写|填上|写入)\s*(?P<text>.+)",
        _Reader.type,
    ),
    (r"[把将]\s*(?P<text>.+?)\s*(?:输入|填写?|键入)[到入进]\s*(?P<name>.+?)[里中]?", _Reader.type),
    (rf"(?:set|{_FILL})\s+(?P<name>.+?)\s+(?:to|with)\s+(?P<text>.+?){_IN_WINDOW}", _Reader.set),
    (rf"{_AT_WINDOW}[把将]\s*(?P<name>.+?)\s*(?:设置?|改|填)[为成]\s*(?P<text>.+)", _Reader.set),
    (
        rf"(?P<off>un)?(?:tick|check(?!\s+(?-i:[a-z]+(?:\s[a-z]+)*(?<!box)$)))\s+(?!that\b|whether\b|for\b)(?P<name>.+?){_IN_WINDOW}",
        _Reader.tick,
    ),
    (rf"{_AT_WINDOW}(?P<off>取消)?(?:勾选|勾上)\s*(?P<name>.+)", _Reader.tick),
    (
        rf"(?:select|choose|pick)\s+(?P<text>.+?)\s+(?:from|as|for|in(?=.*\b(?:list|drop-?down)$))\s+(?P<name>.+?){_IN_WINDOW}",
        _Reader.select,
    ),
    (r"[在从]\s*(?P<name>.+?)\s*[里中]?\s*(?:选择|选中)\s*(?P<text>.+)", _Reader.select),
    (r"(?:switch to|focus(?: on)?|bring up|activate)\s+(?P<name>.+)", _simple("focus")),
    (r"切换到\s*(?P<name>.+)", _simple("focus")),
    (r"(?:close\s+|关闭|关掉)\s*(?P<name>.+?\s*(?:window|窗口))", _simple("close")),
    (rf"open\s+(?P<name>(?:the file\s+)?{_FILE})\s+(?:in|with|using)\s+(?P<program>.+)", _Reader.open),
    (rf"[用在]\s*(?P<program>.+?)\s*[里中]?打开\s*(?P<name>{_FILE})", _Reader.open),
    (r"(?:open(?:\s+up)?|launch|start)\s+(?P<name>.+)", _Reader.open),
    (r"(?:打开|启动|开启)(?:一下)?\s*(?P<name>.+)", _Reader.open),
)


def desktop_task(text: str, sentence: Sentence) -> Task | None:
    """None if it is no such sentence. Raises `Unclear` if it is one with words that may mean more."""
    reader, unclear = _Reader(sentence), None
    placed = re.fullmatch(r"(?i)in\s+(?P<window>[^,]+),\s*(?P<rest>.+)", text)
    for pattern, read in _FORMS:
        if found := re.fullmatch(pattern, placed["rest"] if placed else text, re.IGNORECASE):
            parts = found.groupdict()
            try:
                step = read(reader, parts)
                if window := parts.get("window") or (placed and placed["window"]):
                    step.setdefault("window", reader.name(window))
            except Unclear as error:
                unclear = unclear or error
                continue
            return Task(in_words(step), step)
    if unclear:
        raise unclear
    return None


def in_words(step: Json) -> str:
    (verb, value), *rest = step.items()
    if verb == "fill":
        return "Set " + ", ".join(f'"{label}" to "{text}"' for label, text in value.items())
    lead = {"enter": "type", "form": "fill the form from", "wait": "wait for", "submit": "submit the form"}
    verb = "uncheck" if step.get("to") is False else lead.get(verb, verb.replace("_", "-"))
    links = {"window": "in", "into": "into", "from": "from", "with": "with", "expect": "and see"}
    places = [f'{links[key]} "{each}"' for key, each in rest if key in links]
    return " ".join([verb.capitalize(), *([] if value is True else [f'"{value}"']), *places])
