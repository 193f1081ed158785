"""A rough test of whether a text is in English."""

import re

NOT_ENGLISH = (
    "This text doesn't look like English. Nothing was measured on other languages, so there is "
    "no knowing how often these results are wrong."
)

# Common words of English that are rare in its neighbours, and the other way round.
_ENGLISH = re.compile(
    "the|and|of|that|it|you|with|this|are|be|have|has|not|they|but|from|or|she|his|their|what|"
    "which|would|there|were|been|about|if|can|our|your|who|should|because|than|when|does|just"
)
_FOREIGN = re.compile(
    "der|das|und|ist|nicht|ein|eine|sie|wir|auch|zu|von|le|les|des|est|et|une|que|qui|pas|dans|"
    "pour|el|los|las|es|una|por|para|del|y|che|il|di|della|sono|não|uma|os|het|een|niet|zijn|"
    "och|att|är|det|og|ikke|nie|się|jest|że|bir|ve|bu|yang|dan|tidak|de|la|en|se"
)


def language_warning(text: str) -> str | None:
    """A warning if much of `text` is in another language, else None."""
    words = re.findall(r"[^\W\d_]+", re.sub(r"https?://\S+", " ", text).lower())
    letters = "".join(words)
    other_script = sum(letter > "\u024f" for letter in letters) > 0.3 * len(letters)
    english = sum(bool(_ENGLISH.fullmatch(word)) for word in words)
    foreign = sum(bool(_FOREIGN.fullmatch(word)) or not word.isascii() for word in words)
    no_grammar = len(words) >= 40 and english < 0.03 * len(words)
    return NOT_ENGLISH if other_script or no_grammar or foreign > max(1, 1.5 * english) else None
