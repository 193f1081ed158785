"""What all the schemes for one job share."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from ...models.form import Choice
from ...schemas.options.base import ClassifyOptions, Options
from ...schemas.state.base import Json, LabelState


@dataclass(frozen=True, kw_only=True)
class Task:
    """A job, such as naming a fallacy. Its system message is the prompt `<name>/system`."""

    name: str
    input: type[BaseModel]
    result: type[BaseModel]
    # The base state and options, which a scheme may extend.
    state: type = LabelState
    options: type[Options] = ClassifyOptions
    # Each of these takes the options of the call.
    choices: Callable[[Any], tuple[Choice, ...]] = lambda _: ()
    variables: Callable[[Any], Json] = lambda _: {}
    warnings: Callable[[Any], list[str]] = lambda _: []
    # From a state and its edited fields, the inputs that a step has made of those.
    made_of: Callable[[Json, Collection[str]], list[str]] = lambda _, __: []
