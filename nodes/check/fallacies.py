"""From passages to fallacy findings: screen, judge, second look, explain."""

from dataclasses import replace
from functools import partial

from ...models.form import Choice, Form
from ...schemas.check import Finding
from ...schemas.errors import InputError
from ...schemas.state.base import Json, State
from ...schemas.taxonomy import NO_FALLACY
from ..core.steps import Step, step
from .branches import (
    BranchState,
    CheckRun,
    Subgraphs,
    announce,
    answered,
    ask,
    attempt,
    branch_step,
    chance_of,
)
from .thresholds import SCREEN, STORE_GRAPH, thresholds

_EXCUSES = (
    Choice("charitable", "Reasonable"),
    Choice("supported", "Supported"),
    Choice("quoted", "Quoted"),
)
_SECOND_LOOK = Form((Choice("stands", "Guilty"), *_EXCUSES))


def screen(subgraphs: Subgraphs) -> Step:
    """Keep the passages that the store finds at all suspect."""

    def act(state: State, run: CheckRun) -> Json:
        passages, choice = state["material"]["passages"], run.options.screen
        if run.options.quick or choice == "off":
            return {}
        if choice == "auto" and not run.model.name.startswith("hf:"):
            return {}
        least = SCREEN[run.options.sensitivity]
        suspect = [p for p in passages if _by_store(subgraphs, p, run)["suspicion"] >= least]
        if spared := len(passages) - len(suspect):
            run.caveats.append(
                f"The store's screen passed {spared} of {len(passages)} passages as harmless, so "
                "the model didn't read those for fallacies. The option screen=off has it read all."
            )
        return {"material": {"passages": suspect}}

    return Step("screen", act)


def judge(subgraphs: Subgraphs) -> Step:
    def work(passage: Json, run: CheckRun) -> Json:
        if run.options.quick:
            return _by_store(subgraphs, passage, run)
        text = passage["before"] + passage["text"] + passage["after"]
        focus = None if text == passage["text"] else [passage["text"]]
        return _suspicion(subgraphs(run, run.options.detector, {"text": text, "focus": focus}))

    return branch_step("judge", work)


def _by_store(subgraphs: Subgraphs, passage: Json, run: CheckRun) -> Json:
    result = subgraphs(run, STORE_GRAPH, {"text": passage["text"]})
    if not (result["probabilities"] or {}).get(NO_FALLACY):
        raise InputError(
            "The store has no examples of no_fallacy, so it would suspect every passage. Add "
            "some, or use the starter store."
        )
    return _suspicion(result)


def _suspicion(result: Json) -> Json:
    """A detector's likeliest fallacy, and its odds against no fallacy, as a share.

    The sum over all fallacies would make a suspect of any passage that fits no label well.
    """
    chances = dict(result["probabilities"] or {})
    # A server may reveal only some labels' probabilities.
    sound = chances.pop(NO_FALLACY, max(0, 1 - sum(chances.values())))
    if not any(chances.values()):
        label = answered(result)["label"]
        return {"label": label, "suspicion": float(label != NO_FALLACY), "confidence": None}
    label = max(chances, key=chances.__getitem__)
    chance = chances[label]
    return {"label": label, "suspicion": chance / (chance + sound), "confidence": chance}


def _is_charged(passage: Json, run: CheckRun) -> bool:
    """Whether all the stages that a passage has been through hold it to be a fallacy."""
    if "failure" in passage:
        return False
    least = thresholds(run)
    return passage["suspicion"] >= least.judge and passage.get("stands", 1) >= least.second_look


def _second_look(passage: Json, run: CheckRun) -> Json:
    label = run.options.taxonomy.label(passage["label"])
    answer = ask(
        run,
        "second_look",
        _SECOND_LOOK,
        charge=f"{label.name}: {label.definition} {label.legitimate_when}".strip(),
        passage=passage["text"],
        before=passage["before"].strip(),
        after=passage["after"].strip(),
        elsewhere=passage["elsewhere"],
    )
    return {"stands": 1 - max(chance_of(excuse.id, answer) for excuse in _EXCUSES)}


second_look = replace(
    branch_step("second_look", _second_look),
    when=lambda state, run: not run.options.quick and _is_charged(state["branch"], run),
)


def _reason(finding: Finding, run: CheckRun) -> Json:
    charge = f"{finding.name}: {run.options.taxonomy.label(finding.label).definition}"
    answer = ask(run, "explain", None, charge=charge, passage=finding.quote)
    return {"explanation": answer.text + "…" * answer.cut_off}


def _announced(passage: Json, run: CheckRun) -> Json:
    """Words are slow to generate, so a finding goes out at once, and its reason follows."""
    label = run.options.taxonomy.label(passage["label"])
    finding = Finding(
        kind="fallacy",
        label=label.id,
        name=label.name,
        quote=passage["text"],
        start=passage["start"],
        end=passage["end"],
        confidence=passage["confidence"],
        explanation=label.definition,
    )
    defined = announce(finding)
    if run.options.quick or not run.options.explain:
        return defined
    reason = attempt(passage, partial(_reason, finding, run))
    if "failure" in reason:
        run.caveats.append("The model gave no reason for a fallacy, so its definition stands.")
        return defined
    return announce(finding.model_copy(update=reason), "explained")


@step()
def report(_: BranchState, run: CheckRun) -> Json:
    passage = run.branch
    findings = [_announced(passage, run)] if _is_charged(passage, run) else []
    kept = ("start", "end", "failure", "suspicion", "stands")
    part = {key: passage[key] for key in kept if key in passage}
    return {"parts": [part | {"check": "fallacy", "findings": findings}]}
