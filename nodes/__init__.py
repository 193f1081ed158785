"""The steps that graphs are made of, and their prompts."""
