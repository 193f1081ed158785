"""The stance task, and the steps of its single-voter schemes."""

import re
import tomllib
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel

from ...models.form import Choice, prose
from ...models.model import Answer, Model
from ...models.parsing.labels import read_label
from ...schemas.inputs import StanceInput
from ...schemas.options.base import StanceOptions
from ...schemas.options.schemes import DirectStanceOptions, FewShotStanceOptions
from ...schemas.results import StanceResult
from ...schemas.state.base import Json, State
from ..core.rounds import joined, verdict
from ..core.steps import Run, Step, Task, step

_WORDS = (
    Choice("for", "For", ("F", "pro", "support", "supports", "in favour", "in favor", "argues for",
                          "argument for")),
    Choice("against", "Against", ("A", "con", "oppose", "opposes", "argues against",
                                  "argument against", "is against")),
    Choice("no_argument", "No argument", ("N", "none", "neither", "neutral", "not an argument")),
)  # fmt: skip
_LETTERS = tuple(replace(choice, answer=choice.answer[0]) for choice in _WORDS)
_DEMONSTRATIONS = tomllib.loads(
    Path(__file__).with_name("demonstrations.toml").read_text(encoding="utf-8")
)


class Keyword(BaseModel):
    keyword: str | None = prose("the one word of the text that decided it", 40)


def choices_for(options: StanceOptions, prompt: str = "p1") -> tuple[Choice, ...]:
    choices = _LETTERS if prompt in ("p2", "p4") else _WORDS
    return choices if options.allow_no_argument else choices[:2]


STANCE = Task(name="stance", input=StanceInput, result=StanceResult, choices=choices_for)


def thesis_by(model: Model, state: State, run: Run[StanceOptions]) -> Answer:
    """A thesis in favour of the topic, written once for all the texts on that topic."""
    question = run.prompt("stance/write_thesis", state)
    answer = run.ask(run.continued(state, question), length=64, shared=True, model=model)
    if answer.cut_off and "\n" not in answer.text:
        return replace(answer, status="truncated")
    # A weak model gives the prompt's tags back.
    untagged = re.sub(r"</?(?:topic|thesis)(?:-\d+)?>", "", answer.text)
    lines = [line for line in untagged.splitlines() if re.search(r"\w", line)]
    if answer.status == "ok" and not lines:
        return replace(answer, status="unparsed")
    # A line that ends in a colon only announces the thesis.
    first = next((line for line in lines if not line.rstrip("* ").endswith(":")), untagged)
    return replace(answer, text=re.sub(r"^\W*thesis\W*:", "", first, flags=re.I).strip(' *"“”'))


def with_thesis(thesis: str) -> Json:
    return {"material": {"thesis": thesis}, "outcome": {"thesis": thesis}}


@step(when=lambda state, run: run.options.prompt == "p2" and not state["request"]["thesis"])
def write_thesis(state: State, run: Run[StanceOptions]) -> Json:
    answer = thesis_by(run.model, state, run)
    return with_thesis(answer.text) if answer.status == "ok" else joined([], answer)


def _classify_directly(state: State, run: Run[DirectStanceOptions]) -> Json:
    options = run.options
    update, answer = verdict(
        state,
        run,
        f"stance/{options.prompt}",
        choices=choices_for(options, options.prompt),
        after=Keyword if options.keyword else None,
    )
    if options.keyword and answer.status == "ok":
        word = (answer.fields.get("keyword") or "").strip(" .,;:!?\"'")
        found = re.search(rf"(?<!\w){re.escape(word)}(?!\w)", state["request"]["text"], re.I)
        if word and found:
            update["outcome"]["keyword"] = found.group()
        else:
            run.caveats.append("The model named no keyword that is in the text.")
    return update


def _classify_by_examples(state: State, run: Run[FewShotStanceOptions]) -> Json:
    own = run.options.demonstrations
    texts: Json = {**own} if own else _DEMONSTRATIONS["texts"]
    shown = [(texts[c.id], c) for c in choices_for(run.options) if c.id in texts]
    topic = None if own else _DEMONSTRATIONS["topic"]
    update, _ = verdict(state, run, "stance/few_shot", shown=shown, shown_topic=topic)
    update["outcome"]["examples"] = [
        {"text": text, "label": choice.id, "topic": topic} for text, choice in shown
    ]
    return update


classify_directly = Step("classify", _classify_directly)
classify_by_examples = Step("classify", _classify_by_examples)


@step()
def reason(state: State, run: Run[StanceOptions]) -> Json:
    messages = run.continued(state, run.prompt("stance/reason", state))
    answer = run.ask(messages, length=320)
    return joined(messages, answer) | {"material": {"cut_off": answer.cut_off}}


@step()
def read_result(state: State, run: Run[StanceOptions]) -> Json:
    """The last row's result. Where there is none to read, the model is asked for it."""
    table = state["conversation"][-1]["content"]
    rows = [
        line.strip().strip("|").split("|") for line in table.splitlines() if line.count("|") > 1
    ]
    last = rows[-1] if rows else [table]
    # The last row of a table that was cut off is not its conclusion.
    found = None if state["material"]["cut_off"] else read_label(last[-1], choices_for(run.options))
    if found is None:
        return verdict(state, run, "stance/conclude")[0]
    reasons = last[-2].strip() if len(last) > 1 else table
    explanation = reasons if run.options.explain else None
    return {"outcome": {"status": "ok", "label": found.id, "explanation": explanation}}
