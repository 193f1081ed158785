"""A review step that interrupts when the confidence is low, and asks you for the label.

python examples/review_step.py ["A text to label."]
"""

import sys
from typing import TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

from rhetograph.graphs import build

SURE_ENOUGH = 0.8
TEXT = "My grandfather ate eggs daily and lived to 95, and most doctors like them too."


class Item(TypedDict, total=False):
    text: str
    label: str | None
    confidence: float | None
    decided_by: str


def review(item: Item) -> Item:
    # A result with no label or no confidence needs a person too.
    if item["label"] and (item["confidence"] or 0) >= SURE_ENOUGH:
        return {"decided_by": "model"}
    label = interrupt({"text": item["text"], "suggested": item["label"]})
    return {"label": label, "confidence": None, "decided_by": "person"}


# The classifier is a node of its own, so resuming doesn't ask the model again.
builder = StateGraph(Item)
builder.add_node("classify", build("fallacy_fused")).add_node(review)
builder.add_edge(START, "classify").add_edge("classify", "review")
graph = builder.compile(checkpointer=InMemorySaver())

if __name__ == "__main__":
    thread = {"configurable": {"thread_id": "1"}}
    item = graph.invoke({"text": sys.argv[1] if sys.argv[1:] else TEXT}, thread)
    if "__interrupt__" in item:
        doubt = item["__interrupt__"][0].value
        print(f"{doubt['text']}\nThe model's guess: {doubt['suggested'] or 'none'}")
        item = graph.invoke(Command(resume=input("Your label: ")), thread)
    print(f"{item['label']}, decided by the {item['decided_by']}")
