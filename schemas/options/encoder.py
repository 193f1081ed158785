"""The options of the graphs that read with trained weights."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from ..corrections import CorrectionsName, corrections_field
from ..home import is_name
from .base import Options, TaxonomyOption

Sensitivity = Literal["low", "medium", "high"]
Engine = Literal["auto", "encoder", "model"]

RHETORIC_WEIGHTS = "rhetoric"
STANCE_WEIGHTS = "stance"


def _named(weights: str | None) -> str | None:
    if weights is not None and not is_name(weights):
        raise ValueError("a call can only name weights. Give a folder to build()")
    return weights


def _weights(default: str | None) -> Any:
    shipped = " By default the shipped ones." if default else ""
    return Field(default=default, description=f"The name of what `rhetograph train` made.{shipped}")


def engine_field() -> Any:
    return Field(
        default="auto",
        description="'encoder' finds with the shipped weights, and 'model' with a language model. "
        "'auto' is the encoder, unless a model, store, taxonomy or detector is named.",
    )


WeightsName = Annotated[str | None, AfterValidator(_named)]


class EncoderOptions(Options):
    """The options of `classify`, and the base of the other encoder graphs'."""

    weights: WeightsName = _weights(None)
    explain: bool = Field(default=False, description="Also give the grounds for the label.")


class RhetoricOptions(EncoderOptions):
    weights: WeightsName = _weights(RHETORIC_WEIGHTS)
    corrections: CorrectionsName = corrections_field()
    sensitivity: Sensitivity = Field(
        default="medium",
        description="For the shipped weights: 'low' raises fewer false alarms, 'high' misses less.",
    )


class FallacyEncoderOptions(RhetoricOptions):
    taxonomy: TaxonomyOption = Field(
        default="general",  # pyright: ignore[reportAssignmentType]
        validate_default=True,
        description="The labels to choose from. By default those that the weights learned.",
    )


class StanceEncoderOptions(EncoderOptions):
    weights: WeightsName = _weights(STANCE_WEIGHTS)
    corrections: CorrectionsName = corrections_field()
    allow_no_argument: bool = Field(
        default=True, description="Offer 'no_argument' as a label. Turn it off for two-way data."
    )
