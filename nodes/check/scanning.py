"""The encoder engine: one pass for fallacies, persuasion and disinformation."""

from typing import Any

from langchain_core.runnables.config import ContextThreadPoolExecutor

from ...classifiers.encoder import find_weights
from ...classifiers.scanning import Hit, Scan, scan_stretches
from ...models.scope import current_scope
from ...schemas.check import Finding
from ...schemas.options.base import ModelOptions
from ...schemas.options.encoder import RHETORIC_WEIGHTS
from ...schemas.outputs import FindingDict
from ...schemas.state.base import Json
from ..core import encoders
from ..core.steps import step
from ..disinformation.encoder import verdict_scanned
from ..persuasion.encoder import technique_found
from .branches import RANKING, announce, count_done, explained
from .state import CHECK, BranchState, CheckRun, PartVerdict

_FOR_THE_MODEL_ENGINE = ("genre", "screen")
_REASONS_AT_ONCE = 16


class ScanState(BranchState):
    text: str
    # The findings that a language model is still to give reasons for.
    unexplained: list[FindingDict] | None


@step()
def scan(state: ScanState, run: CheckRun) -> Json:
    text, checks = state["text"], run.options.checks
    weights = find_weights(RHETORIC_WEIGHTS)
    _warn_of_unused(run)
    current_scope().progress("loading the encoder")
    findings: list[Json] = []
    reports: list[Json] = []
    whole = {"start": 0, "end": len(text)}
    for read in scan_stretches(text, run.options.sensitivity):
        if not isinstance(read, Scan):
            hits = (hit for hit in read.hits if hit.kind in checks)
            findings += [announce(_finding(text, hit, run), run) for hit in hits]
            current_scope().progress(f"reading: {read.end:,} of {len(text):,} characters")
        elif "disinformation" in checks:
            verdict = verdict_scanned(weights, text, read)
            kept = {key: verdict[key] for key in PartVerdict.__annotations__}
            reports.append(whole | {"check": "disinformation", "verdict": kept})
    for kind in ("fallacy", "persuasion"):
        if kind in checks:
            own = [each for each in findings if each["kind"] == kind]
            reports.append(whole | {"check": kind, "findings": own})
    if findings:
        run.warn(RANKING)
    unexplained = findings if run.options.model_reasons else []
    if not unexplained:
        count_done(state)
    return {"reports": reports, "unexplained": unexplained}


@step(CHECK, name="explain", when=lambda state: bool(state["unexplained"]))
def write_reasons(state: ScanState, run: CheckRun) -> Json:
    """The model words a reason for each finding, and has no say in what is found."""

    def worded(finding: FindingDict) -> Json:
        return explained(state["call"], Finding(**finding), run)

    with ContextThreadPoolExecutor(_REASONS_AT_ONCE) as threads:
        findings = list(threads.map(worded, state["unexplained"] or ()))
    reports: list[Any] = [
        report | {"findings": [each for each in findings if each["kind"] == report["check"]]}
        for report in state["reports"]
        if "findings" in report
    ]
    count_done(state)
    return {"reports": reports, "unexplained": []}


def _finding(text: str, hit: Hit, run: CheckRun) -> Finding:
    if hit.kind == "persuasion":
        return technique_found(text, hit)
    label, words = run.options.taxonomy.label(hit.label), encoders.key_words(hit.words)
    return Finding(
        kind="fallacy",
        label=label.id,
        name=label.name,
        quote=text[hit.start : hit.end],
        start=hit.start,
        end=hit.end,
        confidence=hit.score,
        explanation=encoders.reason(label.definition, words, label.legitimate_when),
    )


def _warn_of_unused(run: CheckRun) -> None:
    options, fields = run.options, type(run.options).model_fields
    settings = () if options.model_reasons else ModelOptions.model_fields.keys() - {"transcript"}
    names = sorted({*settings, *_FOR_THE_MODEL_ENGINE})
    if unused := ", ".join(n for n in names if getattr(options, n) != fields[n].default):
        run.warn(f"The encoder has no use for: {unused}. Those options are for engine=model.")
