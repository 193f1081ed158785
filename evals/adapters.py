"""The graphs that need an adapter to be scored, by name."""

from .answers import Adapter
from .check_scores import CHECK

ADAPTERS: dict[str, Adapter] = {"check": CHECK}
