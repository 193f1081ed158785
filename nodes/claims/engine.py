"""Whether an encoder or a language model does the work."""

import os

from ...schemas.claims import ClaimsOptions
from ..core.run import Resources


def asks_model(options: ClaimsOptions) -> bool:
    named = options.model is not None or bool(os.environ.get("RHETOGRAPH_MODEL", "").strip())
    return options.engine == "model" or (options.engine == "auto" and named)


def with_engine(options: ClaimsOptions, _: Resources) -> ClaimsOptions:
    """`options`, whose engine is then `encoder` or `model`."""
    return options.model_copy(update={"engine": "model" if asks_model(options) else "encoder"})
