"""The options of the graphs."""
