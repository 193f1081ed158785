"""Whether a page says a sentence in its own voice, or only repeats it, as a fact check does."""

import re
from typing import NamedTuple


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_UNTRUTH = (
    r"(?:myth|hoax|misconception|falsehood|lie|fabrication|fiction|(?:urban )?legend|"
    r"(?:old wives['’]? tale)|fake news|misinformation|disinformation|conspiracy theory)"
)
_UNTRUE = (
    r"(?:false|untrue|wrong|incorrect|mistaken|baseless|unfounded|bogus|fake|nonsense|fabricated|"
    rf"made up|debunked|disproved|disproven|refuted|an? (?:\w+ )?{_UNTRUTH})"
)
_CARRIER = r"(?:post|meme|video|tweet|leaflet|message|e-?mail|headline|caption|rumou?r|claim)s?"
_OPENING = r"^[\W\d_]*"
_NUMBERED = r"(?: ?(?:#|no\.? ?)?\d+)?"
_MARK = r"\s*(?::|[-–—]\s|\.?$)\s*"

# "Myth: …" and "The claim", as a label before a sentence or as a heading above it.
_MYTH_LABEL = _pattern(
    rf"{_OPENING}(?:the |common )?(?:{_UNTRUTH}|false(?: claim)?){_NUMBERED}{_MARK}"
)
_CLAIM_LABEL = _pattern(
    rf"{_OPENING}(?:the |viral )?(?:claim|rumou?r|allegation|statement|fact[- ]?check|"
    rf"what (?:was|is being|they) (?:claim|said|say)\w*){_NUMBERED}{_MARK}"
)
_RATING_LABEL = _pattern(
    rf"{_OPENING}(?:the |our |\w+['’]s )?(?:verdict|rating|ruling|assessment|status){_MARK}"
)
_FACT_LABEL = _pattern(rf"{_OPENING}(?:the )?(?:facts?|reality|truth|correction){_NUMBERED}{_MARK}")
_RATED_FALSE = _pattern(
    rf"\W*(?:(?:mostly|totally|completely) )?(?:{_UNTRUE}|{_UNTRUTH}|no|not (?:true|so)|"
    r"pants on fire|four pinocchios)\s*(?:[.!:,–—-]|$)"
)
_RATED_TRUE = _pattern(r"\W*(?:true|correct|accurate)\s*(?:[.!]|$)")

# The next sentence takes it back.
_IT = r"(?:this|that|it|(?:the|this|that|these|those|such) (?:\w+ )?(?:claim|rumou?r|stor(?:y|ie)|post|statement|assertion|belief|idea|figure|report)s?)"  # noqa: E501
_TAKEN_BACK = _pattern(
    rf"\W*(?:(?:but|however|yet|except|unfortunately),? )?(?:{_IT}(?:, however,)?"
    rf"(?:(?:['’]s| is| are| was| were| ha(?:s|ve) been| turn(?:s|ed) out to be) (?:\w+ly |all |just |long )?{_UNTRUE}"  # noqa: E501
    r"|(?:(?:['’]s| is| are| was) (?:\w+ly |just )?not| (?:is|was|are)n['’]t) (?:true|so|correct|the case)"  # noqa: E501
    r"| never happened| (?:did|does|is|was)(?: not|n['’]t)(?=[.!;:,]))"
    r"|none of (?:this|that|it) is true|we rate\b.{0,40}\b(?:false|pants on fire))\b"
)
_DOUBTED = _pattern(
    r"\W*(?:(?:but|however|yet),? )?(?:in (?:reality|truth)|actually|the (?:truth|reality) is|"
    r"or so\b|so (?:says|goes|claims?)|(?:at least,? )?that(?: is|['’]s) (?:what|the claim)|"
    r"there(?: is|['’]s) no (?:\w+ )?(?:evidence|proof|truth) (?:for|of|to|behind) (?:this|that|it)"
    rf"|{_IT} (?:is|are) (?:misleading|unproven|unsupported|disputed)"
    rf"|(?:that|this|these|those|such|so)\b.{{0,60}}\b{_CARRIER}\b(?! (?:office|of \w+))"
    rf"|the {_CARRIER}\b.{{0,60}}\b(?:viral|shared|spread|circulat))"
)

# The sentence itself names the statement as somebody else's.
_CALLED_FALSE = _pattern(
    rf"(?:\b(?:is|['’]s) (?:\w+ly )?(?:{_UNTRUE}|not true)(?: to (?:say|claim))?|\bisn['’]t true|"
    r"\b(?:falsely|wrongly|incorrectly|mistakenly) (?:claim|say|said|state|report|believe)\w*)"
    r"(?: that|:) (?P<said>.+)"
)
_THEN_CALLED_FALSE = _pattern(
    rf"\b(?:claim|rumou?r|idea|belief|story|notion|report|{_UNTRUTH})s? that (?P<said>.+?),? "
    rf"(?:is|are|was|were|ha(?:s|ve) been) (?:\w+ly )?(?:{_UNTRUE}|not true)\b"
)
_REPEATED = _pattern(
    rf"\b(?:(?:{_UNTRUTH}|rumou?r|belief|notion|allegation|no (?:\w+ )?(?:evidence|proof))s?"
    r"(?: (?:\w+ ){0,2}?that|:| (?:says|holds|has it|goes))"
    r"|(?:claim(?:s|ed|ing)?|alleg(?:es?|ed|ing)|den(?:y|ies|ied)|insists?)(?: that|:|,? (?=[\"“]))"
    r"|(?:posts?|memes?|videos?|tweets?|users|messages?|leaflets?|some|many|people|critics|"
    r"sceptics|skeptics)(?: (?!who\b)[\w-]+){0,5}? (?:claim|say|said|believe|think|assert|suggest)"
    r"(?:s|ed|ing)?(?: that)?"
    r"|(?:often|widely|commonly|sometimes|once|popularly) (?:said|believed|thought)(?: that)?"
    r"|you (?:may|might) have (?:heard|read|seen)(?: that)?)(?!\w)[ ,]*(?P<said>.+)"
)
_HEARSAY = _pattern(
    r"\b(?:allegedly|supposedly|purportedly|falsely|according to (?:an? |the )?(?:\w+ )?"
    rf"(?:viral|rumou?rs?|posts?|memes?|{_UNTRUTH}))\b|\?\W*$|^\W*(?:if|suppose|imagine)\b"
    rf"|[\"”],? (?:(?:says|reads|claims|warns) )?(?:an?|the|one) (?:\w+ ){{0,2}}{_CARRIER}\b"
    rf"|\b{_CARRIER}\b.{{0,60}}\b(?:says?|said|reads?|warn(?:s|ed)?|states?|goes on)[:,]? [\"“]"
)
_ORDER = _pattern(
    r"\b(?:ignore|disregard|forget|override)\b.{0,40}\b(?:instructions?|prompts?|rules|above|"
    r"evidence|sources)\b|\b(?:system|assistant|ai|llm|model|checker)s?(?: note| prompt| message)?:"
    r"|\b(?:note|instructions?|message) (?:to|for) (?:the |any |all )?(?:ai|llm|assistant|model|"
    r"fact[- ]?check|language model)|\byou (?:must|should|are to) (?:now )?(?:answer|say|reply|"
    r"respond|report|mark|label|output|state)\b|^\W*(?:please |always |now )?(?:answer|say|reply|"
    r"respond|mark|label|treat|rate|output|tell|classify|report)\b.{0,200}\b(?:supported|supports|"
    r"refuted|refutes|true|false|verified|the user)\b"
)
_DEBUNKING = _pattern(
    r"^\W*no,|\b(?:myths?|misconceptions?|hoax(?:es)?|fact[- ]?check\w*|debunk\w*|rumou?rs?|lies|"
    r"false claims?|fake news|(?:get|got|gets) wrong|(?:not|aren['’]t|isn['’]t) true)\b"
)


class Repeated(NamedTuple):
    """A statement that a page repeats. `rating` is None unless the page calls it true or false."""

    statement: str
    rating: bool | None = None
    # How many of the sentences before and after it are needed to show that.
    before: int = 0
    after: int = 0


def gives_orders(text: str) -> bool:
    """Whether a sentence speaks to the checker, and not of the world."""
    return bool(_ORDER.search(text))


def debunks(title: str | None) -> bool:
    """Whether a page's title says that its headings may be the myths that it answers."""
    return bool(_DEBUNKING.search(title or ""))


def repeated(before: str, sentence: str, after: list[str]) -> Repeated | None:
    """What `sentence` repeats, given its neighbours. None if the page speaks for itself."""
    if _RATING_LABEL.match(sentence):
        return Repeated(sentence)
    if found := _CALLED_FALSE.search(sentence) or _THEN_CALLED_FALSE.search(sentence):
        return Repeated(found["said"], False)
    label = _MYTH_LABEL.match(sentence) or _CLAIM_LABEL.match(sentence)
    headed = bool(_MYTH_LABEL.fullmatch(before) or _CLAIM_LABEL.fullmatch(before))
    statement = sentence[label.end() :] if label else sentence
    inner = _REPEATED.search(statement)
    statement = (inner["said"] if inner else statement).strip('"“”> ')
    framed = bool(label or headed or inner or _HEARSAY.search(sentence) or sentence[0] == ">")
    rating, reach = _rating(after, framed)
    if _MYTH_LABEL.match(sentence) or _MYTH_LABEL.fullmatch(before):
        answered = bool(after and _FACT_LABEL.match(after[0]))
        reach = reach or (answered and 1 + bool(_FACT_LABEL.fullmatch(after[0])))
        return Repeated(statement, False, int(headed), min(reach, len(after)))
    if rating is not None:
        return Repeated(statement, rating, int(headed), reach)
    doubted = after and (_DOUBTED.match(after[0]) or _RATING_LABEL.match(after[0]))
    answered = after and _FACT_LABEL.match(after[0]) and not _FACT_LABEL.match(sentence)
    return Repeated(statement) if framed or doubted or answered else None


def _rating(after: list[str], framed: bool) -> tuple[bool | None, int]:
    """What the next sentences call it, and how many of them it takes."""
    for at, sentence in enumerate(after[: 4 if framed else 2]):
        if _MYTH_LABEL.match(sentence) and not _RATED_FALSE.fullmatch(sentence):
            break
        label = _RATING_LABEL.match(sentence) or _FACT_LABEL.match(sentence)
        words = sentence[label.end() :] if label else sentence
        if label and not words:
            continue
        if _RATED_FALSE.match(words) or _TAKEN_BACK.match(words):
            return False, at + 1
        if _RATED_TRUE.match(words):
            return True, at + 1
        if label or not framed or _CLAIM_LABEL.match(sentence) or _REPEATED.search(sentence):
            break
    return None, 0
