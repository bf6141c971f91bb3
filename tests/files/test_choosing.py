"""Which files a step takes, and where it puts them."""

import os
import time
import unicodedata

import pytest

from tests.files.yard import DAY, NOON, contents, put, reasons
from truehand.actors.files import Work


async def test_sorts_by_type(yard):
    places = {
        "report.PDF": "Documents",
        "cat.jpeg": "Images",
        "talk.mkv": "Videos",
        "song.flac": "Audio",
        "src.tar.gz": "Archives",
        "app.AppImage": "Installers",
        "main.py": "Code",
        "README": "Other",
    }
    yard.fill(*places)
    outcome = await yard.archive(to="out/{category}")
    assert outcome.status == "verified"
    assert outcome.steps[0].details["moved"] == len(places)
    assert contents(yard.out) == {f"{folder}/{name}": name for name, folder in places.items()}
    assert contents(yard.inbox) == {}


async def test_an_empty_night_is_verified_and_creates_nothing(yard):
    outcome = await yard.archive(to="out/{category}")
    assert (outcome.status, outcome.input_sent, outcome.steps[0].already) == ("verified", False, True)
    assert not yard.out.exists()


@pytest.mark.parametrize(
    ("keys", "taken"),
    [
        ({"match": ["*.EXE", "*.txt"]}, {"old.exe", "new.exe", "big.txt"}),
        ({"match": "ü*"}, {"U\u0308bung.md"}),
        ({"match": "a[1].md"}, {"a[1].md"}),
        ({"exclude": ["*.md", "*.exe"]}, {"big.txt"}),
        ({"category": "installers", "newer_than": "3d"}, {"new.exe"}),
        ({"category": "installer", "older_than": "3d"}, {"old.exe"}),
        ({"larger_than": "1kB"}, {"big.txt"}),
        ({"smaller_than": "1KiB", "match": "*.txt"}, set()),
        ({"since": "2024-03-06"}, {"new.exe"}),
        ({"since": "yesterday"}, {"new.exe"}),
        ({"match": ".*"}, {".profile"}),
        ({"match": "*e", "hidden": True}, {".profile", "old.exe", "new.exe"}),
        ({"match": "*.exe", "recursive": True}, {"old.exe", "new.exe", "sub/deep.exe"}),
        ({"match": "sub/*", "recursive": True, "flatten": True}, {"deep.exe"}),
        ({"match": "*.exe", "recursive": True, "exclude": "sub"}, {"old.exe", "new.exe"}),
    ],
)
async def test_filters(yard, keys, taken):
    yard.fill("old.exe", "U\u0308bung.md", "a[1].md", ".profile", "sub/deep.exe", ".git/hook.exe.x")
    put(yard.inbox / "new.exe", "new", time.time() - DAY / 24)
    put(yard.inbox / "big.txt", "x" * 2000)
    assert (await yard.archive(**keys)).status == "verified"
    assert set(contents(yard.out)) == taken


async def test_unfinished_downloads_and_links_are_left_with_their_reasons(yard):
    yard.fill(
        "a.crdownload", "x.iso.part", "y.Ab3_x9Qz.tar.gz.part", "z.mkv", "z.mkv.aria2", "done.pdf", ".rc"
    )
    for name in ("x.iso", "y.tar.gz", "empty.txt"):
        put(yard.inbox / name, "")
    (yard.inbox / "fresh.txt").write_text("just now")
    (yard.inbox / "link.pdf").symlink_to("done.pdf")
    os.mkfifo(yard.inbox / "pipe")
    outcome = await yard.archive()
    assert outcome.status == "verified"
    assert set(contents(yard.out)) == {"done.pdf", "empty.txt"}
    assert reasons(outcome) == {
        **dict.fromkeys(
            ("a.crdownload", "x.iso.part", "y.Ab3_x9Qz.tar.gz.part", "z.mkv.aria2"), "unfinished_download"
        ),
        **dict.fromkeys(("x.iso", "y.tar.gz", "z.mkv"), "placeholder"),
        "fresh.txt": "recently_modified",
        "link.pdf": "link",
        "pipe": "special_file",
        ".rc": "hidden",
    }


async def test_a_growing_file_is_left_even_with_no_quiet_time(yard, monkeypatch):
    log = yard.inbox / "log.txt"
    put(log, "one", time.time() + DAY)
    monkeypatch.setattr("truehand.actors.files.scan._WATCH", 3600)
    monkeypatch.setattr(Work, "pause", lambda *_: log.write_text("one two"))
    assert reasons(await yard.archive(quiet_for=0)) == {"log.txt": "growing"}


async def test_a_date_in_the_future_does_not_keep_a_file_waiting(yard, monkeypatch):
    put(yard.inbox / "a.txt", "a", time.time() + 400 * DAY)
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + 120)
    await yard.archive()
    assert contents(yard.out) == {"a.txt": "a"}


@pytest.mark.parametrize("leases", [True, False])
async def test_a_file_open_for_writing_is_left_and_one_being_read_is_not(anywhere, monkeypatch, leases):
    if not leases:
        monkeypatch.setattr("fcntl.F_SETLEASE", -1)
    anywhere.fill("written.txt", "read.txt")
    with (anywhere.inbox / "written.txt").open("a"), (anywhere.inbox / "read.txt").open():
        assert reasons(await anywhere.archive(dry_run=True)) == {"written.txt": "open_for_writing"}
        assert reasons(await anywhere.archive()) == {"written.txt": "open_for_writing"}
    assert set(contents(anywhere.out)) == {"read.txt"}


async def test_name_patterns_are_expanded_once(yard):
    yard.fill("{year} {who}.TAR.GZ", "plain")
    await yard.archive(
        to="out/{who}/{year}/{month}/{ext}",
        rename="{date}_{stem}{nothing}.{ext}",
        variables={"who": "{name}"},
    )
    assert set(contents(yard.out)) == {
        "{name}/2024/03/tar.gz/2024-03-05_{year} {who}{nothing}.tar.gz",
        "{name}/2024/03/none/2024-03-05_plain{nothing}",
    }


async def test_dates_are_in_the_configured_zone(yard):
    put(yard.inbox / "a.txt", "a", NOON + DAY / 4)
    yard.settings["timezone"] = "Asia/Tokyo"
    await yard.archive(rename="{date}_{name}")
    assert set(contents(yard.out)) == {"2024-03-06_a.txt"}


async def test_renaming_in_place_twice_adds_one_prefix(yard):
    yard.fill("a.txt")
    for _ in range(2):
        assert (await yard.archive(to=None, rename="{date}_{name}")).status == "verified"
        assert contents(yard.inbox) == {"2024-03-05_a.txt": "a.txt"}


@pytest.mark.parametrize("to", ["inbox/{category}", "inbox/sorted/{category}"])
async def test_a_destination_inside_the_source_is_not_sorted_again(yard, to):
    yard.fill("a.pdf", "trip/b.png")
    await yard.archive(to=to, recursive=True)
    once = contents(yard.inbox)
    assert {path.removeprefix("sorted/") for path in once} == {"Documents/a.pdf", "Images/trip/b.png"}
    assert (await yard.archive(to=to, recursive=True)).steps[0].already
    assert contents(yard.inbox) == once


async def test_collisions_keep_the_suffix_whole_and_fit_the_limit(anywhere):
    longest = "é" * 124 + ".tar.gz"
    decomposed = unicodedata.normalize("NFD", "Ü.txt")
    anywhere.fill("a.tar.gz", longest, decomposed)
    there = dict.fromkeys(("a.tar.gz", "a (1).tar.gz", longest, "Ü.txt"), "was here")
    for name, text in there.items():
        put(anywhere.out / name, text)
    assert (await anywhere.archive()).status == "verified"
    arrived = {"a (2).tar.gz": "a.tar.gz", "é" * 122 + " (1).tar.gz": longest, decomposed: decomposed}
    assert contents(anywhere.out) == there | arrived


async def test_a_prefix_on_the_longest_name_shortens_its_stem(yard):
    yard.fill("x" * 251 + ".pdf")
    await yard.archive(rename="{date}_{name}")
    assert set(contents(yard.out)) == {"2024-03-05_" + "x" * 240 + ".pdf"}


async def test_a_conflict_can_be_skipped_even_with_a_dangling_link(yard):
    yard.fill("a.txt")
    yard.out.mkdir()
    (yard.out / "a.txt").symlink_to("nowhere")
    assert reasons(await yard.archive(on_conflict="skip")) == {"a.txt": "conflict"}


@pytest.mark.parametrize(
    ("rule", "archived", "stayed", "trashed"),
    [
        ("keep", {"a.txt", "b.txt", "c.txt"}, set(), set()),
        ("skip", {"b.txt"}, {"a.txt", "c.txt"}, set()),
        ("trash", {"b.txt"}, set(), {"a.txt", "c.txt"}),
    ],
)
async def test_duplicates_are_known_by_content(yard, rule, archived, stayed, trashed):
    put(yard.out / "old.txt", "same")
    for name, text in {"a.txt": "same", "b.txt": "else", "c.txt": "else"}.items():
        put(yard.inbox / name, text)
    outcome = await yard.archive(on_duplicate=rule)
    assert (outcome.status, outcome.steps[0].details["duplicate"]) == ("verified", 2)
    assert set(contents(yard.out)) == {"old.txt", *archived}
    assert set(contents(yard.inbox)) == stayed
    assert set(contents(yard.trash / "files")) == trashed


async def test_copying_every_night_copies_each_version_once(anywhere):
    for text in ("first", "first", "later", "later"):
        put(anywhere.inbox / "a.txt", text)
        assert (await anywhere.archive(mode="copy")).status == "verified"
    assert contents(anywhere.out) == {"a.txt": "first", "a (1).txt": "later"}
    assert contents(anywhere.inbox) == {"a.txt": "later"}


async def test_retention_goes_to_the_trash(yard):
    yard.fill("old 100%.txt", "x" * 255)
    put(yard.inbox / "new.txt", "new", time.time() - DAY)
    assert (await yard.archive(to=None, mode="trash", age_by="modified", older_than="90d")).steps[0].details[
        "trashed"
    ] == 2
    assert set(contents(yard.inbox)) == {"new.txt"}
    assert set(contents(yard.trash / "files")) == {"old 100%.txt", "x" * 245}
    assert f"Path={yard.inbox}/old%20100%25.txt\n" in contents(yard.trash / "info")["old 100%.txt.trashinfo"]


async def test_a_dry_run_lists_the_moves_and_touches_nothing(yard):
    yard.fill("a.pdf")
    outcome = await yard.archive(to="out/{category}", dry_run=True)
    assert (outcome.status, outcome.input_sent) == ("skipped", False)
    assert outcome.steps[0].details["files"][0]["target"] == str(yard.out / "Documents/a.pdf")
    assert not yard.out.exists()
    assert await yard.journal.moves.of_run(outcome.run_id) == []


async def test_the_outcome_lists_some_files_and_the_journal_all(yard):
    yard.fill(*(f"{n}.txt" for n in range(120)), "z.part")
    outcome = await yard.archive()
    details = outcome.steps[0].details
    assert (len(details["files"]), details["files_omitted"]) == (100, 21)
    assert reasons(outcome) == {"z.part": "unfinished_download"}
    assert sum(move.action == "move" for move in await yard.journal.moves.of_run(outcome.run_id)) == 121


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"to": None}, "needs `to`"),
        ({"mode": "trash"}, "takes no `to`"),
        ({"rename": "../{name}"}, "not a path"),
        ({"category": "imges"}, "Images"),
        ({"larger_than": "huge"}, "not a size"),
        ({"since": "lunch"}, "today, yesterday"),
        ({"mode": "copy", "on_duplicate": "trash"}, "copy"),
        ({"older_than": "3d", "newer_than": "1d"}, "no file"),
        ({"to": ""}, "empty"),
        ({"to": "a\0b"}, "NUL"),
    ],
)
async def test_mistakes_are_named(yard, keys, words):
    with pytest.raises(ValueError, match=words):
        await yard.archive(**keys)
