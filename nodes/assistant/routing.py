"""Tool calls for a model that can't make them: it picks a label, and we fill in the arguments."""

import uuid
from dataclasses import replace
from typing import Any

from langchain_core.messages import ToolCall
from pydantic import BaseModel

from ...models.form import Choice, Form, prose
from ...readers.text.passages import sentences
from ...schemas.claims import MAX_CLAIM_CHARACTERS
from ..claims.details import has_no_subject, what_was_added
from .asker import Asker
from .facts import Facts
from .pasted import Pasted
from .questions import claim_in, names_no_claim
from .thread import ANALYSES, VERIFY_CLAIM, Thread, result_of
from .toolbox import hosted, query_argument
from .wrapping import wraps_model

FACTS = "check_facts"

_REPLY = "reply"
_CHOICES = tuple(Choice(name, name) for name in (*ANALYSES, FACTS, _REPLY))
# Text of this length is there to be analysed, whatever a small model makes of the request.
_PLAINLY_PASTED_WORDS = 20
_SHOWN_CHARACTERS = 600


class _Topic(BaseModel):
    topic: str | None = prose("the topic, in a few words", 100)


class _Query(BaseModel):
    query: str | None = prose("the claim to look up, in a few words", 150)


class _Claim(BaseModel):
    claim: str | None = prose("the claim, as one statement", 300)


def brings_text(thread: Thread) -> bool:
    """Whether the last message seems to bring a text or a link that no tool has seen."""
    pasted = thread.now.pasted
    may_be_a_remark = thread.analysed and not (pasted.request or pasted.url)
    return _is_new(pasted, thread) and not may_be_a_remark and not thread.now.returned


def choose(thread: Thread, asker: Asker) -> tuple[str, list[ToolCall]]:
    """What the last message asks for, and the calls that serve it."""
    pasted = thread.now.pasted
    new = _is_new(pasted, thread)
    long = len((pasted.text or "").split()) >= _PLAINLY_PASTED_WORDS
    plainly = brings_text(thread) and bool(pasted.request or pasted.url or long)
    # Middleware is always asked, since it may withhold the tool.
    facts = Facts.of(thread, asker.run)
    obvious = FACTS if facts.asked else "check_text" if plainly and not pasted.request else None
    label = None if obvious and not wraps_model(asker.run) else _label(thread, asker, new)
    label = obvious or label
    analysis = label if label in ANALYSES else None
    if not analysis and (plainly or (new and label is None)):
        analysis = "check_text"
    calls: list[ToolCall] = []
    facts = replace(facts, labelled=label == FACTS)
    if label == FACTS and facts.has_evidence and not facts.repeated:
        # `check_text` finds and verifies the claims of a longer text.
        claim = _claim(thread, asker, new)
        of_a_text = new or names_no_claim(thread.now.request)
        analysis = "check_text" if of_a_text and not claim else None
        calls += [_call(VERIFY_CLAIM, {"text": claim})] if claim else []
    if analysis and (subject := _subject(thread, analysis, new)):
        if analysis == "classify_stance":
            subject["topic"] = _ask_for(_Topic, "assistant/topic", thread, asker) or pasted.request
        calls.append(_call("check_text" if "url" in subject else analysis, subject))
    if label == FACTS and not (facts.repeated or facts.searches(thread.now)):
        calls += _searches(facts, asker)
    offered = {tool.name for tool in asker.tools}
    if withheld := [call["name"] for call in calls if call["name"] not in offered]:
        asker.run.warn(f"A middleware withheld {', '.join(withheld)}, so nothing was analysed.")
    return label or _REPLY, [call for call in calls if call["name"] in offered]


def _is_new(pasted: Pasted, thread: Thread) -> bool:
    if not pasted.text:
        return bool(pasted.url)
    # A follow-up may quote the text that it is about.
    earlier = [turn for turn in thread.turns[:-1] if turn.analyses]
    seen = [text for turn in earlier for text in turn.texts]
    seen += [result_of(each).get("text", "") for turn in earlier for each in turn.analyses]
    return not (pasted.inline and any(pasted.text.rstrip(".,") in text for text in seen))


def _subject(thread: Thread, analysis: str, new: bool) -> dict[str, Any] | None:
    """The text or link to analyse: a new one, else the last one if this analysis is new to it."""
    for turn in reversed(thread.turns if new else thread.turns[:-1]):
        done = {each.name for each in turn.analyses}
        if analysis in done or ("check_text" in done and analysis != "classify_stance"):
            return None
        fetched = (result_of(each).get("text") for each in turn.analyses)
        if text := next(filter(None, [*fetched, *turn.texts, turn.pasted.text]), None):
            return {"text": text}
        if turn.pasted.url:
            return {"url": turn.pasted.url}
    return None


def _label(thread: Thread, asker: Asker, new: bool) -> str | None:
    form = Form(_CHOICES)
    question = asker.run.prompt(
        "assistant/route",
        reply_format=form.outline(),
        request=thread.now.request[:_SHOWN_CHARACTERS],
        new=new and bool(thread.now.pasted.request),
        unmarked=not thread.now.pasted.request,
        analysed=thread.analysed is not None,
    )
    return asker.label(question, form)


def _claim(thread: Thread, asker: Asker, new: bool) -> str | None:
    """The one claim that the user asks about, in their own words wherever they give them."""
    request = thread.now.request
    stated = claim_in(request)
    if stated and not has_no_subject(stated):
        return stated
    if not stated and (new or names_no_claim(request)):
        subject = _subject(thread, "check_text", new) or {}
        text = subject.get("text", "")
        single = len(text) <= MAX_CLAIM_CHARACTERS and len(sentences(text, (0, len(text)))) == 1
        return text if single else None
    worded = _ask_for(_Claim, "assistant/claim", thread, asker)
    known = f"{request}\n{_latest_text(thread)}"
    if not worded or what_was_added(worded, request, known):
        return stated
    # Nothing of the question may be lost either, or another claim would be checked.
    return stated if what_was_added(request[:1].lower() + request[1:], worded, worded) else worded


def _searches(facts: Facts, asker: Asker) -> list[ToolCall]:
    thread = facts.thread
    for tool in hosted(asker.run):
        if tool.name not in facts.searchers and query_argument(tool):
            asker.run.warn(f"{tool.name} wasn't asked, since its description names no search.")
    usable = [(tool, query_argument(tool)) for tool in asker.tools if tool.name in facts.searchers]
    if not any(argument for _, argument in usable):
        return []
    pasted = thread.now.pasted
    query = _ask_for(_Query, "assistant/query", thread, asker) or pasted.text or pasted.request
    query = query[:_SHOWN_CHARACTERS]
    return [_call(tool.name, {argument: query}) for tool, argument in usable if argument]


def _ask_for(field: type[BaseModel], prompt: str, thread: Thread, asker: Asker) -> str | None:
    form = Form(before=field)
    question = asker.run.prompt(
        prompt,
        reply_format=form.outline(),
        request=thread.now.pasted.request[:_SHOWN_CHARACTERS],
        text=_latest_text(thread),
    )
    fields = asker.fields(question, form)
    return next((value.strip() for value in fields.values() if value), None)


def _latest_text(thread: Thread) -> str:
    texts = (text for turn in reversed(thread.turns) for text in (turn.pasted.text, *turn.texts))
    return next(filter(None, texts), "")[: 3 * _SHOWN_CHARACTERS]


def _call(name: str, arguments: dict[str, Any]) -> ToolCall:
    return ToolCall(type="tool_call", name=name, args=arguments, id=f"call_{uuid.uuid4().hex[:24]}")
