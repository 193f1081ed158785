"""The state of each task."""
