"""The step that picks a scheme by Pan et al.'s Table 4."""

from typing import Literal

from ...models.sizes import is_small
from ...schemas.options.schemes import GuidedOptions
from ...schemas.state.base import Json
from ...schemas.state.tasks import FallacyState
from ..core.run import Run
from ..core.steps import step
from .task import FALLACY

# The best scheme in Table 4, by whether the genre is open-domain and the model is small.
_BEST = {
    (True, False): "fallacy_generated_definitions",
    (True, True): "fallacy_warm_up",
    (False, False): "fallacy_definitions",
    (False, True): "fallacy_cot",
}


class GuidedState(FallacyState):
    routed_to: Literal[
        "fallacy_generated_definitions", "fallacy_warm_up", "fallacy_definitions", "fallacy_cot"
    ]


@step(FALLACY)
def route(state: GuidedState, run: Run[GuidedOptions]) -> Json:
    size = run.options.model_size
    small = is_small(run.model.name) if size == "auto" else size == "small"
    return {"routed_to": _BEST[run.options.genre not in ("debate", "news"), small]}
