"""Filling a store."""
