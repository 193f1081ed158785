import json
import os
import signal
import subprocess
import sys

import pytest

from rhetograph.retrieval import Library
from rhetograph.retrieval.index.collections import index_folder
from rhetograph.schemas import InputError, StoreError

OWLS = "Barn owls hunt voles at dusk."
FERRY = "The ferry to Sölvik leaves from pier 14."

# Dies as the third document's file is about to be put in place.
KILLED = """
import os, pathlib, sys
from rhetograph.retrieval import Library
replace = pathlib.Path.replace
def dying(draft, path):
    if len(list(path.parent.glob("*.json"))) == 2:
        os.kill(os.getpid(), 9)
    return replace(draft, path)
pathlib.Path.replace = dying
Library("notes").add(sys.argv[1])
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / "barn_owls.txt").write_text(OWLS)
    (tmp_path / "deep/ferry.md").write_text(f"# Timetable\n\n{FERRY}", encoding="utf-16")
    return tmp_path


def best(query):
    return Library("notes").search(query)[0]


def sources():
    return [os.path.basename(d["source"]) for d in Library("notes").summary()["documents"]]  # noqa: PTH119


def test_a_folder_is_searched_with_titles(folder):
    assert len(Library("notes").add(folder).added) == 2
    assert (best("voles").text, best("voles").page.title) == (OWLS, "barn owls")
    # The embedder of the tests knows no accents or stems, so these are found by their words.
    assert (best("solvik piers").text, best("solvik piers").page.title) == (FERRY, "Timetable")
    assert best('voles" OR NEAR(*').text == OWLS


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_front_matter_gives_the_title_and_the_date(tmp_path, end):
    lines = ["---", 'title: "Night life"', "date: 2021-03-04", "---", OWLS]
    (tmp_path / "a.md").write_bytes(end.join(lines).encode("utf-8-sig"))
    Library("notes").add(tmp_path)
    page = best("owls").page
    assert (page.title, page.date, page.text) == ("Night life", "2021-03-04", OWLS)


def test_adding_again_updates_and_never_doubles(folder, monkeypatch):
    library = Library("notes")
    library.add(folder)
    (folder / "barn_owls.txt").write_text("Barn owls hunt shrews at dawn.")
    monkeypatch.chdir(folder)
    report = library.add(".", "deep/../barn_owls.txt")
    assert [len(each) for each in (report.added, report.updated, report.unchanged)] == [0, 1, 1]
    assert [hit.text for hit in library.search("owls") if "owls" in hit.text] == [
        "Barn owls hunt shrews at dawn."
    ]


def test_a_bad_file_is_named_and_the_rest_go_in(folder, cli):
    (folder / "broken.pdf").write_bytes(b"%PDF-1.4 and no more")
    (folder / "photo.png").write_bytes(b"\x89PNG")
    done = cli("library", "add", "notes", folder, folder / "absent.txt")
    assert (done.code, done.out.strip()) == (2, "notes: 2 added, 2 failed.")
    assert all(name in done.err for name in ("broken.pdf", "absent.txt", "photo.png"))
    assert sources() == ["barn_owls.txt", "ferry.md"]


def test_a_url_is_kept_without_its_password(site):
    Library("notes").add("https://me:secret@news.example/tonic#top", date="2020-01-02")
    page = best("tonic").page
    assert (page.source, page.date) == ("https://news.example/tonic", "2020-01-02")
    assert "secret" not in json.dumps(Library("notes").summary())


def test_show_and_remove(folder, cli):
    cli("library", "add", "notes", folder)
    assert "2 documents" in cli("library", "show").out
    assert cli("library", "remove", "notes", folder / "deep", "absent.txt").code == 2
    assert cli("library", "remove", "notes", folder / "deep").code == 0
    shown = json.loads(cli("library", "show", "notes", "--json").out)
    assert [each["title"] for each in shown["documents"]] == ["barn owls"]
    assert [hit.text for hit in Library("notes").search(FERRY)] == [OWLS]
    assert cli("library", "remove", "notes").code == 0
    assert cli("library", "show", "notes").code == 2 and (folder / "barn_owls.txt").exists()


@pytest.mark.parametrize("name", ["../up", "", "wikipedia"])
def test_a_bad_name_is_refused(name):
    with pytest.raises(InputError, match="name"):
        Library(name)


def test_a_damaged_index_is_rebuilt_and_a_newer_format_is_refused(folder):
    library = Library("notes")
    library.add(folder)
    next(index_folder(library.folder).glob("words-*/*.sqlite3")).write_bytes(b"junk" * 99)
    assert best("solvik").text == FERRY
    next(library.folder.glob("documents/*.json")).write_text('{"format": 2}')
    with pytest.raises(StoreError, match="Upgrade"):
        best("solvik")


@pytest.mark.slow
def test_a_kill_loses_nothing(folder):
    Library("notes").add(folder / "deep")
    (folder / "cats.txt").write_text("Cats sleep all day.")
    assert subprocess.run([sys.executable, "-c", KILLED, folder]).returncode == -signal.SIGKILL
    assert (sources(), best("voles").text) == (["barn_owls.txt", "ferry.md"], OWLS)
    assert len(Library("notes").add(folder).added) == 1
