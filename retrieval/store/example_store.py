"""`ExampleStore`: labelled examples, and what was learned from them."""

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from ...schemas.errors import InputError, unknown
from ...schemas.home import cache_folder
from ...schemas.options.store import Retriever
from ...schemas.taxonomy import Taxonomy, load_taxonomy
from ..index.embedders import DEFAULT_EMBEDDER, Vectors
from ..index.vectors import embed
from . import changes, files
from .paths import STARTER, STARTER_FOLDER, locate, missing
from .records import Example, Explanation, Kind, Pattern, Record, digest, passage
from .search import Match, Search, covering_of

if TYPE_CHECKING:
    from langchain_core.example_selectors import BaseExampleSelector
    from langchain_core.retrievers import BaseRetriever

TaxonomyLike = str | Path | Taxonomy


class ExampleStore:
    """A store, by name or folder. It is made by the first `add`.

    Every call sees the store as it is on disk, whichever process changed it. `embedder` is a
    sentence-transformers model or folder, or "hashed". It is recorded with the next change.
    """

    def __init__(self, store: str | Path = STARTER, *, embedder: str | None = None) -> None:
        self.folder = locate(store)
        self.name = store if isinstance(store, str) else str(self.folder)
        is_folder = embedder and "/" in embedder and Path(embedder).expanduser().is_dir()
        self._embedder = str(Path(str(embedder)).expanduser().resolve()) if is_folder else embedder

    def __repr__(self) -> str:
        return f"ExampleStore({self.name!r})"

    @property
    def exists(self) -> bool:
        return self._file.is_file()

    @property
    def is_starter(self) -> bool:
        """Whether this is the built-in store, which is read-only."""
        return self.folder == STARTER_FOLDER

    @property
    def embedder(self) -> str:
        """The one given, else the store's own, else RHETOGRAPH_EMBEDDER, else all-MiniLM-L6-v2."""
        named = self._embedder or (self._contents().header.embedder if self.exists else None)
        return named or os.environ.get("RHETOGRAPH_EMBEDDER") or DEFAULT_EMBEDDER

    @property
    def taxonomy(self) -> Taxonomy | None:
        """The taxonomy that its fallacies were last added under."""
        return self._contents().header.load_taxonomy() if self.exists else None

    @property
    def own_taxonomy(self) -> Taxonomy | None:
        """The user's own taxonomy, if the store holds one. None for a built-in one."""
        held = self._contents().header.taxonomy if self.exists else None
        return held if isinstance(held, Taxonomy) else None

    @property
    def fingerprint(self) -> str:
        """A hash of its examples' texts and labels. Explanations and patterns don't change it."""
        return self._contents().fingerprint

    @property
    def revision(self) -> str:
        """A hash of its embedder and all its records, apart from the examples' explanations."""
        return digest(self.embedder, self._contents().revision)

    def records(self, kind: type[Kind] | None = None) -> list[Kind]:
        """What its file holds, in the order added: all records, or those of one class."""
        log = files.read_log(self._log)
        found: list[Any] = [
            files.explained(record, log)
            for record in self._contents().records.values()
            if kind is None or isinstance(record, kind)
        ]
        return found

    def by_label(
        self, kind: type[Kind], taxonomy: TaxonomyLike | None = None
    ) -> dict[str, list[Kind]]:
        """Its examples, patterns, definitions or guidelines, under the label each counts as."""
        groups, log = self._search(taxonomy, None).every(kind), files.read_log(self._log)
        return {label: [files.explained(r, log) for r in groups[label]] for label in groups}

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A row of unit length for each text. Each text is embedded once, and kept on disk."""
        return embed(texts, self.embedder)

    def nearest(
        self,
        text: str,
        *,
        taxonomy: TaxonomyLike | None = None,
        labels: Collection[str] | None = None,
        topic: str | None = None,
        focus: Sequence[str] | None = None,
        per_label: int = 1,
        retriever: Retriever = "embedding",
        exclude_own_text: bool = False,
    ) -> list[Match[Example]]:
        """The nearest examples of each label, nearest first.

        `taxonomy` and `labels` narrow the labels. `exclude_own_text` hides copies of `text`,
        whatever their case, spacing and punctuation.
        """
        query, hidden = passage(text, topic, focus), text if exclude_own_text else None
        matches = self._search(taxonomy, labels).examples(query, per_label, retriever, hidden)
        log = files.read_log(self._log)
        return [replace(match, record=files.explained(match.record, log)) for match in matches]

    def nearest_patterns(
        self,
        text: str,
        *,
        taxonomy: TaxonomyLike | None = None,
        labels: Collection[str] | None = None,
        per_label: int = 1,
    ) -> list[Match[Pattern]]:
        """The nearest patterns of each label, nearest first."""
        return self._search(taxonomy, labels).patterns(text, per_label)

    def as_retriever(
        self, k: int = 4, *, kind: Literal["examples", "patterns"] = "examples", **search: Any
    ) -> "BaseRetriever":
        """A LangChain retriever of the `k` nearest. `search` takes the keywords of `nearest`."""
        from .adapters import StoreRetriever

        finders = {"examples": self.nearest, "patterns": self.nearest_patterns}
        if kind not in finders:
            raise unknown("kind", kind, finders)
        return StoreRetriever(find=finders[kind], k=k, search=search)

    def as_example_selector(self, input_key: str = "text", **search: Any) -> "BaseExampleSelector":
        """A LangChain example selector: the nearest of each label, as `nearest` finds them."""
        from .adapters import StoreSelector

        return StoreSelector(self.nearest, self.add, input_key, search)

    def add(
        self,
        records: Iterable[Record],
        *,
        replacing: Callable[[Record], bool] | None = None,
        taxonomy: TaxonomyLike | None = None,
    ) -> int:
        """Add records, all or none, and say how many were new. Labels are taken as given.

        Those for which `replacing` is true go in the same step. A known example keeps its
        place, and gains an explanation if it had none.
        """
        self.check_writable()
        change = changes.adding(list(records), replacing)
        return changes.rewrite(self.folder, change, self._embedder, _loaded(taxonomy))

    def remove(self, *, ids: Collection[str] = (), label: str | None = None) -> int:
        """Remove the records with these ids, and all of `label`. Says how many went."""
        self._contents()
        self.check_writable()
        change = changes.removing(self.name, ids, label)
        return changes.rewrite(self.folder, change, self._embedder, None)

    def keep_explanation(self, example: Example, text: str, model: str) -> Example:
        """Give a stored example its explanation for good. The first one written stays."""
        files.append_log(self._log, Explanation(example=example.id, text=text, model=model))
        return files.explained(example, files.read_log(self._log))

    def export(self, path: str | Path) -> int:
        """Write the whole store as one JSONL file, which `add_examples` reads. Counts records."""
        records: list[Record] = self.records()
        changes.export(path, self._contents().header, records)
        return len(records)

    def delete(self) -> None:
        """Delete the store and its indexes. Other files in its folder stay."""
        self.check_writable()
        if not self.exists:
            raise missing(self.name, self.folder)
        changes.delete(self.folder)

    def check_writable(self) -> None:
        """Raise `InputError` for the starter store."""
        if self.is_starter:
            raise InputError(
                "The starter store is read-only. To make a copy of your own, run: "
                "rhetograph store export starter --out starter.jsonl && "
                "rhetograph store add NAME starter.jsonl"
            )

    @property
    def _file(self) -> Path:
        return self.folder / files.STORE_FILE

    @property
    def _log(self) -> Path:
        return (cache_folder(STARTER) if self.is_starter else self.folder) / files.LOG_FILE

    def _contents(self) -> files.Contents:
        if not self.exists:
            raise missing(self.name, self.folder)
        return files.read(self._file)

    def _search(self, taxonomy: TaxonomyLike | None, labels: Collection[str] | None) -> Search:
        covering = covering_of(_loaded(taxonomy), labels)
        return Search(self.folder, self._contents(), self.embedder, covering)


def open_store(store: ExampleStore | str | Path | None) -> ExampleStore:
    """The store itself, the one with this name or folder, or for None the starter store."""
    if isinstance(store, ExampleStore):
        return store
    return ExampleStore(STARTER if store is None else store)


def _loaded(taxonomy: TaxonomyLike | None) -> Taxonomy | None:
    return None if taxonomy is None else load_taxonomy(taxonomy)
