"""What a request asks, as far as its wording tells."""

import re

from ...retrieval.index.words import keywords

_LEAD = r"\W{0,20}(?:(?:so|but|and|well|ok(?:ay)?|then|now|please)\W{1,5}){0,4}"
_VERIFY = (
    r"(?:(?:can|could) you )?(?:verify|fact.?check|true or false"
    r"|(?:check|tell me) (?=(?:whether|if) (?!(?:it|this|that|i|my|you)\b)))"
)
_HEARD = r"(?:(?:I(?:['’]ve)? (?:heard?|read)|(?:they|people) say)(?: that)? )"
_TRUTH = re.compile(
    r"\b(?:(?:un)?true|truth\w*|factual\w*|a fact|fact.?check|verify|lying|a (?:lie|hoax|myth))\b",
    re.I,
)
_MAYBE_TRUTH = re.compile(
    r"\b(?:accurate|correct|false|(?:figure|number|date|claim)s? right"
    r"|(?:did|does|do|was|were|has|have)\b.{1,80}\b(?:really|actually))\b",
    re.I,
)
_ANALYSIS = re.compile(
    r"\b(?:fallac|finding|argu|reasoning|logic|persua|manipul|propagand|rhetoric|tone|stance"
    r"|against|author|side\b(?! eff)|[dm]isinfo|fake news|trust|reliab|fair|word|(?:re)?phras"
    r"|rewr[io]t|technique|analy|(?:first|second|third|last) one|this (?:text|post|article))",
    re.I,
)
_YES_OR_NO = re.compile(
    rf"{_LEAD}(?:is|are|was|were|do|does|did|has|have|had|can|could|will|would)(?:n['’]t)? "
    r"(?!(?:you|your|i|my|we|our)\b)(?P<vague>(?:it|this|that|these|those|there|they|s?he)\b)?",
    re.I,
)
_OPEN = re.compile(
    rf"{_LEAD}(?:(?:can|could) you )?(?:what|who|whom|whose|when|where|which|why|how|find|list"
    r"|summari[sz]e|show|explain|tell me (?:about|what|who|when|where|how))\b",
    re.I,
)
_STATED = re.compile(
    rf"(?:\b(?:is it|(?:if|whether) it(?: is|['’]s)) (?:\w+ly )?"
    rf"(?:true|correct|accurate|a fact)|^{_LEAD}{_VERIFY})"
    r"(?: ?that\b| ?whether\b| ?if\b|:)\s*(?P<claim>[^?\n]+)"
    rf"|^{_LEAD}(?:{_HEARD}|(?!(?:you|i|we|it|this|that)\b))(?P<before>[^?\n]{{1,1000}}?)"
    r"(?:\. |, )(?:is (?:it|that|this) )?(?:true|right|correct)\?",
    re.I,
)
_FILLER = re.compile(
    r"(?:un)?true|truth|false|really|actually|sure|certain|why|how|know|right|correct|accurate|"
    r"claims?|facts?|factual(?:ly)?|check|verify|please|all|any|ok(?:ay)?|well|now|isn|yes|"
    r"sources?|evidence|proof|your|come|say|says",
    re.I,
)


def is_question(request: str) -> bool:
    opens = _YES_OR_NO.match(request) or re.match(_LEAD + _VERIFY, request, re.I)
    return "?" in request or bool(opens)


def is_about_analysis(request: str) -> bool:
    return bool(_ANALYSIS.search(request))


def asks_for_truth(request: str) -> bool:
    """As "Is it true?" and "Did she really say that?" do."""
    stated = claim_in(request)
    unsure = (stated or _MAYBE_TRUTH.search(request)) and not is_about_analysis(request)
    explains = is_open(request) and not re.search(r"\bhow true|\bthe truth", request, re.I)
    asks = (stated or is_question(request)) and not explains
    return bool(asks and (_TRUTH.search(request) or unsure))


def asks_yes_or_no(request: str, *, vague: bool) -> bool:
    """As "Does the tonic work?" does, or with `vague` also "Does it work?"."""
    found = _YES_OR_NO.match(request)
    return bool(found and (vague or not found["vague"])) and not is_about_analysis(request)


def is_open(request: str) -> bool:
    """Whether it asks to be told something, which a yes or a no wouldn't do."""
    return bool(_OPEN.match(request))


def names_no_claim(request: str) -> bool:
    """As in "Is that true?" and "Are you sure?"."""
    return all(map(_FILLER.fullmatch, keywords(request)))


def claim_in(request: str) -> str | None:
    """The user's own words for the claim, as in "Is it true that …?"."""
    found = _STATED.search(request)
    words = (found["claim"] or found["before"]).strip(' ."“”') if found else ""
    return f"{words[:1].upper()}{words[1:]}." if len(words.split()) > 1 else None
