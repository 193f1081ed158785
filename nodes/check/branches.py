"""What the parallel branches of a check share: other graphs, failures, and the live stream."""

import operator
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any, Protocol

from langgraph.config import get_stream_writer
from typing_extensions import TypedDict

from ...models.form import Form
from ...models.model import Answer
from ...schemas.check import CheckOptions, Finding
from ...schemas.errors import ModelError, PromptTooLongError
from ...schemas.results import WHY_NO_LABEL, Message
from ...schemas.state.base import Json
from ..core.prompting import render
from ..core.steps import Run, Step

CheckRun = Run[CheckOptions]

_MOST_OUTAGES = 256
# By call. Once a server is gone, the branches that are still waiting don't each try it again.
_outages: OrderedDict[str, ModelError] = OrderedDict()


class Subgraphs(Protocol):
    """Runs a graph of the catalogue under the check's model, store and settings."""

    def __call__(self, run: CheckRun, name: str, inputs: Json, **options: Any) -> Json: ...


class Report(TypedDict):
    """What a branch hands back."""

    parts: Annotated[list[Json], operator.add]
    rounds: Annotated[list[Json], operator.add]
    caveats: Annotated[list[str], operator.add]


class BranchState(Report):
    """`branch` holds the piece of text, and all that the branch's steps have learned of it."""

    branch: Json


class Unanswered(Exception):
    """A reply that holds no answer."""

    def __init__(self, status: str) -> None:
        cure = " Raise max_tokens." if status == "truncated" else ""
        super().__init__(f"{WHY_NO_LABEL[status].capitalize()}.{cure}")
        self.status = status


def attempt(piece: Json, work: Callable[[], Json]) -> Json:
    """What `work` gives, or under `failure` why it gave nothing.

    A fault that every other call would meet too, such as a bad key, is raised instead.
    """
    try:
        if outage := _outages.get(piece["call"]):
            raise ModelError(str(outage), outage.cause)
        return work()
    except Unanswered as error:
        return {"failure": {"status": error.status, "cause": str(error), "kind": "answer"}}
    except ModelError as error:
        if error.cause in ("key", "model"):
            raise
        if error.cause in ("quota", "unreachable"):
            _outages[piece["call"]] = ModelError(str(error), error.cause)
            if len(_outages) > _MOST_OUTAGES:
                _outages.popitem(last=False)
        return {"failure": {"status": "error", "cause": str(error), "kind": error.cause}}
    except PromptTooLongError as error:
        return {"failure": {"status": "error", "cause": str(error), "kind": "window"}}


def branch_step(name: str, work: Callable[[Json, CheckRun], Json]) -> Step:
    """A step that adds what `work` learns to its branch."""

    def act(_: BranchState, run: CheckRun) -> Json:
        piece = run.branch
        return {"branch": piece | attempt(piece, lambda: work(piece, run))}

    return Step(name, act)


def counted(last: Step) -> Step:
    """A branch's last step, which then tells whoever streams the graph that a piece is done."""

    def act(state: BranchState, run: CheckRun) -> Json:
        update = last.act(state, run)
        get_stream_writer()({"piece_done": {"of": run.branch["pieces"]}})
        return update

    return replace(last, act=act)


def answered(result: Json) -> Json:
    """The result of another graph, which must have a label."""
    if result["status"] != "ok":
        raise Unanswered(result["status"])
    return result


def ask(run: CheckRun, prompt: str, form: Form | None, *, length: int = 64, **known: Any) -> Answer:
    """The answer to one of the check's own questions, in a conversation of its own."""
    question = render(f"check/{prompt}", reply_format=form and form.outline(), **known)
    system = Message(role="system", content=render("check/system"))
    answer = run.ask([system, Message(role="user", content=question)], form, length=length)
    if answer.status != "ok":
        raise Unanswered(answer.status)
    return answer


def chance_of(label: str, answer: Answer) -> float:
    """The probability of `label`. Without probabilities, the answer counts as certain."""
    return (answer.probabilities or {answer.label: 1.0}).get(label, 0.0)


def announce(finding: Finding, event: str = "finding") -> Json:
    """Send a finding to whoever streams the graph."""
    get_stream_writer()({event: finding.model_dump()})
    return finding.model_dump()
