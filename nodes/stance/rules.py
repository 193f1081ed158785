"""The voting rules of `stance_vote`."""

from collections.abc import Sequence
from statistics import fmean
from typing import Literal

from ...schemas.results import Vote

Rule = Literal["majority", "weighted"]
# A label, and the certainty behind it.
_Ballot = tuple[str, float]


def winner(votes: Sequence[Vote], rule: Rule) -> str | None:
    """The label that the votes elect, or None for no valid vote or a tie that stands.

    Each model's votes give its verdict, and the verdicts are combined by the same rule. A verdict
    is as certain as its backers are on average. A certainty that is missing adds nothing.
    """
    verdicts: list[_Ballot] = []
    for ballots in _by_model(votes):
        if label := _elected(ballots, rule):
            verdicts.append((label, fmean(c for backed, c in ballots if backed == label)))
    return _elected(verdicts, rule)


def is_tied(votes: Sequence[Vote]) -> bool:
    """Whether counting alone leaves a tie, among a model's votes or among the models."""
    leaders = [_leaders(ballots) for ballots in _by_model(votes)]
    overall = _leaders([(labels[0], 0) for labels in leaders])
    return any(len(labels) > 1 for labels in [*leaders, overall])


def shares(votes: Sequence[Vote], rule: Rule) -> dict[str, float]:
    """Each label's share of the valid votes, or under `weighted` of their certainty."""
    ballots = [ballot for ballots in _by_model(votes) for ballot in ballots]
    if rule == "majority" or not any(certainty for _, certainty in ballots):
        ballots = [(label, 1.0) for label, _ in ballots]
    sums = _sums(ballots)
    return {label: value / sum(sums.values()) for label, value in sums.items()}


def _by_model(votes: Sequence[Vote]) -> list[list[_Ballot]]:
    models: dict[str, list[_Ballot]] = {}
    for vote in votes:
        if vote.label:
            models.setdefault(vote.model, []).append((vote.label, vote.certainty or 0))
    return list(models.values())


def _elected(ballots: list[_Ballot], rule: Rule) -> str | None:
    if rule == "majority":
        leaders = _leaders(ballots)
        ballots = [ballot for ballot in ballots if ballot[0] in leaders]
    best = _highest(_sums(ballots))
    return best[0] if len(best) == 1 else None


def _leaders(ballots: list[_Ballot]) -> list[str]:
    return _highest(_sums([(label, 1) for label, _ in ballots]))


def _sums(ballots: list[_Ballot]) -> dict[str, float]:
    return {label: sum(c for other, c in ballots if other == label) for label, _ in ballots}


def _highest(sums: dict[str, float]) -> list[str]:
    # With a margin, or 0.1 + 0.2 would beat 0.3.
    return [label for label, value in sums.items() if value > max(sums.values()) - 1e-9]
