from xml.etree import ElementTree

from benchmarks.field.judge import Judge, records

PACKAGES = ["osmo"]


def _judge(scene, file, fields, wanted):
    scene.start("osmo", title="Osmo")

    def read():
        entries = [one for path in scene.home.rglob(file) for one in ElementTree.parse(path).iter()]
        filled = (
            [one.findtext(name) or "" for name in fields]
            for one in entries
            if one.find(fields[0]) is not None
        )
        return records(filled)

    return Judge(read, records(wanted))


def contact(scene):
    fields = (
        "first_name",
        "last_name",
        "second_name",
        "nick_name",
        "organization",
        "work_city",
        "home_city",
    )
    return _judge(scene, "contacts_records.xml", fields, [["Eva", "Novak", "", "", "Northwind", "", ""]])


def task_zh(scene):
    fields = ("summary", "priority", "description")
    return _judge(scene, "tasks_entries.xml", fields, [["提交季度报表", "2", "先请财务核对"]])
