"""The recipes: which base, which layers, and how they are tuned."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ...classifiers.encoder.manifest import Layout
from ...schemas.errors import InputError, invalid, unknown

ENTAILMENT = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
LARGE = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
_POOLED_LAYERS = 4
_OF_TUNING = {
    "tuned_layers",
    "epochs",
    "rate",
    "head_rate",
    "rank",
    "batch",
    "warm_up",
    "weight_decay",
}


class Recipe(BaseModel):
    """How to train. What is None is chosen from the base and the rows."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    base: str = "FacebookAI/roberta-base"
    method: Literal["kernel", "adapter", "whole", "written"] = "adapter"
    """Kernel heads over a frozen base; LoRA under linear heads that are fitted first; every weight
    under a new head; or as T5 is tuned."""
    layers: int | None = Field(default=None, ge=1)
    tuned_layers: int | None = Field(default=None, ge=0)
    epochs: int | None = Field(default=None, ge=1, le=1000)
    rate: float = Field(default=5e-4, gt=0, le=1)
    head_rate: float | None = 2e-5
    rank: int = Field(default=16, ge=1, le=512)
    batch: int = 16
    warm_up: float = 0.1
    weight_decay: float = 0.01
    ridge: float | None = Field(default=None, gt=0)
    """How smooth a kernel head with one label a text is. By default the held-out rows choose."""
    window: int = 256
    context: int = Field(default=24, ge=0)

    def settings(self) -> dict[str, Any]:
        """Those that its method uses."""
        return self.model_dump(exclude={"base", *(_OF_TUNING if self.method == "kernel" else ())})


RECIPES = {
    "kernel": Recipe(base=LARGE, method="kernel", tuned_layers=0),
    "lora": Recipe(),
    "head": Recipe(tuned_layers=0),
    # Pan et al. 2024, appendix A, which states neither the batch's size nor the warm-up's length.
    "t5": Recipe(
        base="google-t5/t5-large",
        method="written",
        epochs=5,
        rate=1e-4,
        head_rate=None,
        batch=8,
        warm_up=0.05,
        weight_decay=0,
        window=1024,
        context=256,
    ),
    # Modzelewski et al. 2025, appendix H.
    "bert": Recipe(
        base="google-bert/bert-large-uncased",
        method="whole",
        epochs=3,
        rate=1e-5,
        head_rate=None,
        warm_up=0.08,
        weight_decay=0.03,
        window=512,
    ),
}
_FOR_PAIRS = {"base": ENTAILMENT, "rate": 3e-4, "rank": 8}


def recipe_meant(name: str, pairs: bool, changes: dict[str, Any]) -> str:
    """The default is `kernel`, or `lora` for pairs, a named base or a setting of tuning.

    The frozen layers that a kernel reads hardly tell which side a text takes.
    """
    if name != "default":
        return name
    given = {key for key, value in changes.items() if value is not None}
    return "lora" if pairs or given & {"base", *_OF_TUNING} else "kernel"


def choose_recipe(name: str, pairs: bool, changes: dict[str, Any]) -> Recipe:
    """The named recipe, with the settings that the user gave."""
    if name not in RECIPES:
        raise unknown("recipe", name, ["default", *RECIPES])
    recipe = RECIPES[name]
    given = {key: value for key, value in changes.items() if value is not None}
    if recipe.method == "kernel" and (odd := given.keys() & _OF_TUNING):
        raise InputError(f"The recipe {name} tunes no layer, so it takes no {min(odd)}.")
    if recipe.method != "kernel" and "ridge" in given:
        raise InputError(f"The recipe {name} has no kernel, so it takes no ridge.")
    if recipe.method in ("whole", "written") and (
        odd := given.keys() & {"layers", "tuned_layers", "rank"}
    ):
        raise InputError(f"The recipe {name} tunes the whole model, so it takes no {min(odd)}.")
    usual = _FOR_PAIRS if pairs and recipe.method == "adapter" else {}
    try:
        return Recipe.model_validate(recipe.model_dump() | usual | given)
    except ValidationError as error:
        raise invalid("settings", error) from error


def fitted(recipe: Recipe, folder: Path, pairs: bool) -> tuple[Recipe, Layout]:
    """The recipe with its layers settled for this base, and the layout that follows."""
    config = _config(folder)
    if bool(getattr(config, "is_encoder_decoder", False)) != (recipe.method == "written"):
        wanted = "a model like T5" if recipe.method == "written" else "an encoder like RoBERTa"
        raise InputError(
            f"This recipe needs {wanted} as its base, not a {config.model_type} model."
        )
    depth: int = config.num_hidden_layers
    # RoBERTa keeps two of its positions for padding.
    window = min(recipe.window, getattr(config, "max_position_embeddings", 10**6) - 2)
    if recipe.method in ("whole", "written"):
        pooling = "written" if recipe.method == "written" else "classifier"
        layout = Layout(layers=depth, pooling=pooling, window=window, context=recipe.context)
        return recipe.model_copy(update={"layers": depth, "tuned_layers": depth}), layout
    entails = pairs and recipe.layers in (None, depth) and entailment_rows(config) is not None
    entails = entails and recipe.method == "adapter"
    # A model's last layers serve its pretraining, and tell less about a text than those below.
    layers = recipe.layers or (depth if entails or depth <= 6 else depth * 3 // 4)
    usual = max(1, layers // 2 if entails else layers // 3)
    tuned = usual if recipe.tuned_layers is None else recipe.tuned_layers
    if layers > depth:
        raise InputError(f"This base has {depth} layers, so {layers} can't be used.")
    if tuned > layers:
        raise InputError(f"Only {layers} layers are used, so {tuned} can't be tuned.")
    layout = Layout(
        layers=layers,
        pooling="classifier" if entails else "mean",
        pooled_layers=1 if entails else min(_POOLED_LAYERS, layers),
        window=window,
        context=recipe.context,
    )
    return recipe.model_copy(update={"layers": layers, "tuned_layers": tuned}), layout


def entailment_rows(config: Any) -> dict[str, int] | None:
    """For a model of entailment: the row of its classifier that stands for each stance."""
    rows = {str(name).casefold(): int(at) for at, name in (config.id2label or {}).items()}
    names = {"for": "entailment", "against": "contradiction", "no_argument": "neutral"}
    return {x: rows[names[x]] for x in names} if rows.keys() == set(names.values()) else None


def _config(folder: Path) -> Any:
    from transformers import AutoConfig

    try:
        config: Any = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        int(config.num_hidden_layers)
    except Exception as error:
        raise InputError(
            f"The base in {folder} isn't a text model that transformers has built in. Choose an "
            f"encoder such as FacebookAI/roberta-base. ({' '.join(str(error).split())[:200]})"
        ) from error
    return config
