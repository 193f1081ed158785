"""The stance schemes."""

from ..nodes.stance import STANCE, cot, direct, examples, query_certainty, vote
from ..schemas.options.schemes import DirectStanceOptions, FewShotStanceOptions, VoteOptions
from .core.scheme import Scheme

DIRECT = Scheme(
    name="stance_direct",
    summary="Ask whether the text is for or against, with one of four prompts.",
    source="The stance paper, section 4.3 (P1 to P4)",
    task=STANCE,
    options=DirectStanceOptions,
    calls="1, and for p2 without a thesis 1 for each topic",
    steps=(direct.write_thesis, direct.classify, query_certainty),
    departures="The paper describes its prompts without printing them, so ours are "
    "reconstructions. They add that a bare claim counts, unless `bare_claims` is off. A "
    "keyword that isn't in the text is dropped.",
)
COT = Scheme(
    name="stance_cot",
    summary="Reason in a table of steps, and read the last step's result.",
    source="The stance paper, section 4.3 (Chain of Thought)",
    task=STANCE,
    calls="1, or 2 if the table has no readable result",
    steps=(cot.reason, cot.read_result, query_certainty),
    settled_by=("reasoning",),
    departures="Where the table is cut off or ends without a label, the model is asked for its "
    "conclusion. A label read from the table has no confidence.",
)
FEW_SHOT = Scheme(
    name="stance_few_shot",
    summary="Show one example of each label, then ask.",
    source="The stance paper, section 5.1",
    task=STANCE,
    options=FewShotStanceOptions,
    calls="1",
    steps=(examples.load_examples, examples.classify_by_fixed, query_certainty),
    departures="The paper picks examples for each topic. Ours are model-written and on one fixed "
    "topic, unless `demonstrations` gives the topic's own.",
)
VOTE = Scheme(
    name="stance_vote",
    summary="Let several prompts and models vote, and break ties by their certainty.",
    source="The stance paper, Algorithm 1 and Figure 1",
    task=STANCE,
    options=VoteOptions,
    calls="1 a voter, 2 when certainty is asked, and without a thesis 1 for each topic",
    steps=(
        vote.write_thesis,
        vote.list_voters,
        vote.vote,
        vote.tally,
        vote.query_certainty,
        vote.decide,
    ),
    settled_by=("votes",),
    departures="An unreadable or failed answer is no vote, where Algorithm 1 counts it as no "
    "argument. Certainty is asked only when it can change the label, and one that can't be read "
    "adds nothing. A tie that stands is `abstained`. Each model's verdict is as certain as its "
    "backers are on average.",
)

SCHEMES = (DIRECT, COT, FEW_SHOT, VOTE)
