"""The steps of `stance_vote`: every prompt on every model, then a count."""

import json
from collections import Counter
from contextlib import suppress
from statistics import fmean
from typing import Any

from ...models.form import Form
from ...models.model import Model
from ...schemas.errors import InputError, ModelError, unknown
from ...schemas.options.schemes import VoteOptions
from ...schemas.results import Vote
from ...schemas.state.base import Json
from ..core.conversation import ask_form, label_form, reply_turn, stated_certainty
from ..core.run import Run
from ..core.steps import step
from .ballots import Ballot, Failure, Voter, VoteState, error_of, failure_of
from .direct import thesis_by
from .rules import is_tied, shares, winner
from .task import STANCE, choices_for

VoteRun = Run[VoteOptions]


@step(STANCE, enabled=lambda run: "p2" in run.options.prompts, when=lambda s: not s["thesis"])
def write_thesis(state: VoteState, run: VoteRun) -> Json:
    """By the first model that can. Without a thesis, only the voters that need one are lost."""
    failure = None
    for model in _models(run).values():
        try:
            answer = thesis_by(model, state, run)
        except (InputError, ModelError) as error:
            failure = failure_of(error)
            continue
        if answer.status == "ok":
            return {"thesis": answer.text}
        failure = Failure(status=answer.status)
    return {"thesis_failure": failure}


@step(STANCE)
def list_voters(state: VoteState, run: VoteRun) -> Json:
    prompts = run.options.prompts
    return {"voters": [Voter(model=name, prompt=p) for name in _models(run) for p in prompts]}


def _yet_to_vote(state: VoteState) -> list[Json]:
    done = [(each["model"], each["prompt"]) for each in state["votes"] or ()]
    return [{"voters": [v]} for v in state["voters"] or () if (v["model"], v["prompt"]) not in done]


@step(STANCE, needs=("voters",), over=_yet_to_vote)
def vote(state: VoteState, run: VoteRun) -> Json:
    return {"votes": [voter | _answer(voter, state, run) for voter in state["voters"]]}


@step(STANCE)
def tally(state: VoteState, run: VoteRun) -> Json:
    ballots, options = state["votes"], run.options
    if not ballots:
        raise run.lacks("votes")
    if all(each["status"] == "error" for each in ballots):
        raise error_of(ballots[0])
    for each in ballots:
        if each["status"] != "ok":
            cause = each.get("error", each["status"])
            run.warn(f"{each['model']} gave no vote on {each['prompt']}: {cause}")
    always = options.certainty == "always" or options.rule == "weighted" or options.ask_certainty
    counts = Counter(each.label for each in _votes(state) if each.label)
    return {"tally": dict(counts), "always_ask": always}


def _yet_to_ask(state: VoteState) -> list[Json]:
    if not (state["always_ask"] or is_tied(_votes(state))):
        return []
    valid = [each for each in state["votes"] if each["status"] == "ok"]
    return [{"votes": [each]} for each in valid if each.get("certainty") is None]


@step(STANCE, over=_yet_to_ask)
def query_certainty(state: VoteState, run: VoteRun) -> Json:
    valid = [each for each in state["votes"] if each["status"] == "ok"]
    return {"votes": [each | {"certainty": _certainty(each, state, run)} for each in valid]}


@step(STANCE)
def decide(state: VoteState, run: VoteRun) -> Json:
    votes, options = _votes(state), run.options
    asked = {"model": ", ".join(model.name for model in _models(run).values())}
    label = winner(votes, options.rule)
    if label is None:
        statuses = Counter(each.status for each in votes if each.status != "error")
        if statuses and "ok" not in statuses:
            return asked | {"status": statuses.most_common(1)[0][0]}
        run.warn("The votes are tied, and certainty doesn't break the tie.")
        return asked | {"status": "abstained"}
    share = {choice.id: 0.0 for choice in choices_for(options)} | shares(votes, options.rule)
    reasons = (each.get("explanation") for each in state["votes"] if each.get("label") == label)
    update: Json = {
        "status": "ok",
        "label": label,
        "reply_label": label,
        "confidence": share[label],
        "confidence_source": "votes",
        "probabilities": share,
        "explanation": next(filter(None, reasons), None),
    }
    backing = [v.certainty for v in votes if v.label == label and v.certainty is not None]
    if options.ask_certainty and backing:
        update |= {"confidence": fmean(backing), "confidence_source": "stated"}
    return asked | update


def _models(run: VoteRun) -> dict[str, Model]:
    """By name. Votes are grouped by that, so two models under one name are numbered."""
    models = [run.open(model) for model in run.options.models] or [run.model]
    names = [model.name for model in models]
    return {
        f"{model.name} #{number}" if names.count(model.name) > 1 else model.name: model
        for number, model in enumerate(models, 1)
    }


def _model_and_form(voter: Voter, run: VoteRun) -> tuple[Model, Form]:
    if voter["model"] not in (models := _models(run)):
        raise unknown("voter", voter["model"], models)
    return models[voter["model"]], label_form(run, choices_for(run.options, voter["prompt"]))


def _answer(voter: Voter, state: VoteState, run: VoteRun) -> Any:
    if voter["prompt"] == "p2" and not state["thesis"]:
        return state["thesis_failure"] or failure_of(run.lacks("thesis"))
    model, form = _model_and_form(voter, run)
    try:
        update, _ = ask_form(state, run, f"stance/{voter['prompt']}", form, model=model)
    except (InputError, ModelError) as error:
        return failure_of(error)
    return {key: value for key, value in update.items() if key in Ballot.__annotations__}


def _certainty(ballot: Ballot, state: VoteState, run: VoteRun) -> float | None:
    model, form = _model_and_form(ballot, run)
    reply = ballot.get("reply")
    if not reply or ballot.get("reply_label") != ballot.get("label"):
        # The vote was edited, and it is the edited one that counts.
        answers = {choice.id: choice.answer for choice in form.choices}
        reply = json.dumps({"label": answers.get(ballot.get("label") or "")})
    turn = reply_turn(f"stance/{ballot['prompt']}", reply_format=form.outline())
    with suppress(InputError, ModelError):
        return stated_certainty({**state, "reply": reply}, run, [turn], model)
    run.warn(f"{ballot['model']} failed when asked for its certainty on {ballot['prompt']}.")
    return None


def _votes(state: VoteState) -> list[Vote]:
    return [Vote.model_validate(ballot) for ballot in state["votes"] or ()]
