"""The web page of `rhetograph serve`, and its JSON API."""
