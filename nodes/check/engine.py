"""Which engine a check runs on."""

import os
from collections.abc import Mapping
from typing import Any

from ...schemas.check import CheckOptions
from ...schemas.errors import InputError
from ..core.run import Resources

# These mean nothing to the encoder, so a call that names one asks for the model engine.
_MODEL_ENGINE_ONLY = ("store", "example_store", "taxonomy", "detector", "quick")


def uses_encoder(named: Mapping[str, Any]) -> bool:
    """Whether a call that names these options and resources runs on the shipped encoders."""
    engine = named.get("engine") or "auto"
    others = [name for name in _MODEL_ENGINE_ONLY if named.get(name) not in (None, False)]
    for name in others if engine == "encoder" else ():
        # A form may send every option, with the defaults filled in.
        if getattr(named[name], "name", named[name]) in ("general", "fallacy_fused"):
            continue
        name = name.removeprefix("example_")
        raise InputError(f"The encoder engine takes no {name}. Leave it out, or set engine=model.")
    if engine != "auto" or others:
        return engine == "encoder"
    has_model = named.get("model") is not None or os.environ.get("RHETOGRAPH_MODEL", "").strip()
    return bool(named.get("model_reasons")) or not has_model


def with_engine(options: CheckOptions, resources: Resources) -> CheckOptions:
    """`options`, whose engine is then `encoder` or `model`. With evidence, claims are checked."""
    named = {name: getattr(options, name) for name in options.model_fields_set}
    encoder = uses_encoder(named | {"example_store": resources.example_store})
    update: dict[str, Any] = {"engine": "encoder" if encoder else "model"}
    if (options.evidence or resources.sources) and "claims" not in options.checks:
        update["checks"] = (*options.checks, "claims")
    return options.model_copy(update=update)
