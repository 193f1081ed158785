"""Trained weights and their held-out scores, laid out for a terminal."""

from collections.abc import Iterator
from textwrap import shorten
from typing import Any

from ..reports.score_sections import Section
from .console import named_rows, out, plain
from .scores import print_sections

Summary = dict[str, Any]


def print_list(summaries: list[Summary], cache_bytes: int) -> None:
    rows = [
        [
            each["name"],
            ", ".join(f"{head['name']} ({len(head['labels'])})" for head in each["heads"]),
            each["base"]["source"],
            "shipped" if each["shipped"] else each["created"][:10],
            megabytes(each["bytes"]),
        ]
        for each in summaries
    ]
    if rows:
        print_sections([Section("Weights", ["name", "heads", "base", "made", "size"], rows, 4)])
    else:
        out.print(plain("There are no weights. To make some, run: rhetograph train NAME FILE"))
    if cache_bytes:
        cure = "`rhetograph weights clear-cache` frees it."
        out.print(plain(f"\nTraining's cache takes {megabytes(cache_bytes)}. {cure}"))


def print_weights(summary: Summary) -> None:
    settings, base = summary["settings"], summary["base"]
    about = named_rows("bold")
    about.add_row("weights", plain(f"{summary['name']}, {megabytes(summary['bytes'])}"))
    about.add_row("folder", plain(summary["folder"]))
    about.add_row("base", plain(f"{base['source']} at {base['revision'][:10]}"))
    for at, source in enumerate(summary["sources"]):
        sizes = f"{source['trained']:,} trained on, {source['held_out']:,} held out"
        about.add_row("" if at else "rows", plain(f"{source['name']}: {sizes}"))
    if settings:
        about.add_row("recipe", plain(_recipe(settings)))
    out.print(about)
    for head in summary["heads"]:
        if head["name"] in summary["scores"]:
            print_sections(_sections(head, summary["scores"][head["name"]]))


def print_trained(summary: Summary) -> None:
    """The weights, the rows to look at again, and how to use them."""
    print_weights(summary)
    if summary["disputed"]:
        title = "The held-out rows that it disputes most. Such rows are often mislabelled."
        out.print("", plain(title, "bold"), sep="\n")
    for row in summary["disputed"]:
        given, said = (", ".join(row[key]) or "none" for key in ("labels", "predicted"))
        verdict = f"labelled {given}, answered {said} ({row['confidence']:.0%})"
        out.print(plain(f"Row {row['row']} of {row['source']}: {verdict}"))
        words = " ".join(row["text"].split())
        out.print(plain(f"  {words[:199]}{'…' * (len(words) > 199)}", "dim"))
    note = "The held-out rows also chose the fit, so new rows will score a little lower."
    out.print("", plain(note), sep="\n")
    for head in summary["heads"]:
        own = head["name"] not in ("fallacy", "persuasion", "disinformation", "stance")
        graph = "classify" if own else f"{head['name']}_encoder"
        use = f"To use it: rhetograph batch {graph} FILE --set weights={summary['name']}"
        out.print(plain(use), soft_wrap=True)


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"


def _recipe(settings: Summary) -> str:
    layers = f"{settings['recipe']}: {settings['layers']} layers"
    if not settings["epochs"]:
        return f"{layers}, none tuned"
    kept = f"epoch {settings['kept_epoch']:g} of {settings['epochs']}"
    best = f"kept {kept}" if settings["kept_epoch"] else "tuning didn't help, so none was kept"
    return f"{layers}, {settings['tuned_layers']} tuned; {best}"


def _sections(head: Summary, scores: Summary) -> Iterator[Section]:
    measure, name = ("micro_f1", "micro-F1") if head["multi_label"] else ("accuracy", "accuracy")

    def line(who: str, found: Summary) -> list[str]:
        return [who, f"{found['rows']:,}", _percent(found[measure]), _percent(found["macro_f1"])]

    sources = scores["sources"] if len(scores["sources"]) > 1 else {}
    constant = shorten(", ".join(scores["constant"]["answer"]), 60, placeholder=" …")
    rows = [
        line("these weights", scores),
        *(line(f"  on {source}", found) for source, found in sources.items()),
        line(f"always {constant}", scores["constant"]),
    ]
    title = f"Held-out scores in percent: {head['name']}"
    yield Section(title, ["answers of", "rows", name, "macro-F1"], rows, 1)
    keys = ("precision", "recall", "f1", "constant_f1")
    rows = [
        [label, f"{each['trained']:,}", f"{each['rows']:,}"]
        + [_percent(each[key]) if each["rows"] else "" for key in keys]
        for label, each in scores["labels"].items()
    ]
    header = ["label", "trained", "held out", "precision", "recall", "F1", "constant's F1"]
    yield Section("By label", header, rows, 1)


def _percent(value: float) -> str:
    return f"{100 * value:.1f}"
