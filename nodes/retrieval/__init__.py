"""The steps that fetch examples and patterns."""
