"""Stores and what was learned from them, laid out for a terminal."""

from rich.console import Group
from rich.table import Table

from ...retrieval.store.summary import COUNTED
from ...schemas.state.base import Json
from .console import named_rows, plain
from .result import usage_line


def stores_view(summaries: list[Json]) -> Table:
    return _counts("store", {summary["name"]: summary for summary in summaries})


def summary_view(summary: Json) -> Group:
    about = named_rows("dim")
    for key in ("name", "folder", "taxonomy", "embedder"):
        about.add_row(key, plain(summary[key] or "none"))
    for fit in summary["calibrations"]:
        stale = ", before its examples changed" if fit["stale"] else ""
        what = (
            f"{fit['model'] or 'the classifier'} under {fit['taxonomy']}, on {fit['rows']:,} rows"
        )
        about.add_row("calibrated", plain(f"{what}{stale} ({fit['id']})"))
    return Group(about, "", _counts("label", summary["labels"] | {"(all)": summary}))


def records_view(rows: list[Json]) -> Table:
    table = named_rows("dim")
    table.add_column(overflow="fold")
    for row in sorted(rows, key=lambda row: row["kind"] == "example"):
        table.add_row(row["id"], row["kind"], plain(row["text"]))
        for key in ("topic", "explanation", "model"):
            if row.get(key):
                table.add_row("", "", plain(f"{key}: {row[key]}", "dim"))
    return table


def learned_view(result: Json) -> Table:
    table = named_rows("dim")
    for label in dict.fromkeys(pattern["label"] for pattern in result["patterns"]):
        table.add_row("label", plain(label, "bold"))
        for key in ("patterns", "definitions", "guidelines"):
            for each in result[key]:
                if each["label"] == label:
                    table.add_row(key.removesuffix("s"), plain(each["text"]))
        table.add_row()
    for number, each in enumerate(result["candidates"], 1):
        score = f"{each['correct']} of {each['rows']} held-out examples right"
        table.add_row(f"candidate {number}", score + (", kept" if each["kept"] else ""))
    table.add_row("usage", usage_line(result["usage"]))
    return table


def _counts(heading: str, rows: dict[str, Json]) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column(heading, overflow="fold")
    for kind in COUNTED:
        table.add_column(kind, justify="right")
    for name, counts in rows.items():
        table.add_row(plain(name), *(f"{counts[kind]:,}" for kind in COUNTED))
    return table
