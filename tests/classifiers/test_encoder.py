import json
import math
import random
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from pytest import approx

from rhetograph.classifiers.encoder import Query, find_weights, load_encoder
from rhetograph.classifiers.encoder.bases import base_folder, resolve_base
from rhetograph.classifiers.encoder.inference import HeadsEncoder
from rhetograph.classifiers.encoder.network import Network
from rhetograph.classifiers.encoder.precision import best_precision
from rhetograph.models.local.hardware import Instructions, instructions
from rhetograph.schemas import InputError, ModelError
from rhetograph.training import train
from support.encoders import cued_rows, make_base, sentence


def test_a_long_text_is_read_whole_in_parts_that_end_with_sentences(cued_weights):
    chance = random.Random(0)
    text = " ".join(sentence(chance, cue) for cue in ["fruit"] * 14 + ["bird"] * 40)
    (reading,) = load_encoder("cued").read([text])
    parts, head = reading.parts, cued_weights.head()
    assert (parts[0].start, parts[-1].end) == (0, len(text))
    assert all(text[a.end - 1 : b.start] == ". " for a, b in pairwise(parts))
    assert head.choose(parts[0].probabilities["labels"]) == ["fruit"]
    assert head.choose(reading.probabilities["labels"]) == ["bird"]


def test_concurrent_calls_share_batches_of_like_length(cued_weights, monkeypatch):
    chance, encoder = random.Random(0), load_encoder("cued")
    texts = [sentence(chance, *["tool"] * (1 if at % 2 else 25)) for at in range(17)]
    alone = [encoder.read([text])[0].probabilities["labels"] for text in texts]
    batches, features, busy = [], Network.features, threading.Event()

    def watched(network, windows):
        batches.append([len(window.ids) for window in windows])
        busy.set()
        while len(batches) == 1 and len(encoder._waiting) < 16:
            threading.Event().wait(0.01)
        return features(network, windows)

    monkeypatch.setattr(Network, "features", watched)
    with ThreadPoolExecutor(17) as pool:
        calls = [pool.submit(encoder.read, texts[:1])]
        busy.wait()
        calls += [pool.submit(encoder.read, [text]) for text in texts[1:]]
    assert batches == [[57], [9] * 8, [57] * 8]
    for call, expected in zip(calls, alone, strict=True):
        assert call.result()[0].probabilities["labels"] == approx(expected, abs=1e-4)


def test_the_words_contributions_add_up_to_the_odds(cued_weights):
    texts = ["ba do hammer fi ko.", "ba do robin fi ko."]
    reading, other = load_encoder("cued").read(texts, contributions=True)
    words, found = reading.contributions("labels", "tool", "bird"), reading.probabilities["labels"]
    assert sum(w.weight for w in words) == approx(math.log(found["tool"] / found["bird"]), abs=1e-3)
    pairs = zip(words, other.contributions("labels", "tool", "bird"), strict=True)
    changed, _ = max(pairs, key=lambda pair: pair[0].weight - pair[1].weight)
    assert texts[0][changed.start : changed.end] == "hammer"


@pytest.mark.parametrize(
    ("query", "message"), [(" \n", "no words"), (Query("ba be.", ["bo"]), "word for word")]
)
def test_nothing_to_read_is_an_error(cued_weights, query, message):
    with pytest.raises(InputError, match=message):
        load_encoder("cued").read([query])


def test_a_name_never_opens_a_path(cued_weights):
    assert find_weights(cued_weights.folder).id == cued_weights.id
    with pytest.raises(InputError, match="Unknown weights"):
        find_weights(str(cued_weights.folder))


def test_damaged_and_newer_weights_are_refused(cued_weights):
    (cued_weights.folder / "weights.safetensors").write_bytes(b"cut short")
    with pytest.raises(InputError, match="don't match their manifest"):
        load_encoder("cued")
    (cued_weights.folder / "manifest.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(InputError, match="Upgrade Rhetograph"):
        find_weights("cued")


def test_weights_survive_a_kill_between_the_two_renames(cued_weights):
    cued_weights.folder.rename(cued_weights.folder.with_name("cued.old"))
    assert find_weights("cued").id == cued_weights.id


def test_a_base_that_has_changed_is_refused(tiny_base, tmp_path):
    base = shutil.copytree(tiny_base, tmp_path / "base")
    train("mine", cued_rows(), base=base, recipe="head")
    with (base / "config.json").open("a") as file:
        file.write(" ")
    with pytest.raises(ModelError, match="missing or has changed"):
        load_encoder("mine")


def test_a_cached_base_needs_no_network(tiny_base, tmp_path, monkeypatch):
    repository, revision = tmp_path / "models--some--encoder", "a" * 40
    snapshot = shutil.copytree(tiny_base, repository / "snapshots" / revision)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(revision)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.snapshot_download", None)
    base = resolve_base("some/encoder")
    assert (base.revision, base_folder(base)) == (revision, snapshot)


@pytest.mark.parametrize(
    ("bfloat16", "named", "width", "tuned", "precision"),
    [
        (True, "", 768, False, "bfloat16"),
        (True, "", 1024, False, "bfloat16"),
        (True, "float32", 768, False, "float32"),
        (True, "int8", 1024, False, "int8"),
        (False, "", 768, False, "float32"),
        (False, "", 1024, False, "int8"),
        (False, "int8", 1024, True, "float32"),
    ],
)
def test_the_precision_follows_the_processor_and_the_model(
    monkeypatch, bfloat16, named, width, tuned, precision
):
    able = Instructions(bfloat16=bfloat16, int8=True, vnni=True)
    monkeypatch.setattr("rhetograph.classifiers.encoder.precision.instructions", lambda: able)
    monkeypatch.setenv("RHETOGRAPH_PRECISION", named)
    assert best_precision("cpu", width, tuned=tuned) == precision


@pytest.mark.parametrize("precision", ["bfloat16", "int8"])
def test_narrow_numbers_give_nearly_the_answers_of_float32(tmp_path, monkeypatch, precision):
    if precision == "int8" and not instructions().int8:
        pytest.skip("This processor has no int8 kernels.")
    monkeypatch.setattr("rhetograph.classifiers.encoder.precision._LEAST_INT8_WIDTH", 256)
    base, rows = make_base(tmp_path, "deberta-v2", width=256), cued_rows(each=10)
    found = {}
    for each in ("float32", precision):
        monkeypatch.setenv("RHETOGRAPH_PRECISION", each)
        if not found:
            train("mine", rows, base=base, recipe="kernel")
        readings = HeadsEncoder(find_weights("mine")).read([row.text for row in rows.rows])
        found[each] = [p for r in readings for p in r.probabilities["labels"].values()]
    assert found[precision] != found["float32"]
    assert found[precision] == approx(found["float32"], abs=0.03)
