"""PCoT, and the baselines that its paper compares it with."""

from ..nodes.disinformation import DISINFORMATION, cove, direct, pcot, query_certainty
from ..schemas.options.schemes import DisinformationOptions, PcotOptions, VerdictOptions
from .core.scheme import Scheme

DIRECT = Scheme(
    name="disinformation_direct",
    summary="Ask whether the text is disinformation.",
    source="The PCoT paper, section 4.2 (VaN, Z-CoT, DeF-SpeC)",
    task=DISINFORMATION,
    options=VerdictOptions,
    calls="1",
    steps=(direct.classify, query_certainty),
    departures="The negative label is `not_flagged`, since a calm lie passes.",
)
RAR = Scheme(
    name="disinformation_rar",
    summary="Have the model rephrase the question, then answer it.",
    source="The PCoT paper, section 6.1 (Rephrase and Respond)",
    task=DISINFORMATION,
    calls="1",
    steps=(direct.rephrase_and_classify, query_certainty),
)
COVE = Scheme(
    name="disinformation_cove",
    summary="Draft a verdict, check it with separately answered questions, then decide.",
    source="The PCoT paper, section 6.1 (Chain-of-Verification)",
    task=DISINFORMATION,
    calls="4 to 6",
    steps=(cove.draft, cove.plan_questions, cove.answer_question, cove.classify, query_certainty),
    departures="At most three questions are followed up. Their answers come from the model's "
    "memory, not from evidence.",
)
PCOT = Scheme(
    name="disinformation_pcot",
    summary="Find the persuasion in the text, then judge it with that analysis at hand.",
    source="The PCoT paper, section 3",
    task=DISINFORMATION,
    options=PcotOptions,
    calls="2, or 7 when the strategies are scored",
    steps=(pcot.detect_persuasion, pcot.classify, query_certainty),
    departures="On the default embedded model the strategies are scored and the verdict has a "
    "threshold: `answers=written` and `threshold=0.5` give the paper's method. If the first "
    "stage can't be read, the second is shown its raw reply, `strategies` "
    "is null, and a warning says so. Another warning says when no persuasion was found, where the "
    "paper's F1 falls from 0.85 to 0.39.",
)
PCOT_SINGLE_STEP = Scheme(
    name="disinformation_pcot_single_step",
    summary="Find the persuasion and judge the text in one call.",
    source="The PCoT paper, Table 4",
    task=DISINFORMATION,
    options=DisinformationOptions,
    calls="1",
    steps=(pcot.detect_and_classify, query_certainty),
)

SCHEMES = (DIRECT, RAR, COVE, PCOT, PCOT_SINGLE_STEP)
