"""The fields of a state class, and checking a state that someone may have edited."""

from collections.abc import Mapping
from functools import cache
from typing import Any, get_type_hints

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from ...schemas.errors import invalid
from ...schemas.state.base import Json

# They grow long, and their reducers have checked them.
_TAKEN_AS_THEY_ARE = ("rounds", "warnings", "messages")


@cache
def fields_of(state: type) -> Json:
    """The annotations of a state class, with their reducers."""
    return get_type_hints(state, include_extras=True)


def checked(state: Mapping[str, Any], schema: type, inputs: type[BaseModel] | None) -> Json:
    """`state` with every field of `schema`, None if unset. A bad value raises `InputError`."""
    given = {key: value for key, value in state.items() if value is not None}
    try:
        if inputs:
            given |= inputs.model_validate(given).model_dump(mode="json")
        valid = _adapter(schema).validate_python({k: v for k, v in given.items() if v is not None})
    except ValidationError as error:
        raise invalid("state", error) from None
    return dict.fromkeys(fields_of(schema)) | given | valid


@cache
def _adapter(state: type) -> TypeAdapter[Json]:
    fields = {k: v for k, v in fields_of(state).items() if k not in _TAKEN_AS_THEY_ARE}
    partial: Any = TypedDict("Fields", fields, total=False)  # pyright: ignore
    partial.__pydantic_config__ = ConfigDict(arbitrary_types_allowed=True)
    return TypeAdapter(partial)
