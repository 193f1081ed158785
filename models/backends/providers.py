"""What differs between providers: the package, the key, and the names of the settings."""

from typing import Any, NamedTuple

from .base import SERVER_TIMEOUT, Settings


class Provider(NamedTuple):
    module: str
    # Ours, which installs the module.
    extra: str | None
    key: str


_AWS = Provider("langchain_aws", "bedrock", "your AWS credentials")
PROVIDERS = {
    "openai": Provider("langchain_openai", None, "OPENAI_API_KEY"),
    "azure_openai": Provider("langchain_openai", None, "AZURE_OPENAI_API_KEY"),
    "anthropic": Provider("langchain_anthropic", "anthropic", "ANTHROPIC_API_KEY"),
    "google_genai": Provider("langchain_google_genai", "gemini", "GOOGLE_API_KEY"),
    "bedrock_converse": _AWS,
    "bedrock": _AWS,
    "ollama": Provider("langchain_ollama", "ollama", "OLLAMA_API_KEY"),
    "openrouter": Provider("langchain_openrouter", "openrouter", "OPENROUTER_API_KEY"),
}


def key_of(model: str) -> str:
    provider = PROVIDERS.get(model.partition(":")[0])
    return provider.key if provider else "the provider's key"


def install_command(provider: str) -> str | None:
    extra = PROVIDERS[provider].extra if provider in PROVIDERS else None
    package = extra and PROVIDERS[provider].module.replace("_", "-")
    return extra and f'pip install {package}, or in a checkout pip install ".[{extra}]"'


def keywords(provider: str, settings: Settings, retries: int) -> dict[str, Any]:
    """`settings` as the provider's LangChain class takes them."""
    seconds, effort = settings.timeout or SERVER_TIMEOUT, settings.reasoning_effort
    usual = {"timeout": seconds, "max_tokens": settings.max_tokens, "reasoning_effort": effort}
    own: dict[str, dict[str, Any]] = {
        "ollama": {
            "client_kwargs": {"timeout": seconds},
            "num_predict": settings.max_tokens,
            "reasoning": False if effort == "none" else effort,
        },
        "openrouter": {
            "timeout": round(seconds * 1000),
            "max_tokens": settings.max_tokens,
            "reasoning": effort and {"effort": effort},
            # Its own retries go on for minutes.
            "max_retries": 0,
        },
        # It counts attempts, and Google refuses a deadline under ten seconds.
        "google_genai": usual | {"max_retries": retries + 1, "timeout": max(10, seconds)},
        "anthropic": usual | {"max_retries": retries},
        "azure_openai": usual | {"max_retries": retries},
    }
    own["bedrock"] = own["bedrock_converse"] = usual | {
        "max_retries": retries,
        "timeout": max(1, round(seconds)),
    }
    given = {"temperature": settings.temperature, **settings.sampling, **own.get(provider, usual)}
    return {name: value for name, value in given.items() if value is not None}
