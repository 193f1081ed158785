"""The code that the manual shows."""

import re
from textwrap import dedent

from support import ROOT


def blocks(page, language):
    """The code blocks in one language of a page, which is a path from the repository's root."""
    text = (ROOT / page).read_text(encoding="utf-8")
    return [
        dedent(code) for code in re.findall(rf"^ *```{language}\n(.*?)^ *```", text, re.S | re.M)
    ]
