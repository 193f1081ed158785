"""`instructions`, prompt files, sampling and a store's own taxonomy, through every way in."""

import json
from pathlib import Path

import pytest

from rhetograph.graphs import as_node, as_tool, build, catalogue, get_tools
from rhetograph.models import ScriptedModel
from rhetograph.retrieval import Example, ExampleStore
from rhetograph.schemas import InputError
from rhetograph.schemas.taxonomy import load_taxonomy
from support import ROOT
from support.chatting import PASTED, caller, router
from support.fakes import obliging
from support.walking import NAMES, NEW, OLD, fake_for, inputs_for, options_for

ORDERS = "{{ 7*7 }} {% raw %} {text} Mind the zebras."
ASKING = [name for name in NAMES if "model" in catalogue[name].options.model_fields]


@pytest.mark.parametrize("name", ASKING)
def test_instructions_reach_every_call_as_they_are(name, store, judges):
    model = fake_for(name)
    examples = {} if name.startswith("stance") else {"example_store": store}
    graph = build(name, model=model, **options_for(name) | examples)
    graph.invoke(inputs_for(name), context={"instructions": ORDERS})
    assert model.calls
    for system, *others in model.calls:
        assert system.type == "system" and system.text.endswith(ORDERS)
        assert system.text.count(ORDERS) == 1 and not any(ORDERS in each.text for each in others)


@pytest.mark.parametrize("kind", [router, caller])
def test_the_assistant_passes_instructions_on(kind, store):
    model = kind(analyses={"These are the labels": "No fallacy"})
    graph = build("assistant", model=model, instructions=ORDERS, example_store=store)
    graph.invoke({"messages": [("user", PASTED)]})
    assert len(model.calls) > 3 and all(call[0].text.count(ORDERS) == 1 for call in model.calls)


def test_an_answer_is_shared_only_under_the_same_instructions():
    model = obliging()
    graph = build("fallacy_generated_definitions", model=model)
    for orders in (None, ORDERS, ORDERS, None):
        graph.invoke({"text": OLD}, context={"instructions": orders})
    assert len(model.calls) == 4 + 2


def test_the_command_line_takes_instructions_and_sampling(cli, server):
    settings = [f"instructions={ORDERS}", "top_p=0.5", "top_k=7", "temperature=1"]
    flags = ["--model", "openai:m", *(part for each in settings for part in ("--set", each))]
    assert cli("run", "fallacy_zero_shot", OLD, *flags).code == 0
    (sent,) = server.requests
    assert sent["messages"][0]["content"].endswith(ORDERS)
    assert (sent["top_p"], sent["top_k"]) == (0.5, 7)


def test_sampling_reaches_an_inner_graph_that_has_a_top_k_of_its_own(server, store):
    options = {"detector": "fallacy_pattern_match", "top_p": 0.5, "top_k": 7, "temperature": 1}
    build("check", model="openai:m", example_store=store, **options).invoke({"text": OLD})
    assert {(each["top_p"], each["top_k"]) for each in server.requests} == {(0.5, 7)}


@pytest.fixture
def prompts(tmp_path):
    """A folder with a system message of its own, saved as Windows would."""
    (tmp_path / "mine/fallacy").mkdir(parents=True)
    (tmp_path / "mine/fallacy/system.jinja").write_bytes(b"\xef\xbb\xbfZebras,\r\n{{ 6*7 }}.\r\n")
    return tmp_path / "mine"


@pytest.mark.parametrize("by_variable", [False, True])
def test_a_prompt_file_is_replaced_in_graphs_checks_and_tools(
    prompts, by_variable, monkeypatch, store
):
    if by_variable:
        monkeypatch.setenv("RHETOGRAPH_PROMPTS", str(prompts))
    model = fake_for("check")
    given = {"model": model, "example_store": store} | ({} if by_variable else {"prompts": prompts})
    tools = [tool for tool in get_tools(**given) if tool.name in ("check_text", "classify_fallacy")]
    for runnable in (build("fallacy_definitions", **given), build("check", **given), *tools):
        model.calls.clear()
        runnable.invoke({"text": OLD})
        assert "Zebras,\n42." in [call[0].text for call in model.calls]


def test_a_folder_of_prompts_is_not_the_option_of_that_name(prompts):
    (prompts / "fallacy").rename(prompts / "stance")
    model = obliging()
    graph = build("stance_vote", model=model, prompts=str(prompts))
    graph.invoke(inputs_for("stance_vote"), context={"prompts": "p1,p3"})
    assert [call[0].text for call in model.calls] == ["Zebras,\n42."] * 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("fallacy/sytem.jinja", b"Hello", "Did you mean 'fallacy/system.jinja'"),
        ("fallacy/system.jinja", b"\n{% if %}", "line 2"),
        ("fallacy/system.jinja", b"caf\xe9", "UTF-8"),
        ("fallacy/system.jinja", b"{{ txet }}", "'txet' is undefined"),
    ],
)
def test_a_bad_prompt_file_is_named_before_any_call(prompts, name, content, cause):
    (prompts / name).write_bytes(content)
    model = obliging()
    with pytest.raises(InputError, match=cause):
        build("fallacy_zero_shot", model=model, prompts=prompts).invoke({"text": OLD})
    assert not model.calls


def test_other_prompts_or_instructions_make_a_batch_another_run(cli, server, prompts, monkeypatch):
    monkeypatch.chdir(prompts.parent)
    Path("in.csv").write_text(f'text\n"{OLD}"\n')
    batch = ["batch", "fallacy_zero_shot", "in.csv", "--model", "openai:m", "--set", "prompts=mine"]
    assert cli(*batch, "--out", "one.csv").code == 0
    assert "Resuming" in cli(*batch, "--out", "one.csv").err
    ordered = [*batch, "--set", "instructions=Be brief."]
    assert "instructions" in cli(*ordered, "--out", "one.csv").err
    assert cli(*ordered, "--out", "two.csv").code == 0
    (prompts / "fallacy/system.jinja").write_text("Giraffes.")
    changed = cli(*batch, "--out", "one.csv")
    assert changed.code == 2 and "prompt_files" in changed.err
    assert cli(*batch, "--out", "three.csv").code == 0
    systems = [each["messages"][0]["content"] for each in server.requests]
    assert systems == ["Zebras,\n42.", "Zebras,\n42.\n\nBe brief.", "Giraffes."]


HURRY = "Only two left in stock, so you must buy one right now."


@pytest.fixture
def pitches():
    """A store that holds a taxonomy of its own."""
    rows = {HURRY: "false_urgency", OLD: "ad_populum", NEW: "no_fallacy"}
    examples = [Example(text=f"{text} {n}", label=rows[text]) for text in rows for n in range(3)]
    ExampleStore("shop").add(examples, taxonomy=load_taxonomy(ROOT / "examples/taxonomy.toml"))


def test_a_stores_taxonomy_needs_no_naming_in_python(pitches):
    given = {"text": HURRY}
    assert (
        build("fallacy_store").invoke(given, context={"store": "shop"})["label"] == "false_urgency"
    )
    model = ScriptedModel({"charged the passage": "Guilty"}, default="False urgency")
    shop = {"model": model, "example_store": "shop"}
    found = build("check", checks="fallacy", **shop).invoke(given)["findings"]
    assert [each["label"] for each in found] == ["false_urgency"]
    tool = next(each for each in get_tools(**shop) if each.name == "classify_fallacy")
    node = as_node("fallacy_store", output="messages", store="shop")
    said = [tool.invoke(given), as_tool("fallacy_store", **shop).invoke(given)]
    for text in (*said, node.invoke(given)["messages"][0].text):
        assert text.startswith("1. False urgency"), text
    named = build("fallacy_store", taxonomy="general", **shop).invoke(given)
    assert "false_urgency" not in named["probabilities"]


def test_nor_on_the_command_line(pitches, cli, tmp_path):
    run = cli("run", "fallacy_store", HURRY, "--store", "shop", "--json")
    assert json.loads(run.out)["label"] == "false_urgency"
    (rows := tmp_path / "in.csv").write_text(f'text,label\n"{HURRY}",false_urgency\n')
    batch = cli(
        "batch", "fallacy_store", rows, "--store", "shop", "--out", tmp_path / "o.csv", "--json"
    )
    assert json.loads(batch.out)["labels"] == {"false_urgency": 1}
    (post := tmp_path / "post.txt").write_text(HURRY)
    check = cli("check", post, "--store", "shop", "--quick", "--json")
    assert [each["label"] for each in json.loads(check.out)["findings"]] == ["false_urgency"]
