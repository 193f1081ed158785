"""Filling and calibrating stores, and fine-tuning encoders."""

from .adding import add_examples
from .calibration import calibrate
from .finetune.rows import Row, Rows
from .finetune.run import train
from .learning import learn

__all__ = ["Row", "Rows", "add_examples", "calibrate", "learn", "train"]
