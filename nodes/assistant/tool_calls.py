"""Running tool calls, through LangGraph's `ToolNode` and the host's middleware."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from langchain_core.messages import ToolCall, ToolMessage
from langgraph.errors import GraphBubbleUp
from langgraph.types import Command

from ...models.backends.faults import redact
from ...schemas.assistant import AssistantOptions
from ...schemas.results import Round
from ..core.run import Run
from .thread import result_of
from .toolbox import our_tools
from .wrapping import Handler, around_tool, node_call, wait_for

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool


def run_calls(
    calls: list[ToolCall], tools: "Sequence[BaseTool]", run: Run[AssistantOptions]
) -> list[ToolMessage]:
    """The tools' answers. A host's tool that fails is reported, so that the turn can go on.

    The model calls of our own tools become the rounds of `run`.
    """
    from langgraph.prebuilt import ToolNode

    def guarded(request: Any, execute: Handler) -> Any:
        failures: list[Exception] = []

        def innermost(request: Any) -> Any:
            try:
                return _recorded(_executed(request, execute), run)
            except Exception as error:
                failures.append(error)
                raise

        try:
            return around_tool(run, innermost)(request)
        except GraphBubbleUp:
            raise
        except Exception as error:
            # What a middleware raises is meant to stop the turn.
            if request.tool_call["name"] in our_tools(run) or error not in failures:
                raise
            return refusal(request.tool_call, redact(f"{type(error).__name__}: {error}")[:400])

    node = ToolNode(tools, handle_tool_errors=False, wrap_tool_call=guarded)
    answers = _listed(node.invoke([{**call, "type": "tool_call"} for call in calls]))
    node_call.get().commands.extend(each for each in answers if isinstance(each, Command))
    return [each for each in answers if isinstance(each, ToolMessage)]


def refusal(call: ToolCall, cause: str) -> ToolMessage:
    return ToolMessage(cause, tool_call_id=call["id"], name=call["name"], status="error")


def _executed(request: Any, execute: Handler) -> Any:
    from langgraph.prebuilt import ToolNode

    try:
        return execute(request)
    except NotImplementedError:
        # The tool is async only.
        node = ToolNode([request.tool], handle_tool_errors=False)
        answers = _listed(wait_for(node.ainvoke([{**request.tool_call, "type": "tool_call"}])))
        return answers[0] if len(answers) == 1 else answers


def _listed(output: Any) -> list[Any]:
    """The messages and commands in what a `ToolNode` returns."""
    parts = output if isinstance(output, list) else [output]
    return [x for part in parts for x in (part["messages"] if isinstance(part, dict) else [part])]


def _recorded(answer: Any, run: Run[AssistantOptions]) -> Any:
    result = result_of(answer) if isinstance(answer, ToolMessage) else {}
    if not {"scheme", "transcript"} <= result.keys():
        return answer
    run.rounds.extend(Round(**each) for each in result["transcript"] or ())
    if run.options.transcript or answer.name not in our_tools(run):
        return answer
    return answer.model_copy(update={"artifact": result | {"transcript": None}})
