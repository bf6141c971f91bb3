"""The ways in which people say what is to happen to files, in English and Chinese."""

from __future__ import annotations

_FOLDERS = (
    r"(?:(?:separate|different|their own|its own|matching) )?(?:sub-? ?)?(?:folders?|director(?:y|ies))"
)
_BY = (
    r"(?:by|per|according to|based on|on the basis of|for each|for(?= its| their)|named after)(?: the"
    r"| their| its)?"
    r"(?: files?'?s?)?[ -]?"
)
_GROUPS = {
    "{ext}": (r"extensions?|suffix(?:es)?|formats?", "扩展名|后缀名?|格式"),
    "{category}": (
        r"(?:what )?(?:file)?(?:types?|kinds?)(?: of files?)?(?: (?:it is|they are))?|categor(?:y|ies)",
        "类型|类别|种类|分类",
    ),
    "{year}-{month}": (r"(?:year and )?month", "年月|月份|月"),
    "{year}": (r"year", "年份|年"),
    "{date}": (r"(?:modification )?date|day", "(?:修改)?日期"),
}
GROUPINGS = {
    folder: rf"(?:\b(?:in|into|to|with) (?:(?:a|one) )?{_FOLDERS},? )?(?:\b{_BY})(?:{english})\b"
    rf"|\b(?:with )?(?:one|a) {_FOLDERS} (?:per|for each) (?:file )?(?:{english})\b"
    rf"|\binto (?:{english})[ -](?:based )?{_FOLDERS}|(?:按照?|根据|依照?|依据)(?:文件|它们|其)?的?"
    rf"(?:{chinese})的?(?:不同)?"
    for folder, (english, chinese) in _GROUPS.items()
}
INTO_SUBFOLDERS = (
    rf"\b(?:in|into|to) {_FOLDERS}(?=\s*(?:$|[,.]|and\b|in\b|under\b|of\b))"
    r"|[到进入成](?:不同|各自|对应|相应|各个)的?子?(?:文件夹|目录)[里中]?|[到进入成]子(?:文件夹|目录)[里中]?"
)
RECURSIVE = (
    r"\brecursively\b|\b(?:including|and) (?:all |its |any )*sub-? ?(?:folders|directories)|(?:包括|包含"
    r"|含)子(?:文件夹|目录)"
)

_WHOSE_DATE = (
    r"(?:(?:a|an|the|its|their|each file's|the file's) )?"
    r"(?:(?:today'?s|current|modification|modified|file|own|yyyy-mm-dd) )*date(?:[ -]?stamp)?"
)
_NAMES = (
    r"(?:them(?: all)?|it|each(?: one| of them)?|(?:(?:each|every|the|their|its) )?(?:file'?s? ?)?names?"
    r"|(?:each|every|the) files?)"
)
DATE_PREFIX = (
    rf"\b(?:(?:add(?:ing)?|giv(?:e|ing)|put(?:ting)?|us(?:e|ing)|renam(?:e|ed|ing)|nam(?:e|ed|ing))"
    rf"(?: {_NAMES})? )?"
    rf"(?:with )?{_WHOSE_DATE}(?:[ -]prefix(?:e[sd])?| as (?:a |the )?(?:file ?name )?prefix"
    rf"| (?:in front|at the (?:start|front|beginning))(?: of {_NAMES})?| before {_NAMES}|"
    rf"(?: to)? the front of {_NAMES})"
    rf"(?: (?:to|on|in) {_NAMES}(?=\s*(?:$|[,.]|and\b)))?(?: added)?"
    rf"|\b(?:prefix|prepend)(?:ed|ing)?(?: {_NAMES})?(?: with| by)? {_WHOSE_DATE}(?: to {_NAMES})?"
    r"|(?:[在给为]?(?:每个)?(?:文件名|名字|名称|(?<!安装|压缩)文件|它们)?(?:的?(?:前面?|开头))?都?(?:加上?|添加|带上?|以|用|使用))?"
    r"(?:今天|当天|当前|今日|修改|文件)?的?日期(?:作为|作|为|做)?的?(?:文件名的?)?前缀(?:重?命名)?"
    r"|(?:文件名|名字)以(?:今天|当天)?的?日期开头|\bdate[ -]prefixed\b"
    r"|[在给]?(?:每个)?(?:文件名|名字|名称)?的?(?:前面?|开头|前缀)都?(?:加上?|添加|带上?)(?:今天|当天|当前|今日|修改)?的?日期(?:前缀)?"
)
DATE_FORMAT = r"\(?(?:(?:in|as|格式为?)\s*)?yyyy-mm-dd_?(?: format|\s*格式)?\)?"
RUN_DATE = r"today|current|今天|当天|当前|今日"

_ENGLISH_NUMBERS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty"
)
NUMBERS = {word: number for number, word in enumerate(_ENGLISH_NUMBERS.split(), 1)}
NUMBERS |= {"a": 1, "an": 1, "thirty": 30, "sixty": 60, "ninety": 90}
UNITS = {
    **dict.fromkeys(("hour", "小时"), 1),
    **dict.fromkeys(("day", "天", "日"), 24),
    **dict.fromkeys(("week", "周", "星期", "礼拜"), 24 * 7),
    "fortnight": 24 * 14,
    **dict.fromkeys(("month", "月"), 24 * 30),
    **dict.fromkeys(("year", "年"), 24 * 365),
}
_COUNT = rf"(?:\d{{1,4}}|{'|'.join(NUMBERS)})"
_UNIT = r"(?:hour|day|week|fortnight|month|year)s?\b(?:['’]s?)?"
_SPAN = rf"{_COUNT}[ -]?{_UNIT}"
_HAN_SPAN = (
    r"(?:(?:\d{1,4}|[一二两三四五六七八九十]{1,3})\s*(?:个?(?:小时|星期|礼拜)|个月|天|日|周|年)|半个?月|半年)"
)
_CAME = r"(?:(?:downloaded|modified|changed|added|saved|created|dated) )?"
NEWER = (
    rf"\b{_CAME}(?:(?:from|in|of|within|during|over|for) )?(?:(?:the )?(?:last|past|previous|recent) {_SPAN}"
    rf"|(?:the last|(?:the )?past) {_UNIT})(?: worth of)?"
    rf"|\b{_CAME}(?:newer than|younger than|less than|under|at most|up to|no older than|not older than"
    rf"|no more than|within)"
    rf" {_SPAN}(?: old| ago)?"
    rf"|(?:最近|过去|近|这)的?\s*{_HAN_SPAN}(?:[以之]?内|以?来|里)?(?:新?下载|修改|新增)?过?"
    rf"|{_HAN_SPAN}[以之]?内(?:新?下载|修改|新增)?过?"
)
OLDER = (
    rf"\b{_CAME}(?:older than {_SPAN}|(?:more than|over) {_SPAN} (?:old|ago))"
    rf"|(?:超过|早于)\s*{_HAN_SPAN}|{_HAN_SPAN}[以之]前|{_HAN_SPAN}前"
)
SINCE = {
    "today": rf"\b{_CAME}(?:from |of )?today(?:['’]s)?|今[天日](?:新?下载|修改|新增)?",
    "yesterday": rf"\b{_CAME}since yesterday|昨天以来",
}

CATEGORIES = {
    "Installers": r"\b(?:(?:software |app |program )?installers?(?: packages?)?|(?:setup|install(?:ation)?) "
    r"(?:files?|packages?|programs?))\b"
    r"|(?:软件)?安装(?:包|程序|文件)",
    "Images": r"\b(?:images?|pictures?|photos?)\b|图片|照片|图像",
    "Videos": r"\b(?:videos?|movies?)\b|视频",
    "Audio": r"\b(?:audio|music|songs)\b|音频|音乐",
    "Archives": r"\b(?:archives|archive files|compressed files)\b|压缩包|压缩文件",
    "Documents": r"\bdocuments?\b|文档",
    "Fonts": r"\bfonts?\b|字体",
}
_BARE = (
    "pdf|docx?|xlsx?|pptx?|csv|txt|zip|rar|png|jpe?g|gif|svg|mp[34]|exe|msi|dmg|deb|rpm|apk|iso|appimage|json"
)
EXTENSION = (
    rf"(?<![a-z0-9])(?:\*?\.((?:tar\.)?[a-z0-9]{{1,8}})|({_BARE})(?:['’]?s)?)(?![a-z0-9])"
    r"(?: (?:documents|images|pictures|photos|videos|installers|archives)\b|\s*(?:格式的?)?(?:文档|图片"
    r"|照片|视频|安装包|压缩包))?"
)

_KINDS = "|".join([*CATEGORIES.values(), "docs|pdfs|spreadsheets|表格"])
EXAMPLES = (
    r"(?:(?<=type)|(?<=types)|(?<=kind)|(?<=category)|(?<=类型)|(?<=分类)|(?<=整理))"
    r"\s*[(（](?:e\.g\.,? |like |such as |如|比如)?"
    rf"(?:(?:{_KINDS}|others?|etc\.?|and so on|\.\.\.|…|其他|等+)(?:[,，、/ ]|and\b|和)*){{2,}}[)）]"
)
"""In "by type (images, videos, etc.)" the kinds only show what is meant, and choose no files."""

VERBS = {
    "sort": r"\b(?:by (?:sorting|grouping|organi[sz]ing)|sort(?:ed|ing)?(?: out)?|organi[sz](?:e|ed|ing)"
    r"|(?:re)?arrange|reorgani[sz]e|group(?:ed"
    r"|ing)?|tidy(?: up)?"
    r"|categori[sz]e|classify|separate|split(?: up)?|clean(?: up)?|declutter)\b"
    r"|(?:整理|分类|归类|分组|分门别类|分开|收拾|排序|分文件夹|分好类|分一?下类|分个类|分(?=\s|$))+",
    "copy": r"\b(?:copy|back ?up)\b|复制|拷贝|备份",
    "move": r"\b(?:move|put|place|relocate|transfer|shift|archive|gather|collect)\b"
    r"|移动|转移|剪切|归档|存放|[移挪搬放]",
    "rename": r"\brename\b|重命名|改名",
}
TIDYING = r"organi|tidy|categori|classify|整理|分类|归类|分门别类"
"""These need no "by type"."""

FILLERS = (
    r"\b(?:is|it's) (?:a mess|messy)\b|(?:太|很|有点|好)乱了?"
    r"|\b(?:please|kindly|can|could|would|you|i|i'd|want|need|like|help|me|for|to|the|my|all|every|everything"
    r"|any|each|of|in|inside|under|from|files?|stuff|contents?|them|it|its|their|they|that|which|are|is|were|was|have"
    r"|and|then|also|just|now|up|over|there|folder|directory|dir|thanks|thank|downloaded|take|find|get|so)\b"
    r"|请你?|麻烦你?|帮我|帮忙|给我|我想要?|我要|我的?|能不能|可以|把|将|对|给|为|从|在|所有|全部|全都|都|这些|那些|它们|一下|进行"
    r"|文件夹|目录|文件|东西|内容|里面|下面|[里中下内上]|的|并且|并|然后|同时|且|再|和|与|以?及|去|好|吧|吗|谢谢|找出|找到|后"
    r"|[\s,.;:!?，。；：！？、()（）'’&-]"
)
