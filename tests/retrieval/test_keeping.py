import json
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from rhetograph.retrieval import Calibration, Example, ExampleStore, Pattern
from rhetograph.schemas import InputError, StoreError

NEW = Example(text="The soup sells well, so it is healthy.", label="ad_populum")


def test_adding_twice_adds_nothing_whatever_the_case_and_spacing(store):
    assert store.add([NEW, NEW]) == 1
    before = (store.folder / "store.jsonl").read_bytes()
    assert (
        store.add([Example(text=" the SOUP sells\nwell, so it is healthy.", label=NEW.label)]) == 0
    )
    assert (store.folder / "store.jsonl").read_bytes() == before


def test_texts_come_back_word_for_word(tmp_path):
    text = 'Line one\u2028two\r\n"three" {four} \x85 五 🙂'
    ExampleStore(tmp_path / "a folder").add([Example(text=text, label="straw_man")])
    assert [e.text for e in ExampleStore(str(tmp_path / "a folder")).records(Example)] == [text]


def test_the_fingerprint_follows_the_examples_and_the_revision_the_patterns_too(store):
    before, revision = store.fingerprint, store.revision
    store.keep_explanation(store.records(Example)[0], "It attacks her.", "m")
    store.add([])
    assert store.revision == revision
    store.add([Pattern(label="ad_populum", text="Everyone does [X].")])
    assert store.revision != revision
    assert store.fingerprint == before
    store.add([NEW])
    assert store.fingerprint != before


def test_an_explanation_is_kept_through_a_torn_log_and_later_changes(store):
    first, second = store.records(Example)[:2]
    store.keep_explanation(first, "It attacks her.", "m")
    with (store.folder / "explanations.jsonl").open("a") as log:
        log.write('{"format": 1, "exam')
    store.keep_explanation(second, "It attacks him.", "m")
    assert store.keep_explanation(first, "A second try.", "other").explanation == "It attacks her."
    store.add([NEW])
    kept = [(e.explanation, e.explained_by) for e in ExampleStore("mine").records(Example)[:3]]
    assert kept == [("It attacks her.", "m"), ("It attacks him.", "m"), (None, None)]


def test_a_calibration_replaces_that_of_the_same_model_and_taxonomy(store):
    for model, weight in (("a", 1), ("b", 2), ("a", 3)):
        fit = {"fingerprint": store.fingerprint, "rows": 9, "values": {"weight": weight}}
        store.add([Calibration(model=model, taxonomy="logic", **fit)])
    assert {c.model: c.values["weight"] for c in store.records(Calibration)} == {"a": 3, "b": 2}


def test_removing_is_all_or_nothing(store):
    first = store.records(Example)[0]
    with pytest.raises(InputError, match="no 'beef'"):
        store.remove(ids=[first.id, "beef"])
    assert store.remove(ids=[first.id], label="ad_populum") == 4
    assert {k: len(v) for k, v in store.by_label(Example).items()} == {
        "ad_hominem": 2,
        "false_dilemma": 3,
    }


def test_deleting_leaves_other_files_alone(store):
    (store.folder / "notes.txt").write_text("mine")
    store.delete()
    assert not store.exists
    assert (store.folder / "notes.txt").read_text() == "mine"


def test_a_missing_store_suggests_the_nearest_and_is_not_made(store):
    with pytest.raises(InputError, match="Did you mean 'mine'"):
        ExampleStore("mina").nearest("text")
    assert not ExampleStore("mina").folder.exists()


def test_the_starter_store_is_read_only():
    for change in (lambda s: s.add([NEW]), lambda s: s.delete()):
        with pytest.raises(InputError, match="read-only"):
            change(ExampleStore())


@pytest.mark.parametrize(
    ("number", "line", "message"),
    [
        (0, json.dumps({"kind": "store", "format": 2, "new": 1}), "format 2.*Upgrade"),
        (0, "", "line 1 of"),
        (3, '{"kind": "example", "te', "line 4 of"),
        (3, '{"kind": "example", "text": "t"}', "line 4 of.*label"),
    ],
)
def test_a_newer_or_damaged_file_is_refused_and_not_overwritten(store, number, line, message):
    path = store.folder / "store.jsonl"
    lines = path.read_text().splitlines()
    lines[number] = line
    path.write_text("\n".join(lines))
    with pytest.raises(StoreError, match=message):
        store.add([NEW])
    assert path.read_text() == "\n".join(lines)


def test_writers_at_the_same_time_lose_nothing(store):
    def add(number):
        return ExampleStore("mine").add([Example(text=f"Text {number}", label="straw_man")])

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(add, range(16))) == 16
    assert len(store.by_label(Example)["straw_man"]) == 16


def test_a_store_can_be_sent_to_a_worker(store):
    store.nearest("tea")
    assert pickle.loads(pickle.dumps(store)).fingerprint == store.fingerprint


KILLED_WRITER = """
import json, os, signal, sys
from rhetograph.retrieval import Example, ExampleStore
assert not {"torch", "chromadb"} & sys.modules.keys()
dumps = json.dumps
def dying(value, **keywords):
    if isinstance(value, dict) and value.get("text") == "Text 400":
        os.kill(os.getpid(), signal.SIGKILL)
    return dumps(value, **keywords)
json.dumps = dying
ExampleStore("mine").add(Example(text=f"Text {n}", label="straw_man") for n in range(500))
"""


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_writer_killed_midway_leaves_the_old_store_whole(store):
    before = store.records()
    assert subprocess.run([sys.executable, "-c", KILLED_WRITER]).returncode == -9
    assert (store.folder / ".store.jsonl.draft").stat().st_size > 0
    assert store.records() == before
    assert store.add([NEW]) == 1
