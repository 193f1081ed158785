"""`rhetograph store overlap`: whether a store holds the benchmarks' rows."""

from ..reports.score_sections import Section
from ..terminal.console import out, plain, print_json, print_warnings
from ..terminal.scores import print_sections
from .flags import JsonFlag
from .store import NameArgument


def overlap(name: NameArgument, as_json: JsonFlag = False) -> None:
    """Count a store's examples that are near-duplicates of a benchmark's rows."""
    from ...evals.overlap import overlap as measure
    from ...retrieval import ExampleStore

    found = measure(ExampleStore(name))
    if as_json:
        return print_json(found)
    rows = [
        [each["dataset"], each["split"], f"{each['rows']:,}", f"{len(each['examples']):,}"]
        for each in found["splits"]
    ]
    print_sections([Section(name, ["benchmark", "split", "rows", "near-duplicates"], rows, 2)])
    total = f"{found['near_duplicates']:,} of {found['examples']:,} examples have a near-duplicate."
    out.print(plain(f"\n{total}"))
    absent = ", ".join(found["not_checked"])
    return print_warnings([f"Not on this machine, so not checked: {absent}."] if absent else [])
