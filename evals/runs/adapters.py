"""The graphs that need an adapter to be scored, by name."""

from ..scoring.answers import Adapter
from ..scoring.check_scores import CHECK

ADAPTERS: dict[str, Adapter] = {"check": CHECK}
