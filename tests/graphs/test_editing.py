"""Stopping a call, editing its state, and going on or forking."""

import asyncio
from typing import TypedDict

import pytest
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import Overwrite

from rhetograph.graphs import build
from rhetograph.models import ScriptedModel
from rhetograph.schemas import InputError
from support import reviewer
from support.fakes import obliging
from support.walking import NEW, OLD, THREAD, call

CORNERED = "It offers only two ways out."
REFUSAL = AIMessage("", response_metadata={"finish_reason": "content_filter"})


def swayed():
    """A model whose label follows the analysis."""
    usual = obliging()

    def reply(messages):
        if "nothing else" in messages[-1].text and any(CORNERED in m.text for m in messages):
            return {"label": "False dilemma", "explanation": "Two ways."}
        return usual.invoke(messages)

    return ScriptedModel(default=reply)


def warm_up(model=None, saver=None):
    saver = saver or InMemorySaver()
    return build("fallacy_warm_up", model=model or swayed(), checkpointer=saver, transcript=True)


def steps(result):
    return [each["step"] for each in result["transcript"]]


def prompts(result):
    return "\n".join(m["content"] for m in result["transcript"][-1]["messages"])


@pytest.mark.parametrize("as_node", [None, "analyze"])
@pytest.mark.parametrize("stop", [["classify"], ["finish"], None])
def test_an_edited_analysis_decides_the_label_wherever_the_call_stood(stop, as_node, tmp_path):
    with SqliteSaver.from_conn_string(str(tmp_path / "threads.sqlite")) as saver:
        graph = warm_up(saver=saver)
        graph.invoke({"text": NEW}, THREAD)
        graph.invoke({"text": OLD}, THREAD, interrupt_before=stop)
        graph.update_state(THREAD, {"analysis": CORNERED}, as_node)
        assert graph.get_state(THREAD).next == ("classify",)
        result = graph.invoke(None, THREAD)
    assert (result["label"], steps(result)) == ("false_dilemma", ["warm_up", "analyze", "classify"])
    assert OLD in prompts(result) and NEW not in prompts(result)


def test_the_same_works_asynchronously():
    async def run(graph):
        await graph.ainvoke({"text": OLD}, THREAD)
        await graph.aupdate_state(THREAD, {"analysis": CORNERED})
        edited = await graph.ainvoke(None, THREAD)
        await graph.aupdate_state(THREAD, {"text": NEW})
        return edited, await graph.ainvoke(None, THREAD)

    edited, restarted = asyncio.run(run(warm_up()))
    assert (edited["label"], restarted["label"]) == ("false_dilemma", "ad_populum")
    assert NEW in prompts(restarted) and restarted["usage"]["calls"] == 3


def test_two_forks_of_one_checkpoint_keep_apart():
    first = call("fallacy_warm_up", swayed())
    start = first.before("classify").config
    one = first.graph.update_state(start, {"analysis": CORNERED})
    other = first.graph.update_state(start, {"restatement": "In short."})
    one, other = first.graph.invoke(None, one), first.graph.invoke(None, other)
    assert (one["label"], "In short." in prompts(one)) == ("false_dilemma", False)
    assert (other["label"], "In short." in prompts(other)) == ("ad_populum", True)
    assert first.graph.get_state(start).values == first.before("classify").values


@pytest.mark.parametrize("copied", [False, True])
def test_a_nodes_own_update_can_be_replaced(copied):
    first = call("fallacy_warm_up", swayed())
    start = first.before("analyze")
    update = start.tasks[0].result | {"analysis": CORNERED}
    edit = ([(update, "analyze")], "__copy__") if copied else (update, "analyze")
    result, _ = first.fork(start, *edit)
    assert (result["label"], steps(result)) == ("false_dilemma", steps(first.result))


def test_a_text_edited_midway_goes_on_and_says_what_was_kept():
    graph = warm_up()
    graph.invoke({"text": OLD}, THREAD, interrupt_before=["classify"])
    graph.update_state(THREAD, {"text": NEW})
    warning = "Written before the edit of text, and kept: restatement, analysis."
    assert graph.invoke(None, THREAD)["warnings"] == [warning]
    # A later edit that goes back past that one doesn't undo it.
    graph.update_state(THREAD, {"restatement": "In short."})
    result = graph.invoke(None, THREAD)
    assert "In short." in prompts(result) and OLD not in prompts(result)


def test_edits_in_a_row_all_count():
    graph = build("stance_direct", model=obliging(), checkpointer=InMemorySaver(), transcript=True)
    graph.invoke({"text": OLD, "topic": "tonics"}, THREAD)
    graph.update_state(THREAD, {"text": NEW})
    graph.update_state(THREAD, {"topic": "harbours"})
    result = graph.invoke(None, THREAD)
    assert NEW in prompts(result) and "harbours" in prompts(result)


@pytest.mark.parametrize("stop", [["classify"], None])
@pytest.mark.parametrize("given", [{}, {"thesis": "Mine."}])
def test_a_new_topic_gets_a_new_thesis_unless_that_was_given(stop, given):
    model = obliging({"Write the thesis": lambda m: f"Keep {reviewer.fenced(m, 'topic')}."})
    graph = build("stance_direct", model=model, prompt="p2", checkpointer=InMemorySaver())
    graph.invoke({"text": OLD, "topic": "tonics"} | given, THREAD, interrupt_before=stop)
    graph.update_state(THREAD, {"topic": "harbours"})
    assert graph.invoke(None, THREAD)["thesis"] == given.get("thesis", "Keep harbours.")


@pytest.mark.parametrize(
    ("edit", "label"),
    [({"analysis": CORNERED}, "false_dilemma"), ({"label": "straw_man"}, "straw_man")],
)
def test_an_edit_supplies_what_a_failed_step_did_not(edit, label):
    usual = swayed()
    model = ScriptedModel(default=lambda m: REFUSAL if len(m) == 4 else usual.invoke(m))
    graph = warm_up(model)
    updates = list(graph.stream({"text": OLD}, THREAD))
    assert all(update for event in updates for update in event.values())
    assert updates[-1]["finish"]["status"] == "refused"
    graph.update_state(THREAD, edit)
    result = graph.invoke(None, THREAD)
    assert (result["status"], result["label"]) == ("ok", label)


def test_a_label_given_in_place_of_the_step_asks_no_model():
    first = call("fallacy_zero_shot", ask_certainty=False)
    result, sent = first.fork(first.before("classify"), {"label": "straw_man"}, "classify")
    assert (result["status"], result["label"], sent) == ("ok", "straw_man", "")


def test_a_refused_edit_leaves_the_thread_as_it_was():
    first = call("fallacy_warm_up")
    with pytest.raises(InputError, match="analysis"):
        first.graph.update_state(THREAD, {"analysis": 7})
    assert first.graph.get_state(THREAD).config == first.checkpoints[-1].config


def test_with_only_last_checkpoints_kept_an_edit_never_lands_in_an_earlier_call():
    graph = warm_up()
    for text in (NEW, OLD):
        graph.invoke({"text": text}, THREAD, durability="exit")
    graph.update_state(THREAD, {"analysis": CORNERED}, "analyze")
    result = graph.invoke(None, THREAD)
    assert (result["label"], NEW in prompts(result)) == ("false_dilemma", False)


def test_edited_votes_are_counted_again():
    first = call("stance_vote", ask_certainty=False)
    for checkpoint in (each for each in first.checkpoints if each.values.get("votes")):
        turned = [each | {"label": "against"} for each in checkpoint.values["votes"]]
        result, sent = first.fork(checkpoint, {"votes": turned[:3]})
        assert (result["label"], result["confidence"], sent) == ("against", 0.75, "")
        assert first.graph.get_state(THREAD).values["tally"] == {"against": 3, "for": 1}
        result, sent = first.fork(checkpoint, {"votes": turned[:2]})
        assert (result["status"], sent.count("How certain")) == ("abstained", 4)
    # A vote that is taken away is cast again.
    result, _ = first.fork(first.before("tally"), {"votes": Overwrite(turned[:1])})
    assert [each["label"] for each in result["votes"]] == ["against", "for", "for", "for"]


def test_a_voter_can_be_struck_off():
    first = call("stance_vote")
    result, _ = first.fork(
        first.checkpoints[-1], {"voters": first.before("vote").values["voters"][:2]}
    )
    assert [each["prompt"] for each in result["votes"]] == ["p1", "p2"]


@pytest.mark.parametrize("name", ["persuasion_multitask", "persuasion_per_strategy"])
def test_edited_persuasion_decides_the_label(name):
    first = call(name)
    absent = [each | {"present": False} for each in first.checkpoints[-1].values["persuasion"]]
    result, _ = first.fork(first.checkpoints[-1], {"persuasion": absent})
    assert (first.result["label"], result["label"]) == ("persuasion", "no_persuasion")


def test_guided_pauses_inside_its_route_and_takes_an_edit_there():
    graph = build(
        "fallacy_guided", model=swayed(), model_size="small", checkpointer=InMemorySaver()
    )
    assert "fallacy_warm_up:analyze" in graph.get_graph(xray=True).nodes
    assert "fallacy_cot" in dict(graph.get_subgraphs())
    graph.invoke({"text": OLD}, THREAD, interrupt_before=["classify"])
    inner = graph.get_state(THREAD, subgraphs=True).tasks[0].state
    assert inner.next == ("classify",)
    graph.update_state(inner.config, {"analysis": CORNERED})
    result = graph.invoke(None, THREAD)
    assert (result["label"], result["usage"]["calls"]) == ("false_dilemma", 3)
    graph.update_state(THREAD, {"routed_to": "fallacy_definitions"})
    result = graph.invoke(None, THREAD)
    assert (result["label"], result["usage"]["calls"]) == ("ad_populum", 1)


def checking():
    options = {"model": reviewer.reviewer(), "detector": "fallacy_definitions"}
    return build("check", checkpointer=InMemorySaver(), **options)


def fallacies(result):
    return [(f["label"], f["quote"]) for f in result["findings"] if f["kind"] == "fallacy"]


@pytest.mark.parametrize("asynchronously", [False, True])
def test_check_pauses_inside_a_branch_and_takes_an_edit_there(asynchronously):
    graph, given = checking(), {"text": reviewer.ARTICLE}
    assert "check_passages:judge:classify" in graph.get_graph(xray=True).nodes
    assert "check_passages|judge" in dict(graph.get_subgraphs(recurse=True))

    def invoke(*args, **kwargs):
        if asynchronously:
            return asyncio.run(graph.ainvoke(*args, **kwargs))
        return graph.invoke(*args, **kwargs)

    whole = invoke(given, THREAD)
    invoke(given, THREAD, interrupt_before=["second_look"])
    branches = [task.state for task in graph.get_state(THREAD, subgraphs=True).tasks]
    (waiting,) = (each for each in branches if each and each.next)
    assert (waiting.next, waiting.values["label"]) == (("second_look",), "ad_populum")
    passage = waiting.values["passage"] | {"elsewhere": ["A trial backs it."]}
    graph.update_state(waiting.config, {"label": "false_authority", "passage": passage})
    result = invoke(None, THREAD, context={"transcript": True})
    assert fallacies(result) == [("false_authority", reviewer.POPULAR)]
    assert "A trial backs it." in str(result["transcript"])
    assert result["usage"]["calls"] == whole["usage"]["calls"]


def test_a_branch_of_check_streams_its_own_fields():
    events = checking().stream({"text": reviewer.POPULAR}, THREAD, subgraphs=True)
    assert [e["judge"]["verdict"] for _, e in events if "judge" in e] == ["suspect"]


def test_a_finding_can_be_struck_out_but_not_misquoted():
    graph = checking()
    found = graph.invoke({"text": reviewer.ARTICLE}, THREAD)["findings"]
    graph.update_state(THREAD, {"findings": found[1:]})
    assert graph.invoke(None, THREAD)["findings"] == found[1:]
    graph.update_state(THREAD, {"findings": [found[0] | {"quote": "Not said."}]})
    with pytest.raises(InputError, match="quote"):
        graph.invoke(None, THREAD)


def test_inside_a_users_graph_it_is_edited_through_its_own_checkpoints():
    class State(TypedDict, total=False):
        text: str
        label: str

    inner = build("fallacy_warm_up", model=swayed()).builder.compile(interrupt_before=["finish"])
    outer = StateGraph(State).add_node("classify", inner).add_edge(START, "classify")
    graph = outer.compile(InMemorySaver())
    graph.invoke({"text": OLD}, THREAD)
    graph.update_state(graph.get_state(THREAD).tasks[0].state, {"analysis": CORNERED})
    for _ in range(2):
        result = graph.invoke(None, THREAD)
    assert result == {"text": OLD, "label": "false_dilemma"}
