"""The steps of `stance_vote`: every prompt on every model, then a count."""

from collections import Counter
from contextlib import suppress
from statistics import fmean

from ...models.model import Model
from ...schemas.errors import InputError, ModelError, PromptTooLongError
from ...schemas.options.schemes import VoteOptions
from ...schemas.results import Vote
from ...schemas.state.base import Json, State
from ..core.rounds import stated_certainty, verdict
from ..core.steps import Run, parts_of, step
from .direct import choices_for, thesis_by, with_thesis
from .rules import is_tied, shares, winner


def _models(run: Run[VoteOptions]) -> list[Model]:
    return [run.open(model) for model in run.options.models] or [run.model]


def _voters(_: State, run: Run[VoteOptions]) -> list[Json]:
    names = [model.name for model in _models(run)]
    # Votes are grouped by name, so two models under one name are numbered.
    return [
        {
            "seat": seat,
            "model": f"{name} #{seat + 1}" if names.count(name) > 1 else name,
            "prompt": p,
        }
        for seat, name in enumerate(names)
        for p in run.options.prompts
    ]


@step(when=lambda state, run: "p2" in run.options.prompts and not state["request"]["thesis"])
def write_thesis(state: State, run: Run[VoteOptions]) -> Json:
    """By the first model that can. Without a thesis, only the voters that need one are lost."""
    failure: Json = {}
    for model in _models(run):
        try:
            answer = thesis_by(model, state, run)
        except (InputError, ModelError) as error:
            failure = _failure(error)
            continue
        if answer.status == "ok":
            return with_thesis(answer.text)
        failure = {"status": answer.status}
    return {"material": {"thesis_failure": failure}}


@step(over=_voters)
def vote(state: State, run: Run[VoteOptions]) -> Json:
    voter: Json = run.branch
    if voter["prompt"] == "p2" and "thesis_failure" in state["material"]:
        return voter | state["material"]["thesis_failure"]
    try:
        update, _ = verdict(
            state,
            run,
            f"stance/{voter['prompt']}",
            choices=choices_for(run.options, voter["prompt"]),
            model=_models(run)[voter["seat"]],
        )
    except (InputError, ModelError) as error:
        return voter | _failure(error)
    return voter | update["outcome"] | {"conversation": update.get("conversation")}


@step()
def tally(state: State, run: Run[VoteOptions]) -> Json:
    parts, options = parts_of(state, vote), run.options
    if all("error" in part for part in parts):
        raise _error(parts[0])
    run.caveats.extend(
        f"{part['model']} gave no vote on {part['prompt']}: {part.get('error', part['status'])}"
        for part in parts
        if part["status"] != "ok"
    )
    always = options.certainty == "always" or options.rule == "weighted" or options.ask_certainty
    needed = always or is_tied([Vote.model_validate(part) for part in parts])
    return {"material": {"queried": [p["index"] for p in parts if needed and p["status"] == "ok"]}}


@step(over=lambda state, _: state["material"]["queried"])
def query_certainty(state: State, run: Run[VoteOptions]) -> Json:
    part = parts_of(state, vote)[run.branch]
    with suppress(InputError, ModelError):
        certainty = stated_certainty(run, part["conversation"], _models(run)[part["seat"]])
        return {"voter": run.branch, "certainty": certainty}
    run.caveats.append(f"{part['model']} failed when asked for its certainty on {part['prompt']}.")
    return {"voter": run.branch, "certainty": None}


@step()
def decide(state: State, run: Run[VoteOptions]) -> Json:
    parts, options = parts_of(state, vote), run.options
    stated = {part["voter"]: part["certainty"] for part in parts_of(state, query_certainty)}
    votes = [Vote.model_validate(p | {"certainty": stated.get(p["index"])}) for p in parts]
    outcome: Json = {
        "votes": [each.model_dump() for each in votes],
        "model": ", ".join(model.name for model in _models(run)),
    }
    label = winner(votes, options.rule)
    if label is None:
        statuses = Counter(each.status for each in votes if each.status != "error")
        if "ok" not in statuses:
            return {"outcome": outcome | {"status": statuses.most_common(1)[0][0]}}
        run.caveats.append("The votes are tied, and certainty doesn't break the tie.")
        return {"outcome": outcome | {"status": "abstained"}}
    share = {choice.id: 0.0 for choice in choices_for(options)} | shares(votes, options.rule)
    outcome |= {
        "status": "ok",
        "label": label,
        "confidence": share[label],
        "confidence_source": "votes",
        "probabilities": share,
        "explanation": next(
            (p["explanation"] for p in parts if p.get("label") == label and p["explanation"]), None
        ),
    }
    backing = [v.certainty for v in votes if v.label == label and v.certainty is not None]
    if options.ask_certainty and backing:
        outcome |= {"confidence": fmean(backing), "confidence_source": "stated"}
    return {"outcome": outcome}


def _failure(error: InputError | ModelError) -> Json:
    """An error as JSON, which the state can hold."""
    cause = "window" if isinstance(error, PromptTooLongError) else getattr(error, "cause", None)
    return {"status": "error", "error": str(error), "cause": cause}


def _error(failure: Json) -> InputError | ModelError:
    message, cause = failure["error"], failure["cause"]
    if cause == "window":
        return PromptTooLongError(message)
    return ModelError(message, cause) if cause else InputError(message)
