"""Finding claims, and checking them against evidence."""

from ..nodes.claims.deciding import decide
from ..nodes.claims.engine import with_engine
from ..nodes.claims.finding import CLAIMS, find_claims
from ..nodes.claims.ranking import rank
from ..nodes.claims.searching import search
from ..nodes.claims.state import VERIFY
from ..nodes.claims.weighing import weigh
from .core.scheme import Scheme

FINDING = Scheme(
    name="claims",
    summary="Find the statements of a text that are worth checking.",
    source="Ours",
    task=CLAIMS,
    calls="0, or with a language model 1 for every 2,500 characters",
    steps=(find_claims,),
    resolve=with_engine,
)
VERIFYING = Scheme(
    name="verify",
    summary="Check one claim against evidence, and cite the words that decide it.",
    source="Ours",
    task=VERIFY,
    calls="0, or with a language model 1 for each of up to 6 excerpts",
    steps=(search, rank, weigh, decide),
    resolve=with_engine,
    settled_by=("searched",),
)

SCHEMES = (FINDING, VERIFYING)
