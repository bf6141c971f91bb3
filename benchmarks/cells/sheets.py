"""Makes up tables: what their cells hold, and how they are to look."""

from random import Random

ROWS = 10
TOOLKITS = {"tuning": ["chromium", "gtk", "qt"], "held-out": ["tk"]}
FONTS = {
    "tuning": [
        *("DejaVu Sans", "DejaVu Sans Mono", "DejaVu Serif", "Liberation Sans", "Liberation Serif"),
        *("Noto Sans CJK SC", "Nimbus Sans"),
    ],
    "held-out": ["Carlito", "Open Sans", "Liberation Mono", "WenQuanYi Micro Hei", "P052"],
}
_WORDS = {
    "tuning": "Paid Open No Yes OK N/A Void Late Draft Oslo Lima Kyiv kg pcs EUR USD Smith Jones Ltd Inc "
    "A B x Pending Shipped Illinois Bill O'Neil Zoë R&D Q3 true null Net 已付 未付 是 否 北京 上海 张伟 李娜 "
    "待审核 已发货 个 件 一 三 合计 人民币 運費 臺北 已完成 库存不足",
    "held-out": "Closed New Hold Sent Due Done Rome Cairo Perth lb ml GBP CHF Garcia Nguyen GmbH Co C F y "
    "Refunded Overdue India Will D'Arcy José P&L H1 false none Gross 退款 取消 男 女 深圳 广州 王芳 刘洋 "
    "处理中 已签收 箱 台 二 十 小计 增值税 發票 高雄 已關閉 等待付款",
}
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"


def _digits(random: Random, count: int) -> int:
    """Runs of one digit are what recognisers get wrong most."""
    pool = random.choice(["0123456789", "0123456789", "01", "17", "08", "1", "069"])
    return int("".join(random.choices(pool, k=count)))


def _integer(random: Random) -> str:
    return random.choice(["", "", "-", "-", "+"]) + str(_digits(random, random.choice([1, 1, 1, 2, 3, 4, 7])))


def _decimal(random: Random) -> str:
    places = random.choice([1, 2, 2, 3])
    number = f"{_digits(random, random.choice([1, 1, 2, 3]))}.{_digits(random, places):0{places}}"
    form = random.choice(["{}", "{}", "-{}", "-{}", "{}%", "-{}%", "({})", "−{}"])
    return form.format(number.replace(".", random.choice("...,")))


def _amount(random: Random) -> str:
    number = f"{_digits(random, random.randint(5, 9)) / 100:,.2f}"
    marks = random.choice([",.", ",.", ",.", ".,", " ,"])
    form = random.choice(["{}", "{}", "-{}", "${}", "-${}", "¥{}", "{} €", "£{}", "({})"])
    return form.format(number.translate(str.maketrans(",.", marks)))


def _date(random: Random) -> str:
    y, m, d = random.randint(1990, 2031), random.randint(1, 12), random.randint(1, 28)
    time = f"{random.randint(0, 23):02}:{random.randint(0, 59):02}"
    forms = [f"{y}-{m:02}-{d:02}", f"{m}/{d}/{y}", f"{d:02}.{m:02}.{y}", f"{y}年{m}月{d}日", time]
    return random.choice([*forms, f"{d} {_MONTHS.split()[m - 1]} {y}", f"{y}/{m:02}/{d:02} {time}"])


def sheet(split: str, number: int, seed: int) -> dict:
    """The tuning split has only its own toolkits, fonts and words. The other has them all."""
    random = Random(f"{split} {seed} {number}")
    splits = ["tuning"] if split == "tuning" else ["tuning", "held-out"]
    toolkits, fonts = ([name for s in splits for name in names[s]] for names in (TOOLKITS, FONTS))
    words = _WORDS[split].split()

    def word(random: Random) -> str:
        code = f"{random.choice(['INV-', 'A', 'PO-', '#', 'SKU_'])}{_digits(random, 4):04}"
        return random.choice([code, *random.choices(words, k=6)])

    def phrase(random: Random) -> str:
        chinese = random.random() < 0.3
        some = [w for w in words if (w[0] >= "一") == chinese and len(w) > 1]
        return ("" if chinese else " ").join(random.sample(some, random.choice([1, 2, 7])))

    def cell(kind) -> str:
        return random.choices([kind(random), "", "-"], [88, 10, 2])[0]

    kinds = [_integer, _decimal, _amount, _date, random.choice([word, word, word, phrase])]
    random.shuffle(kinds)
    return {
        "name": f"{number:03}",
        "toolkit": toolkits[number % len(toolkits)],
        "font": random.choice(fonts),
        "size": random.choice([11, 12, 12, 13, 13, 13, 14, 14, 15, 16, 18, 24]),
        "bold": random.random() < 0.12,
        "dark": random.random() < 0.3,
        "smoothing": random.choice(["grey", "grey", "subpixel", "subpixel", "subpixel", "none"]),
        "variant": random.randrange(60),
        "slack": random.choice([0, 4, 12, 30]),
        "selected": random.randrange(ROWS),
        "right": [kind not in (word, phrase) and random.random() < 0.6 for kind in kinds],
        "narrow": [kind is phrase for kind in kinds],  # 11 ems wide, so that long phrases wrap or are cut
        "rows": [[cell(kind) for kind in kinds] for _ in range(ROWS)],
    }
