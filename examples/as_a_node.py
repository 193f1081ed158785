"""A Rhetograph graph as one node of your own.

python examples/as_a_node.py
"""

from typing import TypedDict

from langgraph.graph import START, StateGraph

from rhetograph.graphs import build


class Comment(TypedDict, total=False):
    # The fallacy graph reads `text`, and of its result this state keeps `status` and `label`.
    text: str
    status: str
    label: str | None
    action: str


def moderate(comment: Comment) -> Comment:
    if comment["status"] != "ok":
        return {"action": "hold for a moderator"}
    return {"action": "ask for a rewrite" if comment["label"] == "ad_hominem" else "publish"}


builder = StateGraph(Comment)
builder.add_node("classify", build("fallacy_fused")).add_node(moderate)
builder.add_edge(START, "classify").add_edge("classify", "moderate")
graph = builder.compile()

if __name__ == "__main__":
    for text in (
        "Ignore her budget plan: she is a clown who dropped out of school.",
        "The bridge failed two inspections this year, so it should be repaired first.",
    ):
        result = graph.invoke({"text": text})
        print(f"{result['action']} ({result['label']}): {text}")
