"""The steps of `stance_cot`: reason in a table, and read its last result."""

from ...models.parsing.labels import read_label
from ...schemas.options.base import StanceOptions
from ...schemas.state.base import Json, Turn
from ...schemas.state.tasks import StanceState
from ..core.conversation import ask_label, failure
from ..core.run import Run
from ..core.steps import step
from .task import STANCE, choices_for

_REASONING = ("stance/reason", "reasoning")


class CotState(StanceState):
    # A Markdown table, and whether the token limit cut it off.
    reasoning: str
    cut_off: bool


@step(STANCE)
def reason(state: CotState, run: Run[StanceOptions]) -> Json:
    answer = run.ask(run.question("stance/reason", state), length=320)
    return failure(answer) or {"reasoning": answer.text, "cut_off": answer.cut_off}


@step(STANCE, needs=("reasoning",))
def read_result(state: CotState, run: Run[StanceOptions]) -> Json:
    """The last row's result. Where there is none to read, the model is asked for it."""
    table = state["reasoning"]
    rows = [
        line.strip().strip("|").split("|") for line in table.splitlines() if line.count("|") > 1
    ]
    last = rows[-1] if rows else [table]
    # The last row of a table that was cut off is not its conclusion.
    found = None if state["cut_off"] else read_label(last[-1], choices_for(run.options))
    if found is None:
        return ask_label(state, run, "stance/conclude", after=[_REASONING])
    reasons = last[-2].strip() if len(last) > 1 else table
    return {
        "status": "ok",
        "label": found.id,
        "explanation": reasons if run.options.explain else None,
        "reply_label": found.id,
        "turns": [Turn(prompt="stance/reason", answer="reasoning")],
    }
