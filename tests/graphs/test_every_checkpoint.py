"""Edits and forks at every checkpoint of every graph."""

import json
from functools import cache

import pytest
from pydantic import TypeAdapter

from rhetograph.graphs import catalogue
from rhetograph.schemas import InputError
from support import walking
from support.walking import NAMES, NEW, OLD, TAKING_TEXT, THREAD, inputs_for, outcome

pytestmark = pytest.mark.usefixtures("judges")
MARK = "Zebras were here"
KEPT = "Written before the edit of text"


def marked(value):
    """`value` with MARK in place of each of its pieces of prose."""
    if isinstance(value, dict):
        prose = ("text", "explanation", "answer")
        inner = {k: v for k, v in value.items() if k in prose or isinstance(v, list | dict)}
        return value | {k: marked(v) for k, v in inner.items() if k not in ("focus", "examples")}
    return [marked(each) for each in value] if isinstance(value, list) else f"{MARK}?"


# What steps write on the way to a result, and later steps read.
WORKING = """restatement analysis premises reasoning definitions guidelines patterns examples thesis
draft questions verifications persuasion passages""".split()  # noqa: SIM905


@pytest.fixture(scope="module")
def call_of(tiny_base):
    """Each graph is called once. A fork leaves the checkpoints of that call as they were."""
    walking.train_walked(tiny_base)
    return cache(walking.call)


@pytest.fixture(autouse=True)
def home():
    """One for all these tests, so that the starter store is indexed once."""


@pytest.mark.parametrize("name", NAMES)
def test_the_whole_state_written_back_changes_nothing(name, call_of):
    call = call_of(name)
    assert call.result["status"] == "ok"
    # Without the first call's own, which may have filled a cache.
    expected = outcome(call.graph.invoke(inputs_for(name), {"configurable": {"thread_id": "2"}}))
    for checkpoint in call.checkpoints:
        result, _ = call.fork(checkpoint, checkpoint.values)
        assert outcome(result) in (expected, outcome(call.result)), checkpoint.next
        rounds = call.graph.get_state(THREAD).values["rounds"]
        assert len(rounds) == len(result["transcript"] or ())


@pytest.mark.parametrize("name", TAKING_TEXT)
def test_an_edit_of_the_text_gives_the_result_for_the_new_text(name, call_of):
    call = call_of(name)
    fresh = call.graph.invoke(inputs_for(name, NEW), {"configurable": {"thread_id": "3"}})
    for checkpoint in call.checkpoints:
        result, sent = call.fork(checkpoint, {"text": NEW})
        assert OLD not in sent and (NEW in sent or not call.model.calls), checkpoint.next
        # Whatever was made of the old text is either gone or named.
        kept = [each for each in result["warnings"] if each.startswith(KEPT)]
        ignored = ["warnings", *(each.strip(" .") for w in kept for each in w[len(KEPT) :].split())]
        ignored = [each.strip(",") for each in ignored]
        assert outcome(result, *ignored)[0] == outcome(fresh, *ignored)[0], checkpoint.next
        assert not {"label", "probabilities", "findings", "votes"} & set(ignored)


# A verdict stands on its citations, so edits of `verify` have a test of their own.
UNCITED = [name for name in NAMES if name != "verify"]


@pytest.mark.parametrize("name", UNCITED)
def test_an_edit_of_a_steps_own_field_reaches_a_prompt_or_the_result(name, call_of):
    call = call_of(name)
    for checkpoint in call.checkpoints:
        for field in (each for each in WORKING if checkpoint.values.get(each)):
            result, sent = call.fork(checkpoint, {field: marked(checkpoint.values[field])})
            where = (field, checkpoint.next)
            if catalogue[name].routes:
                assert any("Edit a checkpoint of" in each for each in result["warnings"]), where
            elif name == "stance_vote" or field != "thesis":
                assert MARK in sent + json.dumps(result | {"transcript": None}), where


def test_a_verdict_follows_its_edited_evidence_and_cannot_be_set_against_it(call_of):
    call = call_of("verify")
    last = call.checkpoints[-1]
    turned = [each | {"stance": "refutes"} for each in last.values["readings"]]
    assert call.result["label"] == "supported"
    assert call.fork(last, {"readings": turned})[0]["label"] == "refuted"
    result, _ = call.fork(last, {"passages": marked(last.values["passages"])})
    assert (result["label"], result["citations"]) == ("unverified", [])
    with pytest.raises(InputError, match="citation"):
        call.fork(last, {"label": "refuted"})


@pytest.mark.parametrize("name", UNCITED)
def test_an_edited_label_stands_without_the_grounds_of_the_earlier_one(name, call_of):
    call, scheme = call_of(name), catalogue[name]
    labels = [each.id for each in scheme.task.choices(call.graph.binding.defaults)]
    for checkpoint in (each for each in call.checkpoints if labels and each.values.get("label")):
        other = next(label for label in labels if label != checkpoint.values["label"])
        result, _ = call.fork(checkpoint, {"label": other})
        assert (result["status"], result["label"]) == ("ok", other), checkpoint.next
        assert result["confidence"] in (None, (result["probabilities"] or {}).get(other))
        assert not result.get("pattern")
        assert not result["explanation"] or result["explanation"] != call.result["explanation"]
        with pytest.raises(InputError, match="nonsense"):
            call.fork(checkpoint, {"label": "nonsense"})


@pytest.mark.parametrize("name", NAMES)
def test_a_bad_value_is_refused_by_its_name(name, call_of):
    call = call_of(name)
    fields = ["text", "label", "confidence", "votes", "findings", "reports", "rounds", "warnings"]
    fields += [] if catalogue[name].routes else WORKING
    for checkpoint in call.checkpoints[-1], call.checkpoints[len(call.checkpoints) // 2]:
        for field in (each for each in fields if checkpoint.values.get(each)):
            with pytest.raises(InputError, match=field):
                call.fork(checkpoint, {field: 7})
    with pytest.raises(InputError, match="Did you mean 'warnings'"):
        call.fork(call.checkpoints[-1], {"warnigs": []})


@pytest.mark.parametrize("name", NAMES)
def test_every_node_streams_an_update_and_every_field_has_a_schema(name, call_of):
    graph, thread = call_of(name).graph, {"configurable": {"thread_id": "4"}}
    events = graph.stream(inputs_for(name), thread, stream_mode="updates", subgraphs=True)
    updates = [pair for _, event in events for pair in event.items()]
    assert updates and [node for node, update in updates if not update] == []
    assert {node for node, _ in updates} >= {"prepare", "finish"} <= graph.get_graph().nodes.keys()
    shown = TypeAdapter(graph.builder.state_schema).json_schema()["properties"]
    assert graph.get_state(thread).values.keys() <= shown.keys()
    assert [field for field, schema in shown.items() if schema.keys() <= {"title"}] == []
