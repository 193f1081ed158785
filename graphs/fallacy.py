"""The zero-shot fallacy schemes of Pan et al."""

from dataclasses import replace

from ..nodes.fallacy import (
    FALLACY,
    analysis,
    cot,
    generated_definitions,
    guided,
    premises,
    query_certainty,
    warm_up,
    zero_shot,
)
from ..schemas.options.schemes import GuidedOptions, PremisesOptions
from ..schemas.results import GuidedResult
from .core.scheme import Scheme

ZERO_SHOT = Scheme(
    name="fallacy_zero_shot",
    summary="Pick the fallacy from a list of names.",
    source="Pan et al. 2024, section 3.1 (Without Definitions)",
    task=FALLACY,
    calls="1",
    steps=(zero_shot.classify_by_names, query_certainty),
    departures="The paper always asks for an explanation. Here that is the `explain` option. "
    "In all of its schemes it marks the focus inline and counts answers outside the list: those "
    "are `inline_focus` and `free_answers`. Examples always have their focus quoted apart.",
)
DEFINITIONS = Scheme(
    name="fallacy_definitions",
    summary="Pick the fallacy from a list of definitions.",
    source="Pan et al. 2024, section 3.1 (With Definitions)",
    task=FALLACY,
    calls="1",
    steps=(zero_shot.classify_by_definitions, query_certainty),
    departures="The definitions are our own.",
)
LOGICAL_FORMS = Scheme(
    name="fallacy_logical_forms",
    summary="Pick the fallacy from a list of logical forms.",
    source="Pan et al. 2024, section 4.4",
    task=FALLACY,
    calls="1",
    steps=(zero_shot.classify_by_logical_forms, query_certainty),
    departures="The forms are our own. A label that has none is shown with its definition.",
)
GENERATED_DEFINITIONS = Scheme(
    name="fallacy_generated_definitions",
    summary="Have the model define each fallacy, then pick by its own definitions.",
    source="Pan et al. 2024, section 3.2 (Definition Generation)",
    task=FALLACY,
    calls="1, and 1 for each model and taxonomy",
    steps=(generated_definitions.define, generated_definitions.classify, query_certainty),
    departures="The definitions don't depend on the text, so they are written once and replayed "
    "as the first round.",
)
ANALYSIS = Scheme(
    name="fallacy_analysis",
    summary="Analyse whether the reasoning is sound, then name the fallacy.",
    source="Pan et al. 2024, section 3.2 (General Fallacy Analysis)",
    task=FALLACY,
    calls="2",
    steps=(analysis.analyze, analysis.classify, query_certainty),
)
WARM_UP = Scheme(
    name="fallacy_warm_up",
    summary="Restate the argument, analyse it, then name the fallacy.",
    source="Pan et al. 2024, section 3.2 (General Fallacy Analysis with Warm Up)",
    task=FALLACY,
    calls="3",
    steps=(warm_up.warm_up, warm_up.analyze, warm_up.classify, query_certainty),
)
PREMISES = Scheme(
    name="fallacy_premises",
    summary="Set out premises and conclusion, test the step between them, then name the fallacy.",
    source="Pan et al. 2024, section 3.2 (Premises & Conclusion)",
    task=FALLACY,
    options=PremisesOptions,
    calls="3",
    steps=(premises.extract_premises, premises.analyze, premises.classify, query_certainty),
)
COT = Scheme(
    name="fallacy_cot",
    summary="Reason step by step over the list of fallacies, then give the conclusion.",
    source="Pan et al. 2024, section 3.2 (Zero-shot CoT)",
    task=FALLACY,
    calls="2",
    steps=(cot.reason, cot.classify, query_certainty),
)
GUIDED = Scheme(
    name="fallacy_guided",
    summary="Run the scheme that the paper found best for the genre and the model's size.",
    source="Pan et al. 2024, Table 4",
    task=replace(FALLACY, result=GuidedResult),
    options=GuidedOptions,
    calls="1 to 3",
    steps=(guided.route,),
    routes=(GENERATED_DEFINITIONS, WARM_UP, DEFINITIONS, COT),
    departures="The table groups data sets. Here `debate` and `news` count as specific domains, "
    "and the other genres as open ones. `routed_to` names the scheme that ran.",
)

SCHEMES = (
    ZERO_SHOT,
    DEFINITIONS,
    LOGICAL_FORMS,
    GENERATED_DEFINITIONS,
    ANALYSIS,
    WARM_UP,
    PREMISES,
    COT,
    GUIDED,
)
