"""The options that belong to single prompting schemes."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from ..inputs import Text
from .base import (
    DISTINCT,
    LISTED,
    ClassifyOptions,
    FallacyOptions,
    ModelOption,
    Options,
    StanceLabel,
    StanceOptions,
    StancePrompt,
    TaxonomyOption,
    taxonomy_field,
)


def _number(value: object) -> object:
    return int(value) if isinstance(value, str) and value.isdecimal() else value


class PremisesOptions(FallacyOptions):
    variant: Annotated[Literal[1, 2], BeforeValidator(_number)] = Field(
        default=1,
        description="Where the formal definition of a fallacy is given: 1 in the analysis round, "
        "2 in the last round.",
    )


class GuidedOptions(FallacyOptions):
    model_size: Literal["auto", "large", "small"] = Field(
        default="auto",
        description="'small' is up to 14 billion parameters. 'auto' reads the size from the "
        "model's name, and else takes an hf: model as small and any other as large.",
    )


class TemplatesOptions(Options):
    taxonomy: TaxonomyOption = taxonomy_field()
    explain: bool = Field(default=False, description="Also give the grounds for the label.")


class DirectStanceOptions(StanceOptions):
    prompt: StancePrompt = Field(
        default="p3",
        description="p1: plain topic, word answer. p2: full thesis, letter answer. p3: in the "
        "light of public debate, word answer. p4: plain topic, letter answer.",
    )
    keyword: bool = Field(default=False, description="Also ask for the word that decided it.")


class FewShotStanceOptions(StanceOptions):
    demonstrations: dict[StanceLabel, Text] | None = Field(
        default=None,
        min_length=1,
        description="One example text for each label, on the topic itself. By default, fixed "
        "examples on another topic.",
    )


class VoteOptions(StanceOptions):
    prompts: Annotated[tuple[StancePrompt, ...], Field(min_length=1), LISTED, DISTINCT] = Field(
        default=("p1", "p2", "p3", "p4"), description="The prompts that vote."
    )
    models: Annotated[tuple[ModelOption, ...], Field(max_length=8), LISTED] = Field(
        default=(), description="Up to 8 models that vote. By default, 'model' alone."
    )
    rule: Literal["majority", "weighted"] = Field(
        default="majority",
        description="majority: the most votes win, and summed certainty breaks a tie. weighted: "
        "summed certainty always decides.",
    )
    certainty: Literal["on_tie", "always"] = Field(
        default="on_tie", description="When the voters are asked how sure they are."
    )


Answers = Literal["auto", "written", "scored"]


def _answers_field() -> Any:
    return Field(
        default="auto",
        description="'written' has the model write its answer on all six strategies, as in the "
        "paper. 'scored' asks for each one's probability, and gives no reasons. 'auto' scores on "
        "the default embedded model only.",
    )


class MultitaskOptions(ClassifyOptions):
    answers: Answers = _answers_field()
    knowledge: Literal["techniques", "strategies", "names"] = Field(
        default="techniques",
        description="What the prompt says of each strategy: its definition and techniques (DMT), "
        "its definition (MT), or its name (Base MT).",
    )


class PerStrategyOptions(ClassifyOptions):
    knowledge: Literal["techniques", "strategies", "all"] = Field(
        default="techniques",
        description="What each prompt holds: the strategy's definition and techniques (DTAT), its "
        "definition (TAT), or the definitions and techniques of all six (TATB).",
    )


class DisinformationOptions(ClassifyOptions):
    method: Literal["van", "z_cot", "def_spec"] = Field(
        default="van",
        description="van: a plain question. z_cot: reason step by step first. def_spec: weigh "
        "context, deduction and the best explanation.",
    )


class VerdictOptions(DisinformationOptions):
    threshold: float | None = Field(
        default=None,
        gt=0,
        lt=1,
        description="Flag a text from this probability on. On the default embedded model with the "
        "method 'van' it is 0.1, or 0.002 in PCoT. Otherwise the model's own answer stands.",
    )


class PcotOptions(VerdictOptions):
    answers: Answers = _answers_field()
    strategy_explanations: bool = Field(
        default=True, description="Have the first stage give a reason for each strategy."
    )
    knowledge: Literal["techniques", "strategies", "names", "general"] = Field(
        default="techniques",
        description="What the first stage is told of each strategy: its definition and "
        "techniques, its definition, or its name. 'general' defines only persuasion itself.",
    )
