import pickle
import sqlite3
from contextlib import closing

from benchmarks.field.judge import Judge, records

PACKAGES = ["gramps", "python3-icu"]
PEOPLE = [("Anna", "Berg", "F"), ("Carl", "Dahl", "M"), ("Edith", "Falk", "F"), ("Gustav", "Holm", "M")]
GENDERS = ("female", "male", "unknown")
SETTINGS = """[behavior]
check-for-updates=0
use-tips=0
spellcheck=0
[interface]
ignore-gexiv2=1
ignore-osmgpsmap=1
ignore-pil=1
main-window-width=1150
main-window-height=720
[preferences]
use-last-view=1
last-view='personlistview'
"""


def _open(scene):
    people = "".join(
        f"0 @I{n}@ INDI\n1 NAME {given} /{surname}/\n1 SEX {sex}\n"
        for n, (given, surname, sex) in enumerate(PEOPLE, 1)
    )
    scene.write("people.ged", f"0 HEAD\n1 GEDC\n2 VERS 5.5\n1 CHAR UTF-8\n{people}0 TRLR\n")
    scene.write(".gramps/gramps51/gramps.ini", SETTINGS)
    scene.run("env", "-u", "DISPLAY", "/usr/bin/gramps", "-y", "-q", "-C", "Parish", "-i", "people.ged")
    scene.start("/usr/bin/gramps", "-O", "Parish", title="Parish")


def _stored(scene):
    with closing(sqlite3.connect(next(scene.home.rglob("sqlite.db")))) as database:

        def objects(table):
            return [pickle.loads(blob) for (blob,) in database.execute(f"SELECT blob_data FROM {table}")]

        rows = []
        for one in objects("person"):
            name = one[3]
            surnames = [part for surname in name[5] for part in surname[:2]]
            rows.append([one[1], GENDERS[one[2]], name[4], *surnames, name[6], name[7], name[12], name[13]])
        rows += [["source", *one[1:5], one[7]] for one in objects("source")]
        for table in ("family", "event", "place", "repository", "citation", "note", "media"):
            rows += [[table, one[1]] for one in objects(table)]
    return records(rows)


def _judge(scene, wanted):
    _open(scene)
    return Judge(lambda: _stored(scene), wanted)


def person(scene):
    return _judge(scene, records([["I0000", "female", "Ingrid", "Lund", "", "", "Dr", "", ""]]))


def source_zh(scene):
    return _judge(scene, records([["source", "S0000", "县志", "王明", "1987", "XZ"]]))


def rename(scene):
    old, new = (
        f"I0003 | female | Edith | {name} |  |  |  |  | {nick}"
        for name, nick in (("Falk", ""), ("Falk-Holm", "Edie"))
    )
    return _judge(scene, {old: None, new: 1})
