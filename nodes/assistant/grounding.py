"""Keeping what a model says to what the tools returned and the texts hold."""

import re

from ...schemas.taxonomy import Taxonomy
from .pasted import links_in
from .references import finding_meant, number_meant, unreported
from .thread import Thread, result_of, text_of

# Fewer words between quotation marks are a figure of speech rather than a citation.
_CITATION_WORDS = 3
_QUOTATION = re.compile(
    r'“([^”]+)”|"([^"]+)"|(?<!\w)[\'‘]((?:[^\'’\n]|(?<=\w)[\'’](?=\w))+)[\'’](?!\w)'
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

    def __init__(self, thread: Thread, taxonomy: Taxonomy) -> None:
        self._thread, self._taxonomy = thread, taxonomy
        now = thread.now
        self._request = now.request
        returned = [message for turn in thread.turns for message in turn.returned]
        self._written = "\n".join(
            [text_of(turn.question) + "\n" + turn.answer for turn in thread.turns]
            + [f"{text_of(each)}\n{result_of(each).get('text', '')}" for each in returned]
        )
        self._wording = _wording(self._written)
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
        """`sentence`, or nothing if it reports a finding, a quote or a link that it made up."""
        # Beside a new analysis, a quotation would pass for a finding however it is introduced.
        if not self._thread.now.attempts and _REWORDING.search(sentence):
            self._rewording = True
        sentence = _QUOTATION.sub(self._without_idle_marks, sentence)
        if self._is_supported(sentence):
            return sentence
        self.dropped += 1
        return ""

    def _is_supported(self, sentence: str) -> bool:
        if any(link not in self._written for link in links_in(sentence)):
            return False
        if self._nothing_to_judge:
            return True
        quotations = [found[0] for found in _QUOTATION.finditer(sentence)]
        if not (self._rewording or all(map(self._is_written, quotations))):
            return False
        own_words = sentence
        for quotation in quotations:
            if len(quotation.split()) > _CITATION_WORDS and self._is_written(quotation):
                own_words = own_words.replace(quotation, " ")
        return all(
            _DENIAL.search(own_words[: place.start()])
            for _, place in unreported(own_words, self._citable, self._taxonomy)
        )

    def _without_idle_marks(self, found: re.Match[str]) -> str:
        words = found[0][1:-1]
        idle = len(words.split()) < _CITATION_WORDS and not self._is_written(words)
        return words if idle else found[0]

    def _is_written(self, quotation: str) -> bool:
        pieces = (_wording(piece) for piece in re.split(r"\.\.\.|…", quotation))
        return all(piece in self._wording for piece in pieces if piece.strip())


def _wording(text: str) -> str:
    """Only the words, so that case and punctuation don't count."""
    return " {} ".format(" ".join(re.findall(r"\w+", text.casefold())))
