"""From passages to fallacy findings: screen, judge, second look, explain."""

from typing import Literal

from ...models.form import Choice, Form
from ...schemas.check import Finding
from ...schemas.errors import InputError
from ...schemas.results import Probability
from ...schemas.state.base import Json
from ...schemas.taxonomy import NO_FALLACY
from ..core.steps import step
from .branches import announce, answered, ask, attempt, chance_of, count_done, explained, run_graph
from .state import CHECK, BranchState, CheckRun, CheckState, Failure, Passage
from .thresholds import SCREEN, STORE_GRAPH, thresholds

_EXCUSES = (
    Choice("charitable", "Reasonable"),
    Choice("supported", "Supported"),
    Choice("quoted", "Quoted"),
)
_SECOND_LOOK = Form((Choice("stands", "Guilty"), *_EXCUSES))


class PassageState(BranchState):
    passage: Passage
    # The likeliest fallacy, its probability, and its odds against no fallacy as a share.
    label: str | None
    confidence: Probability | None
    suspicion: Probability | None
    # One less the probability of the likeliest innocent reading.
    stands: Probability | None
    # A suspect gets a second look, and only what is charged becomes a finding.
    verdict: Literal["cleared", "suspect", "charged"] | None
    failure: Failure | None


@step(CHECK, needs=("passages",))
def screen(state: CheckState, run: CheckRun) -> Json:
    """Keep the passages that the store finds at all suspect."""
    passages, choice = state["passages"] or [], run.options.screen
    if not passages or run.options.quick or choice == "off":
        return {"passages": passages}
    if choice == "auto" and not run.model.name.startswith("hf:"):
        return {"passages": passages}
    least = SCREEN[run.options.sensitivity]
    suspect = [p for p in passages if _by_store(p, run)["suspicion"] >= least]
    if spared := len(passages) - len(suspect):
        run.warn(
            f"The store's screen passed {spared} of {len(passages)} passages as harmless, so "
            "the model didn't read those for fallacies. The option screen=off has it read all."
        )
    return {"passages": suspect}


@step(CHECK)
def judge(state: PassageState, run: CheckRun) -> Json:
    passage = state["passage"]

    def work() -> Json:
        found = _by_store(passage, run) if run.options.quick else _by_detector(passage, run)
        if found["suspicion"] < thresholds(run).judge:
            return found | {"verdict": "cleared"}
        return found | {"verdict": "charged" if run.options.quick else "suspect"}

    return attempt(state["call"], work)


def _by_detector(passage: Passage, run: CheckRun) -> Json:
    text = passage["before"] + passage["text"] + passage["after"]
    focus = None if text == passage["text"] else [passage["text"]]
    return _suspicion(run_graph(run, run.options.detector, {"text": text, "focus": focus}))


def _by_store(passage: Passage, run: CheckRun) -> Json:
    result = run_graph(run, STORE_GRAPH, {"text": passage["text"]})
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


@step(CHECK, needs=("label",), when=lambda state: state["verdict"] == "suspect")
def second_look(state: PassageState, run: CheckRun) -> Json:
    passage, label = state["passage"], run.options.taxonomy.label(state["label"] or "")

    def work() -> Json:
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
        stands = 1 - max(chance_of(excuse.id, answer) for excuse in _EXCUSES)
        charged = stands >= thresholds(run).second_look
        return {"stands": stands, "verdict": "charged" if charged else "cleared"}

    return attempt(state["call"], work)


@step(CHECK)
def report(state: PassageState, run: CheckRun) -> Json:
    passage = state["passage"]
    findings = [_announced(state, run)] if state["verdict"] == "charged" else []
    scores = {k: state[k] for k in ("failure", "suspicion", "stands") if state[k] is not None}
    place = {"check": "fallacy", "start": passage["start"], "end": passage["end"]}
    count_done(state)
    return {"reports": [place | scores | {"findings": findings}]}


def _announced(state: PassageState, run: CheckRun) -> Json:
    """Words are slow to generate, so a finding goes out at once, and its reason follows."""
    passage, label = state["passage"], run.options.taxonomy.label(state["label"] or "")
    finding = Finding(
        kind="fallacy",
        label=label.id,
        name=label.name,
        quote=passage["text"],
        start=passage["start"],
        end=passage["end"],
        confidence=state["confidence"],
        explanation=label.definition,
    )
    defined = announce(finding, run)
    if run.options.quick or not run.options.explain:
        return defined
    return explained(state["call"], finding, run)
