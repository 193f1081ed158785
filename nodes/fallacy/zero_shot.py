"""The fallacy task, and the steps of its zero-shot schemes (Pan et al.)."""

import tomllib
from functools import lru_cache
from pathlib import Path

from ...models.form import Choice
from ...models.sizes import is_small
from ...schemas.inputs import FallacyInput
from ...schemas.options.base import FallacyOptions
from ...schemas.options.schemes import GuidedOptions
from ...schemas.results import FallacyResult
from ...schemas.state.base import Json, State
from ...schemas.taxonomy import Taxonomy
from ..core.rounds import discuss, joined
from ..core.steps import Run, Step, Task, step

_GENRES = tomllib.loads(Path(__file__).with_name("genres.toml").read_text(encoding="utf-8"))
_TOKENS_A_DEFINITION = 40

# The best scheme in Table 4, by whether the genre is open-domain and the model is small.
_BEST = {
    (True, False): "fallacy_generated_definitions",
    (True, True): "fallacy_warm_up",
    (False, False): "fallacy_definitions",
    (False, True): "fallacy_cot",
}


@lru_cache(maxsize=64)
def choices_of(taxonomy: Taxonomy) -> tuple[Choice, ...]:
    return tuple(Choice(label.id, label.name, label.aliases) for label in taxonomy.labels)


def _caveats(options: FallacyOptions) -> list[str]:
    if options.taxonomy.allows_no_fallacy:
        return []
    return [
        f"The {options.taxonomy.name} taxonomy has no no_fallacy label, so a fallacy must be "
        "picked even for a sound text."
    ]


FALLACY = Task(
    name="fallacy",
    input=FallacyInput,
    result=FallacyResult,
    choices=lambda options: choices_of(options.taxonomy),
    variables=lambda options: {"taxonomy": options.taxonomy, "genre": _GENRES[options.genre]},
    caveats=_caveats,
)

warm_up = discuss("warm_up", "fallacy/warm_up", length=80)
extract_premises = discuss("extract_premises", "fallacy/extract_premises", length=140)
reason = discuss("reason", "fallacy/reason", length=220)


def analyze(prompt: str) -> Step:
    return discuss("analyze", prompt, length=128)


@step()
def define(state: State, run: Run[FallacyOptions]) -> Json:
    """Asked without the genre's system message, so that one answer serves a model and taxonomy."""
    question = run.prompt("fallacy/define", state)
    length = _TOKENS_A_DEFINITION * len(run.options.taxonomy.labels)
    answer = run.ask([{"role": "user", "content": question}], length=length, shared=True)
    return joined(run.continued(state, question), answer)


@step()
def route(_: State, run: Run[GuidedOptions]) -> Json:
    size = run.options.model_size
    small = is_small(run.model.name) if size == "auto" else size == "small"
    return {"outcome": {"routed_to": _BEST[run.options.genre not in ("debate", "news"), small]}}
