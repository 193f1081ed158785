"""What each provider answers, in the shapes of its documentation, and how to point it at a mock."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from .server import Response, completion

KEY = "not-a-real-key-0123"


@dataclass
class Provider:
    model: str
    # "URL" stands for the mock's address.
    environment: dict
    reply: Callable
    truncated: str
    refusal: Response | None
    rate_limit: Response
    bad_key: Response
    overflow: Response | None


def chat(text, reason="stop"):
    response = completion(text, finish_reason=reason)
    response.body |= {"created": 1, "system_fingerprint": None}
    return response


def error(status, message, /, **fields):
    return Response({"error": {"message": message, "code": status} | fields}, status)


def claude(text, reason="end_turn"):
    body = {"id": "msg_1", "type": "message", "role": "assistant", "model": "m"}
    body |= {"content": [{"type": "text", "text": text}], "stop_reason": reason}
    return Response(body | {"usage": {"input_tokens": 100, "output_tokens": 10}})


def claude_error(status, kind, message):
    return Response({"type": "error", "error": {"type": kind, "message": message}}, status)


def gemini(text, reason="STOP"):
    candidate = {"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": reason}
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110}
    return Response({"candidates": [candidate], "usageMetadata": usage})


def converse(text, reason="end_turn"):
    body = {"output": {"message": {"role": "assistant", "content": [{"text": text}]}}}
    usage = {"inputTokens": 100, "outputTokens": 10, "totalTokens": 110}
    return Response(body | {"stopReason": reason, "usage": usage, "metrics": {"latencyMs": 1}})


def aws_error(status, kind, message):
    return Response({"message": message}, status, {"x-amzn-ErrorType": kind})


def ollama(text, reason="stop"):
    body = {"model": "m", "message": {"role": "assistant", "content": text}, "done": True}
    body |= {"done_reason": reason, "prompt_eval_count": 100, "eval_count": 10}
    return Response(json.dumps(body).encode() + b"\n")


def compatible(model, environment, overflow, refusal=None):
    refusal = refusal or chat("", "content_filter")
    faults = error(429, "Slow down."), error(401, f"Incorrect API key provided: {KEY}")
    return Provider(model, environment, chat, "length", refusal, *faults, overflow)


_OPENAI = {"OPENAI_BASE_URL": "URL", "OPENAI_API_KEY": KEY}
_LONG = "This model's maximum context length is 8192 tokens."
PROVIDERS = {
    "openai": compatible("openai:m", _OPENAI, error(400, _LONG, code="context_length_exceeded")),
    "vllm": compatible("openai:m", _OPENAI, Response({"object": "error", "message": _LONG}, 400)),
    "llama.cpp": compatible(
        "openai:m",
        _OPENAI,
        error(400, "the request exceeds the available size", type="exceed_context_size_error"),
    ),
    "azure": compatible(
        "azure_openai:m",
        {
            "AZURE_OPENAI_ENDPOINT": "URL",
            "AZURE_OPENAI_API_KEY": KEY,
            "OPENAI_API_VERSION": "2024-10-21",
        },
        error(400, _LONG, code="context_length_exceeded"),
        error(400, "The response was filtered.", code="content_filter"),
    ),
    "openrouter": compatible(
        "openrouter:a/m",
        {"OPENROUTER_API_BASE": "URL", "OPENROUTER_API_KEY": KEY},
        error(400, _LONG),
        error(403, "Your input was flagged.", metadata={"reasons": ["hate"]}),
    ),
    "anthropic": Provider(
        "anthropic:claude-haiku-4-5",
        {"ANTHROPIC_BASE_URL": "URL", "ANTHROPIC_API_URL": "URL", "ANTHROPIC_API_KEY": KEY},
        claude,
        "model_context_window_exceeded",
        claude("", "refusal"),
        claude_error(429, "rate_limit_error", "Too many input tokens per minute."),
        claude_error(401, "authentication_error", "invalid x-api-key"),
        claude_error(400, "invalid_request_error", "prompt is too long: 9 tokens > 8 maximum"),
    ),
    "gemini": Provider(
        "google_genai:gemini-2.5-flash",
        {"GOOGLE_GEMINI_BASE_URL": "URL", "GOOGLE_API_KEY": KEY},
        gemini,
        "MAX_TOKENS",
        Response({"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}),
        error(429, "You exceeded your current quota. Please retry in 0.1s."),
        error(400, "API key not valid. Please pass a valid API key.", status="INVALID_ARGUMENT"),
        error(400, "The input token count (9) exceeds the maximum number of tokens allowed (8)."),
    ),
    "bedrock": Provider(
        "bedrock_converse:amazon.nova-lite-v1:0",
        {
            "AWS_ENDPOINT_URL": "URL",
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": KEY,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        },
        converse,
        "max_tokens",
        converse("Blocked.", "guardrail_intervened"),
        aws_error(429, "ThrottlingException", "Too many tokens, please wait before trying again."),
        aws_error(403, "UnrecognizedClientException", "The security token is invalid."),
        aws_error(400, "ValidationException", "Input is too long for requested model."),
    ),
    "ollama": Provider(
        "ollama:m",
        {"OLLAMA_HOST": "URL"},
        ollama,
        "length",
        ollama("I can't help with that."),
        Response({"error": "server busy, please try again"}, 429),
        Response({"error": "unauthorized"}, 401),
        Response({"error": "the input length exceeds the context length"}, 400),
    ),
}
