import email.policy
from xml.etree import ElementTree

from benchmarks.field.judge import Judge, records

PACKAGES = ["sylpheed", "sylpheed-i18n"]
MAILS = [
    ("Eva Novak", "Lunch on Friday"),
    ("Northwind", "Invoice 4471"),
    ("Finn Berg", "Minutes of the meeting"),
    ("Northwind", "Invoice 4417"),
]
# An account without servers, so that nothing can be fetched or sent.
ACCOUNT = "[Account: 1]\naccount_name=Office\nname=Ada Byron\naddress=ada@office.example\nprotocol=5\nis_default=1\n"
FOLDERS = """<?xml version="1.0" encoding="UTF-8"?>
<folderlist><folder type="mh" name="Mailbox" path="Mail">{}</folder></folderlist>"""


def _mail(number):
    sender, subject = MAILS[number - 1]
    head = f"From: {sender} <mail@sender.example>\nTo: ada@office.example\nSubject: {subject}"
    return (
        f"{head}\nDate: 0{number} Mar 2026 09:30:00 +0000\nMessage-Id: <{number}@sender.example>\n\nRegards\n"
    )


def _open(scene):
    kinds = {"inbox": "inbox", "sent": "outbox", "draft": "draft", "queue": "queue", "trash": "trash"}
    kinds |= {"junk": "junk", "Bills": "normal", "Projects": "normal"}
    for name in kinds:
        (scene.home / "Mail" / name).mkdir(parents=True)
    for number in range(1, len(MAILS) + 1):
        scene.write(f"Mail/inbox/{number}", _mail(number))
    items = "".join(
        f'<folderitem type="{kind}" name="{name}" path="{name}"/>' for name, kind in kinds.items()
    )
    scene.write(".sylpheed-2.0/folderlist.xml", FOLDERS.format(items))
    scene.write(".sylpheed-2.0/accountrc", ACCOUNT)
    scene.write(
        ".sylpheed-2.0/sylpheedrc", "[Common]\nauto_update_check=0\nshow_trayicon=0\nenable_autosave=0\n"
    )
    scene.start("sylpheed", title="Sylpheed")


def _stored(scene):
    rows = []
    for name, text in scene.texts("Mail/*/[0-9]*").items():
        mail = email.message_from_string(text, policy=email.policy.default)
        attached = [part.get_filename() for part in mail.iter_attachments()]
        body = mail.get_body().get_content().split()
        rows.append([name.split("/")[1], mail["To"], mail["Cc"], mail["Subject"], " ".join(body), *attached])
    for text in scene.texts(".sylpheed-2.0/addrbook-*.xml").values():
        book = ElementTree.fromstring(text)
        for person in book.iter("person"):
            names = (person.get(key) for key in ("cn", "first-name", "last-name", "nick-name"))
            rows.append([book.get("name"), *names, *(one.get("email") for one in person.iter("address"))])
    return records(rows)


def _judge(scene, wanted):
    _open(scene)
    return Judge(lambda: _stored(scene), wanted)


def draft(scene):
    scene.write("Documents/quote.txt", "12 desks\n")
    row = ["draft", "eva@client.example", "finn@office.example", "Quote 2027-031", "The quote is attached."]
    return _judge(scene, records([[*row, "quote.txt"]]))


def file(scene):
    mail = "ada@office.example | None | Invoice 4471 | Regards"
    return _judge(scene, {f"inbox | {mail}": None, f"Bills | {mail}": 1})


def contact_zh(scene):
    return _judge(scene, records([["公用地址", "周敏", "", "", "zm", "zhou.min@client.example"]]))
