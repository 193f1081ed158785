"""The schemes that show a model what a store holds, and the one that learns it."""

from ..nodes import stance
from ..nodes.fallacy import FALLACY, query_certainty, retrieved
from ..nodes.fallacy.pattern_match import match_pattern, multistep
from ..nodes.fallacy.templates import match_template
from ..nodes.learning import extracting, refining
from ..nodes.learning.task import LEARNING
from ..nodes.retrieval.examples import retrieve, sample_examples
from ..nodes.retrieval.learned import load_definitions, load_guidelines, load_patterns
from ..schemas.learning import LearnOptions
from ..schemas.options.schemes import TemplatesOptions
from ..schemas.options.store import (
    DynamicOptions,
    DynamicPatternsOptions,
    DynamicStanceOptions,
    FewShotOptions,
    LearnedOptions,
    PatternMatchOptions,
    PatternsOptions,
)
from .core.scheme import Scheme

_PAPER = "The patterns paper"
_WITH_EXPLANATIONS = "1, and 1 for each example that first needs an explanation"

FEW_SHOT = Scheme(
    name="fallacy_few_shot",
    summary="Show random examples of each fallacy, the same for every text, then ask.",
    source="Pan et al. 2024, section 4.5; the patterns paper, section 5.1 (one-shot)",
    task=FALLACY,
    options=FewShotOptions,
    calls=_WITH_EXPLANATIONS,
    steps=(sample_examples, retrieved.classify_by_examples, query_certainty),
    departures="The patterns paper writes these explanations by hand. Here a model writes those "
    "that the store lacks.",
)
LEARNED_DEFINITIONS = Scheme(
    name="fallacy_learned_definitions",
    summary="Pick the fallacy by definitions that were summarized from examples.",
    source=f"{_PAPER}, section 5.1 (new def)",
    task=FALLACY,
    options=LearnedOptions,
    calls="1",
    steps=(load_definitions, retrieved.classify_by_learned_definitions, query_certainty),
)
PATTERNS = Scheme(
    name="fallacy_patterns",
    summary="Pick the fallacy with each label's stored patterns in view.",
    source=f"{_PAPER}, section 5.1 (patterns)",
    task=FALLACY,
    options=PatternsOptions,
    calls="1",
    steps=(load_patterns, retrieved.classify_by_patterns, query_certainty),
)
PATTERN_MATCH = Scheme(
    name="fallacy_pattern_match",
    summary="Name the stored pattern that the text follows, then its fallacy.",
    source=f"{_PAPER}, sections 5.1 (pattern matching) and 5.3",
    task=FALLACY,
    options=PatternMatchOptions,
    calls="1",
    steps=(load_patterns, match_pattern, query_certainty),
    departures="The model names a pattern by its number, so `pattern` is always a stored one, and "
    "null if it belongs to another label. The `top_k` patterns are asked of different labels.",
)
MULTISTEP = Scheme(
    name="fallacy_multistep",
    summary="In one reply: the text's logical form, the nearest stored pattern, the fallacy.",
    source=f"{_PAPER}, section 5.1 (multistep)",
    task=FALLACY,
    options=PatternsOptions,
    calls="1",
    steps=(load_patterns, multistep, query_certainty),
)
GUIDELINES = Scheme(
    name="fallacy_guidelines",
    summary="Pick the fallacy by guidelines that were written from earlier mistakes.",
    source=f"{_PAPER}, section 13.1 (guidelines)",
    task=FALLACY,
    options=LearnedOptions,
    calls="1",
    steps=(load_guidelines, retrieved.classify_by_guidelines, query_certainty),
)
DYNAMIC = Scheme(
    name="fallacy_dynamic",
    summary="Show the nearest stored example of each fallacy, then ask.",
    source=f"{_PAPER}, section 5.1 (dynamic one-shot, + exp, syntax-based)",
    task=FALLACY,
    options=DynamicOptions,
    calls=_WITH_EXPLANATIONS,
    steps=(retrieve, retrieved.classify_by_examples, query_certainty),
    departures="The cross-encoder reranks five examples of each label, not all. `masked` replaces "
    "content words by a word list, where the paper uses LOGIC's own masked texts. `syntax` masks "
    "them by their part of speech, and passes the word states of RoBERTa-base along spaCy's "
    "dependency tree, through one graph layer that isn't trained. The paper takes a trained "
    "network on RoBERTa-large, and doesn't say how its words are pooled: here, by their mean. An "
    "explanation that is written on the way is shown our definition of the label.",
)
DYNAMIC_PATTERNS = Scheme(
    name="fallacy_dynamic_patterns",
    summary="Show each fallacy's patterns and its nearest example, explained, then ask.",
    source=f"{_PAPER}, section 5.1 (dynamic + exp + patterns)",
    task=FALLACY,
    options=DynamicPatternsOptions,
    calls=_WITH_EXPLANATIONS,
    steps=(retrieve, load_patterns, retrieved.classify_by_examples_and_patterns, query_certainty),
)
STANCE_DYNAMIC = Scheme(
    name="stance_dynamic",
    summary="Show the nearest stored example of each stance, then ask.",
    source="The stance paper's stated next step",
    task=stance.STANCE,
    options=DynamicStanceOptions,
    calls="1",
    steps=(stance.examples.retrieve, stance.examples.classify_by_retrieved, stance.query_certainty),
    departures="The paper only proposes it. Texts are compared together with their topics.",
)
TEMPLATES = Scheme(
    name="fallacy_templates",
    summary="Name the fallacy by the fixed template that the text fills, with no language model.",
    source=f"{_PAPER}, section 5.2 (the templates that it compares with)",
    task=FALLACY,
    options=TemplatesOptions,
    calls="0",
    steps=(match_template,),
    departures="The paper doesn't print its templates, so ours are model-written, and cover every "
    "built-in label. They are matched by their cue words, and the one with the most wins. If none "
    "fits, the label is `no_fallacy`, or the status `abstained` where that isn't offered. The "
    "paper shows its templates to a model: that is `fallacy_patterns` with `fixed_templates`.",
)
LEARN = Scheme(
    name="learn_patterns",
    summary="Learn patterns, a definition and guidelines for each fallacy from a store's examples.",
    source=f"{_PAPER}, sections 4, 5.1 and 13.1",
    task=LEARNING,
    options=LearnOptions,
    calls="up to 33 for each label, by default",
    steps=(
        extracting.sample_examples,
        extracting.explain,
        extracting.extract_patterns,
        refining.select_patterns,
        refining.summarize,
        refining.write_guidelines,
    ),
    departures="The defaults are cheaper than the paper's setting, which is `per_class=all`, "
    "`cluster=false`, `pattern_style=structural`, `show_definitions=false`, "
    "`guideline_style=full` and `dev` rows. Even then, nothing is isolated by hand as the paper "
    "does with a class's hidden fallacies, stored explanations are reused, and mistakes are found "
    "with the prompt of `fallacy_patterns`, not by pattern matching. The paper doesn't say which "
    "subsets it tried: here the first candidate sees all examples, and each other two thirds.",
)

CLASSIFYING = (
    FEW_SHOT,
    LEARNED_DEFINITIONS,
    PATTERNS,
    PATTERN_MATCH,
    MULTISTEP,
    GUIDELINES,
    DYNAMIC,
    DYNAMIC_PATTERNS,
    STANCE_DYNAMIC,
)
SCHEMES = (*CLASSIFYING, TEMPLATES, LEARN)
