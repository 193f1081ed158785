"""What only a checkout needs. Run each from its root, as `python -m scripts.NAME`."""
