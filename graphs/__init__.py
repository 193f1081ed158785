"""The graphs and their catalogue."""
