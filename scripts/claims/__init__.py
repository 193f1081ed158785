"""Choosing the thresholds of `verify`, and timing it."""
