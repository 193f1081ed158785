"""A store as a LangChain retriever and as an example selector."""

from collections.abc import Callable, Sequence
from typing import Any

from langchain_core.callbacks import CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.example_selectors import BaseExampleSelector
from langchain_core.retrievers import BaseRetriever
from pydantic import ValidationError

from ...schemas.errors import InputError, invalid
from .records import Example
from .search import Match


class StoreRetriever(BaseRetriever):
    """The `k` nearest records as documents. Their other fields and `score` are the metadata."""

    find: Callable[..., Sequence[Match[Any]]]
    k: int
    search: dict[str, Any]

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun
    ) -> list[Document]:
        settings: dict[str, Any] = {"per_label": self.k, **self.search}
        return [
            Document(
                match.record.text,
                id=match.record.id,
                metadata=match.record.model_dump(mode="json", exclude={"text"}, exclude_none=True)
                | {"label": match.label, "score": match.score},
            )
            for match in self.find(query, **settings)[: self.k]
        ]


class StoreSelector(BaseExampleSelector):
    """Examples as `text`, `label`, `topic` and `explanation`; a missing one is empty."""

    def __init__(
        self,
        find: Callable[..., Sequence[Match[Example]]],
        add: Callable[[list[Example]], object],
        input_key: str,
        search: dict[str, Any],
    ) -> None:
        self._find, self._add, self.input_key, self.search = find, add, input_key, search

    def add_example(self, example: dict[str, str]) -> str:
        try:
            record = Example.model_validate({key: v for key, v in example.items() if v})
        except ValidationError as error:
            raise invalid("example", error) from error
        self._add([record])
        return record.id

    def select_examples(self, input_variables: dict[str, str]) -> list[dict[str, Any]]:
        if self.input_key not in input_variables:
            raise InputError(
                f"The prompt has no variable {self.input_key!r}. "
                "Name the one that holds the text with as_example_selector(input_key=...)."
            )
        settings: dict[str, Any] = {"topic": input_variables.get("topic"), **self.search}
        return [
            {
                "text": match.record.text,
                "label": match.label,
                "topic": match.record.topic or "",
                "explanation": match.record.explanation or "",
            }
            for match in self._find(input_variables[self.input_key], **settings)
        ]
