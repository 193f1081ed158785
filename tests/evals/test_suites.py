import json
import random
import re
import sys
from pathlib import Path

import pytest
from pytest import approx

from rhetograph import training
from rhetograph.classifiers.encoder import weights_names
from rhetograph.evals.datasets.catalogue import SOURCES
from rhetograph.evals.runs.trials import tasks_of
from rhetograph.evals.suites.files import SUITES, load_suite
from rhetograph.evals.suites.running import SuiteRun
from rhetograph.evals.suites.settings import cell_options
from rhetograph.graphs import catalogue
from rhetograph.retrieval import Example, Pattern
from rhetograph.schemas import InputError
from support.encoders import make_base, sentence
from support.fakes import obliging

SPLITS = ["train", "train", "train", "dev", "test"]
SUITE = """
title = "Mine"
data = ["a.csv", "b.csv"]
measure = "accuracy"
options = { temperature = 0.5 }
pools = { both = {}, blogs = { site = "blog" } }

[[schemes]]
name = "plain"
graph = "fallacy_zero_shot"
published = { both = { "Big" = 0.9, "GPT-4o-mini" = 0.75, "Small" = 0.1 } }

[[schemes]]
name = "narrow"
graph = "fallacy_zero_shot"
options = { taxonomy = "elecdeb" }

[[schemes]]
name = "mean"
mean_of = ["plain", "narrow"]
published = { both = { "Big" = 0.8, "Middling" = 0.5, "Small" = 0.2 } }
"""


@pytest.fixture
def suite_file(labelled, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    header = "text,label,site"
    labelled(
        [("{{straw_man}}", "straw_man", "blog"), ("{{none}}", "sunk_cost", "x")], header, "a.csv"
    )
    labelled([("{{ad_hominem}}", "ad_hominem", "blog")], header, "b.csv")
    (tmp_path / "mine.toml").write_text(SUITE)
    return tmp_path / "mine.toml"


@pytest.mark.parametrize("name", SUITES)
def test_every_cell_of_a_papers_grid_is_a_valid_run(name):
    suite = load_suite(name)
    for entry in (entry for entry in suite.schemes if entry.graph):
        options = entry.options if entry.train else cell_options(suite, entry, {})
        catalogue[entry.graph].options.model_validate(options)
        for key in entry.data or suite.data:
            dataset = suite.subsets[key].dataset if key in suite.subsets else key
            assert SOURCES[dataset].task in tasks_of(entry.graph)


def test_the_best_published_figures_are_the_papers_headlines():
    def best(suite, data, model):
        return max(e.published.get(data, {}).get(model, 0) for e in load_suite(suite).schemes[:9])

    sets = ["argotario", "logic", "reddit", "elecdeb", "propaganda", "mafalda", "covid"]
    table_2 = [0.7987, 0.5054, 0.8111, 0.4226, 0.3537, 0.5286, 0.2518]
    assert [best("pan", data, "GPT-4") for data in sets] == table_2
    assert best("stance", "ukp", "GPT-4o") == 0.843
    assert best("pcot", "overall", "mean of five") == 0.815


def test_a_suite_runs_its_grid_beside_the_published_figures(cli, parrot, server, suite_file):
    summary = json.loads(cli("eval", "--suite", suite_file, "--model", parrot, "--json").out)
    scores = {(row["scheme"], row["data"]): row["score"] for row in summary["results"]}
    assert (scores["plain", "a.csv"], scores["plain", "blogs"]) == (1 / 2, 1)
    assert [scores[s, "both"] for s in ("plain", "narrow", "mean")] == approx([2 / 3, 1 / 3, 1 / 2])
    assert {request["temperature"] for request in server.requests} == {0.5}

    server.requests.clear()
    ran = cli("eval", "--suite", suite_file, "--model", parrot)
    assert server.requests == []
    assert re.search(r"plain +0\.667 .* GPT-4o-mini 0\.750", ran.out)
    assert re.search(r"mean +0\.500 .* Big 0\.800, Small", ran.out)


def test_only_narrows_the_grid_and_no_pool_is_scored_in_part(cli, parrot, suite_file):
    narrowed = ["--only", "plain", "--only", "b.csv", "--json"]
    summary = json.loads(cli("eval", "--suite", suite_file, "--model", parrot, *narrowed).out)
    assert [(row["scheme"], row["data"]) for row in summary["results"]] == [("plain", "b.csv")]


@pytest.mark.slow
def test_a_baseline_is_trained_when_it_is_named_and_only_once(cli, parrot, labelled, suite_file):
    chance, labels = random.Random(0), {"fruit": "straw_man", "tool": "ad_hominem"}
    labelled([(sentence(chance, cue), labels[cue]) for cue in [*labels] * 15], name="taught.csv")
    suite_file.write_text(
        SUITE + '[[schemes]]\nname = "tuned"\ngraph = "fallacy_encoder"\n'
        'train = { recipe = "head", data = ["taught.csv"] }\n'
    )
    command = ["eval", "--suite", suite_file, "--model", parrot, "--json"]
    assert any("names them: tuned" in each for each in json.loads(cli(*command).out)["warnings"])

    base = make_base(suite_file.parent / "base")
    summary = json.loads(cli(*command, "--only", "tuned", "--train", f"base={base}").out)
    assert [row["data"] for row in summary["results"]][:2] == ["a.csv", "b.csv"]
    assert len([name for name in weights_names() if name.startswith("suite-")]) == 1
    assert cli(*command, "--train", "colour=1").code == 2


def test_a_fault_in_a_late_cell_costs_nothing(cli, parrot, server, suite_file):
    suite_file.write_text(SUITE.replace('taxonomy = "elecdeb"', "colour = 1"))
    ran = cli("eval", "--suite", suite_file, "--model", parrot)
    assert (ran.code, server.requests) == (2, [])


def test_a_faulty_suite_names_the_field(suite_file):
    suite_file.write_text(SUITE.replace('"plain", "narrow"', '"plain", "wide"'))
    with pytest.raises(InputError, match=r"schemes\[2\]\.mean_of"):
        load_suite(suite_file)


def test_sets_that_users_must_bring_are_skipped_by_name(benchmarks, tmp_path):
    ran = SuiteRun(load_suite("stance"), tmp_path, obliging(), print, only=["p1"], limit=2).run()
    skipped = {name for name in ("ukp", "argsme") if not (benchmarks / name).exists()}
    assert {row["data"] for row in ran["results"]} == {"ukp", "argsme", "perspectrum"} - skipped
    assert {w.split()[0] for w in ran["warnings"] if "was skipped" in w} == skipped


def test_patterns_are_learned_once_from_train_and_carried_to_other_data(benchmarks, tmp_path):
    learned_from = []

    def learn(store, **options):
        assert (options["dev"], options["per_class"]) == ("logic", "all")
        learned_from.append({example.source for example in store.records(Example)})
        store.add([Pattern(label="ad_populum", text="[crowd] swears by [X]")])

    model = obliging()
    ran = SuiteRun(load_suite("patterns"), tmp_path, model, learn, only=["patterns"], limit=1).run()
    assert learned_from == [{"logic train"}]
    assert [row["data"] for row in ran["results"]] == ["logic", "reddit_shared", "elecdeb"]
    on_reddit = model.calls[1][-1].text
    assert "swears by" in on_reddit and "Appeal to nature" not in on_reddit


def test_one_model_learns_and_another_classifies(cli, parrot, server, suite_file, labelled):
    rows = [(f"Case {n} {{{{sunk_cost}}}}", "sunk_cost", s) for n, s in enumerate(SPLITS)]
    labelled(rows, "text,label,split", "a.csv")
    scheme = "[[schemes]]\nname = 'p'\ngraph = 'fallacy_patterns'\nlearn_from = 'a.csv'"
    suite_file.write_text(f"title = 'T'\ndata = ['a.csv']\nlearning = {{ dev = true }}\n{scheme}")
    teacher, judge = obliging({"one-sentence": {"patterns": ["[X] cost a lot."]}}), obliging()
    suite, out = load_suite(suite_file), suite_file.parent / "out"
    SuiteRun(suite, out, judge, training.learn, learning={"model": teacher}).run()
    (judged,) = (call[-1].text for call in judge.calls)
    assert "[X] cost a lot." in judged and "Case 4" in judged
    taught = "".join(call[-1].text for call in teacher.calls)
    assert "Case 3" in taught and "Case 4" not in taught

    named = ("--learn", "model=openai:teacher", "--learn", "explanation_model=openai:explainer")
    cli("eval", "--suite", suite_file, "--model", parrot, *named)
    order = list(dict.fromkeys(request["model"] for request in server.requests))
    assert order == ["explainer", "teacher", parrot.partition(":")[2]]


def test_a_cell_that_is_older_than_the_suites_settings_goes_on(cli, parrot, server, suite_file):
    command = ("eval", "--suite", suite_file, "--model", parrot, "--only", "plain", "--json")
    out = Path(json.loads(cli(*command).out)["out"])
    stored = json.loads((out / "plain-a.csv/run.json").read_text())
    del stored["settings"]["options"]["top_p"]
    (out / "plain-a.csv/run.json").write_text(json.dumps(stored))
    suite_file.write_text(SUITE.replace("temperature = 0.5", "temperature = 1, top_p = 0.9"))
    server.requests.clear()
    assert "plain on a.csv is older" in cli(*command, "--only", "a.csv").out
    assert server.requests == []
    assert "top_p was not set" in cli(*command, "--only", "b.csv").err


def test_a_cell_is_skipped_without_its_parser_and_needs_no_model(benchmarks, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    narrowed = {"only": ["dynamic_syntax", "templates_alone"], "options": {"temperature": 1}}
    ran = SuiteRun(load_suite("patterns"), tmp_path, obliging(), print, limit=5, **narrowed).run()
    assert [row["scheme"] for row in ran["results"]] == ["templates_alone"]
    assert any("dynamic_syntax was skipped" in w and "spacy download" in w for w in ran["warnings"])


def test_the_stance_suite_reads_the_papers_three_portals(tmp_path, monkeypatch):
    (tmp_path / "argsme").mkdir()
    for portal in ("debateorg", "debatepedia", "debatewise", "idebate"):
        argument = {"conclusion": "Tea is good", "premises": [{"text": portal, "stance": "PRO"}]}
        (tmp_path / f"argsme/{portal}.json").write_text(json.dumps({"arguments": [argument]}))
    monkeypatch.setenv("RHETOGRAPH_DATA", str(tmp_path))
    model = obliging()
    SuiteRun(load_suite("stance"), tmp_path / "out", model, print, only=["p1", "argsme"]).run()
    assert len(model.calls) == 3 and not any("debateorg" in call[-1].text for call in model.calls)
