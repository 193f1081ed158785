"""The steps of the disinformation graphs."""
