"""The files that follow from the catalogue and the runs. `make docs` rewrites them."""

import json
from collections.abc import Mapping
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from rhetograph.graphs.core.description import describe, diagram
from rhetograph.graphs.core.registry import catalogue
from rhetograph.graphs.core.scheme import Scheme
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
