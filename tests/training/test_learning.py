import json
import re
import signal
import subprocess
import sys
import threading

import pytest

from rhetograph.graphs import build
from rhetograph.models import ScriptedModel
from rhetograph.retrieval import Definition, Example, ExampleStore, Guideline, Pattern
from rhetograph.schemas import InputError, ModelError
from rhetograph.training import learn
from support.fakes import conversation

THREE = ["All [X] do [Y].", "Most like [X].", "[X] sells, so it works."]
REPLIES = {
    "earns that label": "It skips the evidence.",
    "one-sentence template": {"patterns": THREE},
    "Summarize them": "A learned definition.",
    "Write guidelines": "A learned guideline.",
    "Going by these patterns": "Ad populum",
}


def teacher(replies=None):
    return ScriptedModel(REPLIES | (replies or {}))


def shown(messages):
    return re.findall(r"<example>\n(.*)\n</example>", messages[-1].text)


def prompts(model, phrase):
    return [call for call in model.calls if phrase in call[-1].text]


@pytest.fixture
def mixed():
    """One label that hides two ways of reasoning."""
    subjects = ["ghosts", "aliens", "ogres", "elves", "giants", "trolls", "imps", "hags", "orcs"]
    made = ExampleStore("mixed")
    for form in ("Nobody has disproved {}, so they exist.", "If you doubt {} then you prove it!"):
        made.add(Example(text=form.format(x), label="appeal_to_ignorance") for x in subjects)
    return made


def test_conversation_is_as_in_its_snapshot(store, three, snapshot):
    store.add(Pattern(label=label, text=f"An earlier pattern of {label}.") for label in three.ids)
    graph = build("learn_patterns", model=teacher(), example_store=store, taxonomy=three)
    result = graph.invoke({"labels": ["ad_populum"]}, context={"candidates": 1, "transcript": True})
    steps = list(dict.fromkeys(each["step"] for each in result["transcript"]))
    result["transcript"].sort(key=lambda r: (steps.index(r["step"]), r["messages"][-1]["content"]))
    snapshot("learn_patterns", conversation(result))
    assert [pattern["text"] for pattern in result["patterns"]] == THREE
    assert len(store.records(Pattern)) == 3


def test_what_is_learned_is_stored_with_its_model_and_sources_and_then_used(store, three):
    model = teacher()
    result = learn(store, model=model, taxonomy=three)
    assert result["usage"]["calls"] == len(model.calls)
    explained = {e.id: e.label for e in store.records(Example) if e.explanation}
    assert len(explained) == 6
    for pattern in store.records(Pattern):
        assert pattern.model == result["model"]
        assert [explained[source] for source in pattern.examples] == [pattern.label] * 2
    assert [len(store.records(kind)) for kind in (Pattern, Definition, Guideline)] == [9, 3, 3]
    judge = ScriptedModel(default={"pattern": "P5", "label": "Ad populum"})
    graph = build("fallacy_pattern_match", model=judge, example_store="mine", taxonomy=three)
    assert graph.invoke({"text": "Most like tea."})["pattern"] == "Most like [X]."


def test_a_label_is_clustered_and_held_out_examples_are_never_learned_from(mixed):
    model = teacher()
    learn(mixed, model=model, per_class=12, candidates=1)
    groups = [shown(call) for call in prompts(model, "one-sentence template")]
    assert sorted({text.split()[0] for text in group}.pop() for group in groups) == ["If", "Nobody"]
    assert all(len({text.split()[0] for text in group}) == 1 for group in groups)
    scored = [call[-1].text for call in prompts(model, "Going by these patterns")]
    assert (sum(map(len, groups)), len(scored)) == (12, 5)
    assert not any(text in prompt for group in groups for text in group for prompt in scored)


def test_the_candidate_that_scores_best_is_kept(mixed):
    def extract(messages):
        return {"patterns": ["Good [X]." if len(shown(messages)) < 6 else "Poor [X]."]}

    def judge(messages):
        return "Appeal to ignorance" if "Good [X]." in messages[-1].text else "Straw man"

    model = teacher({"one-sentence template": extract, "Going by these patterns": judge})
    result = learn(mixed, model=model, per_class=6)
    assert [(c["correct"], c["kept"]) for c in result["candidates"]] == [(0, False), (5, True)]
    assert [pattern.text for pattern in mixed.records(Pattern)] == ["Good [X]."]
    assert "Fewer than 3 patterns" in result["warnings"][0]


def test_another_model_may_explain(store, server):
    server.script("The other model's reason.")
    learn(store, model=teacher(), explanation_model="openai:cheap", labels=["Bandwagon"])
    assert {e.explained_by for e in store.records(Example)} == {None, "openai:cheap"}
    assert "openai:cheap" not in {pattern.model for pattern in store.records(Pattern)}


def test_it_stays_within_the_window(mixed):
    def narrow(messages):
        too_long = RuntimeError("This model's maximum context length is 9 tokens")
        return too_long if len(shown(messages)) > 2 else {"patterns": THREE}

    result = learn(mixed, model=teacher({"one-sentence template": narrow}), per_class=9)
    assert {len(pattern.examples) for pattern in mixed.records(Pattern)} == {2}
    assert "fewer examples" in result["warnings"][0]


def test_an_interrupted_run_stores_no_pattern_and_resumes_where_it_stopped(store):
    broken = [True]
    model = teacher({"Write guidelines": lambda _: ConnectionError() if broken else "Look well."})
    with pytest.raises(ModelError):
        learn(store, model=model, labels=["ad_populum"])
    assert not store.records(Pattern)
    broken.clear()
    assert learn(store, model=model, labels=["ad_populum"])["usage"]["calls"] == 1
    assert len(store.records(Pattern)) == 3


def test_learning_again_replaces_only_what_a_model_wrote_for_those_labels(store):
    store.add([Pattern(label="ad_populum", text="My own [X].")])
    learn(store, model=teacher())
    again = teacher({"one-sentence template": {"patterns": ["New [X].", "new [x]"]}})
    learn(store, model=again, labels=["ad_populum"], seed=1)
    found = {label: [p.text for p in ps] for label, ps in store.by_label(Pattern).items()}
    assert (found["ad_populum"], found["ad_hominem"]) == (["My own [X].", "New [X]."], THREE)


def test_a_model_that_only_copies_its_prompt_teaches_nothing_and_costs_no_pattern(store):
    learn(store, model=teacher())
    before = store.records()
    copying = teacher(
        {"one-sentence template": lambda ms: {"patterns": [*shown(ms), "<a pattern>", "…"]}}
    )
    assert learn(store, model=copying, temperature=0.1)["status"] == "unparsed"
    assert store.records() == before


@pytest.mark.parametrize(
    ("name", "labels", "message"),
    [
        ("starter", None, "read-only"),
        ("mina", None, "Did you mean 'mine'"),
        ("mine", ["straw_man"], "fewer than 2 examples of straw_man"),
        ("mine", ["ad_hominen"], "Did you mean 'ad_hominem'"),
        ("mine", ["no_fallacy"], "can't be learned"),
    ],
)
def test_what_cannot_be_learned_is_refused_before_any_call(store, name, labels, message):
    with pytest.raises(InputError, match=message):
        learn(name, model=ScriptedModel(), labels=labels)


def test_the_commands_from_a_file_to_an_export(cli, server, tmp_path):
    server.respond = lambda request: teacher().invoke(request["messages"][-1]["content"]).text
    rows = tmp_path / "rows.csv"
    rows.write_text("body,kind\nAll do it.,Bandwagon\n[bold]We all\x1b[31m agree,ad populum\n")
    add = ("store", "add", "team", rows, "--text-column", "body", "--label-column", "kind")
    assert cli(*add).out == "Added 2 to team.\n"
    assert json.loads(cli(*add, "--json").out)["added"] == 0

    learned = cli("store", "learn", "team", "--model", "openai:m", "--set", "candidates=1")
    assert (learned.code, THREE[0] in learned.out) == (0, True)
    assert "explaining examples: 0 of 2" in learned.err
    summary = json.loads(cli("store", "show", "team", "--json").out)
    assert [summary[key] for key in ("examples", "explained", "patterns")] == [2, 2, 3]
    assert re.search(r"starter.*\n *team +2 +2 +3", cli("store", "show").out)
    assert "[bold]We all\\x1b[31m" in cli("store", "show", "team", "--label", "bandwagon").out

    first = json.loads(cli("store", "show", "team", "--label", "ad_populum", "--json").out)[0]
    assert cli("store", "remove", "team", "--id", first["id"]).out == "Removed 1 from team.\n"
    assert cli("store", "export", "team", "--out", rows).code == 2
    assert cli("store", "export", "team", "--out", tmp_path / "team.jsonl").code == 0
    assert cli("store", "export", "team").out == (tmp_path / "team.jsonl").read_text()

    assert (cli("store", "remove", "team").code, ExampleStore("team").exists) == (2, True)
    assert cli("store", "remove", "team", "--yes").code == 0
    assert not ExampleStore("team").folder.exists()
    assert cli("store", "add", "team", tmp_path / "team.jsonl").out == "Added 6 to team.\n"


@pytest.mark.slow
def test_ctrl_c_does_not_wait_for_the_calls_in_flight(store, server):
    asked, over = threading.Event(), threading.Event()
    server.respond = lambda _: asked.set() or (over.wait() and "Too late.")
    # A shell starts background jobs with Ctrl-C ignored, and a child inherits that.
    code = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "from rhetograph.interfaces.cli import main; main()"
    )
    command = [sys.executable, "-c", code, "store", "learn", "mine", "--model", "openai:m"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as child:
        try:
            assert asked.wait(200)
            child.send_signal(signal.SIGINT)
            assert child.wait(60) == 130
            assert "the same command resumes" in child.stderr.read()
        finally:
            over.set()
            child.kill()


PAPERS = {"per_class": "all", "cluster": False, "pattern_style": "structural"}
PAPERS |= {"show_definitions": False, "guideline_style": "full"}


def test_conversation_in_the_papers_setting_is_as_in_its_snapshot(store, three, snapshot):
    store.add(Pattern(label=label, text=f"An earlier pattern of {label}.") for label in three.ids)
    model = teacher({"structural pattern": {"patterns": THREE}})
    graph = build("learn_patterns", model=model, example_store=store, taxonomy=three, **PAPERS)
    given = {"labels": ["ad_populum"], "dev": [{"text": "Tea or ruin.", "label": "False dilemma"}]}
    result = graph.invoke(given, context={"candidates": 1, "transcript": True})
    steps = list(dict.fromkeys(each["step"] for each in result["transcript"]))
    result["transcript"].sort(key=lambda r: (steps.index(r["step"]), r["messages"][-1]["content"]))
    snapshot("learn_patterns_paper", conversation(result))
    assert result["candidates"] == [{"rows": 1, "correct": 0, "kept": True}]


def test_all_examples_are_read_at_once_and_only_dev_rows_choose(tmp_path):
    store = ExampleStore("large")
    store.add(Example(text=f"Crowd {n} likes it.", label="ad_populum") for n in range(120))
    rows = ["Crowd 7 likes it.,dev", "Fresh.,dev", "Both.,dev", "Both.,test", "Unseen.,test"]
    (dev := tmp_path / "rows.csv").write_text(
        "label,text,split\n" + "".join(f"bandwagon,{row}\n" for row in rows)
    )
    model = teacher({"structural pattern": {"patterns": THREE}})
    result = learn(store, model=model, dev=dev, candidates=1, **PAPERS)
    (extracting,) = prompts(model, "structural pattern")
    assert len(shown(extracting)) == 119 and "Crowd 7 likes it." not in shown(extracting)
    assert result["candidates"] == [{"rows": 2, "correct": 2, "kept": True}]
    assert "1 dev rows of rows.csv are test rows too" in result["warnings"][0]
    dev.write_text("label,text,split\nbandwagon,Unseen.,test\n")
    with pytest.raises(InputError, match="no dev split"):
        learn(store, model=model, dev=dev)
