"""Fake models for the assistant: one that routes by labels, and one that calls tools."""

import json

from langchain_core.documents import Document
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.retrievers import BaseRetriever
from langgraph.checkpoint.memory import InMemorySaver

from rhetograph.graphs import build
from rhetograph.models import ScriptedModel
from support.fakes import fill
from support.reviewer import ARTICLE, judge, reviewer
from support.server import Response

THREAD = {"configurable": {"thread_id": "1"}}
PASTED = f"Can I trust this?\n\n{ARTICLE}"
ROUTE = "Pick what the assistant should do"
SUMMARY = "Be careful with it. It leans on a crowd and on an insult."
TRIAL = "A trial of 900 people found that the tonic has no effect."
FACTS = {"routes": {"true": "check_facts"}, "analyses": {"search query": {"query": "tonic trial"}}}


class Shelf(BaseRetriever):
    documents: list[Document] = [Document(TRIAL, metadata={"source": "Clinic report 12"})]  # noqa: RUF012

    def _get_relevant_documents(self, query):
        return self.documents if "tonic" in query else []


class Caller(ScriptedModel):
    """A `ScriptedModel` that the assistant offers tools."""

    def bind_tools(self, tools, **_):
        return self.bind(tools=[tool.name for tool in tools])


def calling(name, **arguments):
    return AIMessage("", tool_calls=[{"name": name, "args": arguments, "id": f"call_{name}"}])


def is_chat(messages):
    """Whether these are the messages of the conversation, and not of an analysis."""
    return messages[0].text.startswith("You are Rhetograph's assistant")


def _anything(messages):
    prompt = messages[-1].text
    return judge(messages) if "No fallacy" in prompt else fill(prompt) or "80"


def router(says=SUMMARY, routes=None, *, kind=ScriptedModel, analyses=None):
    """It analyses as `reviewer` does, and routes by the phrases of `routes`.

    In the conversation it gives `says`: a reply, or a function from the messages to one.
    """
    analyst = reviewer((analyses or {}) | {"": _anything})
    routes = (routes or {}) | {"trust this": "check_text", "": "reply"}

    def reply(messages):
        prompt = messages[-1].text
        if is_chat(messages):
            return says(messages) if callable(says) else says
        if ROUTE in prompt:
            request = prompt.rpartition("<request>")[2]
            return next(label for phrase, label in routes.items() if phrase in request)
        return analyst.invoke(messages, {"tags": ["nostream"]})

    return kind(default=reply)


def caller(says=SUMMARY, **options):
    """It calls check_text on ARTICLE when that is pasted, and otherwise gives `says`."""

    def reply(messages):
        if not isinstance(messages[-1], ToolMessage) and ARTICLE in messages[-1].text:
            return calling("check_text", text=ARTICLE)
        return says(messages) if callable(says) else says

    return router(reply, kind=Caller, **options)


def streamed(*deltas):
    """The reply of a server that streams these parts of a message."""
    choices = [{"index": 0, "delta": {"role": "assistant"} | delta} for delta in deltas]
    chunks = [json.dumps({"id": "1", "choices": [choice]}) for choice in choices]
    lines = [f"data: {data}\n\n" for data in [*chunks, "[DONE]"]]
    return Response("".join(lines).encode(), headers={"Content-Type": "text/event-stream"})


def relayed(model):
    """What a `FakeServer` responds with in order to answer as `model` does."""

    def respond(request):
        messages = [(each["role"], each["content"]) for each in request["messages"]]
        text = model.invoke(messages).text
        words = [{"content": f"{word} "} for word in text.split(" ")]
        return streamed(*words) if request.get("stream") else text

    return respond


def chats(model):
    """The prompts of the conversation that `model` has been given."""
    return [messages for messages in model.calls if is_chat(messages)]


def talk(model, *messages, **options):
    """The result of the last of `messages`, all sent on one thread."""
    graph = build("assistant", model=model, checkpointer=InMemorySaver(), **options)
    return [graph.invoke({"messages": [HumanMessage(each)]}, THREAD) for each in messages][-1]


def answer(model, *messages, **options):
    return talk(model, *messages, **options)["messages"][-1].text
