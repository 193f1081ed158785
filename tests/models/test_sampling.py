"""`top_p` and `top_k`, on each kind of model."""

import pytest

from rhetograph.models.backends.base import Settings
from rhetograph.models.backends.server import ServerBackend
from rhetograph.models.loading import open_model
from rhetograph.models.reply_cache import ReplyCache
from rhetograph.models.scope import call_scope
from support import SMALL_MODEL
from support.server import fault

CUT = Settings(temperature=1, top_p=0.9, top_k=50)


def ask(model, settings=CUT):
    question = [{"role": "user", "content": "Name a fruit."}]
    return open_model(model, settings).ask(question, length=6)


def test_a_compatible_server_gets_them_only_when_they_are_set(server):
    assert not ask("openai:any").warnings
    ask("openai:any", Settings())
    sent = [(request.get("top_p"), request.get("top_k")) for request in server.requests]
    assert sent == [(0.9, 50), (None, None)]


@pytest.mark.parametrize("name", ["top_p", "top_k"])
def test_one_that_a_server_rejects_is_left_out_with_a_warning(server, name):
    server.respond = lambda request: fault(400, f"Unknown: {name}") if name in request else "Fig."
    answer = ask("openai:any")
    assert (answer.text, [name in warning for warning in answer.warnings]) == ("Fig.", [True])
    assert len({"top_p", "top_k"} & server.requests[-1].keys()) == 1


def test_openai_itself_is_never_sent_top_k(server, monkeypatch):
    monkeypatch.setattr("rhetograph.models.backends.server._OPENAI", server.url)
    model = ServerBackend("any", None, "key").chat_model(Settings())
    assert ["top_k" in warning for warning in ask(model).warnings] == [True]
    assert [(r["top_p"], "top_k" in r) for r in server.requests] == [(0.9, False)]


def test_another_provider_gets_what_its_class_takes(server, monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.url)
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "key")
    monkeypatch.setenv("OPENAI_API_VERSION", "2026-01-01")
    assert ["top_k" in warning for warning in ask("azure_openai:sampled").warnings] == [True]
    assert [(r["top_p"], "top_k" in r) for r in server.requests] == [(0.9, False)]


def test_each_setting_has_cached_replies_of_its_own(server):
    each = [Settings(), Settings(top_p=1), Settings(top_k=1), Settings(top_p=1.0), Settings()]
    with call_scope(cache=ReplyCache(None)):
        cached = [ask("openai:any", settings).rounds[0].cached for settings in each]
    assert cached == [False, False, False, True, True]


@pytest.mark.parametrize(
    ("cuts", "possible"),
    [
        ({}, {0, 1, 2, 3}),
        ({"top_k": 2}, {1, 3}),
        ({"top_k": 99, "top_p": 1}, {0, 1, 2, 3}),
        ({"top_p": 0.75}, {1, 2, 3}),
        ({"top_p": 0.75, "top_k": 3}, {1, 3}),
        ({"top_p": 0.01}, {1}),
    ],
)
def test_the_embedded_sampler_draws_from_the_likeliest(cuts, possible):
    import torch

    from rhetograph.models.local.decoding import pick

    torch.manual_seed(0)
    logits = torch.tensor([0.1, 0.4, 0.2, 0.3]).log()
    assert {pick(logits, Settings(temperature=1, **cuts)) for _ in range(200)} == possible


@pytest.mark.slow
def test_they_reach_the_embedded_model():
    hot = [Settings(temperature=2, top_k=1), Settings(temperature=2, top_p=1e-6)]
    assert len({ask(SMALL_MODEL, settings).text for settings in [Settings(), *hot]}) == 1
