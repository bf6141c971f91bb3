"""A random window as XML that names no toolkit. Each program in `hosts` can build it."""

import json
import random
import re
from functools import cache
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

WORDS = json.loads(Path(__file__).with_name("words.json").read_text("utf-8"))
TEXT_LIKE = re.compile(
    r"^.$|\d|dash|minus|remove|subtract|equal|square|circle$|check|radio|toggle|record|blank|stop|text|input|font"
)
"""The names of icons that look like a character or a tick box."""
_FONTS = ("DejaVu Sans", "Liberation Sans", "Liberation Sans", "Noto Sans CJK SC", "WenQuanYi Micro Hei")


@cache
def _pictures(theme: str, size: int) -> list[str]:
    found = Path("/usr/share/icons").glob(f"{theme}/{size}x{size}/*/*.png")
    return sorted(str(path) for path in found if not TEXT_LIKE.search(path.stem) and not path.is_symlink())


def _node(tag: str, *children: Element, **attributes: object) -> Element:
    """An attribute that is false or empty is left out."""
    node = Element(tag, {name: str(value) for name, value in attributes.items() if value})
    node.extend(children)
    return node


class Plan(random.Random):
    def xml(self, width: int, height: int) -> str:
        self.language = "zh" if self.chance(0.42) else "en"
        bars = []
        if self.chance(0.6):
            bars.append(_node("menubar", items=self.words(3, 8)))
        if self.chance(0.55):
            size = self.choice((16, 22, 24))
            tools = (
                _node("tool", icon=self.icon(size), flat=self.chance(0.8)) for _ in range(self.randint(3, 16))
            )
            bars.append(_node("toolbar", *tools))
        count = max(1, round(width / self.choice((330, 400, 550))))
        columns = (_node("column", *(self.panel() for _ in range(1 + height // 260))) for _ in range(count))
        window = _node(
            "window",
            *bars,
            _node("row", *columns),
            font=self.choice(_FONTS),
            size=self.choice((11, 12, 12, 13, 13, 14, 15, 16)),
            gap=self.choice((1, 2, 4, 6, 6, 8, 12)),
            stock=self.chance(0.08),
            seed=self.randint(1, 10**6),
        )
        return tostring(window, "us-ascii").decode()

    def chance(self, share: float) -> bool:
        return self.random() < share

    def word(self) -> str:
        if self.chance(0.04):
            return self.choice(WORDS["characters"])
        if self.language == "zh" and self.chance(0.12):
            return "".join(chr(self.randint(0x4E00, 0x7FFF)) for _ in range(self.randint(1, 4)))
        return self.choice(WORDS[self.language].split("|"))

    def words(self, least: int, most: int) -> str:
        return "|".join(self.word() for _ in range(self.randint(least, most)))

    def number(self) -> str:
        return self.choice(
            (f"{self.randint(-9, 99)}", f"{self.uniform(-600, 2000):.2f}", "0", "-", "2024-05-17")
        )

    def icon(self, size: int) -> str:
        # Nearly all of Adwaita's are black, and would vanish in a dark look.
        return self.choice(_pictures(self.choice(("Tango", "Tango", "Adwaita")), size))

    def control(self, tag: str, **more: object) -> Element:
        usual = {"text": self.word(), "disabled": self.chance(0.12), "checked": self.chance(0.5)}
        return _node(tag, **(usual | more))

    def field(self) -> Element:
        tag = self.choices(("entry", "combo", "spin", "slider", "area"), (10, 7, 3, 1, 1.5))[0]
        text = self.choice(("", "", self.word(), self.word(), self.number()))
        narrow = self.chance(0.12)
        return self.control(
            tag,
            text=text,
            items="|".join(self.sample("ABSMLXY12359", 3)) if narrow else self.words(2, 3),
            level=self.randint(1, 99),
            width=0 if narrow else self.randint(70, 260),
            grow=self.chance(0.5) and not narrow,
            masked=tag == "entry" and text and self.chance(0.25),
            editable=self.chance(0.3),
        )

    def view(self) -> Element:
        tag = self.choice(("list", "list", "table", "table", "icons"))
        makers = [self.word, *self.choices((self.word, self.number), k=self.randint(1, 4) * (tag == "table"))]
        size = 32 if tag == "icons" else 16 * self.chance(0.4)
        items = (
            _node("item", cells="|".join(make() for make in makers), icon=size and self.icon(size))
            for _ in range(self.randint(2, 14))
        )
        heads = "|".join(self.word() for _ in makers)
        height = self.randint(80, self.choice((240, 240, 520)))
        looks = {"ruled": self.chance(0.6), "chosen": self.randint(0, 3), "height": height}
        return _node(tag, *items, heads=heads, **looks)

    def block(self) -> list[Element]:
        some = range(self.randint(1, 4))
        match self.choices(
            ("form", "ticks", "buttons", "view", "text", "pictures", "progress", "rule"),
            (8, 7, 4, 3, 2, 1, 0.5, 1),
        )[0]:
            case "form":
                width, colon = self.choice((0, 110, 130)), self.choice(("", ":"))
                rows = [[_node("label", text=self.word() + colon, width=width), self.field()] for _ in some]
                if self.chance(0.2):
                    return [part for row in rows for part in row]
                return [_node("row", *row, *[self.control("button")] * self.chance(0.15)) for row in rows]
            case "ticks":
                tag = self.choice(("check", "check", "check", "radio", "radio", "switch"))
                ticks = [self.control(tag) for _ in some]
                return ticks if self.chance(0.6) else [_node("row", *ticks[:3])]
            case "buttons":
                buttons = (
                    self.control("button", width=self.choice((0, 80)), grow=self.chance(0.1)) for _ in some
                )
                return [_node("row", *buttons, *[_node("tool", icon=self.icon(16))] * self.chance(0.3))]
            case "view":
                return [self.view()]
            case "text":
                return [_node("label", text=self.words(1, 3).replace("|", " ")) for _ in some]
            case "pictures":
                return [
                    _node(
                        "row",
                        _node("image", icon=self.icon(self.choice((16, 22, 32)))),
                        _node("label", text=self.word()),
                    )
                ]
            case other:
                return [_node(other, level=self.randint(1, 99))]

    def panel(self) -> Element:
        inside = [node for _ in range(self.randint(1, 3)) for node in self.block()]
        tag = self.choice(("column", "column", "group", "tabs"))
        return _node(
            tag,
            *inside,
            text=self.word() * self.chance(0.85),
            items=self.words(2, 6),
            chosen=self.randint(0, 1),
        )
