"""The commands that wrote the fixtures, and the fake model that answered them."""

import json
import re
import socket
from pathlib import Path

HERE = Path(__file__).parent
# It has a list price, so runs record what they cost.
MODEL = "openai:gpt-5.4-mini"
WITH_MODEL = ("--model", MODEL)
TEAM = ("--store", "team", "--taxonomy", "sales")

POPULAR = "Everyone in town buys this tonic, so it must work."
ARTICLE = f"{POPULAR}\n\nThe shop opens at nine.\n\nOnly a brainless parrot would doubt it."
# A word of each row of comments.csv, and of each test row of labelled.csv. Runs stop at the third.
MARKS = ("kettle", "lantern", "mattress", "notebook")

BATCHES = {
    "plain.jsonl": ("fallacy_warm_up",),
    "store.csv": ("fallacy_dynamic_patterns", *TEAM),
    "fused.jsonl": ("fallacy_fused", *TEAM),
    "check.jsonl": ("check",),
    "check.csv": ("check", "--set", "checks=fallacy", *TEAM),
}
# These have no --out, so each is found again by its settings alone.
STOPPED_EVALS = {"plain": ("fallacy_definitions",), "store": ("fallacy_dynamic",)}
FINISHED_EVALS = {"plain": ("fallacy_zero_shot",), "store": ("fallacy_fused", "--store", "team")}


def batch_command(out):
    graph, *flags = BATCHES[out]
    return ("batch", graph, "comments.csv", "--out", out, *flags, *WITH_MODEL, "--concurrency", 1)


def eval_command(graph, *flags):
    rest = ("--taxonomy", "sales", *WITH_MODEL, "--concurrency", 1, "--json")
    return ("eval", graph, "labelled.csv", *flags, *rest)


def cached_command(graph, options):
    """One row through any graph. `options` are the names of those that it has."""
    flags = [*WITH_MODEL, "--set", "transcript=true"] * ("model" in options)
    flags += ["--taxonomy", "sales"] * ("taxonomy" in options)
    flags += ["--store", "team"] * ("store" in options and "stance" not in graph)
    flags += ["--topic", "tonics"] * ("stance" in graph)
    return ("batch", graph, "one.jsonl", "--out", f"one-{graph}.jsonl", *flags)


def essence(value):
    """A result without its times, costs and prompts, or the words that code may put otherwise."""
    if isinstance(value, list):
        return [essence(each) for each in value]
    if not isinstance(value, dict):
        return value
    varying = ("usage", "warnings", "notes", "out", "wall_seconds")
    kept = {key: essence(each) for key, each in value.items() if key not in varying}
    if isinstance(kept.get("transcript"), list):
        kept["transcript"] = sorted(each["step"] for each in kept["transcript"])
    return kept


def at_fixed_address(server, monkeypatch):
    """A cached reply is keyed by its server's URL, so `server` answers under one that is fixed."""
    connect = socket.create_connection

    def to_server(address, *rest, **options):
        return connect(server.server_address, *rest, **options)

    monkeypatch.setattr(socket, "create_connection", to_server)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("OPENAI_BASE_URL", "http://models.invalid/v1")


_PHRASES = {
    "charged the passage": '{"label": "Guilty"}',
    "How certain": "80",
    "Write the thesis": "Tonics should be sold.",
    "| step |": "| step | subquestion | process | result |\n| 1 | Side? | Praise. | For |",
    "three short questions": "1. Who said it?\n2. Is there a record?",
    "earns that label": "It offers pressure in place of evidence.",
    "one-sentence template": json.dumps(
        {"patterns": ["All [X] do [Y].", "[X] sells, so it works.", "Take [X] before [Y]."]}
    ),
}
_LIKED = ("Ad populum", "For", "F", "Yes", "False")


def answer(request):
    """A valid reply to any request of an analysis."""
    prompt = request["messages"][-1]["content"]
    for phrase, reply in _PHRASES.items():
        if phrase in prompt:
            return reply
    if "list every place" in prompt:
        found = {"quote": "brainless parrot", "technique": "Name calling", "explanation": "A jeer."}
        return json.dumps({"findings": [found] * (found["quote"] in prompt)})
    if not (outlines := re.findall(r"nothing else: (\{.*\})", prompt)):
        return "It leans on a crowd."
    reply = outlines[-1].replace("<true or false>", "true").replace(", ...]", "]")
    if offered := re.search(r'"label": ("[^"]*"(?: or "[^"]*")*)', reply):
        label = next((each for each in _LIKED if f'"{each}"' in offered[1]), _LIKED[0])
        reply = reply.replace(offered[0], f'"label": "{label}"')
    return re.sub(r'"<[^>]*>"', '"Some words."', reply)


def stream(**delta):
    """The body and headers of a streamed reply."""
    chunk = {"id": "1", "choices": [{"index": 0, "delta": {"role": "assistant"} | delta}]}
    body = f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode()
    return {"body": body, "headers": {"Content-Type": "text/event-stream"}}
