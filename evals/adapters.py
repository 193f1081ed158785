"""The graphs that need an adapter to be scored, by name."""

from .answers import Adapter

ADAPTERS: dict[str, Adapter] = {}
