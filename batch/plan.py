"""A job checked and built, with what a run needs to know of it."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_json, to_jsonable_python

from ..classifiers.encoder import Weights, find_weights
from ..graphs import build
from ..graphs.core.binding import Binding
from ..graphs.core.building import sort_keywords
from ..graphs.core.registry import scheme_named
from ..models.loading import default_model, open_model
from ..models.prices import cost_of
from ..nodes.core.encoders import weights_in
from ..nodes.core.prompting import override_folders, overriding_files
from ..retrieval.corrections import Corrections
from ..retrieval.library.library import Library
from ..retrieval.sources.opening import open_sources
from ..retrieval.store.example_store import open_store
from ..schemas.claims import CLAIMS_WEIGHTS
from ..schemas.errors import InputError
from ..schemas.evidence import ONLINE_SOURCES
from ..schemas.options.encoder import RHETORIC_WEIGHTS
from ..schemas.results import Usage
from ..schemas.taxonomy import Taxonomy, load_taxonomy
from .jobs import BatchJob
from .journal import Record

# Options that can't change an answer, and so may change between sessions.
_INCIDENTAL = ("timeout",)


@dataclass(frozen=True)
class Plan:
    """A job that is ready to run."""

    job: BatchJob
    """The job with its model named and its taxonomy read, so that another machine can build it."""
    graph: Any
    input: type[BaseModel]
    result: type[BaseModel]
    settings: dict[str, Any]
    """All of the job that decides its results, as JSON."""
    blank: Record
    """The result of a row that failed."""
    models: list[str]
    at_default: frozenset[str]
    """The options that the job leaves out, or gives their default."""
    weights: Weights | None
    on_model: BatchJob | None = None
    """For a check that left its engine open and got the encoder: the job on the model engine."""

    @property
    def in_process(self) -> bool:
        """Whether a model's weights are loaded where the rows run."""
        return self.weights is not None or self.job.graph == "verify" or self.embeds_model

    @property
    def embeds_model(self) -> bool:
        """Whether a language model is among those."""
        return any(name.startswith("hf:") for name in self.models)

    @property
    def unpriced(self) -> list[str]:
        """The models whose price isn't known."""
        return [name for name in self.models if cost_of(name, Usage(input_tokens=1)) is None]


def make_plan(job: BatchJob) -> Plan:
    """Raises `InputError` for an unknown graph, model, store or option. Asks no model."""
    scheme = scheme_named(job.graph)
    if "text" not in scheme.task.input.model_fields:
        raise InputError(f"{job.graph} doesn't take a text, so it can't be run over rows.")
    given = dict(job.options)
    if isinstance(given.get("taxonomy"), str | Path):
        given["taxonomy"] = load_taxonomy(given["taxonomy"])
    job = replace(job, options=given)
    graph = build(job.graph, model=job.model, example_store=job.example_store, **given)
    # An outside scheme may wire a plain LangGraph, which doesn't know what it was built with.
    binding = Binding(
        scheme,
        *sort_keywords(scheme, given | {"model": job.model, "example_store": job.example_store}),
    )
    resources, chosen = binding.resources, binding.resolved(binding.defaults)
    options, weights = dict(chosen), weights_in(chosen, resources)
    on_model = None
    # An outside scheme may mean something else by that option.
    engine = options.pop("engine", None) if job.graph in ("check", "claims", "verify") else None
    if engine == "encoder":
        shipped = {"check": RHETORIC_WEIGHTS, "claims": CLAIMS_WEIGHTS}.get(job.graph)
        weights = find_weights(shipped) if shipped else None
        # The model is named below for the other machines, and that mustn't change the engine.
        job = replace(job, options=given | {"engine": engine})
        if given.get("engine", "auto") == "auto" and job.graph == "check":
            on_model = replace(job, options=given | {"engine": "model"})
        unused = {"store", *([] if options.get("model_reasons") else ["model"])}
        options = {name: value for name, value in options.items() if name not in unused}
    at_default = frozenset(
        name
        for name, field in scheme.options.model_fields.items()
        if name not in chosen.model_fields_set & options.keys() - {"model"}
        or options[name] == field.get_default(call_default_factory=True, validated_data=options)
    )
    if weights:
        # The name alone would let a run go on with weights that were trained anew.
        options["weights"] = f"{weights.name} ({weights.id[:8]})"
    if options.get("evidence"):
        # So would the name of a library whose documents have changed.
        options["evidence"] = [_evidence(name) for name in options["evidence"]]
    if name := options.get("corrections"):
        made = to_json(Corrections(name).all())
        options["corrections"] = f"{name} ({_hash(made)})"
    if resources.sources:
        options["sources"] = [source.name for source in open_sources((), resources.sources)]
    models: list[str] = []
    if "model" in options:
        del options["model"]
        job = replace(job, model=job.model or default_model())
        models = [open_model(each).name for each in options.pop("models", ()) or [job.model]]
    model = ", ".join(models) or None
    store = None
    if "store" in options:
        store = _store(options.pop("store") or job.example_store)
    settings: dict[str, Any] = {"graph": job.graph, "model": model, "store": store}
    settings["options"] = {k: _setting(v) for k, v in options.items() if k not in _INCIDENTAL}
    if files := overriding_files(override_folders(resources.prompts)):
        settings["options"]["prompt_files"] = {name: _hash(p.read_bytes()) for name, p in files}
    blank = dict.fromkeys(scheme.task.result.model_fields) | {
        "status": "error",
        "label": None,
        "scheme": job.graph,
        "model": model,
        "warnings": [],
    }
    task = scheme.task
    return Plan(
        job, graph, task.input, task.result, settings, blank, models, at_default, weights, on_model
    )


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:8]


def _evidence(name: str) -> str:
    return name if name in ONLINE_SOURCES else f"{name} ({Library(name).revision[:8]})"


def _store(given: Any) -> str:
    store = open_store(given)
    return f"{store.name} ({store.revision[:8]})"


def _setting(value: Any) -> Any:
    if isinstance(value, Taxonomy):
        return f"{value.name} ({_hash(to_json(value))})"
    return to_jsonable_python(value, fallback=lambda model: open_model(model).name)
