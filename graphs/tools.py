"""Graphs as LangChain tools."""

import asyncio
import re
from collections.abc import Generator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from langchain_core.language_models import BaseChatModel
from pydantic import BaseModel, create_model
from pydantic.json_schema import SkipJsonSchema

from ..models.loading import name_of
from ..models.sizes import is_small_embedded
from ..nodes.assistant.summaries import summarize
from ..nodes.check.engine import uses_encoder
from ..schemas.errors import InputError, invalid, unknown
from ..schemas.inputs import TextInput
from ..schemas.state.base import Json
from .building import build
from .core.building import is_folder
from .core.registry import scheme_named
from .core.scheme import Scheme

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

    from ..retrieval import ExampleStore


@dataclass(frozen=True)
class ToolSpec:
    """What a tool is for, and the graph that does it unless another is named."""

    task: str
    graph: str
    description: str
    # For a call that names no model.
    encoder_graph: str
    # For a small embedded model, where dev rows chose another: see docs/benchmarks.md.
    small_graph: str | None = None


TOOLS = {
    "check_text": ToolSpec(
        "check",
        "check",
        "Check a whole post, article or web page: where its fallacies and persuasion techniques "
        "are, each with its quote, and whether its rhetoric resembles disinformation. Use it when "
        "asked whether to trust a text, for a text of several arguments, and for any link. Give "
        "either `text`, word for word, or `url`. It judges reasoning and checks no facts.",
        "check",
    ),
    "classify_fallacy": ToolSpec(
        "fallacy",
        "fallacy_fused",
        "Name the one logical fallacy in a single short argument, or say that it has none. Use it "
        "when asked whether, or why, an argument of a few sentences is flawed. Give the text word "
        "for word.",
        "fallacy_encoder",
    ),
    "classify_stance": ToolSpec(
        "stance",
        "stance_vote",
        "Tell whether a text argues for a topic, against it, or neither. Use it when asked which "
        "side a text takes. Give the text word for word, and a `topic` or a `thesis`.",
        "stance_encoder",
        small_graph="stance_direct",
    ),
    "detect_persuasion": ToolSpec(
        "persuasion",
        "persuasion_multitask",
        "Tell which of six persuasion strategies a text uses, such as attacks on reputation or "
        "manipulative wording, with a reason for each. Use it when asked how a text tries to sway "
        "or manipulate its reader. Give the text word for word.",
        "persuasion_encoder",
    ),
    "detect_disinformation": ToolSpec(
        "disinformation",
        "disinformation_pcot",
        "Tell whether a text's rhetoric resembles disinformation. Use it when asked for just that "
        "verdict on a post or a news item. It checks no facts, so a text that isn't flagged may "
        "still be false. Give the text word for word.",
        "disinformation_encoder",
        small_graph="disinformation_direct",
    ),
}
# Only where there is evidence to search.
VERIFY_CLAIM = ToolSpec(
    "verify",
    "verify",
    "Check one claim of fact against the evidence that you were given. It answers supported, "
    "refuted, disputed or unverified, with the sources' own words. Use it when asked whether "
    "something is true. Give one statement that can be read alone, with names for pronouns. "
    "Unverified doesn't mean false.",
    "verify",
)
_PATH = re.compile(
    r"""(?i)["']?(?:(?:file:|[a-z]:|~|\.\.?)?[/\\][^\s/\\][^\n]{0,300}(?:\.\w{1,5}|[/\\]\S+)"""
    r"""|(?!https?:)\S{1,300}\.(?:txt|md|html?|pdf|docx?|srt|vtt|json|csv|rtf))["']?"""
)
_NO_FACTS = "It judges reasoning and checks no facts."
_WITH_FACTS = "It also checks the text's claims against the evidence that you were given."


def _specs(named: Json) -> dict[str, ToolSpec]:
    if not (named.get("evidence") or named.get("sources")):
        return TOOLS
    told = TOOLS["check_text"].description.replace(_NO_FACTS, _WITH_FACTS)
    checking = replace(TOOLS["check_text"], description=told)
    return TOOLS | {"check_text": checking, "verify_claim": VERIFY_CLAIM}


def get_tools(
    *,
    model: str | BaseChatModel | None = None,
    example_store: "ExampleStore | str | Path | None" = None,
    use: Mapping[str, str] | None = None,
    **options: Any,
) -> "list[BaseTool]":
    """The five tools: `check_text`, `classify_fallacy`, `classify_stance`, `detect_persuasion`
    and `detect_disinformation`. Each behaves as `as_tool` describes. With `evidence` or `sources`,
    `verify_claim` joins them, and `check_text` checks claims too.

    They choose their `engine` as `check` does: the shipped encoders, unless a model, store or
    taxonomy is named. On a small `hf:` model, some run a simpler graph, which did at least as well
    there.
    `use` gives a tool another graph of its task, as in `{"classify_fallacy": "fallacy_cot"}`.
    Each of `options` goes to every graph that has it, and one that none has is an `InputError`.
    """
    schemes = schemes_of_tools(use, {"model": model, "example_store": example_store} | options)
    specs, sources = _specs(options), options.pop("sources", None)
    # As a folder it goes to every graph, and otherwise it is the option of `stance_vote`.
    prompts = options.pop("prompts") if is_folder(options.get("prompts"), "prompts") else None
    options = {key: value for key, value in options.items() if (key, value) != ("prompts", None)}
    known = {name for scheme in schemes.values() for name in scheme.options.model_fields}
    for name in options.keys() - known:
        raise unknown("option", name, known)
    return [
        as_tool(
            scheme.name,
            name=name,
            description=specs[name].description,
            model=model,
            example_store=example_store,
            **{key: value for key, value in options.items() if key in scheme.options.model_fields}
            | ({"prompts": prompts} if prompts else {})
            | ({"sources": sources} if "evidence" in scheme.options.model_fields else {}),
        )
        for name, scheme in schemes.items()
    ]


def schemes_of_tools(use: Mapping[str, str] | None, named: Json) -> dict[str, Scheme]:
    """The scheme behind each of the tools, under these keywords of `get_tools`."""
    use, specs = use or {}, _specs(named)
    for name in use.keys() - specs.keys():
        raise unknown("tool", name, specs)
    small = is_small_embedded(name_of(named.get("model")))
    usual = {name: (small and tool.small_graph) or tool.graph for name, tool in specs.items()}
    if uses_encoder(named):
        encoders = {name: tool.encoder_graph for name, tool in specs.items()}
        # An option that only a prompted graph has keeps that graph.
        given = {key for key, value in named.items() if value is not None}
        wanted = given - {key for x in encoders.values() for key in _option_names(x)}
        usual = {n: x if wanted & _option_names(x) else encoders[n] for n, x in usual.items()}
    schemes = {name: scheme_named(graph) for name, graph in {**usual, **use}.items()}
    for name, scheme in schemes.items():
        if scheme.task.name != specs[name].task:
            raise InputError(
                f"{name} needs a {specs[name].task} graph, such as {specs[name].graph}, and "
                f"{scheme.name} isn't one."
            )
    return schemes


def _option_names(graph: str) -> set[str]:
    return set(scheme_named(graph).options.model_fields)


def as_tool(
    graph: str, *, name: str | None = None, description: str | None = None, **options: Any
) -> "BaseTool":
    """The graph of this name as a tool. `options` are those of `build`, and no call can set them.

    A call returns a short text, with the graph's full result as its artifact. Bad arguments come
    back as an error message for the agent. A broken model or store raises.
    """
    from langchain_core.tools import StructuredTool

    scheme = scheme_named(graph)
    task = scheme.task.name
    # An agent may call it many times in one step, so it keeps no checkpoints in the agent's.
    runnable = build(graph, checkpointer=False, **options)
    chats = task == "assistant"
    taxonomy = runnable.binding.taxonomy if task == "fallacy" else None

    def request(text: str | None, others: Json) -> Json:
        given = others if text is None else {"text": text} | others
        return {"messages": [("user", text)]} if chats else _with_link(task, given)

    def outcome(given: Json, result: Json) -> tuple[str, Json]:
        if chats:
            return result["messages"][-1].text, result
        return summarize(task, given, result, taxonomy), result

    def call(text: str | None = None, **others: Any) -> tuple[str, Json]:
        with _correctable():
            given = request(text, others)
            return outcome(given, runnable.invoke(given))

    async def acall(text: str | None = None, **others: Any) -> tuple[str, Json]:
        with _correctable():
            given = request(text, others)
            return await asyncio.to_thread(outcome, given, await runnable.ainvoke(given))

    specs = (*_specs(options).values(), VERIFY_CLAIM)
    usual = next((tool.description for tool in specs if tool.task == task), None)
    return StructuredTool(
        name=name or graph,
        description=description or (f"{usual} Method: " if usual else "") + scheme.summary,
        args_schema=_without_extras(TextInput if chats else scheme.task.input),
        func=call,
        coroutine=acall,
        response_format="content_and_artifact",
        handle_tool_error=True,
        handle_validation_error=lambda error: str(invalid("arguments", error)),  # pyright: ignore[reportArgumentType]
    )


def _without_extras(arguments: type[BaseModel]) -> type[BaseModel]:
    """An agent should hear that it misnamed an argument, rather than have it dropped."""
    # Only a file's reader knows the times of cues.
    unseen: Any = {"cue_times": (SkipJsonSchema[None], None)}
    fields = unseen if "cue_times" in arguments.model_fields else {}
    return create_model(
        arguments.__name__, __base__=arguments, __cls_kwargs__={"extra": "forbid"}, **fields
    )


def _with_link(task: str, given: Json) -> Json:
    """A verdict on the letters of a link would pass for a verdict on its page."""
    from ..readers.documents.web import is_url

    if _PATH.fullmatch((given.get("text") or "").strip()):
        raise InputError("The text is only a file's path, and a path isn't read. Give its text.")
    if not is_url(given.get("text") or ""):
        return given
    if task != "check":
        raise InputError("The text is only a link. Give the page's text, or use check_text.")
    return given | {"text": None, "url": given["text"].strip()}


@contextmanager
def _correctable() -> Generator[None]:
    from langchain_core.tools import ToolException

    try:
        yield
    except InputError as error:
        raise ToolException(str(error)) from error
