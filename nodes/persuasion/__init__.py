"""The steps of the persuasion graphs."""
