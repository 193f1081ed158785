"""One self-contained HTML page for a run, a comparison or a suite."""

from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...evals.runs.comparison import Contest
from ...evals.scoring import metrics, reliability
from ...evals.scoring.answers import Answer
from ...schemas.errors import InputError
from ..terminal.console import err, plain
from . import score_sections as sections
from .score_charts import calibration_chart, cost_chart
from .score_sections import Summary

_MISTAKES_SHOWN = 100
_CHARACTERS_SHOWN = 8_000


def run_page(summary: Summary, answers: Sequence[Answer]) -> str:
    """A run's scores, charts and confusion matrix, and its mistakes with their transcripts."""
    title, subtitle = sections.run_heading(summary)
    tables = sections.run_sections(summary)
    part = {
        "tables": tables[:1],
        "facts": list(sections.run_facts(summary)),
        "charts": [
            calibration_chart({"": summary["calibration"]}),
            cost_chart({"": summary}, summary["baselines"]["accuracy"]["score"]),
        ],
        "confusions": {"Confusion matrix": summary["confusion"]} if summary["confusion"] else {},
        "more_tables": tables[1:],
        **_mistakes({"": answer} for answer in answers),
    }
    return _page("eval", title, subtitle, summary["warnings"], [part])


def comparison_page(comparison: Summary, contests: Sequence[Contest]) -> str:
    """For each data set: the tests, the charts, and the rows that some run got wrong."""
    parts: list[dict[str, Any]] = [{"tables": sections.ranking_sections(comparison)}]
    for dataset, contest in zip(comparison["datasets"], contests, strict=True):
        runs = {str(place): run for place, run in enumerate(dataset["runs"], 1)}
        answers = {mark: contest.answers(run["scheme"]) for mark, run in runs.items()}
        rows: dict[str, dict[str, Answer]] = {}
        for mark, given in answers.items():
            for answer in given:
                rows.setdefault(answer.item.id, {}).setdefault(f"Run {mark}", answer)
        disputed_first = sorted(rows.values(), key=lambda row: all(map(_wrong, row.values())))
        parts.append(
            {
                "tables": sections.comparison_sections(dataset),
                "charts": [
                    calibration_chart({m: reliability.calibration(a) for m, a in answers.items()}),
                    cost_chart(runs, dataset["baselines"]["accuracy"]["score"]),
                ],
                "confusions": {
                    f"Confusion matrix of run {mark}": metrics.confusion(given)
                    for mark, given in answers.items()
                    if dataset["task"] != "label_sets"
                },
                **_mistakes(disputed_first),
            }
        )
    names = ", ".join(dataset["dataset"] for dataset in comparison["datasets"])
    subtitle = f"{sum(len(contest.runs) for contest in contests)} runs"
    return _page("compare", f"Comparison on {names}", subtitle, comparison["warnings"], parts)


def suite_page(suite: Summary) -> str:
    """A suite's figures beside the published ones."""
    parts = [{"tables": sections.suite_sections(suite)}]
    return _page("suite", suite["title"], suite["model"] or "", suite["warnings"], parts)


@contextmanager
def saving(path: Path, page: str) -> Generator[None]:
    """Write a page first, in case stdout closes early, and say last where it is."""
    try:
        path.expanduser().write_text(page, encoding="utf-8", errors="replace")
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror}. Choose another file.") from error
    yield
    err.print(plain(f"Report: {path}"), soft_wrap=True)


def _page(kind: str, title: str, subtitle: str, warnings: Sequence[str], parts: Any) -> str:
    from jinja2 import Environment, FileSystemLoader

    loader = FileSystemLoader(Path(__file__).with_name("templates"))
    environment = Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    template = environment.get_template("scores.html.jinja")
    return template.render(
        kind=kind, title=title, subtitle=subtitle, warnings=warnings, parts=parts
    )


def _wrong(answer: Answer) -> bool:
    gold = answer.item.strategies
    return not answer.right or (gold is not None and set(gold) != set(answer.strategies))


def _mistakes(rows: Iterable[Mapping[str, Answer]]) -> dict[str, Any]:
    wrong = [row for row in rows if any(map(_wrong, row.values()))]
    shown: list[dict[str, Any]] = []
    for row in wrong[:_MISTAKES_SHOWN]:
        item = next(iter(row.values())).item
        shown.append(
            {
                "text": _clipped(item.text),
                "inputs": {key: value for key, value in item.inputs.items() if key != "text"},
                "gold": ", ".join(item.strategies or ()) or " or ".join(item.labels),
                "answers": [_shown(name, answer) for name, answer in row.items()],
            }
        )
    return {"mistakes": shown, "mistake_count": len(wrong)}


def _shown(name: str, answer: Answer) -> dict[str, Any]:
    found = ", ".join(answer.strategies) if answer.item.strategies is not None else ""
    return {
        "name": name,
        "wrong": _wrong(answer),
        "said": (found or answer.predicted) if answer.predicted else f"({answer.status})",
        "confidence": answer.result.get("confidence"),
        "reason": answer.result.get("error") or answer.result.get("explanation"),
        "turns": list(_turns(answer.result.get("transcript") or ())),
    }


def _turns(rounds: Iterable[Mapping[str, Any]]) -> Iterator[tuple[str, str]]:
    """Who said what. A round that carries on a conversation shows only what it adds."""
    earlier: list[Any] = []
    for round in rounds:
        messages = round["messages"]
        known = len(earlier) if messages[: len(earlier)] == earlier else 0
        earlier = [*messages, {"role": "assistant", "content": round["reply"]}]
        for message in earlier[known:]:
            yield f"{round['step']} · {message['role']}", _clipped(message["content"])


def _clipped(text: str) -> str:
    if (extra := len(text) - _CHARACTERS_SHOWN) <= 0:
        return text
    half = _CHARACTERS_SHOWN // 2
    return f"{text[:half]}\n[… {extra:,} characters left out …]\n{text[-half:]}"
