"""Fallacies, persuasion and a disinformation verdict for a whole document, from one encoder."""

from .results import Hit, Scan, Stretch
from .scanner import scan, scan_stretches

__all__ = ["Hit", "Scan", "Stretch", "scan", "scan_stretches"]
