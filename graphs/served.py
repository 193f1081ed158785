"""Every graph of the catalogue under its own name, for `langgraph.json`."""

from .building import build
from .registry import catalogue

globals().update({name: build(name) for name in catalogue})
