"""The task `verify`, and its state."""

from typing import Literal, NotRequired, get_args

from typing_extensions import TypedDict

from ...models.form import Choice
from ...schemas.claims import VerifyInput, VerifyOptions, VerifyResult
from ...schemas.evidence import CitationStance, ClaimLabel
from ...schemas.outputs import CitationDict, SearchedDict
from ...schemas.results import ConfidenceSource, Probability, Status
from ...schemas.state.base import State
from ..core.task import Task


class Passage(TypedDict):
    """What a search found, amid the text around it."""

    text: str
    source: str
    title: NotRequired[str | None]
    date: NotRequired[str | None]
    # The part of `text` that was found. By default all of it.
    start: NotRequired[int]
    end: NotRequired[int]
    # Set for a snippet, which may stop before its page's own verdict.
    cut_off: NotRequired[bool]


class Excerpt(TypedDict):
    """A sentence or a few, which can be weighed and cited."""

    quote: str
    source: str
    title: NotRequired[str | None]
    date: NotRequired[str | None]
    # Where the page only repeats a statement in order to rate it: that statement, and the rating.
    rated: NotRequired[str | None]
    rating: NotRequired[bool | None]
    relevance: NotRequired[float]
    # Other quotes of the same document, which are read together with this one.
    also: NotRequired[list[str]]


class Reading(Excerpt):
    """An excerpt, and how it bears on the claim."""

    stance: CitationStance | None
    confidence: NotRequired[Probability | None]
    # Why the stance doesn't count, such as a number that differs.
    set_aside: NotRequired[str | None]
    # Set where it refutes by negating the claim's own words.
    negates: NotRequired[bool]


class VerifyState(State):
    """A claim on its way to a verdict. A field is None until a step has written it."""

    text: str
    passages: list[Passage] | None
    searched: list[SearchedDict] | None
    excerpts: list[Excerpt] | None
    readings: list[Reading] | None
    # Once it is anything but "ok", the later steps do nothing.
    status: Literal[Status, "failed"] | None
    label: ClaimLabel | None
    confidence: Probability | None
    confidence_source: ConfidenceSource | None
    explanation: str | None
    citations: list[CitationDict] | None
    model: str | None


VERIFY = Task(
    name="verify",
    input=VerifyInput,
    result=VerifyResult,
    state=VerifyState,
    options=VerifyOptions,
    choices=lambda _: tuple(Choice(x, x) for x in get_args(ClaimLabel)),
)
