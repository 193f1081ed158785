"""The steps of `check`, which reads a whole document."""
