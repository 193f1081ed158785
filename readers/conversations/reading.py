"""Telling a conversation's format by its first words."""

import re

from .chats import is_whatsapp, telegram_messages, whatsapp_messages
from .subtitles import cues, is_subtitles
from .transcripts import Times, write_transcript


def as_transcript(text: str) -> tuple[str, Times] | None:
    """Subtitles or a chat export as a transcript with its cues' times. None for any other text."""
    source = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff").replace("\xa0", " "))
    if is_subtitles(source):
        return write_transcript(cues(source))
    if is_whatsapp(source):
        return write_transcript(whatsapp_messages(source))
    if source.lstrip().startswith("{") and (messages := telegram_messages(source)):
        return write_transcript(messages)
    return None
