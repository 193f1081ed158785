"""Where a turn stands on matters of fact, which code reports and no model does."""

from dataclasses import dataclass
from functools import cached_property

from langchain_core.messages import ToolMessage

from ...schemas.assistant import AssistantOptions
from ...schemas.taxonomy import Taxonomy
from ..core.run import Run
from . import questions
from .references import unreported
from .sources import Source, sources_in
from .thread import VERIFY_CLAIM, Thread, Turn
from .toolbox import has_evidence, hosted, is_search

# In a longer text that comes without a request, "Is it true that …?" is the author's question.
_QUESTION_WORDS = 40


@dataclass(frozen=True)
class Facts:
    thread: Thread
    taxonomy: Taxonomy
    # The names of the host's tools that search.
    searchers: frozenset[str]
    has_evidence: bool
    # Whether the model labelled the request as one for facts.
    labelled: bool = False

    @classmethod
    def of(cls, thread: Thread, run: Run[AssistantOptions], *, labelled: bool = False) -> "Facts":
        searchers = frozenset(tool.name for tool in hosted(run) if is_search(tool))
        return cls(thread, run.options.taxonomy, searchers, has_evidence(run), labelled)

    def searches(self, turn: Turn) -> list[ToolMessage]:
        return [each for each in turn.lookups if each.name in self.searchers]

    def results(self, turn: Turn) -> list[list[Source] | None]:
        """What each search found that bears on its query. None for one that failed."""
        return [
            sources_in(each, " ".join(turn.words_given(each)) or turn.request)
            for each in self.searches(turn)
        ]

    def sources(self, turn: Turn) -> list[Source]:
        return [source for result in self.results(turn) for source in result or ()]

    @cached_property
    def latest(self) -> Turn | None:
        """The latest turn that ran a tool, if it verified or searched."""
        turn = next((turn for turn in reversed(self.thread.turns) if turn.returned), None)
        return turn if turn and (turn.has_verdicts or self.searches(turn)) else None

    @cached_property
    def asked(self) -> bool:
        """Whether the user wants to know if something is so."""
        now, request = self.thread.now, self.thread.now.request
        if self.labelled:
            return True
        is_a_text = now.pasted.text and not now.pasted.request
        if is_a_text and (
            len(request.split()) > _QUESTION_WORDS or not questions.claim_in(request)
        ):
            return False
        if "fallac" in request.lower() or unreported(request, "", self.taxonomy):
            return False
        if questions.asks_for_truth(request):
            return True
        if self._used_other_tools or now.pasted.text or now.pasted.url:
            return False
        if self.latest is None:
            return not self.thread.analysed and questions.asks_yes_or_no(request, vague=False)
        doubts = "?" in request and questions.names_no_claim(request) and not self.latest.analyses
        return doubts or questions.asks_yes_or_no(request, vague=True)

    @cached_property
    def repeated(self) -> Turn | None:
        """The earlier turn whose outcome answers "Are you sure?"."""
        now = self.thread.now
        new = now.returned or now.pasted.text or now.pasted.url
        return (
            self.latest
            if self.asked and not new and questions.names_no_claim(now.request)
            else None
        )

    @property
    def is_unchecked(self) -> bool:
        """Whether a question of fact has yet to be put to whatever could answer it."""
        now = self.thread.now
        tried = {each.name for each in now.returned} & {VERIFY_CLAIM, "check_text"}
        return self.asked and not (tried if self.has_evidence else now.calls)

    @cached_property
    def code_answers(self) -> bool:
        """Whether the model's words are withheld, since any of them could pass for a verdict."""
        now = self.thread.now
        if self.asked or now.has_verdicts or now.unverified:
            return True
        told = self.sources(now) and questions.is_open(now.request)
        return bool(self.searches(now)) and not (told or self._used_other_tools)

    @property
    def _used_other_tools(self) -> bool:
        others = {each.name for each in self.thread.now.lookups} - self.searchers
        return bool(others - {VERIFY_CLAIM})
