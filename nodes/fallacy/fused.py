"""The steps of `fallacy_fused`: the store shortlists, the model judges, and the two are weighed."""

from dataclasses import replace

from ...classifiers.fusion import completed, fitted_weights, fuse, fuse_uncalibrated
from ...classifiers.ridge import Prediction
from ...models.sizes import is_small_embedded
from ...retrieval import Pattern
from ...retrieval.store.records import digest
from ...schemas.options.fused import FusedOptions
from ...schemas.state.base import Json, State
from ..core import rounds
from ..core.steps import Run, step
from ..retrieval.examples import showing
from ..retrieval.explanations import finished_prose
from ..retrieval.learned import lessons
from ..retrieval.stores import store_of
from .classifier import grounds, is_current, lacking, outcome_of, predict, store_alone

FusedRun = Run[FusedOptions]

_SHORTLIST = 5
_PATTERNS_SHOWN = 3

MODEL_LEADS = (
    "The model's answer leads, and is not calibrated. `rhetograph store calibrate` weighs it "
    "against the store's on labelled rows of your own."
)


@step()
def shortlist(state: State, run: FusedRun) -> Json:
    """The store's probabilities, and for its likeliest labels what the model is to be shown."""
    # The model comes first, so that a missing key doesn't wait for the embedder to load.
    options, small = run.options, is_small_embedded(run.model.name)
    classifier, prediction = predict(state, run)
    shares = prediction.probabilities
    if options.cascade and shares:
        aside = replace(run, caveats=[])
        outcome = store_alone(aside, shares, classifier.key)
        if outcome["confidence"] >= options.cascade_confidence:
            run.caveats += [*aside.caveats, "The store was sure, so the model was not asked."]
            why = grounds(run, outcome["label"], prediction) if options.explain else {}
            return {"outcome": outcome | why}
    count = options.shortlist
    if count is None:
        count = 0 if small else _SHORTLIST
    update = _shown(state, run, prediction, count)
    setup = digest(classifier.key, count, options.reasoning_effort)
    update["material"] |= {"store_says": shares, "setup": setup}
    return update


def _shown(state: State, run: FusedRun, prediction: Prediction, count: int) -> Json:
    likeliest = sorted(prediction.nearest, key=prediction.probabilities.__getitem__, reverse=True)
    # In no telling order, so that the model's answer stays its own.
    labels = sorted(likeliest[:count], key=lambda label: digest(state["request"]["text"], label))
    if not labels:
        return {"material": {"examples": []}}
    store, matches = store_of(run), [prediction.nearest[label] for label in labels]
    picked = [(match.record, match.label, round(match.score, 4)) for match in matches]
    # Labels off the shortlist are left out on purpose, which needs no warning.
    update = showing(replace(run, caveats=[]), store, picked)
    patterns = lessons(store, Pattern, run.options.taxonomy, run.caveats.append)
    for example, label in zip(update["material"]["examples"], labels, strict=True):
        example["patterns"] = patterns.get(label, [])[:_PATTERNS_SHOWN]
    return update


@step(when=lambda state, _: "store_says" in state["material"])
def judge(state: State, run: FusedRun) -> Json:
    """The model may pick any label, so that a shortlist that is wrong can't hold it back."""
    # Words are slow in process, and would be wasted on a label that is then outweighed.
    explain = run.options.explain and not run.model.name.startswith("hf:")
    asking = replace(run, options=run.options.model_copy(update={"explain": explain}))
    update, answer = rounds.verdict(state, asking, "fallacy/judge")
    said = {"label": answer.label, "probabilities": answer.probabilities}
    return update | {"material": {"model_says": said}}


@step(when=lambda state, _: "model_says" in state["material"])
def combine(state: State, run: FusedRun) -> Json:
    material, taxonomy, store = state["material"], run.options.taxonomy, store_of(run)
    shares, said = material["store_says"], material["model_says"]
    if unknown := lacking(run, shares):
        run.caveats.append(
            f"The store {store.name} has too few examples to judge {unknown}, so the model alone "
            "judged those labels."
        )
    if not shares:
        return {}
    fitted = fitted_weights(store, run.model.name, taxonomy.name)
    if fitted and fitted.scored != bool(said["probabilities"]):
        kind = "with" if fitted.scored else "without"
        run.caveats.append(
            f"The store {store.name} was calibrated on replies {kind} logprobs, unlike this one, "
            "so that fit was not used."
        )
        fitted = None
    if fitted is None and not is_small_embedded(run.model.name):
        run.caveats.append(MODEL_LEADS)
        return {}
    calibrated = is_current(run, store, fitted, material["setup"])
    model_says = completed(said["label"], said["probabilities"], taxonomy.ids)
    both = fuse(fitted, shares, model_says) if fitted else fuse_uncalibrated(shares, model_says)
    outcome = outcome_of(run, both, calibrated)
    if outcome["label"] != said["label"]:
        outcome["explanation"] = None
    return {"outcome": outcome}


def _needs_certainty(state: State, run: FusedRun) -> bool:
    unknown = state["outcome"].get("confidence") is None
    return run.options.ask_certainty or (unknown and run.options.min_confidence > 0)


@step(when=_needs_certainty)
def query_certainty(state: State, run: FusedRun) -> Json:
    if state["material"].get("model_says", {}).get("label") == state["outcome"]["label"]:
        return rounds.query_certainty.act(state, run)
    run.caveats.append("The label is not the model's own, so it was not asked how sure it is.")
    return {}


@step(when=lambda state, run: run.options.explain and not state["outcome"].get("explanation"))
def explain(state: State, run: FusedRun) -> Json:
    """Reasons for the label that won, which may not be the one that the model gave."""
    label = run.options.taxonomy.label(state["outcome"]["label"])
    question = run.prompt("fallacy/explain", state, label=label)
    reasons = finished_prose(run.ask(run.continued(state, question, fresh=True), length=96))
    if reasons is None:
        run.caveats.append("The model gave no explanation.")
    return {"outcome": {"explanation": reasons}}
