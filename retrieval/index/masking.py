"""A text's form without its subject: content words become placeholders."""

import re
from string import ascii_uppercase

# English function words, and the cue words that carry the shape of an argument.
_KEPT = """
a an the this that these those some any all every each no none both either neither many much
more most few less least several other another such same own only just even also too very so
i me my mine myself we us our ours ourselves you your yours yourself he him his himself she her
hers herself it its itself they them their theirs themselves one who whom whose which what
when where why how whoever whatever whenever there here
everyone everybody everything anyone anybody anything someone somebody something nobody nothing
am is are was were be been being do does did done have has had having
can cannot could may might must shall should will would ought need let
not never always ever often usually sometimes again already still yet soon now then once next
and or but nor if unless because since as although though while whereas whether than
therefore thus hence however otherwise instead anyway else eventually obviously clearly surely
of in on at to for from by with without about against between into through during before after
above below over under up down out off until like according despite
say says said claim claims believe believes think thinks know knows mean means prove proves
proved cause causes caused lead leads follow follows true false right wrong yes
"""
KEPT = frozenset(_KEPT.split())
_TOKEN = re.compile(r"\w+(?:'\w+)*|[^\w\s]")


def mask(text: str) -> str:
    """`text` with a letter for each run of content words, the same letter where one recurs.

    "If it rains, the street is wet. The street is wet, so it rains." becomes
    "if it [A] , the [B] is [C] . the [B] is [C] , so it [A] ."
    """
    letters: dict[str, str] = {}
    pieces: list[str] = []
    run: list[str] = []
    count = 0
    for token in [*_TOKEN.findall(text.casefold().replace("’", "'")), ""]:
        if is_content(token):
            run.append(_stem(token))
            continue
        if run:
            letter = next((letters[stem] for stem in run if stem in letters), None)
            if letter is None:
                letter = ascii_uppercase[count % len(ascii_uppercase)]
                count += 1
            for stem in run:
                letters.setdefault(stem, letter)
            pieces.append(f"[{letter}]")
            run = []
        pieces.append(token)
    return " ".join(pieces).strip()


def content_stems(text: str) -> set[str]:
    """What a lower-case text is about."""
    return {_stem(token) for token in _TOKEN.findall(text) if is_content(token)}


def is_content(token: str) -> bool:
    """Whether a lower-case token carries subject matter."""
    return token[:1].isalnum() and token.split("'")[0] not in KEPT and not token.endswith("n't")


def _stem(word: str) -> str:
    return re.sub(r"(?<=\w{3})(ing|ed|es|e|s)$", "", word.split("'")[0])
