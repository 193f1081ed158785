"""SRT and WebVTT."""

import re
from collections.abc import Iterator
from html import unescape

from .transcripts import Message

_TIMING = r"[ \t]*(?:\d+:)?\d\d?:\d\d?[.,]\d+ *--> "
_START = re.compile(rf"\s*(?:WEBVTT\b|(?:\d+[ \t]*\n)?{_TIMING})")
# pysubs2 would take WebVTT's comments, styles and cue names for words of the cue before.
_NOT_CUES = re.compile(rf"\n\n(?:(?:NOTE|STYLE|REGION)\b.*(?:\n.+)*|(?!.*-->).+(?=\n{_TIMING}))")
_VOICE = re.compile(r"<v(?:\.[\w.-]+)?\s+([^>]+)>")
_NAME = re.compile(r"\[?([^\W\d_a-z][\w.'’-]*(?: [^\W_a-z][\w.'’-]*){0,3})(?:\]:?|:)(?: +|$)")
_NEW_SPEAKER = re.compile(r"(?:-+|>>+) *(?=\D)")
_MARKUP = re.compile(r"</?(?:[ibuvc]|font|ruby|rt|lang|\d[\d:.]+)(?:[ .][^>]*)?>|\{\\[^}]*\}")
_SOUND = re.compile(r"\[[^\]]{1,40}\]|\([A-Z ]{3,40}\)|(?i:\((?:laugh\w*|applause|music)\))|♪")
# After so many milliseconds of silence, unnamed words start a new turn.
_PAUSE = 3000


def is_subtitles(text: str) -> bool:
    return bool(_START.match(text))


def cues(text: str) -> Iterator[Message]:
    """A message for each line of each cue, without sound effects and formatting."""
    from pysubs2 import SSAFile

    kind = "vtt" if text.lstrip().startswith("WEBVTT") else "srt"
    source = _NOT_CUES.sub("\n\n", text) if kind == "vtt" else text
    speaker: str | None = None
    last, ended = "", 0
    for cue in SSAFile.from_string(source, kind, keep_html_tags=True):
        seconds = cue.start // 1000
        time = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        lines = re.split(r"\\N|(?=<v[ .])", cue.text)
        paused = cue.start - ended > _PAUSE and last.endswith((".", "!", "?"))
        for place, line in enumerate(lines):
            voice = _VOICE.search(line)
            words = " ".join(unescape(_MARKUP.sub("", line)).split())
            if dash := _NEW_SPEAKER.match(words):
                words = words[dash.end() :]
            name = None if voice else _speaker(words, last)
            words = " ".join(_SOUND.sub("", words[name.end() if name else 0 :]).split())
            now = unescape(found[1]) if (found := voice or name) else None if dash else speaker
            # Automatic captions roll: each cue opens with the last line of the one before.
            rolled = words == last and not place and now == speaker and cue.start - ended < 50
            if not words:
                last = last if now == speaker else ""
            elif not (rolled and not words.endswith((".", "!", "?"))):
                new = now != speaker or not last or (not now and (paused or bool(dash)))
                yield Message(now, time, words, continues=not new)
                last, paused = words, False
            speaker = now
        ended = cue.end


def _speaker(words: str, before: str) -> re.Match[str] | None:
    """The name that opens a line, unless the line merely goes on with a sentence."""
    found = _NAME.match(words)
    if not found or (words.startswith("[") and ":" not in found[0]):
        return None
    surely = found[1].isupper() or " " in found[1]
    return found if surely or not before or before[-1] in '.!?…"”-—' else None
