"""The part of an answer that no model words: the findings, the sources and the caveats."""

import re
from collections.abc import Iterator

from langchain_core.messages import ToolMessage

from .pasted import links_in
from .summaries import NOT_THE_FACTS, quoted
from .thread import Turn, has_attachment, text_of
from .toolbox import NOTHING_FOUND, documents_in, source_of

_MOST_SOURCES = 5
_ASKS_FOR_FACTS = re.compile(
    r"\b(?:true|truth|false(?! \w)|facts?|factual\w*|accurate|correct|verif\w+|lying|lies?"
    r"|really|actually)\b",
    re.I,
)


def closing(turn: Turn, *, about_facts: bool) -> str:
    """What follows the model's own words in the answer to `turn`."""
    parts = [text_of(each) for each in turn.analyses]
    failures = [each for each in turn.attempts if each not in turn.analyses]
    # An error that the model went on to correct is of no interest.
    parts += [
        f"I couldn't analyse that. {text_of(each)}"
        for each in failures
        if not turn.analyses or each.status != "error"
    ]
    if turn.pasted.url and 0 < len(turn.attempts) < len(set(links_in(text_of(turn.question)))):
        parts.append("I didn't check every link. Send the others one at a time.")
    sources = list(dict.fromkeys(line for each in turn.lookups for line in _sources(each)))
    if sources:
        parts.append("\n".join(["What I found when I looked it up:", *sources]))
    elif turn.lookups:
        failed = any(each.status == "error" for each in turn.lookups)
        parts.append("The search failed." if failed else "The search found nothing.")
    asked = about_facts or turn.lookups or _ASKS_FOR_FACTS.search(turn.request)
    if (turn.analyses or asked) and not sources and not any(NOT_THE_FACTS in p for p in parts):
        parts.append(NOT_THE_FACTS)
    if has_attachment(turn.question):
        parts.append("I read only text, so I left the attachment out.")
    return "\n\n".join(dict.fromkeys(parts))


def has_sources(turn: Turn) -> bool:
    return any(line for each in turn.lookups for line in _sources(each))


def only_failures(turn: Turn) -> bool:
    """Whether every tool failed, so that whatever a model said of the text would be a guess."""
    return bool(turn.attempts) and not turn.analyses and not has_sources(turn)


def _sources(message: ToolMessage) -> Iterator[str]:
    text = text_of(message).strip()
    if message.status == "error" or text in ("", "[]", "null", NOTHING_FOUND):
        return
    if documents := documents_in(message.artifact):
        for document in documents[:_MOST_SOURCES]:
            yield f"- {source_of(document) or message.name}: {quoted(document.page_content)}"
    elif links := links_in(text):
        yield from (f"- {link}" for link in list(dict.fromkeys(links))[:_MOST_SOURCES])
    else:
        yield f"- {message.name}: {quoted(text)}"
