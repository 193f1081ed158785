"""The shape of the answer that a question asks for."""

import json
from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import BaseModel, Field


@dataclass(frozen=True)
class Choice:
    """One label: its `id` in results, the `answer` that the model is to give, and other names."""

    id: str
    answer: str
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True)
class Form:
    """A JSON object: the fields of `before`, a `label` out of `choices`, the fields of `after`.

    With choices, the label alone is a valid answer. Without, the object is `before`, and one of
    `fallback` is accepted in its place. A `free` form is only asked for in the prompt: the model
    isn't held to it, and its first answer stands.
    """

    choices: tuple[Choice, ...] = ()
    before: type[BaseModel] | None = None
    after: type[BaseModel] | None = None
    fallback: tuple[Choice, ...] = ()
    free: bool = False

    def schema(self) -> dict[str, Any]:
        """The JSON schema of the whole answer."""
        label = {"type": "string", "enum": [choice.answer for choice in self.choices]}
        return object_of(
            fields_of(self.before)
            | ({"label": label} if self.choices else {})
            | fields_of(self.after)
        )

    def outline(self) -> str:
        """The answer with placeholders for its values, to show in a prompt."""
        return _outline(self.schema())


def prose(description: str, limit: int) -> Any:
    """A text field. `limit` caps its characters in process, and never rejects a longer reply."""
    return Field(default=None, description=description, json_schema_extra={"maxLength": limit})


def object_of(fields: dict[str, Any]) -> dict[str, Any]:
    """The schema of an object with exactly these fields, as strict servers demand."""
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


@cache
def fields_of(model: type[BaseModel] | None) -> dict[str, Any]:
    """The schemas of a model's fields. Each is asked for, though a reply may omit optional ones."""
    if model is None:
        return {}
    schema = model.model_json_schema()
    return _strict(schema, schema.get("$defs", {}))["properties"]


def _strict(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    schema = {k: v for k, v in schema.items() if k not in ("title", "default", "$defs")}
    if "$ref" in schema:
        return _strict(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in schema:
        kinds = [kind for kind in schema.pop("anyOf") if kind.get("type") != "null"]
        return _strict(kinds[0] | schema, definitions)
    if "properties" in schema:
        return object_of({k: _strict(v, definitions) for k, v in schema["properties"].items()})
    if "items" in schema:
        schema["items"] = _strict(schema["items"], definitions)
    return schema


def _outline(schema: dict[str, Any]) -> str:
    if "properties" in schema:
        pairs = (f'"{name}": {_outline(field)}' for name, field in schema["properties"].items())
        return f"{{{', '.join(pairs)}}}"
    if "items" in schema:
        return f"[{_outline(schema['items'])}, ...]"
    if schema.get("type") == "boolean":
        return "<true or false>"
    if "description" not in schema and 0 < len(schema.get("enum", ())) <= 3:
        return " or ".join(json.dumps(value, ensure_ascii=False) for value in schema["enum"])
    hint = schema.get("description", "one from the list" if "enum" in schema else "value")
    return f'"<{hint}>"' if schema.get("type") == "string" else f"<{hint}>"
