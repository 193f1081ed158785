"""The stance paper's ablation, worked out from a run's stored votes."""

from collections.abc import Sequence
from statistics import fmean

from ...nodes.stance.rules import Rule, winner
from ...schemas.results import Vote
from .answers import Answer, Table
from .metrics import baselines


def prompt_ablation(answers: Sequence[Answer], rule: Rule) -> Table:
    """Accuracy of each prompt alone, of the vote without it, and of the whole vote.

    `undecided` rows have no valid vote or a tie that stands, and count as wrong. Unless the run
    had `certainty=always`, leaving a prompt out makes ties for which no certainty was asked.
    """
    votes = [[Vote.model_validate(v) for v in a.result.get("votes") or ()] for a in answers]
    prompts = sorted({vote.prompt for row in votes for vote in row})
    if len(prompts) < 2:
        return []
    voters = {f"{prompt} alone": [prompt] for prompt in prompts}
    voters |= {f"without {left}": [p for p in prompts if p != left] for left in prompts}
    baseline = baselines(answers, ["accuracy"])["accuracy"]["score"]
    table: Table = []
    for name, kept in (voters | {"all": prompts}).items():
        elected = [winner([vote for vote in row if vote.prompt in kept], rule) for row in votes]
        right = (label in a.item.labels for a, label in zip(answers, elected, strict=True))
        row = {"voters": name, "accuracy": fmean(right), "accuracy_baseline": baseline}
        table.append(row | {"undecided": elected.count(None)})
    return table
