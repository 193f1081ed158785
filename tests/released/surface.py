"""The public surface as JSON, and what one such description lacks of another."""

import asyncio
import dataclasses
import inspect
import os
import re
import sys
from importlib import import_module
from pathlib import Path
from typing import Literal, get_args, get_origin

import pytest
from langchain_core.language_models import BaseChatModel
from mcp import Client, StdioServerParameters
from pydantic import BaseModel

from rhetograph.graphs import as_tool, build, catalogue, get_tools

PACKAGES = (
    "batch",
    "evals",
    "evals.datasets",
    "graphs",
    "models",
    "retrieval",
    "schemas",
    "training",
)
# Keys under which a description says what callers must obey, so that a gain is a break.
FLOORS = {"minimum", "exclusiveMinimum", "minLength", "minItems"}
CEILINGS = {"maximum", "exclusiveMaximum", "maxLength", "maxItems"}
REQUIRED = "(required)"


def lost(was, now, where=""):
    """What `was` offers and `now` doesn't, a line each. A list is a set, which may grow."""
    if isinstance(was, dict) and isinstance(now, dict):
        for key, old in was.items():
            here = f"{where} > {key}" if where else key
            if key == REQUIRED:
                yield from (f"{where}: {x} is now required" for x in now[key] if x not in old)
            elif key in FLOORS | CEILINGS:
                if (now.get(key, old) - old) * (1 if key in FLOORS else -1) > 0:
                    yield f"{here}: was {old}, and is now {now[key]}"
            elif key not in now:
                yield f"{here}: gone"
            else:
                yield from lost(old, now[key], here)
    elif isinstance(was, list) and isinstance(now, list):
        yield from (f"{where}: {each} is gone" for each in was if each not in now)
    elif now != (pytest.approx(was, abs=1e-3) if isinstance(was, float) else was):
        yield f"{where}: was {was}, and is now {now}"


def _written(default):
    """As text, so that a default list may not grow. 0 and 0.0 are the same."""
    return repr(default).removesuffix(".0")


def _arguments(function):
    found = {REQUIRED: []}
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            found["*" if each.kind is each.VAR_POSITIONAL else "**"] = {}
            continue
        facts = found[each.name] = {}
        if each.kind is not each.POSITIONAL_ONLY:
            facts["keyword"] = True
        if each.kind is not each.KEYWORD_ONLY:
            facts["place"] = place
        if each.default is each.empty:
            found[REQUIRED].append(each.name)
        else:
            facts["default"] = _written(each.default)
    return found


def _fields(schema, root=None, *, given=True):
    """The fields of a JSON schema. Only those that are `given` by a caller can be required."""
    root = root or schema
    found = {REQUIRED: schema.get("required", [])} if given else {}
    for name, field in schema.get("properties", {}).items():
        facts = found[name] = {"default": _written(field["default"])} if "default" in field else {}
        for kind in _kinds(field, root):
            facts |= {key: kind[key] for key in sorted(kind.keys() & (FLOORS | CEILINGS))}
            if choices := kind.get("enum") or ("const" in kind and [kind["const"]]):
                facts["choices"] = [*facts.get("choices", ()), *choices]
            if "properties" in kind and not given:
                facts["fields"] = _fields(kind, root, given=False)
    return found


def _kinds(field, root):
    if "$ref" in field:
        field = root["$defs"][field["$ref"].rpartition("/")[2]]
    yield field
    for inner in [*field.get("anyOf", ()), field.get("items"), field.get("additionalProperties")]:
        if isinstance(inner, dict):
            yield from _kinds(inner, root)


def _class(kind, public):
    bases = [*public, BaseModel, RuntimeError, BaseChatModel]
    found = {"is a": [base.__name__ for base in bases if base in kind.__mro__[1:]]}
    ours = [each for each in reversed(kind.__mro__) if each.__module__.startswith("rhetograph.")]
    members = {name: member for each in ours for name, member in vars(each).items()}
    if dataclasses.is_dataclass(kind) or "__init__" in members:
        found["()"] = _arguments(kind)
    elif issubclass(kind, BaseModel):
        given = not kind.__name__.endswith(("Result", "Finding"))
        found["fields"] = _fields(kind.model_json_schema(), given=given)
    for name in members:
        shown = not name.startswith(("_", "model_")) or name in ("__iter__", "__len__")
        if shown and name not in getattr(kind, "__dataclass_fields__", ()):
            member = getattr(kind, name)
            found[name] = _arguments(member) if inspect.isroutine(member) else "attribute"
    return found


def python():
    modules = [import_module(f"rhetograph.{package}") for package in PACKAGES]
    public = {f"{m.__name__}.{name}": getattr(m, name) for m in modules for name in m.__all__}
    classes = [each for each in public.values() if inspect.isclass(each)]

    def describe(thing):
        if inspect.isclass(thing):
            return _class(thing, classes)
        if get_origin(thing) is Literal:
            return list(get_args(thing))
        return _arguments(thing) if callable(thing) else {}

    return {name: describe(thing) for name, thing in public.items()}


def graphs():
    found = {}
    for name, entry in catalogue.items():
        graph = build(name)
        attributes = ("name", "summary", "source", "calls", "departures")
        found[name] = {
            "entry": [each for each in attributes if isinstance(getattr(entry, each, 0), str)],
            "input": _fields(graph.get_input_jsonschema()),
            "options": _fields(graph.get_context_jsonschema()),
            "result": list(graph.get_output_jsonschema()["properties"]),
            # The diagrams of docs/schemes.md name them, and `interrupt_before` takes them.
            "nodes": [node for node in graph.get_graph().nodes if not node.startswith("__")],
        }
    return found


def tools():
    made = {tool.name: tool for tool in get_tools()}
    for name in catalogue:
        if "text" in build(name).get_input_jsonschema()["properties"]:
            made[f"as_tool({name})"] = as_tool(name)
    return {
        key: {"name": tool.name, "arguments": _fields(tool.get_input_jsonschema())}
        for key, tool in made.items()
    }


def mcp():
    command = StdioServerParameters(
        command=str(Path(sys.executable).with_name("rhetograph")),
        args=["mcp", "--model", "openai:local"],
        env=dict(os.environ),
    )

    async def listed():
        async with Client(command) as client:
            return (await client.list_tools()).tools

    return {
        tool.name: {
            "arguments": _fields(tool.input_schema),
            "result": list(tool.output_schema["properties"]),
        }
        for tool in asyncio.run(listed())
    }


def commands(cli, *words):
    """Every command with its arguments and flags, as `--help` gives them."""
    shown = cli(*words, "--help").out
    sections = dict(re.findall(r"^(\w+):\n((?:  .*\n?)+)", shown, re.M))
    facts = {REQUIRED: []}
    for section in ("Arguments", "Options"):
        for place, entry in enumerate(
            re.split(r"\n  (?=\S)", "\n" + sections.get(section, ""))[1:]
        ):
            head, entry = re.split(r"  |\n", entry)[0], " ".join(entry.split())
            flags = re.findall(r"(?:^| )(--?[\w-]+)", head)
            about = {"takes a value": head.split()[-1] not in flags} if flags else {}
            if "..." in head:
                about["several"] = True
            if default := re.search(r"\[default: ([^;\]]*)", entry):
                about["default"] = default[1]
            names = flags or [f"argument {place + 1}"]
            facts |= dict.fromkeys(names, about)
            facts[REQUIRED] += names[:1] * entry.endswith("required]")
    found = {" ".join(["rhetograph", *words]): facts}
    for name in re.findall(r"^  (\S+)", sections.get("Commands", ""), re.M):
        found |= commands(cli, *words, name)
    return found
