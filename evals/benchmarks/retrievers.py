"""How often each retriever's nearest example of logic train has a dev row's label. Prints JSON.

python -m rhetograph.evals.benchmarks.retrievers
"""

import json
from statistics import fmean

from ..datasets import load_dataset
from ..runs.stores import train_store


def main() -> None:
    store, rows = train_store(load_dataset("logic", "train")), load_dataset("logic", "dev")
    shares: dict[str, float] = {}
    for retriever in ("embedding", "masked", "syntax"):
        found = (store.nearest(i.text, retriever=retriever, exclude_own_text=True) for i in rows)
        right = (each[0].label in item.labels for each, item in zip(found, rows, strict=True))
        shares[retriever] = round(fmean(right), 3)
    print(json.dumps({"rows": len(rows), **shares}))


if __name__ == "__main__":
    main()
