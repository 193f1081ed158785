"""A thread as a prompt of bounded length."""

import re

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
from rapidfuzz import fuzz

from ...schemas.assistant import MAX_SYSTEM_CHARACTERS, AssistantOptions
from ...schemas.errors import InputError
from ..core.run import Run
from .references import finding_meant
from .thread import Thread, Turn, text_of
from .toolbox import has_evidence

_MESSAGE_CHARACTERS = 3000
_RETURNED_CHARACTERS = 6000
_COPY_LIKENESS = 95
_HANDLE = re.compile(r"@message-(\d{1,6})")


def prompt_for(
    thread: Thread, run: Run[AssistantOptions], *, calling: bool, searches: bool
) -> list[BaseMessage]:
    """The system message, the earlier turns that fit `max_history`, and the present one.

    Earlier turns are only questions and answers, so a cut or an interrupted turn never leaves a
    tool call without its result. Unless the model is `calling` tools, so is the present one.
    """
    earlier: list[BaseMessage] = []
    budget = run.options.max_history
    for number in range(len(thread.turns) - 1, 0, -1):
        turn = thread.turns[number - 1]
        question = _question(turn, number, calling, run)
        answer = turn.answer or ("Noted." if turn.is_summary else "(Interrupted.)")
        budget -= len(question) + len(answer)
        if budget < 0:
            break
        earlier[:0] = [HumanMessage(question), AIMessage(answer)]
    now, shown = thread.now, "\n".join(message.text for message in earlier)
    unseen = [] if thread.analysed in (None, now) else thread.findings.split("\n\n")
    inline = [] if calling else now.returned
    present = run.prompt(
        "assistant/turn",
        question=_question(now, len(thread.turns), calling, run),
        # The latest findings outlive the turn that they came from.
        earlier_findings="" if all(line in shown for line in unseen) else thread.findings,
        findings=[_clipped(each) for each in inline if each in now.attempts],
        lookups=[_clipped(each) for each in inline if each in now.lookups],
        meant=finding_meant(thread),
    )
    check_instructions(thread)
    instructions = [*thread.instructions, *filter(None, [run.options.instructions])]
    system = run.prompt(
        "assistant/system",
        calling=calling,
        searches=searches,
        verifies=calling and has_evidence(run),
        instructions=instructions,
    )
    steps = map(_within_bounds, now.rest if calling else ())
    return [SystemMessage(system), *earlier, HumanMessage(present), *steps]


def check_instructions(thread: Thread) -> None:
    if (size := sum(len(each) + 2 for each in thread.instructions) - 2) > MAX_SYSTEM_CHARACTERS:
        raise InputError(
            f"The thread's system messages have {size:,} characters together, against a limit of "
            f"{MAX_SYSTEM_CHARACTERS:,}. Start a new thread with shorter ones, or remove some "
            "with RemoveMessage."
        )


def resolved(text: object, thread: Thread) -> object:
    """The pasted text for a model's handle or imperfect copy, so that quotes are the user's."""
    if not isinstance(text, str):
        return text
    if (handle := _HANDLE.fullmatch(text.strip())) and 0 < int(handle[1]) <= len(thread.turns):
        turn = thread.turns[int(handle[1]) - 1]
        return turn.pasted.text or text_of(turn.question)
    pasted = thread.now.pasted.text
    return pasted if pasted and fuzz.ratio(text, pasted, score_cutoff=_COPY_LIKENESS) else text


def _question(turn: Turn, number: int, calling: bool, run: Run[AssistantOptions]) -> str:
    message = text_of(turn.question)
    text, long = turn.pasted.text, len(message) > _MESSAGE_CHARACTERS
    # Words become data once they have been analysed. Until then they may be the request itself.
    if not long and not (text and turn.attempts):
        return message
    return run.prompt(
        "assistant/pasted",
        request=turn.pasted.request if text else "",
        text=(text or message)[:_MESSAGE_CHARACTERS],
        cut=long,
        handle=f"@message-{number}" if calling else None,
    )


def _clipped(message: ToolMessage) -> str:
    text = text_of(message)
    # The end of a fact check is where its verdict stands.
    end = _RETURNED_CHARACTERS // 4
    return text if len(text) <= _RETURNED_CHARACTERS else f"{text[: 3 * end]} … {text[-end:]}"


def _within_bounds(message: BaseMessage) -> BaseMessage:
    if not isinstance(message, ToolMessage):
        return message
    return message.model_copy(update={"content": _clipped(message), "artifact": None})
