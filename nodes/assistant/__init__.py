"""The steps of the chat assistant."""
