"""Finding the claims in a text, and checking one against evidence."""
