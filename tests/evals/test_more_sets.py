"""The sets that the shipped weights are trained and measured on."""

import io
import json
import tarfile

import pytest

from rhetograph.evals import load_dataset
from rhetograph.evals.datasets.catalogue import SOURCES
from rhetograph.schemas import InputError

ARCHIVE = "sampled-threads-ah-delta-context3.tar.bz2"


@pytest.mark.parametrize("name", ["gum", "onestop", "iam", "ptc_sentences", "cmv_adhominem"])
def test_the_halves_have_their_rows_and_share_no_document(benchmarks, name):
    dev, test = load_dataset(name, "dev"), load_dataset(name, "test")
    assert (len(dev), len(test)) == (SOURCES[name].rows["dev"], SOURCES[name].rows["test"])
    documents = [{item.columns.get("document") for item in half} for half in (dev, test)]
    assert documents[0] & documents[1] <= {None}


def test_gum_gets_its_spacing_back(tmp_path):
    tokens = [('"', "``"), ("It", "PP"), ("is", "VBZ"), ("n't", "RB"), ("Al", "NP"), ("'s", "POS")]
    tokens += [("R&amp;D", "NN"), (".", "SENT"), ('"', "''")]
    lines = ['<s type="decl">', "<hi>", *(f"{word}\t{tag}\tx" for word, tag in tokens), "</s>"]
    (tmp_path / "GUM_news_one.xml").write_text("\n".join(["<text>", *lines, "</text>"]))
    (item,) = load_dataset("gum", path=tmp_path)
    assert (item.text, item.columns["genre"]) == ("\"It isn't Al's R&D.\"", "news")


def test_onestop_keeps_the_originals_and_not_their_simpler_twins(tmp_path):
    (tmp_path / "ADV-INT.txt").write_text("Hard one.\nEasy one.\n*******\nHard two.\nEasy two.\n")
    halves = [load_dataset("onestop", split, path=tmp_path) for split in ("dev", "test")]
    assert [[item.text for item in half] for half in halves] == [["Hard one."], ["Hard two."]]


def test_a_span_of_ptc_is_shared_out_among_its_sentences(tmp_path):
    for folder in ("train-articles", "train-labels-FLC"):
        (tmp_path / folder).mkdir()
    (tmp_path / "train-articles/article1.txt").write_text("Calm.\n\nA vile\nplot, this.\n")
    (tmp_path / "train-labels-FLC/article1.task-FLC.labels").write_text("1\tLoaded_Language\t9\t18")
    items = load_dataset("ptc_sentences", path=tmp_path).items
    assert [[i.text[s.start : s.end] for s in i.spans] for i in items] == [[], ["vile"], ["plot"]]
    assert [item.strategies for item in items[:2]] == [(), ("manipulative_wording",)]


def test_cmv_judges_a_threads_last_comment_unless_it_is_gone(tmp_path):
    with tarfile.open(tmp_path / ARCHIVE, "w:bz2") as archive:
        for name, last in [("1_ah_a", "Fool."), ("2_delta_b", "Fair."), ("3_ah_c", "[removed]")]:
            thread = "\n".join(json.dumps({"body": x, "link_id": name}) for x in ("First.", last))
            member = tarfile.TarInfo(f"threads/{name}.json")
            member.size = len(thread)
            archive.addfile(member, io.BytesIO(thread.encode()))
    items = load_dataset("cmv_adhominem", path=tmp_path)
    assert [(i.text, *i.labels) for i in items] == [
        ("Fool.", "ad_hominem"),
        ("Fair.", "no_fallacy"),
    ]
    (tmp_path / ARCHIVE).write_text("not an archive")
    with pytest.raises(InputError, match="damaged"):
        load_dataset("cmv_adhominem", path=tmp_path)
