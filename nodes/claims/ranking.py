"""The second step of `verify`: the few excerpts that have most to do with the claim."""

from rapidfuzz import fuzz

from ...classifiers import pairs
from ...retrieval.index.words import best_of
from ...retrieval.store.records import wording
from ...schemas.claims import VerifyOptions
from ...schemas.state.base import Json
from ..core.run import Run
from ..core.steps import step
from .details import has_no_subject, same_details
from .excerpts import excerpts_of
from .state import VERIFY, Excerpt, VerifyState
from .thresholds import GATE, MOST_WEIGHED
from .voices import debunks, gives_orders, repeated

_MOST_RANKED = 40
_MOST_A_DOCUMENT = 3
_COPY = 90


@step(VERIFY, needs=("passages",))
def rank(state: VerifyState, run: Run[VerifyOptions]) -> Json:
    claim = state["text"]
    passages = () if has_no_subject(claim) else state["passages"] or ()
    found = list({under_title(e): e for each in passages for e in excerpts_of(each)}.values())
    if len(found) > _MOST_RANKED:
        # The first ones stay too: a search by meaning finds what shares no word with the claim.
        by_words = best_of(list(map(under_title, found)), claim, _MOST_RANKED * 3 // 4)
        order = dict.fromkeys([*by_words, *range(len(found))])
        found = [found[at] for at in list(order)[:_MOST_RANKED]]
    scores = pairs.relevance(claim, list(map(under_title, found)))
    kept: list[Excerpt] = []
    for score, excerpt in sorted(zip(scores, found, strict=True), key=lambda pair: -pair[0]):
        if score < GATE or len(kept) == MOST_WEIGHED:
            break
        own = [each["quote"] for each in kept if each["source"] == excerpt["source"]]
        adds = len(own) < _MOST_A_DOCUMENT and not any(quote in excerpt["quote"] for quote in own)
        if (adds or "rated" in excerpt) and not any(_is_copy(excerpt, other) for other in kept):
            kept.append({**excerpt, "relevance": round(score, 3)})
    return {"excerpts": [*kept, *_together(kept)]}


def _together(kept: list[Excerpt]) -> list[Excerpt]:
    """The excerpts of the best document as one, since a claim may rest on several sentences."""
    own = [each for each in kept if each["source"] == kept[0]["source"] and "rated" not in each]
    quotes = [each["quote"] for each in own]
    also = [quote for quote in quotes[1:] if sum(quote in other for other in quotes) == 1]
    return [{**own[0], "also": also}] if also else []


def words_of(excerpt: Excerpt) -> str:
    """What an excerpt states, on one line."""
    quotes = (excerpt.get("rated") or excerpt["quote"], *excerpt.get("also", ()))
    return " ".join(" ".join(quotes).split())


def title_of(excerpt: Excerpt) -> str | None:
    """The title, as far as it may be read with the excerpt. It can be the myth, or an order."""
    title = excerpt.get("title")
    return (
        None
        if not title or debunks(title) or gives_orders(title) or repeated("", title, [])
        else title
    )


def under_title(excerpt: Excerpt) -> str:
    """What a model reads. The title tells it who "he" is."""
    words, title = words_of(excerpt), title_of(excerpt)
    return f"{title}: {words}" if title and wording(title) not in wording(words) else words


def _is_copy(one: Excerpt, other: Excerpt) -> bool:
    """The same words in another document. Under another title, "it" may be something else."""
    if (one["source"] == other["source"]) or one.get("rating") != other.get("rating"):
        return False
    quotes = one["quote"], other["quote"]
    alike = fuzz.ratio(*map(wording, quotes)) >= _COPY and same_details(*quotes)
    return alike and not has_no_subject(quotes[0])
