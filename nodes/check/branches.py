"""What the parallel branches of a check share: other graphs, failures, and the live stream."""

from collections import OrderedDict
from collections.abc import Callable
from typing import Any

from langgraph.config import get_stream_writer

from ...models.form import Form
from ...models.model import Answer
from ...schemas.check import Finding
from ...schemas.errors import ModelError, PromptTooLongError
from ...schemas.results import WHY_NO_LABEL
from ...schemas.state.base import Json
from ..core.correcting import corrections_in, overrules
from ..fallacy.classifier import UNCALIBRATED
from ..fallacy.fused import MODEL_LEADS
from ..persuasion.spans import TECHNIQUES
from .state import BranchState, CheckRun

RANKING = "Confidences are not calibrated. They rank the findings, and are not probabilities."
_MOST_OUTAGES = 256
# By call. Once a server is gone, the branches that are still waiting don't each try it again.
_outages: OrderedDict[str, ModelError] = OrderedDict()
# So many timeouts in a row count as an outage.
_SILENT_AFTER = 3
_timeouts: OrderedDict[str, int] = OrderedDict()


class Unanswered(Exception):
    """A reply that holds no answer."""

    def __init__(self, status: str) -> None:
        cure = " Raise max_tokens." if status == "truncated" else ""
        super().__init__(f"{WHY_NO_LABEL[status].capitalize()}.{cure}")
        self.status = status


def attempt(call: str, work: Callable[[], Json]) -> Json:
    """What `work` gives, or under `failure` why it gave nothing.

    A fault that every other call would meet too, such as a bad key, is raised instead.
    """
    try:
        if outage := _outages.get(call):
            raise ModelError(str(outage), outage.cause)
        done = work()
        _timeouts.pop(call, None)
        return done
    except Unanswered as error:
        return {"failure": {"status": error.status, "cause": str(error), "kind": "answer"}}
    except ModelError as error:
        if error.cause in ("key", "model"):
            raise
        if error.cause == "timeout":
            _timeouts[call] = _timeouts.get(call, 0) + 1
            if len(_timeouts) > _MOST_OUTAGES:
                _timeouts.popitem(last=False)
        if error.cause in ("quota", "unreachable") or _timeouts.get(call, 0) >= _SILENT_AFTER:
            _outages[call] = ModelError(str(error), error.cause)
            if len(_outages) > _MOST_OUTAGES:
                _outages.popitem(last=False)
        return {"failure": {"status": "error", "cause": str(error), "kind": error.cause}}
    except PromptTooLongError as error:
        return {"failure": {"status": "error", "cause": str(error), "kind": "window"}}


def count_done(state: BranchState) -> None:
    """Tell whoever streams the graph that a branch has ended."""
    get_stream_writer()({"piece_done": {"of": state["pieces"]}})


def run_graph(run: CheckRun, name: str, inputs: Json, **options: Any) -> Json:
    """The result of another graph, whose calls and warnings count as the check's own."""
    result = run.invoke(name, inputs, **options)
    # The advice to calibrate doesn't carry over: it would change the thresholds' scale.
    uncalibrated = (UNCALIBRATED, MODEL_LEADS)
    run.warn(*(RANKING if each in uncalibrated else each for each in result["warnings"]))
    return result


def answered(result: Json) -> Json:
    """The result of another graph, which must have a label."""
    if result["status"] != "ok":
        raise Unanswered(result["status"])
    return result


def ask(run: CheckRun, prompt: str, form: Form | None, *, length: int = 64, **known: Any) -> Answer:
    """The answer to one of the check's own questions, in a conversation of its own."""
    question = run.question(f"check/{prompt}", known, reply_format=form and form.outline())
    answer = run.ask(question, form, length=length)
    if answer.status != "ok":
        raise Unanswered(answer.status)
    return answer


def chance_of(label: str, answer: Answer) -> float:
    """The probability of `label`. Without probabilities, the answer counts as certain."""
    return (answer.probabilities or {answer.label: 1.0}).get(label, 0.0)


def announce(finding: Finding, run: CheckRun, event: str = "finding") -> Json:
    """Send a finding to whoever streams the graph, unless the user has overruled it."""
    mark = (finding.kind, finding.label, 0, len(finding.quote))
    if not any(overrules(each, *mark) for each in corrections_in(run, finding.quote)):
        get_stream_writer()({event: finding.model_dump()})
    return finding.model_dump()


def explained(call: str, finding: Finding, run: CheckRun) -> Json:
    """The finding with the model's reason for it, or as it is if the model gives none."""

    def work() -> Json:
        fallacy = finding.kind == "fallacy"
        label = run.options.taxonomy.label(finding.label) if fallacy else TECHNIQUES[finding.label]
        prompt, charge = "explain" if fallacy else "explain_technique", label.definition
        answer = ask(run, prompt, None, charge=f"{finding.name}: {charge}", passage=finding.quote)
        return {"explanation": answer.text + "…" * answer.cut_off}

    reason = attempt(call, work)
    if "failure" in reason:
        what = "a fallacy" if finding.kind == "fallacy" else "a technique"
        run.warn(f"The model gave no reason for {what}, so its definition stands.")
        return finding.model_dump()
    return announce(finding.model_copy(update=reason), run, "explained")
