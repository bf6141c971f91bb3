"""Files that belong together, ages by arrival, and what a run says of itself."""

import pytest

from tests.files.yard import contents, exactly, put, reasons
from truehand.actors.files.transfer import _Batch

PAGE = ["page.html", "page_files/a.png", "page_files/css/b.css"]


@pytest.mark.parametrize(
    ("folder", "names"),
    [
        ("Images", ["IMG_1.CR2", "IMG_1.CR2.xmp"]),
        ("Images", ["IMG_1.CR2", "IMG_1.JPG", "img_1.XMP"]),
        ("Images", ["照片.HEIC", "照片.MOV", "照片.AAE", "照片.HEIC.json"]),
        ("Videos", ["a.film.mkv", "a.film.zh-Hans.ass", "a.film.en.forced.ssa", "a.film.nfo"]),
        ("Images", ["IMG_2.JPG", "IMG_2.MOV"]),
        ("Videos", ["film.mkv", "film.chs&eng.ass"]),
        ("Code", ["page.html", "page_files/main.js.download"]),
        ("Audio", ["song.flac", "song.lrc"]),
        ("Archives", ["linux.tar.gz", "linux.tar.gz.sha256"]),
        ("Code", PAGE),
        ("Code", ["Seite.htm", "Seite-Dateien/a.png"]),
    ],
)
async def test_companions_move_together_and_come_back(yard, folder, names):
    yard.fill(*names)
    before = exactly(yard.inbox)
    outcome = await yard.archive(to="out/{category}")
    assert contents(yard.out) == {f"{folder}/{name}": name for name in names}
    assert list(yard.inbox.iterdir()) == []
    assert (await yard.undo(outcome)).success and exactly(yard.inbox) == before


async def test_names_that_are_only_alike_are_no_companions(yard):
    yard.fill("a.pdf", "a.png", "a.json", "a.mov", "a_files/x.txt", "alone.xmp")
    await yard.archive(to="out/{category}")
    assert {*contents(yard.out)} == {
        "Documents/a.pdf",
        "Images/a.png",
        "Code/a.json",
        "Videos/a.mov",
        "Other/alone.xmp",
    }


@pytest.mark.parametrize(
    ("keys", "arrived"),
    [
        ({"companions": False, "category": "Images"}, {"a.cr2"}),
        ({"category": "Images"}, {"a.cr2", "a.xmp"}),
        ({"category": "Other"}, set()),
        ({"match": "*.cr2"}, {"a.cr2", "a.xmp"}),
        ({"match": "*.xmp"}, {"a.xmp"}),
        ({"exclude": "*.xmp"}, {"a.cr2"}),
        ({"archive": "inbox/a.cr2"}, {"a.cr2", "a.xmp"}),
        ({"rename": "{year} {stem}.{ext}"}, {"2024 a.cr2", "2024 a.xmp"}),
    ],
)
async def test_a_filter_chooses_the_file_and_its_companions_follow(yard, keys, arrived):
    yard.fill("a.cr2", "a.xmp")
    assert (await yard.archive(**keys)).success
    assert set(contents(yard.out)) == arrived


async def test_a_taken_name_numbers_the_whole_group_alike(yard):
    yard.fill("a.cr2", "a.cr2.xmp", *PAGE)
    for name in ("a.cr2.xmp", "a (1).cr2", "page_files/other.png"):
        put(yard.out / name, "old")
    await yard.archive()
    new = {name for name, text in contents(yard.out).items() if text != "old"}
    assert new == {"a (2).cr2", "a (2).cr2.xmp", *(name.replace("page", "page (1)") for name in PAGE)}


async def test_a_copy_brings_a_sidecar_that_came_later_and_nothing_twice(yard):
    yard.fill("a.cr2", *PAGE)
    await yard.archive(mode="copy")
    yard.fill("a.xmp")
    for _ in range(2):
        assert (await yard.archive(mode="copy")).success
        assert contents(yard.out) == contents(yard.inbox)


async def test_a_duplicate_with_edits_of_its_own_is_not_trashed(yard):
    yard.fill("a.cr2", "a.xmp", "b.cr2", "b.xmp")
    for name, text in {"a.cr2": "a.cr2", "b.cr2": "b.cr2", "b.xmp": "b.xmp"}.items():
        put(yard.out / name, text)
    await yard.archive(on_duplicate="trash")
    assert set(contents(yard.out)) == {"a.cr2", "a (1).cr2", "a (1).xmp", "b.cr2", "b.xmp"}
    assert set(contents(yard.trash / "files")) == {"b.cr2", "b.xmp"}


@pytest.mark.parametrize("busy", ["a.cr2", "a.xmp"])
async def test_one_that_is_being_written_holds_back_the_group(yard, busy):
    yard.fill("a.cr2", "a.xmp")
    with (yard.inbox / busy).open("a"):
        outcome = await yard.archive()
    assert contents(yard.out) == {}
    assert sorted(reasons(outcome).values()) == ["open_for_writing", "with_companion"]


@pytest.mark.parametrize("keys", [{"zip": "all"}, {"mode": "trash", "to": None}])
async def test_a_page_is_packed_or_trashed_with_its_folder(yard, keys):
    yard.fill(*PAGE)
    outcome = await yard.archive(**keys)
    assert list(yard.inbox.iterdir()) == []
    await yard.undo(outcome)
    assert set(contents(yard.inbox)) == set(PAGE)


@pytest.mark.parametrize(
    ("name", "lock"),
    [
        ("plan.docx", "~$plan.docx"),
        ("Quarterly.docx", "~$arterly.docx"),
        ("Quarterly.xlsx", "~$Quarterly.xlsx"),
        ("预算.ods", ".~lock.预算.ods#"),
        ("notes.txt", ".notes.txt.swp"),
        ("shop.accdb", "shop.laccdb"),
    ],
)
async def test_a_document_stays_while_its_lock_file_is_there(yard, name, lock):
    yard.fill(name, lock, "other.docx")
    assert reasons(await yard.archive(hidden=True))[name] == "locked"
    assert set(contents(yard.inbox)) == {name, lock}


@pytest.mark.parametrize(
    ("keys", "taken"),
    [
        ({"mode": "trash", "to": None}, False),
        ({"mode": "trash", "to": None, "age_by": "modified"}, True),
        ({}, True),
        ({"age_by": "arrived"}, False),
    ],
)
async def test_a_fresh_download_with_an_old_date(yard, keys, taken):
    yard.fill("setup.deb")
    (step,) = (await yard.archive(older_than="30d", **keys)).steps
    assert (yard.inbox / "setup.deb").exists() != taken
    assert [file["reason"] for file in step.details["ignored_files"]] == ([] if taken else ["too_new"])
    assert taken or step.message == "Moved nothing. Passed over 1 file: too new (1)."


async def test_the_headline_sums_up_the_run(yard):
    yard.fill("a.txt", "b.txt", "c.deb")
    sort, tidy = {"archive": "inbox", "to": "out"}, {"archive": "out", "mode": "trash", "match": "*.deb"}
    outcome = await yard.run([sort, tidy, sort])
    assert outcome.message == "All 3 steps verified. Moved 3 files, trashed 1 file."
    yard.fill("d.txt")
    assert (await yard.run([sort, {**sort, "archive": "none"}])).message.endswith("Moved 1 file.")


async def test_a_named_file_that_is_not_ready_is_a_refusal(yard):
    (yard.inbox / "new.pdf").write_text("new")
    outcome = await yard.archive(archive="inbox/new.pdf")
    assert (outcome.status, outcome.reason, contents(yard.out)) == ("refused", "recently_modified", {})


@pytest.mark.parametrize("dry_run", [True, False])
@pytest.mark.parametrize(("folder", "reason"), [("Installers", None), ("Instalers", "not_found")])
async def test_a_folder_that_the_job_has_not_filled_yet_is_empty(yard, dry_run, folder, reason):
    yard.fill("a.pdf")
    steps = [{"archive": "inbox", "to": "out/{category}"}, {"archive": f"out/{folder}", "mode": "trash"}]
    outcome = await yard.run(steps, dry_run=dry_run)
    assert outcome.steps[1].reason == (reason or ("dry_run" if dry_run else None))


async def test_a_database_never_takes_a_name_that_a_foreign_log_waits_for(yard):
    yard.fill("app.db")
    put(yard.out / "app.db-wal", "another database's")
    assert (await yard.archive()).success
    assert set(contents(yard.out)) == {"app (1).db", "app.db-wal"}


@pytest.mark.parametrize("keys", [{}, {"zip": "z"}, {"mode": "trash", "to": None}])
@pytest.mark.parametrize("changes", ["a.db", "a.db-wal"])
@pytest.mark.parametrize("before", ["_stage", "_finish"])
async def test_a_group_stays_whole_when_one_file_changes_on_the_way(
    anywhere, monkeypatch, keys, changes, before
):
    yard, names, original = anywhere, {"a.db", "a.db-shm", "a.db-wal"}, getattr(_Batch, before)
    yard.fill(*names, "b.txt")

    def write_first(batch, moves):
        if (yard.inbox / changes).exists():
            (yard.inbox / changes).write_text("more")
        original(batch, moves)

    monkeypatch.setattr(_Batch, before, write_first)
    await yard.archive(**keys)
    renames = "mode" in keys or not (keys or yard.out.is_symlink())
    went = names if renames and before == "_finish" else set()
    assert set(contents(yard.inbox)) == names - went
    assert keys or set(contents(yard.out)) == {"b.txt", *went}


async def test_a_copy_whose_companion_has_changed_is_made_anew_as_a_whole(yard):
    yard.fill("a.db")
    for log, copied in ((None, 1), ("first", 1), ("second", 2), ("second", 0)):
        if log:
            put(yard.inbox / "a.db-wal", log)
        assert (await yard.archive(mode="copy")).steps[0].details["copied"] == copied
    assert contents(yard.out) == {
        "a.db": "a.db",
        "a.db-wal": "first",
        "a (1).db": "a.db",
        "a (1).db-wal": "second",
    }


@pytest.mark.parametrize("spoilt", ["out/page_files/a.png", "inbox/page.html"])
async def test_an_undo_takes_back_a_whole_group_or_none_of_it(yard, spoilt):
    yard.fill(*PAGE, "b.txt")
    outcome = await yard.archive()
    put(yard.root / spoilt, "something else")
    assert not (await yard.undo(outcome)).success
    assert set(contents(yard.out)) == set(PAGE) and (yard.inbox / "b.txt").exists()
