import csv
import hashlib
import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from rhetograph.evals import load_dataset
from rhetograph.evals.datasets import fetching
from rhetograph.evals.datasets.catalogue import SOURCES
from rhetograph.schemas import InputError

CONTENT = json.dumps([{"text": "All do it.", "label": ["Ad Populum"]}]).encode()
FILES = ("dev.json", "test.json")


@pytest.fixture
def upstream(tmp_path, monkeypatch):
    """A loopback stand-in for GitHub that holds a tiny `logic`: its folder, and its requests."""
    folder = tmp_path / "owner" / "repo" / "c0ffee"
    folder.mkdir(parents=True)
    pins = ["file\tsha256\tupstream"]
    for name in FILES:
        (folder / name).write_bytes(CONTENT)
        checksum = hashlib.sha256(CONTENT).hexdigest()
        pins.append(f"logic/pan/{name}\t{checksum}\towner/repo/c0ffee/{name}")
    (tmp_path / "pins.tsv").write_text("\n".join(pins))
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            requests.append(self.path.rpartition("/")[2])

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(fetching, "_PINS", tmp_path / "pins.tsv")
        monkeypatch.setenv("RHETOGRAPH_DATA_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("RHETOGRAPH_DATA", raising=False)
        yield folder, requests
        server.shutdown()


def test_fetch_downloads_once_and_shows_licence_and_credit(cli, upstream):
    ran = cli("data", "fetch", "logic")
    assert ran.code == 0
    assert all(words in ran.out for words in ("Jin et al. 2022", "none stated", "c0ffee"))
    assert load_dataset("logic").items[0].labels == ("ad_populum",)
    assert cli("data", "fetch", "logic").code == 0
    assert sorted(upstream[1]) == list(FILES)
    listed = json.loads(cli("data", "list", "--json").out)
    assert [each["name"] for each in listed if each["path"]] == ["logic"]


@pytest.mark.parametrize(("served", "message"), [(b"[]", "SHA-256"), (None, "Can't download")])
def test_a_bad_download_is_never_used_and_can_be_resumed(cli, upstream, served, message):
    file = upstream[0] / "test.json"
    file.write_bytes(served) if served else file.unlink()
    ran = cli("data", "fetch", "logic")
    assert ran.code == 1 and message in ran.err
    with pytest.raises(InputError, match="data fetch"):
        load_dataset("logic", "dev")
    file.write_bytes(CONTENT)
    assert cli("data", "fetch", "logic").code == 0
    assert upstream[1].count("dev.json") == 1


def test_local_copies_are_checked_and_left_alone(cli, upstream, tmp_path, monkeypatch):
    monkeypatch.setenv("RHETOGRAPH_DATA", str(tmp_path / "copies"))
    (folder := tmp_path / "copies" / "logic" / "pan").mkdir(parents=True)
    for name in FILES:
        (folder / name).write_bytes(CONTENT)
    assert cli("data", "fetch", "logic").code == 0
    (folder / "dev.json").write_text("edited")
    assert "isn't the published file" in cli("data", "fetch", "logic").err
    assert (upstream[1], (folder / "dev.json").read_text()) == ([], "edited")


def test_a_set_that_users_bring_is_not_fetched(cli, upstream):
    ran = cli("data", "fetch", "ukp")
    assert (ran.code, upstream[1]) == (2, [])
    assert "--path" in ran.err


def test_the_pinned_files_are_the_published_ones_and_are_enough(benchmarks, tmp_path):
    with (benchmarks / "PROVENANCE.tsv").open(encoding="utf-8") as file:
        published = {row["file"]: row for row in csv.DictReader(file, delimiter="\t")}
    for name, source in SOURCES.items():
        for pin in [] if source.files_of else fetching.pins(source):
            row = published[f"{name}/{pin.file}"]
            assert pin.sha256 == row["sha256"]
            assert pin.upstream == f"{row['repo']}/{row['commit']}/{row['upstream_path']}"
            (tmp_path / row["file"]).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / row["file"]).symlink_to(benchmarks / row["file"])
        for split, count in list(source.rows.items())[:1]:
            assert len(load_dataset(name, split, path=tmp_path / source.folder_name)) == count
