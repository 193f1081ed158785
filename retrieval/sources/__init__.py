"""Evidence from outside the machine, and from a user's own retrievers."""
