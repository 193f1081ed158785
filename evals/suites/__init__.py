"""The papers' experiments, each a grid of runs."""
