"""The scores of a set of answers."""
