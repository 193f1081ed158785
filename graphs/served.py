"""Every graph of the catalogue under its own name, for `langgraph.json`."""

from .core.building import build
from .core.registry import catalogue

globals().update({name: build(name) for name in catalogue})
