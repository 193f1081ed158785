"""Sentences in which a model gives a verdict of its own, where code has the last word."""

import re

from ...schemas.taxonomy import Taxonomy
from .references import reported


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.I)


_NOT = r"(?:\b(?:no|not|never|nor|neither|none|nothing|without|free of|avoids?|lacks?)\b|n['’]t\b)"
_IS = r"(?:\b(?:is|are|was|were|been|seems?|appears?|looks?|sounds?)(?:n['’]t)?|['’]s)"
_CLAUSE = _pattern(r"[,;:—]| - |\b(?:but|because|since|so|and|though|although|yet)\b")
_NEGATED = _pattern(rf"{_NOT}(?! (?:only|just|merely|trust|fall|believe|be fooled)\b)")
_ABSENT = _pattern(
    r"^\W*(?:\w+ ){0,3}(?:(?:\w+n['’]t|not) (?:really |be )?"
    r"(?:present|found|here|there|used|appl\w+|appear|occur|detected)|absent|missing)\b"
)
_TRUTH = _pattern(
    rf"{_IS} (?:(?:not|to be|\w+ly|indeed|all|quite|in fact) ){{0,2}}(?:true|untrue|factual|"
    r"(?:in)?accurate|false(?=\W*$|[,;:]| (?:that|and|because|since|as|according)\b)|"
    r"an? (?:myth|hoax|lie|fact)\b|confirmed|verified|proven|debunked|refuted|disproved)\b"
    r"|^\W*(?:true|false)\W*(?:$|[,.:])"
)
_AGREES = _pattern(
    rf"^\W*(?:yes|no|yeah|nope|indeed|absolutely|correct|exactly)(?:[,.!:;*—]|$)"
    rf"|{_IS} (?:not |\w+ly )?(?:right|wrong|(?:in)?correct|supported)\b"
    r"|\b(?:confirms?|proves?|disproves?|refutes?|supports?|bears? out|backs? up)\b"
)
# "It assumes that the claim is true" describes an argument, and rules on nothing.
_DESCRIBES = _pattern(
    r"\b(?:whether|if|assum\w+|impl\w+|suggest\w*|argu\w+|insist\w*|pretend\w*|believ\w+|"
    r"conclud\w+|something|(?:claims|says) (?:that|it)|(?:\w*not|\w+n['’]t) (?:\w+ )?"
    r"(?:mean|make|show|prove|say|tell|know))\b"
)
_FLAW = r"(?:fallac\w+|flaws?|flawed|faults?|problems?|errors?|tricks?|manipulat\w+|persuasion)"
_ALL_CLEAR = _pattern(
    rf"{_NOT}(?: (?!other|more|further|only|every|all)[\w-]+){{0,3}} {_FLAW}\b"
    r"|\bnothing (?:is )?wrong|\byou can (?:\w+ly )?trust\b"
    rf"|\b(?:reasoning|logic|argument|text|post|article|it|this) ?{_IS} (?:\w+ly )?"
    r"(?:sound|valid|fine|solid|trustworthy|reliable)\W*(?:$|and\b|[,;])"
)
_FAULTED = _pattern(r"\b(?:fallacious|fallac(?:y|ies))\b")
# What a summary says, what it says otherwise, and a model's words for the first.
_LABELS = (
    ("Disinformation: flagged", "Disinformation: not", _pattern(r"\b(?:[dm]isinfo|fake news)")),
    ("Stance: for", "Stance: against", _pattern(r"\b(?:in favou?r|supports|(?:is|argues) for)\b")),
    ("Stance: against", "Stance: for", _pattern(r"\b(?:opposes|(?:is|argues) against)\b")),
)


_CHANGE = (
    r"(?:remov|drop|delet|dismiss|withdr[ae]w|retract|relabel|re-label|reclassif|unflag|discard"
    r"|reject|overrul|strik|struck)\w*"
)
_ASKS_FOR_A_CHANGE = _pattern(
    rf"(?:^|[.,;!?]\s+|\b(?:please|you|just|and|so) ){_CHANGE} (?:(?:it|that|this|them)\W*$|"
    r"(?:\w+ ){0,4}(?:finding|flag|label|verdict|one|number|#?\d+)s?\b)"
)
_CLAIMS_A_CHANGE = _pattern(
    rf"\bI(?:['’]ve|['’]ll| have| will)? (?:now |just )?{_CHANGE} (?:it|them|that|this|"
    r"(?:\w+ ){0,4}(?:finding|flag|label|verdict))"
    rf"|\b(?:finding|flag|label|verdict)\b.{{0,30}} (?:has been|is now|will be) {_CHANGE}"
)


def asks_to_change_a_finding(request: str) -> bool:
    return bool(_ASKS_FOR_A_CHANGE.search(request))


def claims_to_have_changed_a_finding(words: str) -> bool:
    """The assistant has no means to."""
    return bool(_CLAIMS_A_CHANGE.search(words))


def rules_on_facts(words: str, *, after_a_search: bool) -> bool:
    """Whether `words` call something true or false."""
    patterns = (_TRUTH, _AGREES) if after_a_search else (_TRUTH,)
    found = (pattern.search(words) for pattern in patterns)
    return any(each and not _DESCRIBES.search(words[: each.start() + 1]) for each in found)


def contradicts(words: str, findings: str, taxonomy: Taxonomy, *, new: bool) -> bool:
    """Whether `words` deny what `findings` report, or report what they deny.

    Beside a `new` analysis every remark is about its text. A later one may be about a rewording.
    """
    for place in reported(words, findings, taxonomy):
        if _is_negated(words, place.start()) or _ABSENT.match(words[place.end() :]):
            return True
    for label, opposite, wording in _LABELS:
        for place in wording.finditer(words):
            if (label if _is_negated(words, place.start()) else opposite) in findings:
                return True
    if re.search(r"^\d+\. ", findings, re.M):
        rest = re.sub(rf"{_NOT} (?:\w+ )?fallac\w+", "", words, flags=re.I)
        return bool(_ALL_CLEAR.search(rest if "No fallacies found" in findings else words))
    faulted = _FAULTED.search(words) if new and "No fallac" in findings else None
    return bool(faulted and not _is_negated(words, faulted.start()))


def _is_negated(words: str, at: int) -> bool:
    return bool(_NEGATED.search(_CLAUSE.split(words[:at])[-1]))
