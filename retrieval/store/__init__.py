"""The example store and its files."""
