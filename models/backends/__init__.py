"""The kinds of chat model, each asked in its own way."""
