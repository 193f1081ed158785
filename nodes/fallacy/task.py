"""The fallacy task."""

import tomllib
from functools import lru_cache
from pathlib import Path

from ...models.fence import marked
from ...models.form import Choice
from ...schemas.inputs import FallacyInput
from ...schemas.options.base import FallacyOptions
from ...schemas.results import FallacyResult
from ...schemas.state.base import Json
from ...schemas.state.tasks import FallacyState
from ...schemas.taxonomy import Taxonomy
from ..core.conversation import certainty_step
from ..core.task import Task
from ..retrieval.learned import numbered

_GENRES = tomllib.loads(Path(__file__).with_name("genres.toml").read_text(encoding="utf-8"))


@lru_cache(maxsize=64)
def choices_of(taxonomy: Taxonomy) -> tuple[Choice, ...]:
    return tuple(Choice(label.id, label.name, label.aliases) for label in taxonomy.labels)


def _warnings(options: FallacyOptions) -> list[str]:
    if options.taxonomy.allows_no_fallacy:
        return []
    return [
        f"The {options.taxonomy.name} taxonomy has no no_fallacy label, so a fallacy must be "
        "picked even for a sound text."
    ]


def _variables(options: FallacyOptions) -> Json:
    genre = _GENRES[options.genre]
    return {"taxonomy": options.taxonomy, "genre": genre, "numbered": numbered, "marked": marked}


FALLACY = Task(
    name="fallacy",
    input=FallacyInput,
    result=FallacyResult,
    state=FallacyState,
    options=FallacyOptions,
    choices=lambda options: choices_of(options.taxonomy),
    variables=_variables,
    warnings=_warnings,
)

query_certainty = certainty_step(FALLACY)
