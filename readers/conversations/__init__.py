"""Subtitles, transcripts and chat exports as turns of speakers."""
