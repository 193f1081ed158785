"""The first step of `verify`: every source is asked, and one that fails is named."""

from functools import cache
from textwrap import shorten

from ...models.backends.faults import redact
from ...readers.text.language import language_warning
from ...retrieval.evidence import Hit, Page, Skip, Source
from ...retrieval.library.library import Library
from ...retrieval.sources.opening import open_sources
from ...retrieval.store.records import wording
from ...schemas.claims import VerifyOptions
from ...schemas.errors import ModelError, RhetographError
from ...schemas.outputs import SearchedDict
from ...schemas.state.base import Json
from ..core.run import Run
from ..core.steps import step
from .state import VERIFY, Passage, VerifyState

NO_EVIDENCE = "There is no evidence to search, so no claim can be verified."
PASSAGES_A_SOURCE = 20

# Enough to hold the heading "Myth" before a passage, and the verdict after it.
_BEFORE, _AFTER = 500, 900
_COPY = 0.8


@step(VERIFY)
def search(state: VerifyState, run: Run[VerifyOptions]) -> Json:
    claim, passages, searched = state["text"], list[Passage](), list[SearchedDict]()
    sources = open_sources(run.options.evidence, run.resources.sources)
    run.warn(*filter(None, [language_warning(claim), None if sources else NO_EVIDENCE]))
    for source in sources:
        try:
            hits = source.search(claim, PASSAGES_A_SOURCE, _skipping(run.options, source))
        except Exception as error:
            if isinstance(error, ModelError) and isinstance(source, Library):
                raise
            searched.append(SearchedDict(source=source.name, found=None, error=_cause(error)))
            run.warn(f"{source.name} could not be searched. {_cause(error)}")
        else:
            searched.append(SearchedDict(source=source.name, found=len(hits), error=None))
            passages += map(_passage, hits)
    update: Json = {"passages": passages, "searched": searched}
    if searched and all(each["error"] for each in searched):
        failed = ", ".join(each["source"] for each in searched)
        return update | {"status": "failed", "explanation": f"{failed} could not be searched."}
    return update


def _skipping(options: VerifyOptions, source: Source) -> Skip:
    """A document is no evidence for itself, under whatever name it is found."""
    own = _phrases(options.own_text or "")

    @cache
    def skip(page: Page) -> bool:
        if page.source in options.exclude:
            return True
        if not own or len(page.text) > 3 * len(options.own_text or ""):
            return False
        theirs = _phrases(page.text)
        # A library holds whole documents. Elsewhere a page may be just a piece of one.
        size = max(len(own), len(theirs)) if isinstance(source, Library) else len(theirs)
        return len(own & theirs) >= _COPY * size

    return skip


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = wording(text).split()
    return {tuple(words[at : at + 3]) for at in range(max(len(words) - 2, bool(words)))}


def _passage(hit: Hit) -> Passage:
    page, low = hit.page, max(0, hit.start - _BEFORE)
    return Passage(
        text=_valid(page.text[low : hit.end + _AFTER]),
        start=hit.start - low,
        end=hit.end - low,
        source=_valid(page.source),
        title=page.title and _valid(page.title),
        date=page.date,
        cut_off=not page.whole,
    )


def _valid(text: str) -> str:
    return text.encode(errors="replace").decode()


def _cause(error: Exception) -> str:
    told = str(error) if isinstance(error, RhetographError) else f"{type(error).__name__}: {error}"
    return shorten(redact(_valid(told)), 400, placeholder=" …") or type(error).__name__
