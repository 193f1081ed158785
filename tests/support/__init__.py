"""What tests of every area share."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SMALL_REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
SMALL_MODEL = f"hf:{SMALL_REPOSITORY}"
# The benchmark data, which is not part of the project. Tests that need it skip without it.
DATA = Path(os.environ.get("RHETOGRAPH_DATA") or ROOT.parent / "shared" / "data")
