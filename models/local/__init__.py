"""The engine behind `hf:` models. Importing its modules imports torch."""
