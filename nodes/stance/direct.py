"""The steps of `stance_direct`."""

import re
from dataclasses import replace

from pydantic import BaseModel

from ...models.form import prose
from ...models.model import Answer, Model
from ...schemas.inputs import MAX_TOPIC_CHARACTERS
from ...schemas.options.base import StanceOptions
from ...schemas.options.schemes import DirectStanceOptions
from ...schemas.state.base import Json
from ...schemas.state.tasks import StanceState
from ..core.conversation import ask_form, failure, label_form
from ..core.run import Run
from ..core.steps import step
from .task import STANCE, choices_for


class DirectState(StanceState):
    keyword: str | None


class Keyword(BaseModel):
    keyword: str | None = prose("the one word of the text that decided it", 40)


def thesis_by(model: Model, state: StanceState, run: Run[StanceOptions]) -> Answer:
    """A thesis in favour of the topic, written once for all the texts on that topic."""
    question = run.question("stance/write_thesis", state)
    answer = run.ask(question, length=64, shared=True, model=model)
    if answer.cut_off and "\n" not in answer.text:
        return replace(answer, status="truncated")
    # A weak model gives the prompt's tags back.
    untagged = re.sub(r"</?(?:topic|thesis)(?:-\d+)?>", "", answer.text)
    lines = [line for line in untagged.splitlines() if re.search(r"\w", line)]
    if answer.status == "ok" and not lines:
        return replace(answer, status="unparsed")
    # A line that ends in a colon only announces the thesis.
    first = next((line for line in lines if not line.rstrip("* ").endswith(":")), untagged)
    thesis = re.sub(r"^\W*thesis\W*:", "", first, flags=re.I).strip(' *"“”')
    if answer.status == "ok" and not 0 < len(thesis) <= MAX_TOPIC_CHARACTERS:
        return replace(answer, status="unparsed")
    return replace(answer, text=thesis)


@step(
    STANCE, enabled=lambda run: run.options.prompt == "p2", when=lambda state: not state["thesis"]
)
def write_thesis(state: StanceState, run: Run[DirectStanceOptions]) -> Json:
    answer = thesis_by(run.model, state, run)
    return failure(answer) or {"thesis": answer.text}


@step(STANCE)
def classify(state: DirectState, run: Run[DirectStanceOptions]) -> Json:
    options = run.options
    if options.prompt == "p2" and not state["thesis"]:
        raise run.lacks("thesis")
    choices = choices_for(options, options.prompt)
    form = label_form(run, choices, after=Keyword if options.keyword else None)
    update, answer = ask_form(state, run, f"stance/{options.prompt}", form)
    if options.keyword and answer.status == "ok":
        word = (answer.fields.get("keyword") or "").strip(" .,;:!?\"'")
        found = re.search(rf"(?<!\w){re.escape(word)}(?!\w)", state["text"], re.I)
        if word and found:
            update["keyword"] = found.group()
        else:
            run.warn("The model named no keyword that is in the text.")
    return update
