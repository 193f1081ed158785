"""The steps of the fallacy graphs."""
