"""The details that an excerpt must share with a claim. Models overlook them, so code looks."""

import re
import unicodedata

from ...retrieval.index.words import keywords
from .figures import Figure, figures

_WORD = re.compile(r"[^\W\d_]+")
_NAME = re.compile(r"\b[A-Z][^\W_]*(?:(?:[ -]|\. ?(?=[A-Z]\b))[A-Z][^\W_]*)*")
_NOT = r"(?:\b(?:not(?! only| until| just)|no(?!\.? ?\d)|never|none|neither|nor|nobody|nothing|cannot)\b|n't\b)"  # noqa: E501
_NEGATION = re.compile(_NOT, re.IGNORECASE)
_NEGATED = re.compile(rf"{_NOT}(?=((?: [\w-]+){{1,3}}))", re.IGNORECASE)
_NEGATIVE = re.compile(
    r"\b(?:without|fail|refus|lack|den[iy]|declin|reject|ban|forb[ai]d|prohibit|only|free|absen|"
    r"dis(?:lik|agre|approv|allow)|oppos|"
    r"un(?!der|i[tvo]|til)\w{4}|non|in(?:effect|depend|signif|suffic)|impossib|\w+less\b)",
    re.IGNORECASE,
)
# What turns a name into its adjective or its plural, and a month into its short form.
_ENDINGS = re.compile(r"s|es|n|ns|an|ans|ian|ians|ish|ese|i|ic|ern")
_MONTH = re.compile(
    r"\b(jan|feb|mar|apr|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b"
)
_NOT_NAMES = re.compile(
    "all|some|most|many|more|each|every|both|one|two|three|after|before|during|since|until|over|"
    "under|although|despite|because|according|only|never|between|nearly|almost|around|last|today|"
    "mr|mrs|ms|dr|sir|prof|professor|president"
)
_UNNAMED_SUBJECT = re.compile(
    r"\W*(?:he|she|they|his|her|their|its|it(?! (?:is|was|takes|took|costs?) .*\b(?:that|to)\b))\b",
    re.IGNORECASE,
)


def why_no_support(claim: str, statement: str, title: str | None) -> str | None:
    """The detail of `claim` that `statement` doesn't bear out, if there is one."""
    claim, statement, title = _plain(claim), _plain(statement), _plain(title or "")
    if missing := _missing_figures(claim, f"{title}. {statement}"):
        return f"it doesn't give the figure “{missing[0].words}”"
    if names := _names(claim, f"{title}. {statement}")[1]:
        return f"it doesn't name “{names[0]}”"
    return _other_negation(claim, statement)


def _other_negation(claim: str, statement: str) -> str | None:
    if _NEGATION.search(claim):
        denies = _NEGATION.search(statement) or _NEGATIVE.search(statement)
        return None if denies else "it lacks the claim's negation"
    return "it has a negation that the claim lacks" if negates(claim, statement) else None


def negates(claim: str, statement: str) -> bool:
    """Whether `statement` puts a negation before a word that `claim` has without one."""
    claim, statement = _plain(claim), _plain(statement)
    negated = {_stem(w) for words in _NEGATED.findall(statement) for w in keywords(words)[:1]}
    plain = not (_NEGATION.search(claim) or _NEGATIVE.search(claim))
    return plain and bool(negated & set(map(_stem, keywords(claim))))


def why_no_refutation(claim: str, statement: str, title: str | None) -> str | None:
    """Why `statement` is about something else. Models take that for a contradiction."""
    claim, known = _plain(claim), _plain(f"{title or ''}. {statement}")
    shared, missing = _names(claim, known)
    if missing and not shared and _overlap(claim, known, missing) < 0.75:
        return f"it doesn't name “{missing[0]}”"
    given = {each.kind for each in figures(known)}
    changed = {each.kind for each in _missing_figures(claim, known)} & given
    if changed >= {"year", "amount"}:
        return "its figure is for another year"
    if changed and missing and _subject(claim) in missing:
        return f"its figure isn't about “{missing[0]}”"
    return None


def what_was_added(claim: str, sentence: str, around: str) -> str | None:
    """How a rewording of `sentence` departs from it. Names and figures may come from `around`."""
    claim, sentence, around = _plain(claim), _plain(sentence), _plain(around)
    if (
        missing := [each.words for each in _missing_figures(claim, around)]
        + _names(claim, around)[1]
    ):
        return missing[0]
    return _other_negation(claim, sentence)


def has_no_subject(claim: str) -> bool:
    """Whether a claim speaks of a "he" or an "it", which any page could be about."""
    return bool(_UNNAMED_SUBJECT.match(claim))


def same_details(one: str, other: str) -> bool:
    """Whether two wordings agree in every figure, name and negation."""
    return not (why_no_support(one, other, None) or why_no_support(other, one, None))


def _missing_figures(claim: str, known: str) -> list[Figure]:
    given = figures(known)
    # "First" is often put in other words, so it is missed only where another place is given.
    ranked = any(each.kind == "ordinal" for each in given)
    wanted = (each for each in figures(claim) if ranked or each.words.lower() != "first")
    return [each for each in wanted if not any(map(each.follows_from, given))]


def _names(claim: str, known: str) -> tuple[list[str], list[str]]:
    """The claim's names that `known` has, and those that it lacks."""
    words = set(_WORD.findall(_MONTH.sub(r"\1", known.lower())))
    words |= {
        "".join(_WORD.findall(each)).lower() for each in re.findall(r"(?:[A-Z]\.){2,}", known)
    }
    theirs = [_parts(name) for name in _NAME.findall(known)]
    words |= {"".join(part[0] for part in name) for name in theirs}

    def has(word: str) -> bool:
        return any(_alike(word, other) for other in words)

    shared: list[str] = []
    missing: list[str] = []
    for match in _NAME.finditer(claim):
        if not (parts := _parts(match[0])):
            continue
        # A surname will do, unless the source puts another name before it.
        rivals = [name for name in theirs if name[1:] and _alike(name[-1], parts[-1])]
        initials = len(parts) > 1 and "".join(part[0] for part in parts) in words
        if all(map(has, parts)) or initials or (has(parts[-1]) and not rivals):
            shared.append(match[0])
        elif match.start() or len(parts) > 1 or _opens_with_a_name(claim, known):
            missing.append(match[0])
    return shared, missing


def _opens_with_a_name(claim: str, known: str) -> bool:
    """Any first word has a capital. It counts as a name if the source has a name in its place."""
    following = re.match(r"\w+(?:'s)? (\w+)", claim)
    rival = following and re.search(rf"\b([A-Z]\w+)(?:'s)? {following[1]}\b", known)
    return bool(rival and _parts(rival[1]))


def _parts(name: str) -> list[str]:
    words = (word.lower() for word in keywords(" ".join(_WORD.findall(name))) if len(word) > 1)
    return [_MONTH.sub(r"\1", word) for word in words if not _NOT_NAMES.fullmatch(word)]


def _subject(claim: str) -> str | None:
    return next((name for name in _NAME.findall(claim) if _parts(name)), None)


def _alike(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    roots = (short, short.rstrip("aeoy")) if len(short) > 3 else ()
    ends = (long[len(root) :] for root in roots if long.startswith(root))
    return one == other or any(map(_ENDINGS.fullmatch, ends))


def _overlap(claim: str, known: str, names: list[str]) -> float:
    """The share of the claim's other words that `known` has."""
    rest = set(map(_stem, keywords(claim))) - set(map(_stem, keywords(" ".join(names))))
    return len(rest & set(map(_stem, _WORD.findall(known) + keywords(known)))) / max(len(rest), 2)


def _stem(word: str) -> str:
    return re.sub(r"(?:ing|ed|es|s|e)$", "", word.lower())[:6]


def _plain(text: str) -> str:
    """Without accents and line breaks, and with plain apostrophes."""
    letters = unicodedata.normalize("NFD", text.replace("’", "'"))
    return " ".join("".join(c for c in letters if not unicodedata.combining(c)).split())
