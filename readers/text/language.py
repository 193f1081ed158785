"""Whether a text is in English."""

import re

NOT_ENGLISH = (
    "This text doesn't look like English. Nothing was measured on other languages, so there is "
    "no knowing how often these results are wrong."
)
# In log odds. A few words of English fit several other languages a little better.
_CLEAR_LEAD = 15
_SAMPLE = 500


def language_warning(text: str) -> str | None:
    """A warning if much of `text` is in another language, else None."""
    import py3langid

    words = " ".join(re.sub(r"https?://\S+", " ", text).lower().split())
    starts = range(0, len(words), max(_SAMPLE, len(words) // 10))
    ranked = [dict(py3langid.rank(words[start : start + _SAMPLE])) for start in starts]
    # Nigerian Pidgin is where informal English often lands.
    leads = [max(each.values()) - max(each["en"], each["pcm"]) for each in ranked]
    return NOT_ENGLISH if 3 * sum(lead > _CLEAR_LEAD for lead in leads) > len(leads) else None
