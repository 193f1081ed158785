import json

import pytest
from pytest import approx

from rhetograph.evals import compare, evaluate, load_dataset
from rhetograph.models import ScriptedModel
from rhetograph.schemas import InputError
from support.fakes import obliging


@pytest.fixture
def run():
    def always(graph, label, rows, **settings):
        return evaluate(graph, rows, model=ScriptedModel(default=label), **settings)

    return always


def test_runs_are_compared_on_the_rows_that_they_share(run, six_rows):
    first = run("fallacy_zero_shot", "straw_man", six_rows)
    second = run(
        "fallacy_definitions", "ad_populum", load_dataset(six_rows, where={"site": "blog"})
    )
    comparison = compare(first, second["out"])
    (dataset,) = comparison["datasets"]
    (pair,) = dataset["pairs"]
    assert (dataset["n"], pair["first"], pair["p"]) == (3, "fallacy_definitions", approx(2 / 8))
    assert (pair["differences"]["accuracy"], pair["intervals"]["accuracy"]) == (1, [1, 1])
    assert "3 shared ones" in comparison["warnings"][0]


def test_schemes_are_ranked_across_data_sets(cli, run, labelled):
    files = [labelled([(f"a{n}", "none")], name=f"{n}.csv") for n in range(2)]
    files.append(labelled([("b", "strawman")], name="2.csv"))
    runs = [run("fallacy_zero_shot", "straw_man", file)["out"] for file in files]
    runs += [run("fallacy_definitions", "no_fallacy", file, genre="qa")["out"] for file in files]
    runs.append(run("fallacy_logical_forms", "no_fallacy", files[0])["out"])
    comparison = json.loads(cli("compare", *runs, "--json").out)
    assert [(row["scheme"], row["mean_rank"]) for row in comparison["ranking"]] == [
        ("fallacy_definitions genre=qa", approx(4 / 3)),
        ("fallacy_zero_shot", approx(5 / 3)),
    ]
    assert "not ranked: fallacy_logical_forms" in comparison["warnings"][0]


def test_runs_that_share_no_rows_are_refused(cli, run, labelled):
    first = run("fallacy_zero_shot", "straw_man", labelled([("a", "none")]))
    for rows in ([("b", "none")], [("a", "strawman")]):
        other = run("fallacy_zero_shot", "straw_man", labelled(rows))
        ran = cli("compare", first["out"], other["out"])
        assert ran.code == 2 and "shares no rows" in ran.err
    with pytest.raises(InputError, match="at least two"):
        compare(first)


def test_pcots_first_stage_divides_the_rows_for_the_direct_run_too(labelled):
    path = labelled([("Lizards rule.", "fake"), ("It rained.", "real")])
    graphs = ["disinformation_direct", "disinformation_pcot"]
    (dataset,) = compare(*(evaluate(g, path, model=obliging()) for g in graphs))["datasets"]
    groups = [(row["scheme"], row["group"], row["n"]) for row in dataset["with_persuasion"]]
    assert groups == [(graph, "with persuasion", 2) for graph in graphs]
