import asyncio
import re
from itertools import count

import pytest
from langchain_core.caches import InMemoryCache
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver

from rhetograph.graphs import build
from rhetograph.models import ScriptedModel
from rhetograph.schemas import InputError, ModelError
from support import SMALL_MODEL
from support.chatting import (
    PASTED,
    ROUTE,
    SUMMARY,
    THREAD,
    Caller,
    answer,
    caller,
    calling,
    chats,
    relayed,
    router,
    streamed,
    talk,
)
from support.fakes import fill
from support.reviewer import ARTICLE, INSULT, POPULAR
from support.server import completion, fault

NOT_THE_FACTS = "I judged the reasoning, not the facts"

both_kinds = pytest.mark.parametrize("kind", [router, caller])


def tools_run(result):
    return [message.name for message in result["messages"] if isinstance(message, ToolMessage)]


@both_kinds
def test_a_post_is_checked_and_answered_with_its_quotes(kind):
    model = kind()
    result = talk(model, PASTED)
    _, call, returned, said = result["messages"]
    assert (call.tool_calls[0]["args"], returned.artifact["text"]) == ({"text": ARTICLE}, ARTICLE)
    assert said.text.startswith(f"{SUMMARY}\n\n1. Ad populum (fallacy")
    assert f"“{POPULAR}”" in said.text
    assert "2. Name calling (persuasion): “brainless parrot”" in said.text
    assert said.text.count(NOT_THE_FACTS) == 1
    assert result["usage"]["calls"] == len(model.calls)
    assert any(ROUTE in call[-1].text for call in model.calls) == (kind is router)


def test_the_prompts_are_as_in_their_snapshot(snapshot):
    def written(prompts):
        return [f"-------- {m.type}\n{m.text}" for prompt in prompts for m in prompt]

    routed, called = router(), caller()
    for model in (routed, called):
        talk(model, PASTED, "Why is the second one name calling?")
    routes = [call for call in routed.calls if ROUTE in call[-1].text]
    shown = [*written([routes[0], *chats(routed)[:2]]), *written(chats(called)[:1])]
    snapshot("assistant", re.sub(r"Note: .*\n\n", "", "\n".join(shown)) + "\n")


@both_kinds
def test_a_follow_up_is_answered_from_the_findings(kind):
    model = kind(
        lambda messages: "It insults doubters." if "second" in messages[-1].text else "Hm."
    )
    result = talk(model, PASTED, "Why is the second one name calling?")
    assert (tools_run(result), result["messages"][-1].text) == (
        ["check_text"],
        "It insults doubters.",
    )
    assert "<finding>\n2. Name calling" in chats(model)[-1][-1].text
    assert result["usage"]["calls"] == (2 if kind is router else 1)


@pytest.mark.parametrize(
    "question", ["Is it a fallacy?", f'Why is "{POPULAR[:-1]}" a fallacy?', "Check it again."]
)
def test_a_misrouted_follow_up_is_not_analysed(question):
    result = talk(
        router(routes={"fallacy?": "classify_fallacy", "again": "check_text"}), PASTED, question
    )
    assert tools_run(result) == ["check_text"]


@pytest.mark.parametrize(
    ("message", "text"),
    [
        (ARTICLE, ARTICLE),
        (f'Can I trust this post? "{POPULAR}"', POPULAR),
        (f"Hi! My aunt sent me this. Can I trust it? {POPULAR}", POPULAR),
        (f"{POPULAR} Is this a good argument?", POPULAR),
        (f"My aunt posted this:\n{POPULAR}\nShould I believe it?", POPULAR),
        ("Check this:\nWhy do they hide it? Who pays them?", "Why do they hide it? Who pays them?"),
        (f"Do you want to stay ill? {ARTICLE}", f"Do you want to stay ill? {ARTICLE}"),
        (
            f"Check this: See https://news.example/a now. {INSULT}",
            f"See https://news.example/a now. {INSULT}",
        ),
    ],
)
def test_the_pasted_text_is_told_from_the_request(message, text):
    assert talk(router(), message)["messages"][2].artifact["text"] == text


@pytest.mark.parametrize(
    "label", ["classify_fallacy", "detect_persuasion", "detect_disinformation"]
)
def test_the_label_picks_the_analysis(label):
    assert tools_run(talk(router(routes={"Look": label}), f"Look at this post: {POPULAR}")) == [
        label
    ]


def test_a_stance_question_goes_back_to_the_earlier_text():
    model = router(
        routes={"against": "classify_stance"}, analyses={"Name the topic": {"topic": "tonics"}}
    )
    result = talk(model, PASTED, "Is it for or against tonics?")
    assert result["messages"][-3].tool_calls[0]["args"] == {"text": ARTICLE, "topic": "tonics"}
    assert "Stance: for" in result["messages"][-1].text


def test_an_unreadable_route_still_checks_the_text():
    assert tools_run(talk(router(routes={POPULAR: "Hmm."}), POPULAR)) == ["check_text"]


@pytest.mark.parametrize(
    "message", ["{}", "Should I trust {}?", "Can I trust this?\n{}", "See ({})."]
)
def test_a_link_is_read(message, site):
    assert f"“{POPULAR}”" in answer(router(), message.format("https://news.example/a_(b)"))
    assert [request.url.path for request in site] == ["/a_(b)"]


@pytest.mark.parametrize("kind", [ScriptedModel, Caller])
def test_a_refused_link_gets_no_opinion(kind, site):
    def says(messages):
        first = kind is Caller and not isinstance(messages[-1], ToolMessage)
        return calling("check_text", url="http://intranet.example/") if first else "It looks fine."

    said = answer(router(says, kind=kind), "Can I trust this? http://intranet.example/")
    assert said.startswith("I couldn't analyse that.")
    assert "private or loopback" in said
    assert "fine" not in said
    assert site == []


def test_an_opinion_without_an_analysis_is_replaced_by_one():
    result = talk(router(kind=Caller), PASTED)
    assert tools_run(result) == ["check_text"]
    assert result["messages"][-1].text.count(SUMMARY) == 1


def test_a_server_that_refuses_tools_is_routed(server):
    respond, refusal = relayed(router()), fault(400, "This model does not support tools.")
    server.respond = lambda request: refusal if "tools" in request else respond(request)
    assert f"“{POPULAR}”" in answer("openai:local", PASTED)
    server.requests.clear()
    talk("openai:local", PASTED, tool_calling="off")
    assert not any("tools" in request for request in server.requests)


def test_a_server_that_refuses_a_temperature_still_answers(server):
    respond, refusal = relayed(router()), fault(400, "Unsupported value: 'temperature'.")
    server.respond = lambda request: refusal if "temperature" in request else respond(request)
    assert answer("openai:local", "Hello!") == SUMMARY


def test_a_server_mends_arguments_that_were_not_json(server):
    def respond(request):
        last = request["messages"][-1]
        if "tools" not in request:
            return completion(str(fill(last["content"])).replace("'", '"').replace("True", "true"))
        if "Persuasion found" in last["content"]:
            return "It pushes hard."
        arguments = '{"text": "Buy now, fools."}' if last["role"] == "tool" else '{"text": '
        function = {"name": "detect_persuasion", "arguments": arguments}
        call = {"id": f"c{len(server.requests)}", "type": "function", "function": function}
        return completion(None, tool_calls=[call], finish_reason="tool_calls")

    server.respond = respond
    said = answer("openai:local", "Check this: Buy now, fools.")
    assert said.startswith("It pushes hard.\n\nPersuasion found.")
    assert "couldn't" not in said


def test_a_broken_model_raises_and_the_thread_goes_on():
    graph = build("assistant", model=caller(), checkpointer=InMemorySaver())
    broken = router(
        calling("detect_persuasion", text=ARTICLE),
        kind=Caller,
        analyses={"strategies": ConnectionError()},
    )
    with pytest.raises(ModelError, match="connect"):
        graph.invoke({"messages": [HumanMessage(PASTED)]}, THREAD, context={"model": broken})
    model = caller()
    result = graph.invoke({"messages": [HumanMessage(PASTED)]}, THREAD, context={"model": model})
    assert result["messages"][-1].text.startswith(SUMMARY)
    assert not any(getattr(message, "tool_calls", None) for message in chats(model)[0])


@both_kinds
@pytest.mark.parametrize("way", ["sync", "async"])
def test_only_the_answer_is_streamed(kind, way):
    graph, given = build("assistant", model=kind()), {"messages": [("user", PASTED)]}
    how = {"stream_mode": ["messages", "values"], "subgraphs": True}

    async def gather():
        return [event async for event in graph.astream(given, **how)]

    events = list(graph.stream(given, **how)) if way == "sync" else asyncio.run(gather())
    parts = [data[0] for _, mode, data in events if mode == "messages"]
    spoken = [part for part in parts if isinstance(part, AIMessage) and part.text]
    final = events[-1][2]["messages"][-1]
    assert [part.text for part in spoken[:2]] == ["Be careful with it.", f" {SUMMARY[20:]}"]
    assert "".join(part.text for part in spoken) == final.text
    assert {part.id for part in spoken} == {final.id}


def test_a_servers_streamed_tool_call_is_run(server):
    def archive(query: str) -> str:
        """Search the archive."""
        return f"No trial of the {query}."

    begun = {"index": 0, "id": "c1", "function": {"name": "archive", "arguments": '{"query": '}}
    ended = {"index": 0, "function": {"arguments": '"tonic"}'}}
    server.script(
        streamed({"content": "I'll look."}, {"tool_calls": [begun]}, {"tool_calls": [ended]}),
        streamed({"content": "It is un"}, {"content": "tested."}),
    )
    graph = build("assistant", model="openai:local", tools=[archive])
    parts = [
        part for part, _ in graph.stream({"messages": ["Who tested it?"]}, stream_mode="messages")
    ]
    said = ["I'll look.", "", "No trial of the tonic.", "It is untested."]
    assert [part.text for part in parts if part.text or part.tool_calls][:4] == said
    assert [m["role"] for m in server.requests[1]["messages"]][-2:] == ["assistant", "tool"]


def test_langchains_global_cache_does_not_replay_an_answer(monkeypatch):
    monkeypatch.setattr("langchain_core.globals._llm_cache", InMemoryCache())
    assert answer(ScriptedModel(), " ") != answer(router(), "Hello!") == SUMMARY


def test_content_blocks_are_read_and_attachments_named():
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AA=="}}
    blocks = [
        {"type": "text", "text": "Can I trust this?"},
        {"type": "text", "text": ARTICLE},
        image,
    ]
    result = talk(router(), blocks)
    assert result["messages"][2].artifact["text"] == ARTICLE
    assert result["messages"][-1].text.endswith("I left the attachment out.")
    assert answer(ScriptedModel(), [image]).startswith("Paste a text or a link")


@pytest.mark.parametrize("given", [{}, {"messages": []}, {"messages": [AIMessage("Hello.")]}])
def test_the_last_message_must_be_the_users(given):
    with pytest.raises(InputError, match="user's message last"):
        build("assistant", model=router()).invoke(given)


def test_the_loop_is_bounded():
    numbers = count()

    def says(messages):
        if "The analysis returned" in messages[-1].text:
            return "It pushes hard."
        calls = [
            {"name": "detect_persuasion", "args": {"text": POPULAR}, "id": f"c{next(numbers)}"}
            for _ in range(10)
        ]
        return AIMessage("", tool_calls=calls)

    result = talk(router(says, kind=Caller), PASTED, max_steps=2)
    statuses = [m.status for m in result["messages"] if isinstance(m, ToolMessage)]
    assert statuses == (["success"] * 8 + ["error"] * 2) * 2
    assert result["messages"][-1].text.startswith("It pushes hard.")
    assert any("max_steps" in warning for warning in result["warnings"])


@both_kinds
def test_a_long_history_is_trimmed_but_keeps_the_findings(kind):
    model = kind()
    graph = build("assistant", model=model, max_history=1000)
    messages = graph.invoke({"messages": [SystemMessage("Be formal."), ("user", PASTED)]})[
        "messages"
    ]
    for number in range(200):
        messages += [HumanMessage(f"Question {number}?"), AIMessage(f"Answer {number}.")]
    result = graph.invoke({"messages": [*messages, HumanMessage("What was the first one?")]})
    system, *prompt = [message.text for message in chats(model)[-1]]
    assert len(result["messages"]) == len(messages) + 2
    assert system.endswith("Be formal.")
    assert sum(map(len, prompt[:-1])) <= 1000
    assert prompt[-2] == "Answer 199."
    assert "2. Name calling" in prompt[-1]


def test_system_messages_and_history_have_limits():
    model = router()
    graph = build("assistant", model=model)
    with pytest.raises(InputError, match="system messages have 120,002 characters"):
        graph.invoke({"messages": [("system", "x" * 60_000), ("system", "y" * 60_000), "Hi!"]})
    with pytest.raises(InputError, match="max_history"):
        graph.invoke({"messages": ["Hi!"]}, context={"max_history": 10**9})
    assert model.calls == []


def test_a_long_text_is_analysed_whole_without_being_copied():
    text = "The shop opens at nine. " * 200 + f"\n\n{POPULAR}"

    def says(messages):
        waiting = "@message-1" in messages[-1].text
        return calling("check_text", text="@message-1") if waiting else SUMMARY

    model = router(says, kind=Caller)
    result = talk(model, f"Can I trust this?\n{text}")
    assert result["messages"][2].artifact["text"] == text
    assert len(chats(model)[0][-1].text) < 3300


def test_a_models_slip_in_copying_does_not_reach_the_quotes():
    def says(messages):
        copy = calling("check_text", text=ARTICLE.replace("tonic", "potion"))
        return SUMMARY if isinstance(messages[-1], ToolMessage) else copy

    assert f"“{POPULAR}”" in answer(router(says, kind=Caller), PASTED)


def test_an_overlong_text_is_refused_in_words():
    said = answer(router(), "Can I trust this?\n" + "word " * 50_000)
    assert "200,000" in said


@pytest.mark.slow
def test_it_answers_on_a_real_model():
    graph = build("assistant", model=SMALL_MODEL, max_tokens=24, transcript=True)
    events = list(
        graph.stream({"messages": [("user", "Hello!")]}, stream_mode=["messages", "values"])
    )
    result = events[-1][1]
    streamed = "".join(data[0].text for mode, data in events if mode == "messages")
    assert streamed == result["messages"][-1].text != ""
    assert result["transcript"][0]["step"] == "route"
