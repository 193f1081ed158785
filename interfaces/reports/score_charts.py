"""The charts of score reports, as SVG images that a page can hold inline."""

import base64
import io
from collections.abc import Mapping
from typing import Any, NamedTuple


class Chart(NamedTuple):
    """An image as a data URL, and the words that go under it."""

    url: str
    caption: str


def calibration_chart(fits: Mapping[str, Mapping[str, Any] | None]) -> Chart | None:
    """Accuracy against confidence, a line for each named run that has confidences."""
    if not (drawn := {name: fit["bins"] for name, fit in fits.items() if fit}):
        return None
    axes = _axes("confidence")
    axes.set_xlim(-0.03, 1.03)
    axes.plot([0, 1], [0, 1], color="0.6", linestyle="--", linewidth=1)
    for name, bins in drawn.items():
        x, y = [b["confidence"] for b in bins], [b["accuracy"] for b in bins]
        most, colour = max(b["n"] for b in bins), f"C{list(fits).index(name)}"
        axes.plot(x, y, linewidth=1, label=name, color=colour)
        axes.scatter(x, y, s=[15 + 160 * b["n"] / most for b in bins], color=colour, zorder=3)
    if len(fits) > 1:
        axes.legend(title="run", frameon=False)
    caption = (
        "Calibration. Points under the diagonal are overconfident; larger ones hold more rows."
    )
    return Chart(_url(axes), caption)


def cost_chart(runs: Mapping[str, Mapping[str, Any]], baseline: float) -> Chart | None:
    """Accuracy against what a row costs: in dollars if every run has a price, else in tokens."""
    rows = {name: row for name, run in runs.items() if (row := run["usage"]["per_row"])}
    if not rows:
        return None
    prices = [row["cost_usd"] for row in rows.values()]
    priced = None not in prices and any(prices)
    axes = _axes("dollars for 1,000 rows" if priced else "tokens a row")
    axes.axhline(baseline, color="0.6", linestyle="--", linewidth=1)
    for name, row in rows.items():
        x = row["cost_usd"] * 1000 if priced else row["input_tokens"] + row["output_tokens"]
        y, colour = runs[name]["accuracy"], f"C{list(runs).index(name)}"
        axes.vlines(x, *(runs[name]["intervals"]["accuracy"] or (y, y)), color=colour)
        axes.scatter([x], [y], color=colour, zorder=3, clip_on=False)
        axes.annotate(name, (x, y), xytext=(6, 4), textcoords="offset points")
    axes.set_xlim(0, max(axes.get_xlim()[1] * 1.1, 1e-9))
    caption = "Accuracy against cost, with 95% intervals. The dashed line is the constant answer."
    if len(rows) < len(runs):
        caption += " Runs that came wholly from the reply cache are left out."
    return Chart(_url(axes), caption)


def _axes(x_label: str) -> Any:
    from matplotlib.figure import Figure

    axes = Figure(figsize=(4.8, 3.6), layout="constrained").add_subplot()
    axes.set(xlabel=x_label, ylabel="accuracy", ylim=(-0.03, 1.03))
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _url(axes: Any) -> str:
    image = io.BytesIO()
    axes.figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"
