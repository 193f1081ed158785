"""Embedders, and the Chroma index over them."""
