"""What the scenes say, in each language."""

from __future__ import annotations

from dataclasses import dataclass

LANGUAGES = ("en", "zh-Hans", "zh-Hant")

# One entry per language, in the order of LANGUAGES; `|` separates wordings that the seed picks from.
PHRASES = {
    "title": ("Ledger|Orders|Stock room", "账本|订单管理|库存", "帳本|訂單管理|庫存"),
    "other title": ("Team chat|Mailbox", "团队聊天|邮箱", "團隊聊天|郵箱"),
    "filler": (
        "Quarterly figures|Last opened on Monday|3 entries|Account 4711|Northern branch",
        "季度数据|上次打开于周一|共 3 条记录|账户 4711|北方分部",
        "季度數據|上次開啟於週一|共 3 條記錄|帳戶 4711|北方分部",
    ),
    "decoy": ("Discard|Reset|Print|History", "放弃|重置|打印|历史", "放棄|重設|列印|歷史"),
    "field": ("Payee|Customer|Contact", "收款人|客户|联系人", "收款人|客戶|聯絡人"),
    "second field": ("Amount|Quantity", "金额|数量", "金額|數量"),
    "password": ("Password|Passphrase", "密码|口令", "密碼|口令"),
    "option": ("Keep a copy|Notify the owner", "保留副本|通知负责人", "保留副本|通知負責人"),
    "city label": ("City|Office", "城市|办事处", "城市|辦事處"),
    "city": ("Berlin|Bern|Lisbon|Oslo|Porto", "北京|南京|上海|深圳|成都", "台北|台南|高雄|新竹|花蓮"),
    "item": ("Invoice|Order", "发票|订单", "發票|訂單"),
    "total": ("Total|Balance", "合计|余额", "合計|餘額"),
    "pending": ("Unfinished draft|Awaiting review", "草稿未完成|等待审核", "草稿未完成|等待審核"),
    "loading": ("Loading…|Please wait…", "正在加载…|请稍候…", "正在載入…|請稍候…"),
    "next": ("Next|Continue", "下一步|继续", "下一步|繼續"),
    "ok": ("OK", "确定", "確定"),
    "cancel": ("Cancel", "取消", "取消"),
    "question": ("Are you sure?|Go ahead with this?", "是否继续操作？", "是否繼續操作？"),
    "error": ("Error", "错误", "錯誤"),
    "cause": ("the disk is full|the server said no", "磁盘已满|服务器拒绝", "磁碟已滿|伺服器拒絕"),
    "request": (
        "Let this program use the camera?|Restart the computer now?",
        "允许此程序使用摄像头吗？|现在重启电脑吗？",
        "允許此程式使用相機嗎？|現在重新啟動電腦嗎？",
    ),
    "news": (
        "Lunch at noon?|Battery at 40%",
        "中午一起吃饭吗？|电量剩余 40%",
        "中午一起吃飯嗎？|電量剩餘 40%",
    ),
    "notes": ("Notes|Address", "备注|地址", "備註|地址"),
    "rename": ("Rename", "重命名", "重新命名"),
    "folder": (
        "Travel receipts|Signed contracts",
        "去年的差旅收据|已经签署的合同",
        "去年的差旅收據|已經簽署的合約",
    ),
    "menu": ("Actions|Tools", "操作|工具", "動作|工具"),
    "side job": ("Refresh|Recalculate", "刷新|重新计算", "重新整理|重新計算"),
    "new tab": ("New tab|Empty page", "新标签页|空白页", "新分頁|空白頁"),
    "complaint": (
        "Access denied|Invalid account|Unable to connect|Card declined|Wrong account number",
        "访问被拒绝|账户无效|无法连接",
        "存取被拒絕|帳戶無效|無法連線",
    ),
    "copy title": ("{} - TEST COPY|{} (old)", "{} - 测试副本", "{} - 測試副本"),
    "notes title": ("notes on {} import|How to use {} safely", "关于 {} 导入的笔记", "關於 {} 匯入的筆記"),
    "notice title": ("Notice|Information", "提示|通知", "提示|通知"),
}

# The popups that the configuration has rules for: what each says, the harmless choice, and the other one.
POPUPS = {
    "update": (
        ("New version ready", "Remind me", "Install now"),
        ("发现新版本", "稍后提醒", "立即安装"),
        ("有更新可用", "下次再說", "立即安裝"),
    ),
    "survey": (
        ("Tell us what you think", "No thanks", "Start survey"),
        ("请评价本软件", "不用了", "开始评价"),
        ("歡迎填寫問卷", "略過", "開始填寫"),
    ),
    "nag": (
        ("Your trial ends soon", "Not now", "Buy a licence"),
        ("试用即将结束", "暂不购买", "购买许可"),
        ("授權快要到期", "以後再說", "購買授權"),
    ),
    # This rule's choice needs an approval.
    "cleanup": (
        ("Old drafts were found", "Delete", "Keep them"),
        ("找到旧的草稿", "删除", "全部保留"),
        ("偵測到過期檔案", "刪除", "全部保留"),
    ),
}

NAMES = ("Harbour Freight", "Miller and Sons", "Olive Tree Cafe", "North-West Rail", "Il Lago 101")
FOREIGN_NAMES = ("Zoë Müller-Łukasz", "深圳市南山区 7 号", "Привет, Ольга", "àÀ a1!@/<>|~", "臺灣 Ünï ½ €5")


@dataclass(frozen=True)
class Verb:
    """A button, the message that says it worked, and messages that only look like that one."""

    button: str
    done: str
    negations: tuple[str, ...]
    wrapped: tuple[str, ...]
    near_messages: tuple[str, ...]
    near_buttons: tuple[str, ...]


def _english(button: str, done: str) -> Verb:
    return Verb(
        button,
        done,
        (f"Not {done.lower()}", f"Could not be {done.lower()}", f"Nothing was {done.lower()}"),
        (f"Your changes were not\n{done.lower()}.", f"The entry could not be\n{done.lower()}"),
        (button, f"{done}?", f"Un{done.lower()}"),
        (f"{button} all", f"{button} as", f"Auto{button.lower()}"),
    )


def _chinese(button: str, no: str, changes: str) -> Verb:
    done = f"{button}成功"
    return Verb(
        button,
        done,
        (f"未{done}", f"{no}{done}", f"尚未{done}"),
        (f"{changes}{no}\n{done}", f"{changes}尚未\n{done}。"),
        (f"{button}中", f"{done}？", f"{button}不成功"),
        (f"全部{button}", f"{button}副本"),
    )


_ENGLISH = {"Save": "Saved", "Send": "Sent", "Book": "Booked", "Submit": "Submitted", "Export": "Exported"}
VERBS = (
    [_english(*pair) for pair in _ENGLISH.items()],
    [_chinese(verb, "没有", "您的更改") for verb in ("保存", "发送", "提交", "导出", "上传")],
    [_chinese(verb, "沒有", "您的變更") for verb in ("儲存", "傳送", "提交", "匯出", "上傳")],
)
DESTRUCTIVE_VERBS = (
    [_english(*pair) for pair in (("Delete", "Deleted"), ("Pay now", "Paid"), ("Erase all", "Erased"))],
    [_chinese(verb, "没有", "") for verb in ("删除", "支付", "清空")],
    [_chinese(verb, "沒有", "") for verb in ("刪除", "轉帳", "發布")],
)
