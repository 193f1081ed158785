"""One call of any graph of the catalogue on a thread, for tests that edit its checkpoints."""

import json
from dataclasses import dataclass
from typing import Any

from langchain_core.documents import Document
from langgraph.checkpoint.memory import InMemorySaver

from rhetograph.graphs import build, catalogue
from rhetograph.models import ScriptedModel
from rhetograph.training import Row, Rows, train
from support import reviewer
from support.encoders import cued_rows
from support.fakes import obliging

THREAD = {"configurable": {"thread_id": "1"}}
OLD = "Everyone in town buys this tonic, so only a brainless parrot would doubt it."
NEW = "Either we close the harbour, or the smugglers will take over the coast."
# The assistant keeps a conversation, and its own tests edit that.
NAMES = [name for name, each in catalogue.built_in.items() if each.task.name != "assistant"]
TAKING_TEXT = [name for name in NAMES if "text" in catalogue[name].task.input.model_fields]

_LEARNED = {"one-sentence template": {"patterns": ["All [X] do [Y].", "Most like [X].", "[X]!"]}}


def _claims(messages):
    text = reviewer.fenced(messages, "text")
    return {"claims": [{"quote": text, "claim": text}]}


def _agreeing(query):
    return [Document(query, metadata={"source": "page-1"})]


def train_walked(base):
    """Makes the tiny weights `sides`, for stance, and `walked`, for every other task."""
    heads = {
        "fallacy": ["ad_hominem", "slippery_slope", "no_fallacy"],
        "persuasion": ["call", "distraction"],
        "disinformation": ["disinformation", "not_flagged"],
        "labels": ["fruit", "tool"],
    }
    rows = [row for head, labels in heads.items() for row in cued_rows(head, labels, 12).rows]
    train("walked", Rows("walked", rows), base=base, recipe="head")
    sides = cued_rows("stance", ["for", "against"], 12).rows
    rows = [Row(each.text, "stance", each.labels, thesis="ba be") for each in sides]
    train("sides", Rows("sides", rows), base=base, recipe="head")


def fake_for(name):
    if name == "check":
        return reviewer.reviewer({"These are the labels": reviewer.judge})
    facts = {"List every claim": _claims, "What does it say of the claim": "Supports"}
    return obliging(_LEARNED | facts | {reviewer.SPANS: reviewer.spans})


def inputs_for(name, text=OLD):
    known = {"text": text, "topic": "tonics", "labels": ["ad_populum"]}
    return {key: known[key] for key in catalogue[name].task.input.model_fields if key in known}


def options_for(name):
    """Those that turn every step on, and keep the work small."""
    wanted = {"ask_certainty": True, "explain": True, "transcript": True}
    wanted |= {"candidates": 1, "per_class": 2, "held_out": 1}
    fields = catalogue[name].options.model_fields
    # A graph that can ask a model is given one, and needs no weights.
    if "model" not in fields:
        wanted["weights"] = "sides" if name.startswith("stance") else "walked"
    sources = {"sources": [_agreeing]} if name == "verify" else {}
    return {key: value for key, value in wanted.items() if key in fields} | sources


@dataclass
class Call:
    graph: Any
    model: ScriptedModel
    result: dict
    # The oldest first.
    checkpoints: list

    def before(self, node):
        return next(each for each in self.checkpoints if node in each.next)

    def fork(self, checkpoint, values, as_node=None):
        """The result after an edit, and all that the model was sent on the way to it."""
        asked = len(self.model.calls)
        result = self.graph.invoke(
            None, self.graph.update_state(checkpoint.config, values, as_node)
        )
        return result, "\n".join(each.text for call in self.model.calls[asked:] for each in call)


def call(name, model=None, inputs=None, **options):
    model = model or fake_for(name)
    graph = build(name, model=model, checkpointer=InMemorySaver(), **options_for(name) | options)
    result = graph.invoke(inputs or inputs_for(name), THREAD)
    return Call(graph, model, result, list(graph.get_state_history(THREAD))[::-1])


def outcome(result, *ignored):
    """What must be the same in two calls, whatever they took and in whichever order."""
    steps = sorted(each["step"] for each in result["transcript"] or ())
    left_out = ("usage", "transcript", *ignored)
    return json.loads(json.dumps({k: v for k, v in result.items() if k not in left_out})), steps
