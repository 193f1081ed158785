import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import numpy as np
import pytest
from langchain_core.prompts import FewShotPromptTemplate, PromptTemplate

from rhetograph.retrieval import Example, ExampleStore, Pattern
from rhetograph.retrieval.index import collections as index
from rhetograph.retrieval.index import vectors
from rhetograph.retrieval.index.masking import mask
from rhetograph.schemas import InputError, ModelError, StoreError
from rhetograph.schemas.home import cache_folder

TEA = "Everyone in town drinks this tea, so it must cure colds."
QUERY = "The whole town drinks this tea."


def found(store, text=QUERY, **keywords):
    return [(match.label, match.record.text) for match in store.nearest(text, **keywords)]


def exact(store, text):
    examples = store.records(Example)
    scores = store.embed([e.text for e in examples]) @ store.embed([text])[0]
    best = {}
    for at in np.argsort(-scores):
        best.setdefault(examples[at].label, float(scores[at]))
    return best


def restart():
    index._shared.cache_clear()


@pytest.fixture
def embedded(monkeypatch):
    """The stored texts that reach the embedder."""
    seen, encode = [], vectors.encode
    monkeypatch.setattr(vectors, "encode", lambda ts, e: seen.extend(ts) or encode(ts, e))
    return seen


def test_it_finds_the_nearest_of_each_label_by_cosine(store):
    matches = store.nearest(QUERY)
    assert matches[0].record.text == TEA
    assert {m.label: m.score for m in matches} == pytest.approx(exact(store, QUERY), abs=1e-5)
    assert len(store.nearest(QUERY, per_label=2, labels=["ad_hominem"])) == 2
    assert len(store.nearest(QUERY, per_label=50)) == 9


def test_every_copy_of_the_text_can_be_hidden(store):
    store.add([Example(text=TEA.upper() + "!!", label="ad_populum"), Example(text=TEA, label="x")])
    for retriever in ("embedding", "masked"):
        shown = dict(found(store, TEA, exclude_own_text=True, retriever=retriever))
        assert shown.keys() == {"ad_hominem", "ad_populum", "false_dilemma"}
        assert "tea" not in shown["ad_populum"].lower()


def test_a_finer_label_serves_the_taxonomy_that_includes_it(store):
    store.add([Example(text="You litter too.", label="tu_quoque"), Example(text="Hi", label="for")])
    shown = dict(found(store, "You litter.", taxonomy="logic"))
    assert shown["ad_hominem"] == "You litter too."
    assert len(shown) == 3


def test_masked_retrieval_follows_form_and_not_subject(store):
    text = "Either they drink tea or colds take over the school."
    assert found(store, text, retriever="masked")[0][1].startswith("Either we close the park")
    assert mask("If it rains, streets flood. It isn’t raining!") == (
        "if it [A] , [B] . it isn't [A] !"
    )


@pytest.mark.parametrize(
    ("keywords", "message"),
    [({"retriever": "maskd"}, "Did you mean 'masked'"), ({"per_label": 0}, "1 or more")],
)
def test_bad_settings_are_refused(store, keywords, message):
    with pytest.raises(InputError, match=message):
        store.nearest(QUERY, **keywords)


def test_no_text_is_embedded_twice(store, embedded):
    store.nearest("first")
    store.add([Example(text="A new one.", label="ad_populum")])
    restart()
    store.nearest("second")
    store.embed([TEA])
    assert len(embedded) == len(set(embedded)) == 9 + 1 + 2


def test_a_sound_index_is_reused_by_the_next_process(store, monkeypatch):
    before = found(store)
    restart()
    monkeypatch.setattr(index, "_fill", lambda *_: pytest.fail("rebuilt"))
    assert found(store) == before


def test_removed_examples_are_no_longer_found(store):
    store.remove(ids=[store.nearest(QUERY)[0].record.id], label="ad_hominem")
    shown = dict(found(store))
    assert shown.keys() == {"ad_populum", "false_dilemma"}
    assert shown["ad_populum"] != TEA


@pytest.mark.parametrize("files", ["*.sqlite3", "*.bin", "manifest.json", None])
def test_a_damaged_index_is_rebuilt(store, files):
    before = found(store)
    restart()
    if files is None:
        shutil.rmtree(cache_folder(""))
    else:
        damaged = [path.write_bytes(b"\xff" * 999) for path in cache_folder("").rglob(files)]
        assert damaged
    assert found(store) == before


@pytest.mark.slow
def test_a_running_process_sees_what_another_added(store):
    store.nearest(QUERY)
    code = (
        "from rhetograph.retrieval import *; s = ExampleStore('mine');"
        f"s.add([Example(text={QUERY!r}, label='ad_populum')]); s.nearest('x')"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
    assert found(store)[0] == ("ad_populum", QUERY)


def test_it_is_a_langchain_retriever(store):
    store.add([Pattern(label="false_dilemma", text="Either [X] or [Y].", model="m")])
    documents = store.as_retriever(k=2).invoke(QUERY)
    assert [documents[0].page_content, documents[0].metadata["label"]] == [TEA, "ad_populum"]
    assert len(documents) == 2
    (pattern,) = store.as_retriever(kind="patterns").invoke("Either tea or coffee.")
    assert (pattern.page_content, pattern.metadata["model"]) == ("Either [X] or [Y].", "m")


def test_it_is_a_langchain_example_selector(store):
    selector = store.as_example_selector(labels=["ad_populum", "straw_man"])
    selector.add_example({"text": "So you want no rules at all?", "label": "straw_man"})
    prompt = FewShotPromptTemplate(
        example_selector=selector,
        example_prompt=PromptTemplate.from_template("{text} = {label}"),
        suffix="{text} =",
        input_variables=["text"],
    )
    assert prompt.format(text=QUERY).split("\n\n") == [
        f"{TEA} = ad_populum",
        "So you want no rules at all? = straw_man",
        f"{QUERY} =",
    ]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def server(tmp_path, monkeypatch):
    port = free_port()
    chroma = Path(sys.executable).with_name("chroma")
    command = [chroma, "run", "--host", "127.0.0.1", "--port", str(port), "--path", tmp_path / "db"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=tmp_path)
    try:
        while process.poll() is None:
            try:
                httpx.get(f"http://127.0.0.1:{port}/api/v2/heartbeat")
                break
            except httpx.TransportError:
                time.sleep(0.1)
        monkeypatch.setenv("RHETOGRAPH_CHROMA_URL", f"http://127.0.0.1:{port}")
        yield process, port
    finally:
        process.kill()
        process.wait()


@pytest.mark.slow
def test_a_chroma_server_holds_the_index(store, server):
    import chromadb

    process, port = server
    client = chromadb.HttpClient("127.0.0.1", port)
    client.create_collection("someone-elses", embedding_function=None)
    assert found(store)[0] == ("ad_populum", TEA)
    store.add([Example(text=QUERY, label="ad_populum")])
    assert found(store)[0] == ("ad_populum", QUERY)
    assert sorted(c.count() for c in client.list_collections()) == [0, 3, 3, 4]
    assert not cache_folder("indexes").exists()

    client.delete_collection(next(c.name for c in client.list_collections() if c.count() == 4))
    assert found(store)[0] == ("ad_populum", QUERY)

    store.delete()
    assert [c.name for c in client.list_collections()] == ["someone-elses"]

    store.add([Example(text=TEA, label="ad_populum")])
    process.kill()
    process.wait()
    with pytest.raises(StoreError, match=f"server at 127.0.0.1:{port}.*chroma run"):
        store.nearest(QUERY)


def test_a_server_address_must_be_a_url(store, monkeypatch):
    monkeypatch.setenv("RHETOGRAPH_CHROMA_URL", "chroma")
    with pytest.raises(StoreError, match="must be a URL"):
        store.nearest(QUERY)


@pytest.mark.slow
def test_a_changed_embedder_gets_its_own_index_and_real_models_match_by_meaning(store):
    text = "That handset is hugely popular, hence superior."
    assert "phone" not in found(store, text)[0][1]
    ExampleStore("mine", embedder="sentence-transformers/all-MiniLM-L6-v2").add([])
    assert store.embed([text]).shape == (1, 384)
    assert "phone" in found(store, text)[0][1]
    reranked = store.nearest(text, retriever="cross_encoder")
    assert "phone" in reranked[0].record.text
    assert len(reranked) == 3
    assert reranked[0].score != pytest.approx(store.nearest(text)[0].score)


@pytest.mark.slow
def test_an_embedder_that_cannot_load_is_a_clear_error(store, tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.raises(ModelError, match="Can't load the embedding model"):
        ExampleStore("mine", embedder=str(tmp_path / "empty")).add([])
    assert store.embedder == "hashed"
