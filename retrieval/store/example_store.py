"""`ExampleStore`: labelled examples, and what was learned from them."""

import os
import shutil
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from ...schemas.errors import InputError
from ...schemas.home import cache_folder
from ...schemas.options.store import Retriever
from ...schemas.taxonomy import BUILT_IN, Taxonomy, load_taxonomy
from ..index.collections import drop_indexes
from ..index.embedders import DEFAULT_EMBEDDER, Vectors
from ..index.vectors import embed, embed_query
from . import files
from .paths import STARTER, STARTER_FOLDER, locate, missing
from .records import Example, Explanation, Header, Pattern, Record, digest, passage
from .search import Covering, Match, Search

if TYPE_CHECKING:
    from langchain_core.example_selectors import BaseExampleSelector
    from langchain_core.retrievers import BaseRetriever

Kind = TypeVar("Kind", bound=Record)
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
    def fingerprint(self) -> str:
        """A hash of its examples' texts and labels. Explanations and patterns don't change it."""
        return self._contents().fingerprint

    @property
    def revision(self) -> str:
        """A hash of its embedder and all its records, apart from the examples' explanations."""
        return digest(self.embedder, self._contents().revision)

    def records(self, kind: type[Kind] | None = None) -> list[Kind]:
        """Its records in the order they were added: all, or those of one class."""
        log = files.read_log(self._log)
        found: list[Any] = [
            files.explained(record, log) if isinstance(record, Example) else record
            for record in self._contents().records.values()
            if kind is None or isinstance(record, kind)
        ]
        return found

    def by_label(
        self, kind: type[Kind], taxonomy: TaxonomyLike | None = None
    ) -> dict[str, list[Kind]]:
        """Its examples, patterns, definitions or guidelines, under the label each counts as."""
        covering = _covering(taxonomy, None)
        groups: dict[str, list[Kind]] = {}
        for record in self.records(kind):
            if label := covering(getattr(record, "label", "")):
                groups.setdefault(label, []).append(record)
        return groups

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
        search = self._search(taxonomy, labels, per_label)
        query = passage(text, topic, focus)
        matches = search.examples(query, retriever, text if exclude_own_text else None)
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
        return self._search(taxonomy, labels, per_label).patterns(text)

    def as_retriever(
        self, k: int = 4, *, kind: Literal["examples", "patterns"] = "examples", **search: Any
    ) -> "BaseRetriever":
        """A LangChain retriever of the `k` nearest. `search` takes the keywords of `nearest`."""
        from .adapters import StoreRetriever

        return StoreRetriever(store=self, k=k, kind=kind, search=search)

    def as_example_selector(self, input_key: str = "text", **search: Any) -> "BaseExampleSelector":
        """A LangChain example selector: the nearest of each label, as `nearest` finds them."""
        from .adapters import StoreSelector

        return StoreSelector(self, input_key, search)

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
        incoming = list(records)

        def change(kept: dict[str, Record]) -> int:
            for key in [key for key, record in kept.items() if replacing and replacing(record)]:
                del kept[key]
            before = len(kept)
            for record in incoming:
                kept[record.id] = _merged(kept.get(record.id), record)
            return len(kept) - before

        return self._rewrite(change, None if taxonomy is None else load_taxonomy(taxonomy))

    def remove(self, *, ids: Collection[str] = (), label: str | None = None) -> int:
        """Remove the records with these ids, and all of `label`. Says how many went."""
        self._contents()

        def change(kept: dict[str, Record]) -> int:
            doomed = {key for key, r in kept.items() if label and getattr(r, "label", "") == label}
            absent = [key for key in ids if key not in kept]
            if absent or (label and not doomed):
                raise InputError(
                    f"The store {self.name} has no {absent[0] if absent else label!r}, so nothing "
                    f"was removed. See what it holds: rhetograph store show {self.name}"
                )
            return len([kept.pop(key) for key in doomed.union(ids)])

        return self._rewrite(change, None)

    def keep_explanation(self, example: Example, text: str, model: str) -> Example:
        """Give a stored example its explanation for good. The first one written stays."""
        files.append_log(self._log, Explanation(example=example.id, text=text, model=model))
        return files.explained(example, files.read_log(self._log))

    def export(self, path: str | Path) -> int:
        """Write the whole store as one JSONL file, which `add_examples` reads. Counts records."""
        records: list[Record] = self.records()
        target = Path(path).expanduser()
        in_use = target.name == files.STORE_FILE and target.with_name(files.LOCK_FILE).exists()
        if target.exists() and (in_use or not files.is_store(target)):
            raise InputError(f"{path} exists, and isn't an earlier export. Choose another file.")
        try:
            files.write(target, self._contents().header, records)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"Can't write {path}: {cause}. Choose another file.") from error
        return len(records)

    def delete(self) -> None:
        """Delete the store and its indexes. Other files in its folder stay."""
        self.check_writable()
        if not self.exists:
            raise missing(self.name, self.folder)
        with files.writing(self.folder):
            self._file.unlink()
            self._log.unlink(missing_ok=True)
        drop_indexes(self.folder)
        if {path.name for path in self.folder.iterdir()} <= {files.LOCK_FILE}:
            shutil.rmtree(self.folder, ignore_errors=True)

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

    def _search(
        self, taxonomy: TaxonomyLike | None, labels: Collection[str] | None, count: int
    ) -> Search:
        covering = _covering(taxonomy, labels)
        return Search(self.folder, self._contents(), self.embedder, covering, count)

    def _rewrite(
        self, change: Callable[[dict[str, Record]], int], taxonomy: Taxonomy | None
    ) -> int:
        self.check_writable()
        if self._embedder:
            embed_query("An embedder that can't load must not be recorded.", self._embedder)
        with files.writing(self.folder):
            old = self._contents() if self.exists else files.Contents(Header(), {})
            kept = dict(zip(old.records, self.records(), strict=True)) if old.records else {}
            count = change(kept)
            header = Header(
                embedder=self._embedder or old.header.embedder,
                taxonomy=_portable(taxonomy) if taxonomy else old.header.taxonomy,
            )
            if not self.exists or header != old.header or kept != old.records:
                files.write(self._file, header, kept.values())
                self._log.unlink(missing_ok=True)
        return count


def open_store(store: ExampleStore | str | Path | None) -> ExampleStore:
    """The store itself, the one with this name or folder, or for None the starter store."""
    if isinstance(store, ExampleStore):
        return store
    return ExampleStore(STARTER if store is None else store)


def _covering(taxonomy: TaxonomyLike | None, labels: Collection[str] | None) -> Covering:
    loaded = None if taxonomy is None else load_taxonomy(taxonomy)

    @cache
    def covering(stored: str) -> str | None:
        label = loaded.covering(stored) if loaded else stored
        return label if labels is None or label in labels else None

    return covering


def _merged(old: Record | None, new: Record) -> Record:
    if not (isinstance(old, Example) and isinstance(new, Example)):
        return new
    if old.explanation or not new.explanation:
        return old
    return old.model_copy(update=new.model_dump(include={"explanation", "explained_by"}))


def _portable(taxonomy: Taxonomy) -> str | Taxonomy:
    """A user's own taxonomy travels inside the store, so that its file needn't."""
    if taxonomy.name in BUILT_IN and taxonomy == load_taxonomy(taxonomy.name):
        return taxonomy.name
    return taxonomy
