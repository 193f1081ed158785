"""The store of examples and patterns."""
