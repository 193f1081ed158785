"""One contract for every provider, through its own LangChain package, against a loopback server."""

import asyncio
import json
import threading
import time

import pytest

from rhetograph.batch import run_batch
from rhetograph.graphs import build
from rhetograph.models import loading
from rhetograph.models.backends import faults, hosted
from rhetograph.schemas import InputError, ModelError
from support.providers import KEY, PROVIDERS, chat, claude, claude_error, error, ollama
from support.server import Response

TEXT = {"text": "Everyone buys it, so it works."}
ANSWER = '{"label": "Ad populum", "explanation": "It counts heads."}'


@pytest.fixture
def use(server, monkeypatch):
    monkeypatch.setattr(faults, "_FIRST_WAIT", 0.01)

    def point(name):
        for variable, value in PROVIDERS[name].environment.items():
            monkeypatch.setenv(variable, value.replace("URL", server.url))
        return PROVIDERS[name]

    yield point
    # A client remembers its address.
    loading._named.cache_clear()
    hosted._initialised.cache_clear()


@pytest.fixture(params=PROVIDERS)
def provider(request, use):
    return use(request.param)


def ask(model, text=TEXT, **options):
    return build("fallacy_zero_shot", model=model, **options).invoke(text)


def test_a_label_its_fields_and_the_usage(server, provider):
    server.script(provider.reply(ANSWER))
    result = ask(provider.model, explain=True, max_tokens=77, timeout=30)
    assert (result["label"], result["explanation"]) == ("ad_populum", "It counts heads.")
    assert (result["usage"]["input_tokens"], result["usage"]["output_tokens"]) == (100, 10)
    assert ": 77" in json.dumps(server.requests[0])


def test_truncation_and_refusal_give_no_label(server, provider):
    server.script(provider.reply(ANSWER, provider.truncated), provider.refusal)
    results = [ask(provider.model) for _ in range(2)]
    assert [(r["status"], r["label"]) for r in results] == [("truncated", None), ("refused", None)]


def test_a_rate_limit_or_an_outage_is_waited_out_and_retries_dont_multiply(server, provider):
    server.script(provider.rate_limit, error(503, "Busy."), provider.reply(ANSWER))
    assert ask(provider.model)["label"] == "ad_populum"
    server.script(provider.rate_limit)
    with pytest.raises(ModelError) as raised:
        ask(provider.model)
    assert (raised.value.cause, len(server.requests)) == ("rate_limit", 6)


def test_a_bad_key_names_the_provider_s_own(server, provider):
    server.script(provider.bad_key)
    with pytest.raises(ModelError) as raised:
        ask(provider.model)
    assert raised.value.cause == "key" and KEY not in str(raised.value)
    assert ("Check OPENAI_API_KEY" in str(raised.value)) == provider.model.startswith("openai:")


def test_an_overflow_is_the_input_s_fault(server, provider):
    server.script(provider.overflow)
    with pytest.raises(InputError, match="too long"):
        ask(provider.model)


def test_the_timeout_bounds_a_reply_that_trickles(server, provider):
    server.script(Response(provider.reply(ANSWER).body, pause=0.02))
    with pytest.raises(ModelError, match="timed out"):
        ask(provider.model, timeout=0.15)


def test_a_model_s_profile_or_its_complaint_leaves_temperature_out(server, use):
    use("anthropic")
    server.script(claude(ANSWER))
    ask("anthropic:claude-opus-4-7")
    assert "temperature" not in server.requests[0]
    server.script(error(400, "Unsupported value: 'temperature' does not support 0."), chat(ANSWER))
    result = ask(use("azure").model)
    assert ["temperature" in each for each in server.requests[1:]] == [True, False]
    assert "temperature" in result["warnings"][0]


def test_ollama_gets_room_for_a_long_prompt(server, use):
    server.script(ollama(ANSWER))
    ask(use("ollama").model, {"text": "Everyone buys it. " * 2000})
    assert server.requests[0]["options"]["num_ctx"] >= 16384


@pytest.mark.parametrize(
    ("name", "response"),
    [
        ("anthropic", claude_error(400, "x", "You have reached your specified API usage limits.")),
        ("gemini", error(429, "Quota exceeded: GenerateRequestsPerDay. Please retry in 9s.")),
    ],
)
def test_a_spent_allowance_stops_at_once(server, use, name, response):
    server.script(response)
    with pytest.raises(ModelError, match="used up"):
        ask(use(name).model)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "response",
    [
        *(error(status, "Not now.") for status in (409, 421, 425, 499)),
        Response({"error": {"code": 429, "message": "Busy."}}),
        Response([error(429, "You exceeded your current quota per minute.").body], 429),
        error(429, "Too many tokens."),
        Response(b"<html>Gateway</html>", headers={"Content-Type": "text/html"}),
        Response(b'{"choices": [{"mess'),
        Response({"choices": []}),
    ],
)
def test_a_passing_fault_is_sent_again(server, use, response):
    server.script(response, ANSWER)
    assert ask(use("openai").model)["label"] == "ad_populum"


@pytest.mark.parametrize(
    ("complaint", "gone", "remembered"),
    [
        ("System role not supported", '"system"', True),
        ("max_tokens and max_completion_tokens cannot both be set", "max_completion_tokens", True),
        ("Failed to generate JSON: json_validate_failed", "response_format", False),
    ],
)
def test_what_a_server_refuses_is_left_out(server, use, complaint, gone, remembered):
    server.script(error(400, complaint), ANSWER)
    model = use("openai").model
    assert [ask(model, max_tokens=50)["label"] for _ in range(2)] == ["ad_populum"] * 2
    assert [gone in json.dumps(each) for each in server.requests] == [True, False, not remembered]


def test_reasoning_that_is_counted_only_in_the_total_is_paid_for(server, use):
    reply = chat(ANSWER)
    reply.body["usage"]["total_tokens"] += 500
    server.script(reply)
    assert ask(use("openai").model)["usage"]["output_tokens"] == 510


@pytest.fixture
def batch(tmp_path, use):
    (tmp_path / "in.txt").write_text("First row.\nSecond row.\nThird row.\n")
    model = use("openai").model

    def run(out="out.jsonl", **options):
        files = tmp_path / "in.txt", tmp_path / out
        return run_batch("fallacy_zero_shot", *files, model=model, concurrency=1, **options)

    return run


def test_no_row_stops_every_resume_and_failed_rows_can_be_retried(server, batch):
    faulty = {"First": error(403, "Forbidden"), "Second": error(400, "Content Exists Risk")}
    server.respond = lambda request: next(
        (fault for word, fault in faulty.items() if f"{word} row" in str(request)), ANSWER
    )
    with pytest.raises(ModelError):
        batch()
    assert batch()["statuses"] == {"error": 1, "refused": 1, "ok": 1}
    server.script(ANSWER)
    assert batch()["statuses"] == {"ok": 2, "refused": 1}
    assert batch(retry_failed=True)["statuses"] == {"ok": 3}


def test_the_cache_tells_the_models_behind_one_name_apart(server, batch):
    server.script(ANSWER)
    batch("before.jsonl")
    server.script("False dilemma")
    for out, loaded, label in ["aa", "a.gguf", "ad_populum"], ["bb", "b.gguf", "false_dilemma"]:
        server.models = [{"id": loaded}]
        assert batch(f"{out}.jsonl")["labels"] == {label: 3}


LONG = {"text": "".join(f"Everyone in town {n} buys it, so it works.\n\n" for n in range(200))}


def test_check_gives_up_on_a_silent_server(server, use):
    done = threading.Event()
    server.respond = lambda _: done.wait(20) and ANSWER
    graph = build("check", model=use("openai").model, checks="fallacy", timeout=0.1)
    assert graph.invoke(LONG)["status"] == "failed"
    done.set()
    assert len(server.requests) < 300


def test_a_cancelled_check_sends_nothing_more(server, use):
    cancelled = threading.Event()
    server.respond = lambda _: cancelled.wait(20) and ANSWER
    graph = build("check", model=use("openai").model, checks="fallacy")

    async def cancel():
        task = asyncio.create_task(graph.ainvoke(LONG))
        while not server.requests:
            await asyncio.sleep(0.05)
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)

    asyncio.run(cancel())
    time.sleep(0.3)
    sent = len(server.requests)
    cancelled.set()
    time.sleep(0.5)
    assert len(server.requests) == sent


def test_doctor_makes_one_call_and_prints_no_key(cli, server, use):
    model = use("anthropic").model
    server.script(claude("ready"), PROVIDERS["anthropic"].bad_key)
    good, bad = (cli("doctor", "--model", model) for _ in range(2))
    assert (good.code, bad.code, len(server.requests)) == (0, 1, 2)
    assert "rejected" in bad.out and KEY not in good.out + bad.out
