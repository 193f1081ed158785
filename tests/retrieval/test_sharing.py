"""Indexes and embeddings under several processes, and on a disk that fails."""

import errno
import json
import shutil
import sqlite3
import subprocess
import sys

import pytest

from rhetograph.retrieval import Example, ExampleStore
from rhetograph.retrieval.index import collections as index
from rhetograph.retrieval.index import vectors
from rhetograph.schemas import StoreError
from rhetograph.schemas.home import cache_folder

QUERY = "The whole town drinks this tea."
NEW = Example(text=QUERY, label="ad_populum")

READER = f"""
import json, sys
import chromadb
from rhetograph.retrieval import Example, ExampleStore
store = ExampleStore("mine")
print("ready", flush=True)
for _ in sys.stdin:
    listed = sum(map(len, store.by_label(Example).values()))
    print(json.dumps([store.nearest({QUERY!r})[0].record.text, listed]), flush=True)
"""


def full(*_, **__):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.slow
def test_several_processes_build_read_and_follow_one_store_at_once(store):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}

    def answers(*readers):
        for reader in readers:
            reader.stdin.write("\n")
        return [json.loads(reader.stdout.readline()) for reader in readers]

    command = [sys.executable, "-c", READER]
    with (
        subprocess.Popen(command, **pipes) as first,
        subprocess.Popen(command, **pipes) as second,
        subprocess.Popen(command, **pipes) as third,
    ):
        assert [each.stdout.readline() for each in (first, second, third)] == ["ready\n"] * 3
        tea = "Everyone in town drinks this tea, so it must cure colds."
        assert answers(first, second, third) == [[tea, 9]] * 3
        third.kill()
        store.add([NEW])
        assert answers(first, second) == [[QUERY, 10]] * 2
        shutil.rmtree(cache_folder(""))
        store.remove(ids=[NEW.id])
        assert answers(first, second) == [[tea, 9]] * 2
    assert (first.returncode, second.returncode) == (0, 0)


def test_a_full_disk_leaves_the_embeddings_that_were_kept(store, monkeypatch):
    store.embed(["kept"])
    connect = sqlite3.connect

    def without_room(path):
        connection = connect(path)
        connection.execute("PRAGMA max_page_count = 1")
        return connection

    monkeypatch.setattr(sqlite3, "connect", without_room)
    with pytest.raises(StoreError, match=r"disk is full.*free space"):
        store.embed([f"text {number}" for number in range(50)])
    monkeypatch.setattr(vectors, "encode", lambda *_: pytest.fail("embedded again"))
    assert len(store.embed(["kept"])) == 1


def test_an_index_that_cannot_be_saved_answers_and_leaves_the_old_one(store, monkeypatch):
    store.nearest(QUERY)
    store.add([NEW])
    copytree = shutil.copytree

    def only_restoring(source, target, *rest, **keywords):
        return (copytree if "in-use" in str(target) else full)(source, target, *rest, **keywords)

    monkeypatch.setattr(shutil, "copytree", only_restoring)
    assert store.nearest(QUERY)[0].record == NEW
    store.remove(ids=[NEW.id])
    index._shared.cache_clear()
    monkeypatch.setattr(index, "_fill", lambda *_: pytest.fail("rebuilt"))
    assert len(store.nearest(QUERY)) == 3


def test_without_room_for_a_copy_the_index_is_built_in_memory(store, monkeypatch, caplog):
    before = store.nearest(QUERY)
    index._shared.cache_clear()
    monkeypatch.setattr(shutil, "copytree", full)
    assert [match.record for match in store.nearest(QUERY)] == [match.record for match in before]
    assert "built in memory" in caplog.text
    assert list(cache_folder("indexes").rglob("manifest.json"))


def test_the_starter_store_is_listed_without_a_cache_folder(home):
    (home / "cache").write_text("A file is in the way.")
    assert len(ExampleStore().by_label(Example, "general")) == 23
