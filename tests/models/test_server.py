"""`openai:` models, against a loopback server."""

import json
import math
import threading
import time
import traceback

import pytest
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver

from rhetograph.graphs import build
from rhetograph.models import load_model
from rhetograph.schemas import InputError, ModelError
from support.processes import free_port
from support.server import completion, fault

MODEL = "openai:gpt-5.4-mini"
KEY = "sk-test-0123456789abcdef"


def classify(model=MODEL, **options):
    return build("fallacy_zero_shot", model=model, **options).invoke({"text": "All buy it."})


def tokens(*entries):
    """Logprobs from tokens, or from (token, probability, {rival: probability})."""
    entries = [(entry, 1, {}) if isinstance(entry, str) else entry for entry in entries]
    return [
        {
            "token": token,
            "logprob": math.log(p),
            "top_logprobs": [{"token": t, "logprob": math.log(q)} for t, q in rivals.items()],
        }
        for token, p, rivals in entries
    ]


def with_logprobs(*entries):
    logprobs = tokens(*entries)
    return completion("".join(entry["token"] for entry in logprobs), logprobs=logprobs)


def test_it_sends_a_schema_and_the_settings(server):
    result = classify(temperature=0.5, max_tokens=77, reasoning_effort="low")
    [sent] = server.requests
    schema = sent["response_format"]["json_schema"]["schema"]
    assert "Ad populum" in schema["properties"]["label"]["enum"]
    assert (sent["temperature"], sent["reasoning_effort"], sent["logprobs"]) == (0.5, "low", True)
    assert sent["max_tokens"] == sent["max_completion_tokens"] == 77
    assert (result["label"], result["model"], result["confidence"]) == ("ad_populum", MODEL, None)
    assert (result["usage"]["input_tokens"], result["usage"]["output_tokens"]) == (100, 10)


def test_cost_is_null_unless_the_price_is_known(server):
    assert classify()["usage"]["cost_usd"] > 0
    assert classify("openai:my-own-model")["usage"]["cost_usd"] is None


def test_confidence_is_read_at_the_answers_own_tokens(server):
    server.script(
        with_logprobs(
            ('{"why": "Ad populum 🙂", ', 0.1, {}),
            '"label":',
            (' "Ad', 0.8, {' "St': 0.15, ' "Appeal': 0.05}),
            (" pop", 0.75, {" hom": 0.25}),
            "ulum",
            ('"}', 0.5, {}),
        )
    )
    result = classify()
    assert (result["confidence"], result["confidence_source"]) == (pytest.approx(0.6), "logprobs")
    expected = {"ad_populum": 0.6, "ad_hominem": 0.2, "straw_man": 0.15}
    assert result["probabilities"] == pytest.approx(expected)


@pytest.mark.parametrize(
    "logprobs",
    [
        tokens("Something else"),
        tokens("ad"),
        [{"token": "ad_populum", "logprob": -9999.0}],
        [{"token": "ad_populum", "logprob": None}],
        [{"token": "ad_populum", "logprob": 3.0}],
    ],
)
def test_unusable_logprobs_give_no_confidence(server, logprobs):
    server.script(completion("ad_populum", logprobs=logprobs))
    result = classify()
    assert result["label"] == "ad_populum"
    assert result["confidence"] is result["confidence_source"] is result["probabilities"] is None


@pytest.mark.parametrize(
    ("response", "error", "cause"),
    [
        (fault(401, f"Incorrect API key provided: {KEY}"), ModelError, "API key"),
        (fault(429, "You have run dry.", code="insufficient_quota"), ModelError, "quota"),
        (fault(400, "Too much.", code="context_length_exceeded"), InputError, "too long"),
        (fault(500, "the request exceeds the available context size"), InputError, "too long"),
        (fault(404, f"No such model for {KEY}."), ModelError, "not found"),
        (fault(429, headers={"Retry-After": "3600"}), ModelError, "rate limit"),
    ],
)
def test_a_lasting_fault_is_sent_once_and_names_no_key(server, monkeypatch, response, error, cause):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.script(response)
    with pytest.raises(error, match=cause) as raised:
        classify()
    assert len(server.requests) == 1
    assert KEY not in "".join(traceback.format_exception(raised.value))


def test_a_passing_fault_is_tried_three_times(server):
    server.script(fault(503, headers={"Retry-After": "0"}))
    with pytest.raises(ModelError, match="503") as raised:
        classify()
    assert len(server.requests) == 3
    assert raised.value.passing


def test_retry_after_is_honoured(server):
    responses, times = [fault(429, headers={"Retry-After": "1"}), "ad_populum"], []
    server.respond = lambda _: times.append(time.monotonic()) or responses.pop(0)
    assert classify()["label"] == "ad_populum"
    assert times[1] - times[0] >= 1


def test_a_silent_server_times_out(server):
    released = threading.Event()
    server.respond = lambda _: released.wait(60) and "ad_populum"
    with pytest.raises(ModelError, match="timed out"):
        classify(timeout=0.05)
    released.set()


def test_an_unreachable_server_is_named_without_its_password(monkeypatch):
    address = f"127.0.0.1:{free_port()}"
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://me:hunter2@{address}/v1")
    with pytest.raises(ModelError, match=f"connect.*http://{address}"):
        classify()


def test_a_missing_key_is_named():
    with pytest.raises(ModelError, match="OPENAI_API_KEY"):
        classify()


@pytest.mark.parametrize(
    ("parameter", "complaint"),
    [
        ("response_format", "This model doesn't support json_schema."),
        ("response_format", "Bad request."),
        ("logprobs", "Unsupported parameter: 'logprobs'."),
        ("temperature", "Unsupported value: 'temperature' does not support 0."),
        ("max_completion_tokens", "Unrecognized request argument: max_completion_tokens"),
    ],
)
def test_it_goes_on_without_a_rejected_parameter_and_remembers(server, parameter, complaint):
    server.respond = lambda request: fault(400, complaint) if parameter in request else "ad_populum"
    results = [classify(max_tokens=50) for _ in range(2)]
    assert [result["label"] for result in results] == ["ad_populum"] * 2
    assert [parameter in request for request in server.requests] == [True, False, False]
    assert bool(results[1]["warnings"]) == (parameter == "temperature")


def test_one_bad_request_disables_nothing(server):
    server.script(fault(400), fault(400), "ad_populum")
    with pytest.raises(ModelError, match="400"):
        classify()
    classify()
    assert "response_format" in server.requests[-1]


@pytest.mark.parametrize(
    ("response", "status"),
    [
        (completion('{"label": "Ad populum', finish_reason="length"), "truncated"),
        (completion(None, finish_reason="content_filter"), "refused"),
        (completion(None, refusal="Not this."), "refused"),
        (fault(400, code="content_filter"), "refused"),
    ],
)
def test_a_bad_answer_is_a_status(server, response, status):
    server.script(response)
    result = classify()
    assert (result["status"], result["label"], len(server.requests)) == (status, None, 1)


def test_a_prompt_that_the_server_cut_gets_a_warning(server):
    server.script(completion("ad_populum", prompt_tokens=4096))
    result = build("fallacy_zero_shot", model=MODEL).invoke({"text": "word " * 6000})
    assert "read only 4,096 tokens" in result["warnings"][0]


def test_no_key_reaches_a_result_or_checkpoint(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    saver = InMemorySaver()
    graph = build("fallacy_warm_up", model=MODEL, checkpointer=saver, transcript=True)
    result = graph.invoke({"text": "All buy it."}, {"configurable": {"thread_id": "1"}})
    assert result["label"] == "ad_populum"
    assert KEY not in json.dumps(result) + repr(list(saver.list(None)))


def test_a_loaded_model_acts_as_its_name_and_another_is_used_as_given(server):
    assert classify(load_model(MODEL))["model"] == MODEL
    own = ChatOpenAI(model="theirs", base_url=server.url, api_key="none", temperature=0.9)
    assert classify(own)["label"] == "ad_populum"
    loaded, given = server.requests
    assert "response_format" in loaded
    assert "response_format" not in given
    assert given["temperature"] == 0.9


def test_another_provider_goes_through_langchain(server, monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.url)
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_VERSION", "2026-01-01")
    result = classify("azure_openai:deployed", temperature=0.3)
    assert (result["label"], result["model"]) == ("ad_populum", "azure_openai:deployed")
    assert server.requests[0]["temperature"] == 0.3
