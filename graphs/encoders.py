"""The graphs that label with trained weights, and no language model."""

from ..nodes import classify
from ..nodes.disinformation import encoder as disinformation
from ..nodes.fallacy import FALLACY
from ..nodes.fallacy import encoder as fallacy
from ..nodes.persuasion import encoder as persuasion
from ..nodes.stance import STANCE
from ..nodes.stance import encoder as stance
from ..schemas.options.encoder import FallacyEncoderOptions, RhetoricOptions, StanceEncoderOptions
from .core.scheme import Scheme

SCHEMES = (
    Scheme(
        name="fallacy_encoder",
        summary="Name the fallacy with a small trained encoder.",
        source="Ours. With weights of the `t5` recipe, Pan et al. 2024's baseline",
        task=FALLACY,
        options=FallacyEncoderOptions,
        calls="0",
        steps=(fallacy.classify,),
        resolve=fallacy.with_own_taxonomy,
    ),
    Scheme(
        name="stance_encoder",
        summary="Tell the stance with a small trained encoder.",
        source="Ours",
        task=STANCE,
        options=StanceEncoderOptions,
        calls="0",
        steps=(stance.classify,),
    ),
    Scheme(
        name="persuasion_encoder",
        summary="Find the six persuasion strategies with a small trained encoder.",
        source="Ours",
        task=persuasion.SCORED_PERSUASION,
        options=RhetoricOptions,
        calls="0",
        steps=(persuasion.classify,),
    ),
    Scheme(
        name="disinformation_encoder",
        summary="Tell whether the wording resembles disinformation, with a small trained encoder.",
        source="Ours. With weights of the `bert` recipe, the PCoT paper's baseline",
        task=disinformation.BY_RHETORIC,
        options=RhetoricOptions,
        calls="0",
        steps=(disinformation.classify,),
    ),
    Scheme(
        name="classify",
        summary="Label a text with weights that were trained on labels of your own.",
        source="Ours",
        task=classify.CLASSIFY,
        calls="0",
        steps=(classify.classify,),
    ),
)
