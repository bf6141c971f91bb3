import sqlite3
from contextlib import closing

from benchmarks.field.judge import Judge

PACKAGES = ["sqlitebrowser"]


def cell(scene):
    def query(statement):
        with closing(sqlite3.connect(scene.home / "shop.db")) as database, database:
            return database.execute(statement).fetchall()

    query("create table articles(title text)")
    query("create table customers(name text, city text, credit integer)")
    query(
        "insert into customers values"
        "('Ada Byron', 'London', 500), ('Northwind Ltd', 'Bristol', 500), ('Otto Zimmer', 'York', 750)"
    )
    scene.write(".config/sqlitebrowser/sqlitebrowser.conf", "[checkversion]\nenabled=false\n")
    scene.start("sqlitebrowser", "shop.db", title="shop.db")
    return Judge(
        lambda: {name: rest for name, *rest in query("select * from customers")},
        {"Northwind Ltd": ["Bristol", 900]},
    )
