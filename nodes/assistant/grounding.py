"""Keeping what a model says to what the tools returned and the texts hold."""

import re
from functools import cached_property

from ..claims.figures import Figure, figures
from .facts import Facts
from .overruling import claims_to_have_changed_a_finding, contradicts, rules_on_facts
from .pasted import links_in
from .questions import is_about_analysis
from .quotations import QUOTATION, Quotable
from .references import finding_meant, number_meant, unreported
from .thread import result_of, text_of

# Fewer words between quotation marks are a figure of speech rather than a citation.
_CITATION_WORDS = 3
# Up to here a number may be the model's own count, as of the findings.
_COUNTABLE = 12
_NAMES_A_SOURCE = re.compile(
    r"\baccording to\b|\b(?:sources?|stud(?:y|ies)|research\w*|surveys?|trials?|reports?|journals?"
    r"|experts?|scientists?|evidence|archive|results?)\b",
    re.I,
)
_SAYS = re.compile(
    r"(?<!you )(?<!someone )(?<!somebody )(?<!person )"
    r"\b(?:says|said|state[sd]|wrote|writes|found)\b",
    re.I,
)
_DENIAL = re.compile(r"(?:\b(?:no|not|never|nor|than|unlike)|n['’]t)(?: [\w\"“*]+){0,3} \W*$", re.I)
_REWORDING = re.compile(
    r"\b(?:re-?(?:word|phras|writ|stat)|instead|fair(?:er|ly)|version|for (?:example|instance)"
    r"|(?:could|might|would|should|can)(?: \w+){0,2} (?:say|write|put|ask|reply|respond|be|read))",
    re.I,
)
_ABOUT_A_TERM = re.compile(
    r"\bwhat(?:['’]s| is| are| does)\b(?! (?:wrong|the \w+ one|this|that|it)\b)|\bdefin|\bdiffer",
    re.I,
)


class Grounds:
    """What the answer to a thread's last message may cite."""

    def __init__(self, facts: Facts) -> None:
        self._thread = thread = facts.thread
        self._taxonomy, now = facts.taxonomy, thread.now
        self._request = now.request
        returned = [message for turn in thread.turns for message in turn.returned]
        said = [words for t in thread.turns for words in (text_of(t.question), t.answer)]
        pasted = [turn.pasted.text or "" for turn in thread.turns]
        given = [w for each in returned for w in (text_of(each), result_of(each).get("text", ""))]
        self._written = "\n".join(map(str, [*said, *given]))
        # After a search or a verdict, what is quoted or counted passes for the evidence.
        looked = facts.latest
        self._after_a_search = bool(looked and not is_about_analysis(self._request))
        self._quotable = Quotable(map(str, [*given, *pasted]))
        known = [*map(str, given), *pasted]
        if looked and self._after_a_search:
            results = [result_of(each) for each in looked.returned]
            verdicts = [*map(result_of, looked.verifications)]
            verdicts += [claim for each in results for claim in each.get("claims") or ()]
            known = [c["quote"] for each in verdicts for c in each.get("citations", ())]
            known += [source.text for source in facts.sources(looked)]
            self._quotable = Quotable(known, strict=True)
            known += [source.name for source in facts.sources(looked)]
        self._said, self._known = Quotable(said), "\n".join(known)
        self._counts_freely = not now.attempts and bool(now.lookups) and not facts.searches(now)
        # The findings on an earlier text say nothing about a new one.
        self._citable = "\n".join(map(text_of, now.returned if now.attempts else returned))
        self._general = bool(_ABOUT_A_TERM.search(self._request)) and not now.attempts
        if self._general:
            self._citable += f"\n{self._request}"
        self._rewording = bool(_REWORDING.search(self._request))
        self._nothing_to_judge = not (
            returned or any(t.pasted.text or t.pasted.url for t in thread.turns)
        )
        self.dropped = 0

    def correction(self) -> str:
        """What to say first to a follow-up that presumes a finding which there wasn't."""
        thread = self._thread
        if thread.analysed is None or thread.now.calls:
            return ""
        number, meant = number_meant(thread), finding_meant(thread)
        if number and not meant:
            return f"The analysis has no finding {number}."
        named = meant and re.split(r" \(|: |\. ", meant)[1]
        for term, _ in unreported(self._request, named or self._citable, self._taxonomy):
            if named and not self._general:
                return f"Finding {number} is {named.lower()}, not {term.name.lower()}."
            if not named:
                return f"{term.name} is not among the findings that I listed."
        return ""

    def vetted(self, sentence: str) -> str:
        """`sentence`, or nothing if it makes something up or goes against a result."""
        # Beside a new result, a quotation would pass for part of it however it is introduced.
        if not self._thread.now.returned and _REWORDING.search(sentence):
            self._rewording = True
        sentence = QUOTATION.sub(self._without_idle_marks, sentence)
        if self._is_supported(sentence):
            return sentence
        self.dropped += 1
        return ""

    def _is_supported(self, sentence: str) -> bool:
        if any(link not in self._written for link in links_in(sentence)):
            return False
        quotations = [found[0] for found in QUOTATION.finditer(sentence)]
        unquoted = QUOTATION.sub('""', sentence)
        if not all(self._may_quote(each[1:-1], unquoted) for each in quotations):
            return False
        if rules_on_facts(unquoted, after_a_search=self._after_a_search):
            return False
        if (
            self._thread.analysed
            and not self._rewording
            and claims_to_have_changed_a_finding(unquoted)
        ):
            return False
        if self._nothing_to_judge:
            return True
        own_words = sentence
        for quotation in quotations:
            if len(quotation.split()) > _CITATION_WORDS and self._quotable.has(quotation[1:-1]):
                own_words = own_words.replace(quotation, " ")
        free = self._general or (self._rewording and not self._after_a_search)
        if not (free or self._counts_freely or all(map(self._is_given, figures(own_words)))):
            return False
        new = bool(self._thread.now.attempts)
        findings = finding_meant(self._thread) or self._thread.findings
        if (new or not free) and contradicts(own_words, findings, self._taxonomy, new=new):
            return False
        return all(
            _DENIAL.search(own_words[: place.start()])
            for _, place in unreported(own_words, self._citable, self._taxonomy)
        )

    def _may_quote(self, quotation: str, around: str) -> bool:
        if self._quotable.has(quotation):
            return True
        if _NAMES_A_SOURCE.search(around) or _SAYS.search(around):
            return False
        if self._after_a_search:
            return bool(re.search(r"\byour?\b", around, re.I)) and self._said.has(quotation)
        return self._rewording or self._general or self._said.has(quotation)

    def _is_given(self, figure: Figure) -> bool:
        counted = figure.value <= _COUNTABLE and not figure.unit
        if counted and (figure.kind == "ordinal" or not self._after_a_search):
            return True
        return any(map(figure.follows_from, self._figures))

    @cached_property
    def _figures(self) -> list[Figure]:
        return figures(self._known)

    def _without_idle_marks(self, found: re.Match[str]) -> str:
        words = found[0][1:-1]
        idle = len(words.split()) < _CITATION_WORDS and not self._quotable.has(words)
        return words if idle and not self._after_a_search else found[0]
