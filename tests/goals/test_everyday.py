"""What the rules make of a goal. They understand all of it, or nothing is done."""

from pathlib import Path

import pytest

from truehand.goals.everyday import understand


@pytest.fixture
def home():
    for name in (
        "Downloads",
        "Documents",
        "My Files",
        "Tax and Bills",
        "下载 资料",
        "资料",
        "work/inbox",
        "Old",
    ):
        (Path.home() / name).mkdir(parents=True)
    (Path.home() / "my order.txt").touch()
    return Path.home()


def steps_of(goal, home):
    """With `~` for the home folder, and the variables filled in."""
    steps = []
    for task in understand(goal.replace("HOME", str(home)), home / "work").tasks:
        step = {key: value for key, value in task.step.items() if key != "quiet_for"}
        for key, text in step.items():
            if isinstance(text, str):
                for name, value in task.variables.items():
                    text = text.replace(f"{{{name}}}", value)
                step[key] = text.replace(str(home), "~")
        steps.append(step)
    return steps


@pytest.mark.parametrize(
    ("goal", "folder"),
    [
        ("sort ~/Downloads by type", "~/Downloads"),
        ("Sort my Downloads folder by file type.", "~/Downloads"),
        ("sort the folder HOME/Downloads by type", "~/Downloads"),
        ("Please organise the files in ~/Downloads/ into subfolders by type", "~/Downloads"),
        ("Could you tidy up my downloads?", "~/Downloads"),
        ("group everything in ~/Downloads by kind, please", "~/Downloads"),
        ("organize ~/Downloads into folders according to their file types", "~/Downloads"),
        ("Sort files in ~/Downloads by type into subfolders", "~/Downloads"),
        ("put the files in ~/Downloads into folders by type", "~/Downloads"),
        ("clean up the Downloads directory by category", "~/Downloads"),
        ("arrange ~/Downloads based on file type", "~/Downloads"),
        ("sort my Documents by type", "~/Documents"),
        ("sort HOME/My Files by type", "~/My Files"),
        (r"sort ~/My\ Files by type", "~/My Files"),
        ("sort ~/Tax and Bills by type", "~/Tax and Bills"),
        ("sort '~/My Files' by type", "~/My Files"),
        ('Sort the "HOME/My Files" folder by type', "~/My Files"),
        ("sort this folder by type", "~/work"),
        ("sort . by type", "~/work"),
        ("sort inbox by type", "~/work/inbox"),
        ("sort ./inbox by type", "~/work/inbox"),
        ("sort the inbox folder by type", "~/work/inbox"),
        ("organize my downloads folder (HOME/Old) by type", "~/Old"),
        ("帮我整理一下~/Old，按照文件类型分文件夹", "~/Old"),
        ("按类型整理~/Downloads", "~/Downloads"),
        ("把~/Downloads里的文件按类型整理一下。", "~/Downloads"),
        ("请帮我把 HOME/My Files 按文件类型分类！", "~/My Files"),
        ("整理下载文件夹", "~/Downloads"),
        ("整理一下我的下载文件夹，按类型分类", "~/Downloads"),
        ("将“~/下载 资料”中的文件按照类型归类", "~/下载 资料"),
        ("把HOME/下载 资料里的文件按类型整理", "~/下载 资料"),
        ("按文件类型整理~/资料文件夹", "~/资料"),
        ("把~/资料按类型分到不同的文件夹里", "~/资料"),
        ("把 ~/资料 目录下的文件按类型分类整理", "~/资料"),
        ("按类型整理文件夹 ~/资料", "~/资料"),
        ("把「~/资料」里的文件根据类型放到对应的子文件夹中", "~/资料"),
    ],
)
def test_sorting_by_type(goal, folder, home):
    assert steps_of(goal, home) == [{"archive": folder, "to": f"{folder}/{{category}}"}]


@pytest.mark.parametrize(
    ("goal", "days", "to"),
    [
        ("move the last 3 days' installers from ~/Downloads to ~/Backup with a date prefix", 3, "~/Backup"),
        ("Move the last three days’ installers to ~/Backup with a date prefix", 3, "~/Backup"),
        (
            "move installers from the last 7 days in ~/Downloads to ~/Backup, prefixed with the date",
            7,
            "~/Backup",
        ),
        ("Move installers downloaded in the past week into ~/Old and add a date prefix.", 7, "~/Old"),
        (
            "move all setup files newer than 2 days from Downloads to ~/New Stuff 2 with date prefixes",
            2,
            "~/New Stuff 2",
        ),
        (
            'move the last 5 days of installers in "~/Downloads" to "~/a, b" and prefix each name with '
            "its date",
            5,
            "~/a, b",
        ),
        (
            "Move the installers of the last 3 days to the backup folder, adding the date as a prefix",
            3,
            "~/work/backup",
        ),
        (
            "take the installers from the last 3 days in ~/Downloads and move them to ~/B with a date prefix",
            3,
            "~/B",
        ),
        ("put installers less than 2 weeks old from ~/Downloads in ~/B with the date in front", 14, "~/B"),
        (
            "move the last 3 days' installers to HOME/new place/set ups with a date prefix",
            3,
            "~/new place/set ups",
        ),
        ("move the last 3 days' installers to ~/B and rename them with a date prefix", 3, "~/B"),
        ("move the last 3 days' installers to ~/B, prefixing the file names with the date", 3, "~/B"),
        ("把最近3天的安装包移到~/Backup，并加上日期前缀", 3, "~/Backup"),
        ("把~/Downloads里最近三天下载的安装包移动到~/备份/安装包并加日期前缀。", 3, "~/备份/安装包"),
        ("将 ~/Downloads 中过去 10 天的安装程序移至 “~/我的 备份”，文件名前加上日期", 10, "~/我的 备份"),
        ("把下载文件夹里近两天的安装包移动到备份文件夹，并以日期为前缀重命名", 2, "~/work/备份"),
        ("把~/Downloads中十五天内的安装文件加上日期前缀后移到~/Old目录下", 15, "~/Old"),
        ("把最近一周的安装包从 ~/Downloads 移到 ~/Old，文件名加日期前缀", 7, "~/Old"),
    ],
)
def test_moving_recent_installers(goal, days, to, home):
    moved = {"archive": "~/Downloads", "newer_than": f"{days}d", "category": ["Installers"], "to": to}
    assert steps_of(goal, home) == [moved | {"rename": "{date}_{name}"}]


FORM = {"form": "~/my order.txt"}


@pytest.mark.parametrize(
    ("goal", "steps"),
    [
        ("sort ~/Old by extension into ~/B", [{"archive": "~/Old", "to": "~/B/{ext}"}]),
        (
            "move the files in ~/Old to ~/B and sort them by month",
            [{"archive": "~/Old", "to": "~/B/{year}-{month}"}],
        ),
        (
            "copy PDFs older than 30 days from ~/Old to ~/B",
            [{"archive": "~/Old", "older_than": "30d", "match": ["*.pdf"], "to": "~/B", "mode": "copy"}],
        ),
        (
            "move today's installers to ~/B with today's date as a prefix",
            [
                {
                    "archive": "~/Downloads",
                    "since": "today",
                    "category": ["Installers"],
                    "to": "~/B",
                    "rename": "{today}_{name}",
                }
            ],
        ),
        (
            "move the images in ~/Old to ~/B and sort ~/Documents by type",
            [
                {"archive": "~/Old", "category": ["Images"], "to": "~/B"},
                {"archive": "~/Documents", "to": "~/Documents/{category}"},
            ],
        ),
        ("fill this form from ~/my order.txt", [FORM]),
        ("Fill in the form using the data in “~/my order.txt”.", [FORM]),
        ("fill out the form with the details from the document HOME/my order.txt", [FORM]),
        ("Use ~/my order.txt to complete the form", [FORM]),
        ("fill the form in Ledger from ~/my order.txt", [FORM | {"window": "Ledger"}]),
        ('fill the "Order form" window from ~/my order.txt', [FORM | {"hint": "Order form"}]),
        (
            "fill the Order form from ~/my order.txt and submit it",
            [FORM | {"hint": "Order"}, {"submit": True}],
        ),
        ("fill the form from order.csv", [{"form": "~/work/order.csv"}]),
        ("根据~/my order.txt填写这个表单", [FORM]),
        ("用 “~/my order.txt” 里的内容填写表单。", [FORM]),
        ("把~/my order.txt的内容填到表单里", [FORM]),
        ("请根据文档 ~/my order.txt 填写“订单”窗口中的表单", [FORM | {"hint": "订单"}]),
        ("click Save", [{"click": "Save"}]),
        (
            "Click on the “Save and close” button in Mousepad.",
            [{"click": "Save and close", "window": "Mousepad"}],
        ),
        ("click Sign in", [{"click": "Sign in"}]),
        ("click Book and wait for Booked", [{"click": "Book", "expect": "Booked"}]),
        ("press the Book button until 'Booked' appears", [{"click": "Book", "expect": "Booked"}]),
        ("double-click Report", [{"double_click": "Report"}]),
        ("press Ctrl+S in Mousepad", [{"press": "ctrl+s", "window": "Mousepad"}]),
        ("type Harbour Freight into the Payee field", [{"enter": "Harbour Freight", "into": "Payee"}]),
        (
            'type "a, b and c" in Notes in Ledger',
            [{"enter": "a, b and c", "into": "Notes", "window": "Ledger"}],
        ),
        ("type 12/05/2025 into Date", [{"enter": "12/05/2025", "into": "Date"}]),
        (
            "type ada@example.org into Email, then click Send",
            [{"enter": "ada@example.org", "into": "Email"}, {"click": "Send"}],
        ),
        ("In Ledger, untick Urgent", [{"check": "Urgent", "to": False, "window": "Ledger"}]),
        ("select EUR from Currency", [{"select": "EUR", "from": "Currency"}]),
        ("open Mousepad and type hello world", [{"open": "Mousepad"}, {"enter": "hello world"}]),
        ("open ~/my order.txt with mousepad", [{"open": "~/my order.txt", "with": "mousepad"}]),
        ("点击“保存”按钮", [{"click": "保存"}]),
        ("在记账窗口中点击提交，直到出现“已提交”", [{"click": "提交", "window": "记账", "expect": "已提交"}]),
        ("在姓名输入框中输入张三", [{"enter": "张三", "into": "姓名"}]),
        (
            "在“收款人”里输入“你好，世界”，然后点击确定。",
            [{"enter": "你好，世界", "into": "收款人"}, {"click": "确定"}],
        ),
        ("打开 Mousepad", [{"open": "Mousepad"}]),
    ],
)
def test_other_goals(goal, steps, home):
    assert steps_of(goal, home) == steps


@pytest.mark.parametrize(
    "goal",
    [
        "book me a flight to Oslo",
        "don't sort ~/Downloads by type",
        "sort ~/Downloads by size",
        "sort ~/Downloads by type and date",
        "sort ~/Downloads by type except the PDFs",
        "sort ~/Downloads by type and delete duplicates",
        "sort ~/Downloads by type and email me a summary",
        "sort ~/Downloads by type every night",
        "sort ~/Downloads by type and move the installers to ~/B",
        "sort ~/Downloads by type and add a date prefix to the installers",
        "move the installers to ~/B and sort ~/Downloads by size",
        "sort ~/Downloads and ~/Old by type",
        "sort the table by type",
        "clean up ~/Downloads",
        "move the last few days' installers to ~/B",
        "move last week's installers to ~/B",
        "move the big installers to ~/B",
        "move the installers to Dropbox",
        "move the installers to the trash",
        "move the installers somewhere with a date prefix",
        "move the installers to ~/B with a date suffix",
        "move the installers to ~/B overwriting duplicates",
        "move the installers to ~/B tomorrow",
        "move the installers to ~/B and zip them",
        "move the installers to ~/B and back up",
        "move the files in ~/Downloads to ~/Old Installers",
        "move images and PDFs from ~/Old to ~/B",
        "move ~/Old to ~/B",
        "把~/Downloads按类型整理，然后删除重复的文件",
        "不要整理~/Downloads",
        "把除了PDF以外的文件从~/Old移到~/B",
        "把最近两三天的安装包移到~/B",
        "把最近3天的安装包移到~/B并压缩",
        "把~/Downloads按大小整理",
        "整理~/Downloads，按照大小排列",
        "fill the form from ~/my order.txt and print it",
        "fill the form from ~/my order.txt but leave out the email",
        "type a poem about cats into Notes",
        "type today's date into Date",
        "type hello twice",
        "type hello and save the file",
        "write an email to Bob",
        "click Save three times",
        "check the weather",
        "open a bank account",
        "move everything from ~/Old to ~/B",
        "click Save if it is enabled",
        "open Mousepad and write a poem",
        "在备注里输入一首诗",
        "点击保存然后发邮件给老板",
    ],
)
def test_a_goal_that_is_partly_understood_is_not_begun(goal, home):
    assert steps_of(goal, home) == []


def test_the_words_that_stood_in_the_way_are_named(home):
    assert understand("sort ~/Downloads by type and email me a summary", home).unclear == "email me a summary"


SORTED = {"archive": "~/Downloads", "to": "~/Downloads/{category}"}


@pytest.mark.parametrize(
    ("goal", "steps"),
    [
        ("put everything in ~/Downloads into subfolders based on what kind of file it is", [SORTED]),
        ("Sort ~/Downloads by type, one folder per type", [SORTED]),
        ("clean up ~/Downloads by sorting files by type", [SORTED]),
        ("sort ~/Downloads by type (images, documents, videos, etc.)", [SORTED]),
        ("把~/Downloads按类型整理（图片、文档等）", [SORTED]),
        ("~/Downloads 太乱了，按类型整理一下", [SORTED]),
        (
            "把最近半个月的安装包移到 ~/B",
            [{"archive": "~/Downloads", "newer_than": "15d", "category": ["Installers"], "to": "~/B"}],
        ),
        ("fill in the form with ~/my order.txt but don't submit it", [FORM]),
        ("根据 ~/my order.txt 填写表单，先不要提交", [FORM]),
        ("fill the form in the browser from ~/my order.txt", [FORM | {"window": "browser"}]),
        ("fill the form from ~/my order.txt and click Send, but don't submit it", []),
        (
            "click File > Save As and wait for Name",
            [{"click": "File"}, {"click": "Save As", "expect": "Name"}],
        ),
        ('click "Next >"', [{"click": "Next >"}]),
        ("select Large in the Size list", [{"select": "Large", "from": "Size"}]),
        (
            "type Ada in Payee and 12.50 in Amount",
            [{"enter": "Ada", "into": "Payee"}, {"enter": "12.50", "into": "Amount"}],
        ),
        ("set Payee to Ada and Amount to 7", [{"fill": {"Payee": "Ada"}}, {"fill": {"Amount": "7"}}]),
        ("type Ada in Payee and Save in Ledger", []),
    ],
)
def test_looser_wordings(goal, steps, home):
    assert steps_of(goal, home) == steps
