"""From a model's name to the model."""

import os
import re
import sys
import threading
from functools import lru_cache
from pathlib import Path

from langchain_core.language_models import BaseChatModel

from ..schemas.errors import InputError
from .backends.base import Backend, Settings
from .backends.embedded import EmbeddedBackend, EmbeddedChatModel
from .backends.hosted import ProviderBackend
from .backends.plain import given
from .local.files import is_repository_name
from .model import Model

DEFAULT_MODEL = "hf:HuggingFaceTB/SmolLM3-3B"

_lock = threading.Lock()


def load_model(model: str | BaseChatModel | None = None) -> BaseChatModel:
    """The LangChain chat model for a name, or by default RHETOGRAPH_MODEL, else the embedded one.

    An `hf:` model reads its weights at its first call, once a process.
    """
    return open_model(model).chat_model()


def open_model(model: object = None, settings: Settings | None = None) -> Model:
    """The model that nodes ask, from a name, a chat model or a `Model`."""
    return Model(_backend(model), settings or Settings())


def default_model() -> str:
    return os.environ.get("RHETOGRAPH_MODEL", "").strip() or DEFAULT_MODEL


def name_of(model: object) -> str:
    """What results will call a model. It needs no key, network or weights."""
    if model is None or isinstance(model, str):
        return model or default_model()
    return _backend(model).name


def check_model(model: object) -> None:
    """Raise `InputError` for what can't be a model. It needs no key, network or weights."""
    if model is not None and not (isinstance(model, str) and re.match(r"(?:openai|hf):\S", model)):
        _backend(model)


def check_choice(name: str, *, served: bool) -> None:
    """Raise `InputError` unless a call's context may switch to this model."""
    listed = [entry.strip() for entry in os.environ.get("RHETOGRAPH_ALLOWED_MODELS", "").split(",")]
    if name == default_model() or name in listed:
        return
    if served:
        raise InputError(
            f"The model {name!r} is not allowed on this server. Its operator can add it to "
            "RHETOGRAPH_ALLOWED_MODELS."
        )
    provider, _, source = name.partition(":")
    is_repository = is_repository_name(source) and not Path(source).exists()
    if provider == "hf" and not is_repository:
        raise InputError("A call's context can't name a model's folder. Give it to build().")


def _backend(model: object) -> Backend:
    if model is None or isinstance(model, str):
        with _lock:
            base_url = os.environ.get("OPENAI_BASE_URL") or os.environ.get("OPENAI_API_BASE")
            return _named(model or default_model(), base_url, os.environ.get("OPENAI_API_KEY"))
    if isinstance(model, Model):
        return model.backend
    if isinstance(model, EmbeddedChatModel):
        return EmbeddedBackend(model.source)
    if not isinstance(model, BaseChatModel):
        raise InputError(f"A model is a name or a BaseChatModel, not a {type(model).__name__}.")
    # Looked up rather than imported, which would take two seconds.
    server = sys.modules.get(f"{__package__}.backends.server")
    ours = server and isinstance(model, server.ServerChatModel) and getattr(model, "backend", None)
    return ours or given(model)


@lru_cache(maxsize=64)
def _named(name: str, base_url: str | None, key: str | None) -> Backend:
    if not re.fullmatch(r"[a-z][a-z0-9_-]*:\S.*", name):
        raise InputError(
            f"Unknown model {name[:200]!r}. Name it with its provider, as in "
            f"'openai:gpt-5.4-mini' or '{DEFAULT_MODEL}'."
        )
    provider, _, rest = name.partition(":")
    if provider == "hf":
        return EmbeddedBackend(rest)
    if provider == "openai":
        from .backends.server import ServerBackend

        return ServerBackend(rest, base_url, key)
    return ProviderBackend(name)
