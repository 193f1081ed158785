"""The graphs that need an adapter to be scored, by name."""

from ..scoring.answers import Adapter
from ..scoring.check_scores import CHECK
from ..scoring.claim_scores import CLAIMS, VERIFY

ADAPTERS: dict[str, Adapter] = {"check": CHECK, "claims": CLAIMS, "verify": VERIFY}
