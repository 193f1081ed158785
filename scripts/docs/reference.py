"""The files that follow from the catalogue and the runs. `make docs` rewrites them."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from typer.main import get_command

from rhetograph.graphs import build
from rhetograph.graphs.core.description import describe, diagram
from rhetograph.graphs.core.registry import catalogue
from rhetograph.graphs.core.scheme import Scheme
from rhetograph.interfaces.cli import app
from rhetograph.nodes.core.fields import fields_of
from rhetograph.schemas.options.base import ClassifyOptions
from rhetograph.schemas.state.base import Json

from .benchmark_page import Results

# Studio and Agent Chat UI, hosted or on this machine. The server's own default is every origin.
_ORIGINS = ["https://smith.langchain.com", "https://agentchat.vercel.app", "http://localhost:3000"]

# What plug-ins add to the catalogue belongs to one machine, and stays out of these files.
_OURS: Mapping[str, Scheme] = getattr(catalogue, "built_in", catalogue)


def generated(root: Path) -> dict[str, str]:
    """The text of each generated file, by its path in the repository at `root`."""
    return {
        "langgraph.json": _server_config(),
        "docs/schemes.md": _schemes_page(),
        "docs/state.md": _state_page(),
        "docs/commands.md": _page("commands", commands=_commands(get_command(app), "")),
        "docs/benchmarks.md": _page("benchmarks", results=Results(root / "docs" / "results")),
    }


def _server_config() -> str:
    graphs = {
        name: {"path": f"rhetograph.graphs.served:{name}", "description": scheme.summary}
        for name, scheme in _OURS.items()
    }
    cors = {"allow_origins": _ORIGINS, "allow_methods": ["*"], "allow_headers": ["*"]}
    config = {"dependencies": ["."], "graphs": graphs, "env": ".env", "http": {"cors": cors}}
    return json.dumps(config, indent=2) + "\n"


def _schemes_page() -> str:
    schemes: list[Json] = [
        describe(scheme) | {"diagram": diagram(scheme)} for scheme in _OURS.values()
    ]
    shared = [o for o in schemes[0]["options"] if o["name"] in ClassifyOptions.model_fields]
    return _page("schemes", schemes=schemes, shared=shared)


def _state_page() -> str:
    tasks: dict[str, dict[str, list[str]]] = {}
    for name, scheme in _OURS.items():
        fields = list(fields_of(build(name).builder.state_schema))
        tasks.setdefault(scheme.task.name, {})[name] = fields
    shown: list[Json] = []
    for task, graphs in tasks.items():
        first = next(iter(graphs.values()))
        common = [field for field in first if all(field in each for each in graphs.values())]
        own = {name: _code(x for x in each if x not in common) for name, each in graphs.items()}
        shown.append(
            {"name": task, "common": _code(common), "own": {k: v for k, v in own.items() if v}}
        )
    return _page("state", tasks=shown)


def _commands(command: Any, path: str) -> Iterator[tuple[str, str, str]]:
    for name, inner in getattr(command, "commands", {}).items():
        yield from _commands(inner, f"{path} {name}".strip())
    if not hasattr(command, "commands"):
        flags = [each.opts[0] for each in command.params if each.opts[0].startswith("-")]
        given = [x.metavar or x.name.upper() for x in command.params if x.opts[0] not in flags]
        summary = " ".join(command.help.partition("\n\n")[0].split())
        yield " ".join([path, *given]).replace("|", "\\|"), summary, _code(flags)


def _code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _page(name: str, **known: object) -> str:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    return templates.get_template(f"{name}.md.jinja").render(known).rstrip() + "\n"


if __name__ == "__main__":
    for path, text in generated(Path()).items():
        Path(path).write_text(text, encoding="utf-8")
