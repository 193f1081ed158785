"""The steps of `learn_patterns`."""
