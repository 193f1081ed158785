"""A chat message taken apart: what the user asks, and the text or link that they ask about."""

import re
from dataclasses import dataclass

LINK = re.compile(r"https?://[^\s<>\"“”]{1,2000}", re.I)

_FEWEST_WORDS = 4
_REQUEST_WORDS = 40
_ORDER = re.compile(
    r"\W*(?:(?:ok(?:ay)?|now|and|then|please)\W+)*(?:check|analy[sz]e|explain|tell me|show me"
    r"|re-?(?:write|word|phrase)|summari[sz]e|look (?:at|up)|find|list|give me|help me|thank)",
    re.I,
)
_POINTS_AT_A_TEXT = re.compile(
    r"\b(?:this|these|following|below|above|here|(?:it|that) (?:true|right|fair|sound|an?)"
    r"|(?:trust|believe|check) (?:it|that))\b",
    re.I,
)
_ABOUT_ANALYSIS = re.compile(
    r"\b(?:trust|believ|reliab|credib|true|accurate|check|analy[sz]|fallac|persua|manipul|propag"
    r"|[dm]isinfo|fake|stance|side|for or against|argu|reason|logic|wrong with|think|make of"
    r"|(?:what|how) about|post|article|text|comment|tweet|message|one"
    r"|a lie|hoax|verify|factual)",
    re.I,
)
_QUOTED = re.compile(r'[^"“`]{0,400}(?:```\w*\n(.+)```|"""(.+)"""|“(.+)”|"(.+)")', re.S)
_INLINE = re.compile(r'[^"“\n]*\w ["“][^"“”]+["”][^"“”]+')
_BREAK = re.compile(r"\n+|(?<=[?:.!])[\"”]?\s+")


@dataclass(frozen=True)
class Pasted:
    """`text` is verbatim, and at most one of `text` and `url` is set."""

    request: str
    text: str | None = None
    url: str | None = None
    # The text is quoted in the middle of the request, as in: Why is "…" a fallacy?
    inline: bool = False


def take_apart(message: str) -> Pasted:
    """When in doubt, words count as text: analysing a question does less harm than losing one."""
    message = message.strip()
    request, text = _split(message)
    if text and LINK.fullmatch(text):
        return Pasted(request, url=links_in(text)[0])
    if links := links_in(text or message):
        beside = LINK.sub("", text or message).strip()
        if text is None or len(beside.split()) < _FEWEST_WORDS or _asks(beside):
            return Pasted(LINK.sub("", message).strip(), url=links[0])
    return Pasted(request, text, inline=bool(_INLINE.fullmatch(message)))


def links_in(text: str) -> list[str]:
    """The web addresses in `text`, without the punctuation that follows them."""
    links: list[str] = []
    for link in LINK.findall(text):
        link = link.rstrip(".,;:!?'*]")
        while link.endswith(")") and link.count(")") > link.count("("):
            link = link[:-1].rstrip(".,;:!?")
        links.append(link)
    return links


def _split(message: str) -> tuple[str, str | None]:
    if quoted := _QUOTED.match(message):
        inside = next(filter(None, quoted.groups())).strip()
        before = re.split('["“`]', message, maxsplit=1)[0]
        around = f"{before.strip()} {message[quoted.end() :].strip()}".strip()
        if len(inside.split()) >= _FEWEST_WORDS and (_is_request(around) or _is_question(around)):
            return around, inside
    cuts = [found.span() for found in _BREAK.finditer(message)]
    # A lead-in has up to three sentences. One that a colon or a new line sets off is the surest.
    leads = [cut for cut in cuts[:3] if _is_request(message[: cut[0]])]
    set_off = [cut for cut in leads if message[cut[0] - 1] == ":" or "\n" in message[slice(*cut)]]
    start = next((high for _, high in set_off or leads), 0)
    last = cuts[-1][1] if cuts else 0
    ends_in_request = last > start and _is_request(message[last:]) and _asks(message[last:])
    end = last if ends_in_request else len(message)
    request, text = f"{message[:start].strip()} {message[end:]}".strip(), message[start:end].strip()
    enough = LINK.fullmatch(text) or len(text.split()) >= (2 if request else _FEWEST_WORDS)
    return (request, text) if enough and (set_off or not _is_question(text)) else (message, None)


def _is_request(words: str) -> bool:
    return (
        len(words.split()) <= _REQUEST_WORDS
        and (_asks(words) or words.endswith(":"))
        and bool(_POINTS_AT_A_TEXT.search(words) or _ORDER.match(words) or "fallac" in words)
        and bool(_ABOUT_ANALYSIS.search(words))
    )


def _is_question(words: str) -> bool:
    """Whether every sentence asks or orders something, or is a mere "I see."."""
    sentences = [each for each in _BREAK.split(words) if len(each.split()) >= _FEWEST_WORDS]
    return len(words.split()) <= _REQUEST_WORDS and _asks(words) and all(map(_asks, sentences))


def _asks(words: str) -> bool:
    return "?" in words or _ORDER.match(words) is not None
