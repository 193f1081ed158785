"""Labels without a language model."""
