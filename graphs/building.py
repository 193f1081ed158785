"""`build`: a graph of the catalogue, ready to call, and typed by its name."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from langchain_core.language_models import BaseChatModel
from langgraph.checkpoint.base import BaseCheckpointSaver

from ..schemas import outputs
from .core.building import build_scheme
from .core.graph import Graph
from .core.registry import scheme_named
from .core.scheme import Scheme

if TYPE_CHECKING:
    from ..retrieval import ExampleStore

Model = str | BaseChatModel | None

FallacyName = Literal[
    "fallacy_zero_shot",
    "fallacy_definitions",
    "fallacy_logical_forms",
    "fallacy_generated_definitions",
    "fallacy_analysis",
    "fallacy_warm_up",
    "fallacy_premises",
    "fallacy_cot",
    "fallacy_few_shot",
    "fallacy_learned_definitions",
    "fallacy_patterns",
    "fallacy_pattern_match",
    "fallacy_multistep",
    "fallacy_guidelines",
    "fallacy_dynamic",
    "fallacy_dynamic_patterns",
    "fallacy_templates",
    "fallacy_store",
    "fallacy_fused",
    "fallacy_encoder",
]
StanceName = Literal[
    "stance_direct",
    "stance_cot",
    "stance_few_shot",
    "stance_vote",
    "stance_dynamic",
    "stance_encoder",
]
PersuasionName = Literal["persuasion_multitask", "persuasion_per_strategy"]
DisinformationName = Literal[
    "disinformation_encoder",
    "disinformation_direct",
    "disinformation_rar",
    "disinformation_cove",
    "disinformation_pcot",
    "disinformation_pcot_single_step",
]


@overload
def build(
    name: FallacyName, *, model: Model = None, **options: Any
) -> Graph[outputs.FallacyOutput]: ...
@overload
def build(
    name: Literal["fallacy_guided"], *, model: Model = None, **options: Any
) -> Graph[outputs.GuidedOutput]: ...
@overload
def build(
    name: StanceName, *, model: Model = None, **options: Any
) -> Graph[outputs.StanceOutput]: ...
@overload
def build(
    name: PersuasionName, *, model: Model = None, **options: Any
) -> Graph[outputs.PersuasionOutput]: ...
@overload
def build(
    name: Literal["persuasion_spans"], *, model: Model = None, **options: Any
) -> Graph[outputs.SpansOutput]: ...
@overload
def build(
    name: DisinformationName, *, model: Model = None, **options: Any
) -> Graph[outputs.DisinformationOutput]: ...
@overload
def build(
    name: Literal["persuasion_encoder"], *, model: Model = None, **options: Any
) -> Graph[outputs.PersuasionEncoderOutput]: ...
@overload
def build(
    name: Literal["classify"], *, model: Model = None, **options: Any
) -> Graph[outputs.ClassifyOutput]: ...
@overload
def build(
    name: Literal["claims"], *, model: Model = None, **options: Any
) -> Graph[outputs.ClaimsOutput]: ...
@overload
def build(
    name: Literal["verify"], *, model: Model = None, **options: Any
) -> Graph[outputs.VerifyOutput]: ...
@overload
def build(
    name: Literal["check"], *, model: Model = None, **options: Any
) -> Graph[outputs.CheckOutput]: ...
@overload
def build(
    name: Literal["learn_patterns"], *, model: Model = None, **options: Any
) -> Graph[outputs.LearnOutput]: ...
@overload
def build(
    name: Literal["assistant"], *, model: Model = None, **options: Any
) -> Graph[outputs.AssistantOutput]: ...
@overload
def build(name: str | Scheme, *, model: Model = None, **options: Any) -> Graph[Any]: ...
def build(
    name: str | Scheme,
    *,
    model: Model = None,
    example_store: "ExampleStore | str | Path | None" = None,
    checkpointer: BaseCheckpointSaver[Any] | bool | None = None,
    **options: Any,
) -> Graph[Any]:
    """The compiled graph `name`, on which `invoke`, `ainvoke`, `batch` and `stream` all work.

    `model` and `options` are its defaults, which `context={...}` overrides key by key for one
    call. A graph that asks no model ignores `model`, and one that uses no store ignores
    `example_store`. Here, and not in a context, `taxonomy` may be a TOML file, `weights` a folder,
    `prompts` a folder of prompt files that replace ours, `store` a LangGraph store, and for the
    assistant `middleware` a list of LangChain's. `sources` adds LangChain retrievers to the
    `evidence`.

    Raises `InputError` for an unknown graph, model or option, and suggests the nearest.
    """
    scheme = name if isinstance(name, Scheme) else scheme_named(name)
    return build_scheme(
        scheme, model=model, example_store=example_store, checkpointer=checkpointer, **options
    )
