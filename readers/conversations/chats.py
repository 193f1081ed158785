"""Exports of WhatsApp and Telegram, without their system messages."""

import json
import re
from collections.abc import Iterator
from typing import Any

from .transcripts import Message

# The order of day and month depends on the phone, so a time is kept as it is written.
_STAMP = (
    r"\d{1,4}[-/.] ?\d\d?[-/.] ?\d{1,4}\.?,? \d\d?[:.]\d\d(?:[:.]\d\d)?(?:\s?[AaPp]\.?\s?[Mm]\.?)?"
)
_WHATSAPP = re.compile(rf"^\u200e?(?:\[({_STAMP})\] |({_STAMP}) [-–] )", re.MULTILINE)
_NO_WORDS = re.compile(
    r"\u200e.*|<[^<>\n]+>|null|(?:this message was|you) deleted(?: this message)?\.?"
    r"|(?:image|video|audio|sticker|gif|document|contact card) omitted|missed (?:voice|video) call"
    r"|messages and calls are end-to-end encrypted\..*|\S+\.\w{2,4} \(file attached\)",
    re.IGNORECASE,
)
_EDITED = re.compile(r"\s*\u200e?<This message was edited>$")
_EVENT = re.compile(r" (?:changed|created|added|removed|pinned) ")


def is_whatsapp(text: str) -> bool:
    first = _WHATSAPP.match(text.lstrip())
    return bool(first) and any(message.text for message in whatsapp_messages(text[:20_000]))


def whatsapp_messages(text: str) -> Iterator[Message]:
    """From Android or iOS. A message may run over several lines."""
    _, *found = _WHATSAPP.split(text.lstrip())
    for ios, android, entry in zip(found[::3], found[1::3], found[2::3], strict=True):
        speaker, colon, words = entry.partition(": ")
        if colon and len(speaker) <= 80 and "\n" not in speaker and not _EVENT.search(speaker):
            first, _, rest = _EDITED.sub("", words.strip()).partition("\n")
            said = rest if _NO_WORDS.fullmatch(first.strip()) else f"{first}\n{rest}"
            name = re.sub("[\u200e\u202a\u202c]|^~", "", speaker)
            yield Message(name, " ".join((ios or android).split()), said.strip())


def telegram_messages(text: str) -> list[Message] | None:
    """From the JSON export of one chat or of a whole account. None for any other text."""
    try:
        export: Any = json.loads(text)
        chats: Any = export["chats"]["list"] if "chats" in export else [export]
        return [
            Message(
                each.get("from") or chat.get("name"),
                each.get("date", "").replace("T", " ") or "00:00",
                joined(each["text"]),
            )
            for chat in chats
            for each in chat["messages"]
            if each["type"] == "message"
        ]
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError):
        return None


def telegram_page(page: Any) -> list[Message]:
    """From the HTML export, where a run of messages has its sender's name only once."""
    found: list[Message] = []
    speaker = None
    for body in page.xpath(
        "//*[@class='history']/*[contains(@class, 'message default')]/*[last()]"
    ):
        speaker = body.xpath("normalize-space(*[@class='from_name']/text())") or speaker
        time = body.xpath("string(*[contains(@class, 'date')]/@title)")[:19] or "00:00"
        for words in body.xpath(".//*[@class='text']"):
            for gap in words.iter("br"):
                gap.tail = f"\n{gap.tail or ''}"
            found.append(Message(speaker, time, words.text_content()))
    return found


def joined(text: Any) -> str:
    """Telegram writes a formatted message as a list of pieces."""
    return "".join(piece if isinstance(piece, str) else piece["text"] for piece in text)
