"""Which of a store's examples are near-duplicates of the benchmarks' rows."""

from collections.abc import Iterator
from typing import Any

from ..retrieval import Example, ExampleStore
from ..schemas.errors import InputError
from .datasets import Item, load_dataset
from .datasets.catalogue import SOURCES
from .scoring.leakage import near_duplicates


def overlap(store: ExampleStore) -> dict[str, Any]:
    """For every split of every benchmark on this machine, the ids of the examples that it holds."""
    examples = store.records(Example)
    passages = [example.passage if example.focus else example.text for example in examples]
    here = [name for name, source in SOURCES.items() if source.find()]
    if not here:
        raise InputError(
            "No benchmark is on this machine. Run `rhetograph data fetch NAME`, or set "
            "RHETOGRAPH_DATA to your copies."
        )
    splits: list[dict[str, Any]] = []
    for name in here:
        offered = SOURCES[name].splits
        for split in ("all",) if "all" in offered else offered:
            rows = load_dataset(name, split)
            near = near_duplicates(passages, [text for item in rows for text in _texts(item)])
            ids = [example.id for example, found in zip(examples, near, strict=True) if found]
            splits.append({"dataset": name, "split": split, "rows": len(rows), "examples": ids})
    return {
        "store": store.name,
        "examples": len(examples),
        "near_duplicates": len({id for each in splits for id in each["examples"]}),
        "splits": splits,
        "not_checked": [name for name in SOURCES if name not in here],
    }


def _texts(item: Item) -> Iterator[str]:
    """A short example could be a copy of a marked part of a long row."""
    yield item.text
    yield from item.inputs.get("focus") or ()
    yield from (item.text[span.start : span.end] for span in item.spans)
