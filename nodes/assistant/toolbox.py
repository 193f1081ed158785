"""The host's tools."""

import importlib
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from langchain_core.documents import Document

from ...schemas.assistant import AssistantOptions
from ...schemas.errors import InputError
from ..core.run import Run
from .thread import ANALYSES, VERIFY_CLAIM

if TYPE_CHECKING:
    from langchain_core.retrievers import BaseRetriever
    from langchain_core.tools import BaseTool

NOTHING_FOUND = "Nothing was found."

_SEARCHES = re.compile(
    r"search|\blook\w*(?: \w+){0,3}? ?(?:up|for)\b|retriev|\bfind|\bquer[yi]|\bfact|evidence"
    r"|archive|\bsource|wiki|\bnews|document|knowledge|librar|\bweb\b|verif",
    re.I,
)


def has_evidence(run: Run[AssistantOptions]) -> bool:
    return bool(run.options.evidence or run.resources.sources)


def our_tools(run: Run[AssistantOptions]) -> tuple[str, ...]:
    return (*ANALYSES, VERIFY_CLAIM) if has_evidence(run) else ANALYSES


def hosted(run: Run[AssistantOptions]) -> "list[BaseTool]":
    return host_tools(run.options.tools, run.resources.middleware, our_tools(run))


def is_search(tool: "BaseTool") -> bool:
    """Whether its name, or the first sentence of its description, says that it looks things up."""
    first = re.split(r"\.\s|\n\n", tool.description, maxsplit=1)[0]
    return bool(_SEARCHES.search(f"{tool.name.replace('_', ' ')} {first}"))


def host_tools(
    given: Sequence[Any] | None, middleware: Sequence[Any] = (), ours: Sequence[str] = ANALYSES
) -> "list[BaseTool]":
    """Tools, retrievers and functions as tools. By default, those that RHETOGRAPH_TOOLS names."""
    from langchain_core.retrievers import BaseRetriever
    from langchain_core.tools import BaseTool, tool

    tools: list[BaseTool] = []
    brought = [each for owner in middleware for each in getattr(owner, "tools", ())]
    for each in [*(_from_environment() if given is None else given), *brought]:
        taken = [*ours, *(known.name for known in tools)]
        if isinstance(each, BaseRetriever):
            each = _searching(each, f"search_{len(tools) + 1}" if "search" in taken else "search")
        elif not isinstance(each, BaseTool):
            try:
                each = tool(each)
            except (TypeError, ValueError) as error:
                raise InputError(
                    f"A {type(each).__name__} can't be made a tool ({error}). Give a LangChain "
                    "tool, a retriever, or a function with a docstring."
                ) from None
        if each.name in taken:
            raise InputError(f"Two tools are named {each.name!r}. Rename yours.")
        tools.append(each)
    return tools


def query_argument(tool: "BaseTool") -> str | None:
    """The one argument of a tool that can be called with just a query."""
    # Without what LangGraph injects.
    schema = tool.tool_call_schema
    schema = schema if isinstance(schema, dict) else schema.model_json_schema()  # pyright: ignore
    fields = schema.get("properties", {})
    names = schema.get("required") or list(fields)[:1]
    takes_words = len(names) == 1 and fields[names[0]].get("type", "string") == "string"
    return names[0] if takes_words else None


def documents_in(artifact: Any) -> list[Document]:
    """A retriever's documents, which a checkpointer or a server gives back as dicts."""
    found: list[Document] = []
    for each in artifact if isinstance(artifact, list | tuple) else ():
        fields: Any = each.get("kwargs", each) if isinstance(each, dict) else None
        if isinstance(each, Document):
            found.append(each)
        elif isinstance(fields, dict) and isinstance(fields.get("page_content"), str):
            found.append(Document(fields["page_content"], metadata=fields.get("metadata") or {}))
    return found


def source_of(document: Document) -> str:
    """Where a document says that it is from."""
    known = (document.metadata.get(key) for key in ("title", "source", "url"))
    return ", ".join(dict.fromkeys(str(each) for each in known if each))


def _searching(retriever: "BaseRetriever", name: str) -> "BaseTool":
    from langchain_core.tools import tool

    @tool(name, response_format="content_and_artifact")
    def search(query: str) -> tuple[str, list[Any]]:
        """Search the host's documents for evidence on a claim. Give a short query."""
        documents = retriever.invoke(query)
        found = [f"Source: {source_of(d) or 'unnamed'}\n{d.page_content}" for d in documents]
        return "\n\n".join(found) or NOTHING_FOUND, documents

    return search


def _from_environment() -> list[Any]:
    named = os.environ.get("RHETOGRAPH_TOOLS", "").strip()
    if not named:
        return []
    module, _, attribute = named.partition(":")
    # A console script doesn't look in the working folder by itself.
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        found = getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise InputError(
            f"RHETOGRAPH_TOOLS={named} can't be loaded: {error}. Write it as module:attribute, "
            "where the attribute is a tool, a retriever or a list of them."
        ) from None
    return list(found) if isinstance(found, list | tuple) else [found]
