"""The steps of the stance graphs."""
