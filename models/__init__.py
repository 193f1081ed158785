"""The one way to ask a chat model and read its answer."""
