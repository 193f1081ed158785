"""The part of an answer that no model words: the findings, verdicts, sources and caveats."""

import re
from collections.abc import Iterator

from .facts import Facts
from .overruling import asks_to_change_a_finding
from .pasted import links_in
from .summaries import NOT_THE_FACTS, checked_claims
from .thread import Turn, has_attachment, result_of, text_of

_NO_TEXT = "Paste a text or a link, and I'll check its reasoning."
_CANT_TELL = "I can't tell you whether that is true"
_NO_EVIDENCE = f"{_CANT_TELL}. I have no evidence to search, so look for a primary source."
_NO_VERDICT = f"{_CANT_TELL}. I haven't weighed what I found, so read it for yourself."
_NO_CLAIM = f"{_CANT_TELL}. Give me the claim as one sentence, and I'll check it."
_CANT_CHANGE = (
    "I can't remove or change a finding. To record your own verdict, use the page of `rhetograph "
    "serve`, or `rhetograph corrections add`."
)
_TOUCHES_ON_FACTS = re.compile(
    r"\b(?:true|truth|false(?! \w)|facts?|factual\w*|accurate|correct|verif\w+|lying|lies?"
    r"|really|actually)\b",
    re.I,
)


def opening(facts: Facts) -> str:
    """What stands in place of the model's words where there is no text, or no verdict."""
    turn = facts.repeated or facts.thread.now
    if not text_of(turn.question).strip():
        return _NO_TEXT
    if _wants_a_change(facts):
        return _CANT_CHANGE
    if not facts.code_answers or turn.has_verdicts or turn.unverified:
        return ""
    if facts.sources(turn):
        return _NO_VERDICT
    if facts.searches(turn) or (turn.attempts and (facts.has_evidence or facts.searchers)):
        return f"{_CANT_TELL}."
    return _NO_CLAIM if facts.has_evidence or facts.searchers else _NO_EVIDENCE


def closing(facts: Facts) -> str:
    """What follows the model's own words."""
    turn = facts.thread.now
    parts = [*_verdicts(turn), *map(text_of, turn.analyses)]
    if earlier := facts.repeated:
        claims = [claim for each in earlier.analyses for claim in result_of(each).get("claims", ())]
        parts += [*_verdicts(earlier), *(checked_claims(claims) if claims else ())]
    failures = [each for each in turn.attempts if each not in turn.analyses]
    # An error that the model went on to correct is of no interest.
    parts += [
        f"I couldn't analyse that. {text_of(each)}"
        for each in failures
        if not turn.analyses or each.status != "error"
    ]
    if turn.pasted.url and 0 < len(turn.attempts) < len(set(links_in(text_of(turn.question)))):
        parts.append("I didn't check every link. Send the others one at a time.")
    subject = earlier or turn
    results = facts.results(subject)
    lines = [line for result in results for source in result or () for line in source.lines()]
    if lines:
        parts.append("\n".join(["What I found when I looked it up:", *dict.fromkeys(lines)]))
    if None in results:
        parts.append("One of the searches failed." if any(results) else "The search failed.")
    elif results and not lines:
        parts.append("The search found nothing.")
    expected = turn.analyses or facts.asked or results or _TOUCHES_ON_FACTS.search(turn.request)
    looked = lines or subject.has_verdicts or subject.unverified
    if expected and not looked and not any(NOT_THE_FACTS in part for part in parts):
        parts.append(NOT_THE_FACTS)
    if has_attachment(turn.question):
        parts.append("I read only text, so I left the attachment out.")
    return "\n\n".join(dict.fromkeys(parts))


def is_muted(facts: Facts) -> bool:
    """Whether code writes all of the answer. After failures alone, a model could only guess."""
    turn = facts.thread.now
    failed = bool(turn.attempts and not (turn.analyses or facts.sources(turn)))
    return facts.code_answers or failed or _wants_a_change(facts)


def _wants_a_change(facts: Facts) -> bool:
    thread = facts.thread
    return bool(thread.analysed and not thread.now.calls) and asks_to_change_a_finding(
        thread.now.request
    )


def _verdicts(turn: Turn) -> Iterator[str]:
    """Each under the claim as it was checked, which a model may have worded."""
    for each in turn.verifications:
        claim = " ".join(" ".join(turn.words_given(each)).split())
        yield f"Claim: “{claim}”\n\n{text_of(each)}"
    if not turn.verifications:
        yield from (f"I couldn't check that claim. {text_of(each)}" for each in turn.unverified)
