import json
import re
from pathlib import Path

import pytest
from pytest import approx

from rhetograph.evals import evaluate, load_dataset
from rhetograph.schemas import InputError, ModelError, RhetographError
from support.fakes import fill, obliging
from support.server import fault


def test_the_command_scores_a_file_and_counts_failures_as_wrong(cli, parrot, six_rows, server):
    ran = cli("eval", "fallacy_zero_shot", six_rows, "--model", parrot, "--by", "site", "--json")
    summary = json.loads(ran.out)
    assert (ran.code, summary["n"], summary["accuracy"], summary["failed"]) == (0, 6, 0.5, 1)
    assert summary["macro_f1"] == approx((4 / 5 + 2 / 3 + 0) / 3)
    assert (summary["statuses"]["ok"], summary["statuses"]["unparsed"]) == (5, 1)
    assert summary["false_alarms"] == {"n": 2, "rate": 0.5, "unanswered": 0}
    assert [row["accuracy"] for row in summary["analyses"]["by_site"]] == approx([2 / 3, 1 / 3])
    assert summary["usage"]["total"]["calls"] == len(server.requests)
    assert summary["usage"]["per_row"]["cost_usd"] > 0
    assert not re.search("Bandwagon|blog|forum", str([r["messages"] for r in server.requests]))

    saved = (Path(summary["out"]) / "summary.json").read_text()
    assert json.loads(saved) | {"out": summary["out"]} == summary
    assert not re.search("First|Sixth|mumble", saved) and str(six_rows.parent) not in saved


def test_a_run_is_scored_again_without_the_model_or_the_data(cli, parrot, six_rows, server):
    first = evaluate("fallacy_zero_shot", six_rows, model=parrot)
    server.requests.clear()
    assert evaluate("fallacy_zero_shot", six_rows, model=parrot)["out"] == first["out"]
    six_rows.unlink()
    again = cli("eval", "--rescore", first["out"], "--by", "site")
    assert (again.code, server.requests) == (0, [])
    assert re.search(r"accuracy +0\.500 .* 0\.500 +ad_populum", again.out) and "forum" in again.out


def test_a_stopped_run_has_no_scores_until_it_is_resumed(cli, parrot, six_rows, server, tmp_path):
    answer, out = server.respond, tmp_path / "run"
    server.respond = lambda r: fault(401) if "Fourth" in str(r) else answer(r)
    with pytest.raises(ModelError):
        evaluate("fallacy_zero_shot", six_rows, model=parrot, out=out, concurrency=1)
    assert "of its 6 rows" in cli("eval", "--rescore", out).err
    server.respond = answer
    assert evaluate("fallacy_zero_shot", six_rows, model=parrot, out=out)["accuracy"] == 0.5
    assert sum("First" in str(request) for request in server.requests) == 1
    with pytest.raises(InputError, match="other settings"):
        evaluate("fallacy_zero_shot", six_rows, model=parrot, out=out, limit=3)


def test_the_cost_limit_gives_no_partial_score(parrot, six_rows):
    with pytest.raises(RhetographError, match=r"cost limit.* of 6 rows are kept"):
        evaluate("fallacy_zero_shot", six_rows, model=parrot, max_cost=3e-5, concurrency=1)


def test_rows_from_the_reply_cache_are_counted_apart(parrot, six_rows):
    part = evaluate(
        "fallacy_zero_shot", load_dataset(six_rows, where={"site": "blog"}), model=parrot
    )
    whole = evaluate("fallacy_zero_shot", six_rows, model=parrot)
    assert (part["usage"]["cached_rows"], whole["usage"]["cached_rows"]) == (0, 3)
    assert whole["usage"]["per_row"]["calls"] >= 1


def test_each_repeat_asks_afresh(labelled, server):
    server.script("ad_populum", "straw_man")
    path = labelled([("All do it.", "bandwagon")])
    summary = evaluate("fallacy_zero_shot", path, model="openai:m", repeats=2, concurrency=1)
    assert (summary["n"], summary["accuracy"]) == (1, 0.5)
    assert summary["deviations"]["accuracy"] == approx(0.5**0.5)


def test_a_benchmark_sets_the_options_and_a_finer_answer_counts(tmp_path, parrot):
    rows = [{"text": "Next, ruin. {{slippery_slope}}", "label": ["Hasty Generalization"]}]
    rows.append({"text": "You too. {{tu_quoque}}", "label": ["Ad Hominem"]})
    (tmp_path / "test.json").write_text(json.dumps(rows))
    dataset = load_dataset("argotario", path=tmp_path)
    own = evaluate("fallacy_zero_shot", dataset, model=parrot)
    assert (own["options"]["genre"], own["failed"]) == ("qa", 2)
    finer = evaluate("fallacy_zero_shot", dataset, model=parrot, taxonomy="general", genre="news")
    assert (finer["options"]["genre"], finer["accuracy"]) == ("news", 0.5)


def test_a_vote_is_recounted_with_each_prompt_left_out(cli, labelled, server):
    def respond(request):
        prompt = request["messages"][-1]["content"]
        if "How certain" in prompt:
            return "80"
        return "A" if '"F"' in prompt else "For"  # p2 and p4 answer in letters.

    server.respond = respond
    arguments = ["--model", "openai:m", "--thesis", "Keep zoos", "--set", "certainty=always"]
    ran = cli("eval", "stance_vote", labelled([("They teach.", "pro")]), *arguments, "--json")
    summary = json.loads(ran.out)
    assert (summary["accuracy"], summary["failed"], summary["statuses"]["abstained"]) == (0, 0, 1)
    right = {row["voters"] for row in summary["analyses"]["prompts"] if row["accuracy"]}
    assert right == {"p1 alone", "p3 alone", "without p2", "without p4"}


def test_persuasion_is_scored_by_strategy(labelled):
    path = labelled([("Act now, fools!", "slogans; name calling"), ("It rained.", "none")])
    summary = evaluate("persuasion_multitask", path, model=obliging())
    assert summary["micro_f1"] == approx(2 * 2 / (2 + 12))  # It finds all six in both.
    assert summary["false_alarms"]["rate"] == 1


def test_disinformation_gets_each_f1_by_name_and_the_papers_analyses(labelled):
    path = labelled([("Lizards rule.", "fake"), ("It rained.", "real"), ("It snowed.", "real")])
    model = obliging({"nothing else": lambda messages: fill(messages[-1].text)})
    summary = evaluate("disinformation_pcot", path, model=model)
    names = ["positive_f1", "macro_f1", "weighted_f1"]
    assert [summary[name] for name in names] == approx([1 / 2, 1 / 4, 1 / 6])
    assert summary["analyses"].keys() == {"with_persuasion", "strategy_correlation"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Give GRAPH and DATASET"),
        ("fallacy_zero FILE", "Did you mean"),
        ("stance_direct FILE", "Unknown stance label"),
        ("fallacy_cot FILE --by sight", "Unknown column 'sight'"),
        ("fallacy_cot FILE --where site", "COLUMN=VALUE"),
        ("fallacy_cot FILE --repeats 0", "repeats must be"),
        ("fallacy_cot FILE --limit 0", "at least 1"),
        ("fallacy_cot FILE --split dev", "split 'dev'"),
        ("fallacy_cot FILE --set limit=1", "Unknown option"),
        ("fallacy_cot FILE --topic zoos", "stance labels"),
        ("fallacy_cot FILE --out FILE", "is a file"),
        ("fallacy_cot FILE --suite pan", "GRAPH doesn't go with --suite"),
        ("--suite pann", "Did you mean 'pan'"),
        ("--rescore FILE", "no run"),
    ],
)
def test_bad_usage_is_refused_before_any_call(
    cli, server, six_rows, monkeypatch, arguments, message
):
    monkeypatch.setenv("RHETOGRAPH_MODEL", "openai:m")
    ran = cli("eval", *(six_rows if word == "FILE" else word for word in arguments.split()))
    assert (ran.code, ran.out, server.requests) == (2, "", [])
    assert message in ran.err


def test_stance_rows_without_a_subject_are_refused(labelled):
    with pytest.raises(InputError, match="topic or a thesis"):
        evaluate("stance_direct", labelled([("They teach.", "pro")]), model=obliging())


def test_a_run_of_a_newer_format_is_refused(cli, parrot, six_rows):
    settings = Path(evaluate("fallacy_zero_shot", six_rows, model=parrot)["out"]) / "run.json"
    settings.write_text(settings.read_text().replace('ion_format": 1', 'ion_format": 2'))
    assert "newer Rhetograph" in cli("eval", "--rescore", settings.parent).err


def test_a_run_in_which_every_row_failed_gives_no_scores(cli, labelled, parrot, tmp_path):
    file, out = labelled([("A {{mumble}}", "none"), ("B {{grumble}}", "none")]), tmp_path / "run"
    suite = tmp_path / "suite.toml"
    scheme = "[[schemes]]\nname = 'plain'\ngraph = 'fallacy_zero_shot'"
    suite.write_text(f"title = 'Mine'\ndata = ['{file}']\n{scheme}\n")
    single = ("fallacy_zero_shot", file, "--model", parrot, "--out", out)
    for arguments, words in [
        (single, "Every row failed (2 unparsed)"),
        (("--rescore", out, "--json"), "Every row failed (2 unparsed)"),
        (("--suite", suite, "--model", parrot), "Every row of the suite failed"),
    ]:
        outcome = cli("eval", *arguments)
        assert (outcome.code, outcome.out, words in outcome.err) == (1, "", True), outcome.err
    summary = evaluate("fallacy_zero_shot", file, model=parrot)
    assert summary["warnings"][0].startswith("Every row failed")
