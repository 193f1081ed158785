"""Evaluation runs: making, reading and comparing them."""
