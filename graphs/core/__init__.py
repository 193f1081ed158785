"""Declaring, wiring and building a graph. Nothing here knows a task."""
