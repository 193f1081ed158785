"""The one way to ask a chat model and read its answer."""

from .loading import load_model
from .scripted import ScriptedModel

__all__ = ["ScriptedModel", "load_model"]
