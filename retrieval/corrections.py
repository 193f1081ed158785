"""Stores of the user's own verdicts: a folder each, with one JSON file a correction."""

import json
import re
from collections.abc import Collection
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError

from ..schemas.corrections import Action, AppliedCorrection, Correction, Kind
from ..schemas.errors import InputError, StoreError, invalid, unknown
from ..schemas.evidence import ClaimLabel
from ..schemas.home import data_folder, is_name
from ..schemas.options.base import StanceLabel
from ..schemas.persuasion import STRATEGIES
from ..schemas.saving import save
from ..schemas.taxonomy import NO_FALLACY, Taxonomy, load_taxonomy
from .store.records import digest

FORMAT = 1
WHOLE_TEXT = ("disinformation", "stance")

_LABELS = {
    "persuasion": [technique.id for each in STRATEGIES for technique in each.techniques],
    "claim": list(get_args(ClaimLabel)),
    "disinformation": ["disinformation", "not_flagged"],
    "stance": list(get_args(StanceLabel)),
}
_WORD = re.compile(r"[\u2e80-\ud7ff]|[^\W\u2e80-\ud7ff]+")
_CLOSING = re.compile(r"[.!?…。！？%]*")


class Corrections:
    """The store of this name, which the first correction makes. Processes may share it."""

    def __init__(self, name: str) -> None:
        if not is_name(name):
            raise InputError(
                f"{name[:80]!r} isn't a name for corrections, which has up to 64 letters, digits, "
                "'-' and '_'."
            )
        self.name, self.folder = name, data_folder("corrections") / name

    def add(
        self,
        quote: str,
        *,
        kind: Kind = "fallacy",
        label: str | None = None,
        was: str | None = None,
        topic: str | None = None,
        note: str = "",
        taxonomy: str | Path | Taxonomy = "general",
    ) -> Correction:
        """Record that these words have `label`. Without one, the finding on them is rejected.

        `was` names the wrong label. A sentence may use several persuasion techniques, so there it
        says which one is meant. A later verdict on the same words replaces the earlier one.
        """
        if kind not in get_args(Kind):
            raise unknown("kind", kind, get_args(Kind))
        if not (words := _words(quote)):
            raise InputError("A correction needs the words that it is about.")
        label = None if (kind, label) == ("fallacy", NO_FALLACY) else label
        known = _LABELS.get(kind) or load_taxonomy(taxonomy).ids
        for given in (label, was if kind != "fallacy" else None):
            if given is not None and given not in known:
                raise unknown("label", given, known)
        if kind in WHOLE_TEXT and not label:
            raise InputError(f"Give the right label: {' or '.join(known)}.")
        if (kind == "stance") != bool(topic):
            raise InputError("A correction of a stance needs its topic, and no other takes one.")
        action: Action = "reject" if not label else "relabel" if was else "add"
        about = (was or label) if kind == "persuasion" else topic and _words(topic)
        fields = {"action": action, "kind": kind, "quote": quote.strip(), "label": label}
        fields |= {"was": was, "topic": topic, "note": note, "id": digest(kind, words, about)[:12]}
        try:
            made = Correction.model_validate(fields | {"created": datetime.now(UTC).isoformat()})
        except ValidationError as error:
            raise invalid("correction", error) from None
        save(self.folder / f"{made.id}.json", json.dumps({"format": FORMAT} | made.model_dump()))
        return made

    def remove(self, *ids: str) -> list[Correction]:
        """Undo corrections. If an id is unknown, none is removed."""
        known = {each.id: each for each in self.all()}
        for id in set(ids) - known.keys():
            raise InputError(
                f"{self.name} has no correction {id[:40]!r}. `rhetograph corrections show "
                f"{self.name}` lists the ids."
            )
        for id in ids:
            (self.folder / f"{id}.json").unlink(missing_ok=True)
        return [known[id] for id in ids]

    def all(self) -> list[Correction]:
        """Every correction, oldest first."""
        if not self.folder.is_dir():
            raise InputError(
                f"There are no corrections named {self.name!r}. `rhetograph corrections show` "
                "lists the names, and `rhetograph corrections add` makes one."
            )
        found = filter(None, map(_read, self.folder.glob("[0-9a-f]*.json")))
        return sorted(found, key=lambda each: each.created)

    def rows(self) -> list[dict[str, str]]:
        """The corrections as rows for `rhetograph train`. Verdicts on claims can't be learned."""
        rows: dict[tuple[str, ...], dict[str, str]] = {}
        for each in self.all():
            key = (each.kind, each.topic or "", *_words(each.quote))
            row = {"text": each.quote, "label": each.label or NO_FALLACY, "task": each.kind}
            if each.kind == "persuasion":
                earlier = rows.get(key, {}).get("label", "").split(";")
                kept = [x for x in earlier if x not in ("", "no_persuasion", each.was)]
                used = [*kept, each.label] if each.label else kept if each.was else []
                row["label"] = ";".join(dict.fromkeys(used)) or "no_persuasion"
            if each.kind != "claim":
                rows[key] = row | ({"topic": each.topic} if each.topic else {})
        return list(rows.values())


def correction_names() -> list[str]:
    return sorted(each.name for each in data_folder("corrections").glob("*/") if is_name(each.name))


def placed(
    corrections: Collection[Correction], text: str, topic: str | None = None
) -> list[AppliedCorrection]:
    """Each correction at every place where its words stand in `text`, oldest first."""
    if not corrections:
        return []
    found = list(_WORD.finditer(text))
    words = [word[0].casefold() for word in found]
    places: dict[str, list[int]] = {}
    for at, word in enumerate(words):
        places.setdefault(word, []).append(at)
    applied: list[AppliedCorrection] = []
    for each in corrections:
        own = _words(each.quote)
        if each.kind in WHOLE_TEXT and own != words:
            continue
        if each.topic and _words(each.topic) != _words(topic or ""):
            continue
        for at in places.get(own[0], ()) if own else ():
            if words[at : at + len(own)] == own:
                start, end = found[at].start(), found[at + len(own) - 1].end()
                end = closing.end() if (closing := _CLOSING.match(text, end)) else end
                place = {"start": start, "end": end, "quote": text[start:end]}
                applied.append(AppliedCorrection.model_validate(each.model_dump() | place))
    return applied


def _words(text: str) -> list[str]:
    return [word.casefold() for word in _WORD.findall(text)]


def _read(path: Path) -> Correction | None:
    try:
        fields: Any = json.loads(path.read_bytes())
        if fields["format"] != FORMAT:
            raise StoreError(f"{path} was written by a newer Rhetograph. Upgrade Rhetograph.")
        return Correction.model_validate(fields)
    except FileNotFoundError:
        # Another process has just undone it.
        return None
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise StoreError(
            f"The correction in {path} is damaged or can't be read. Mend that file or delete it. "
            "The others are whole."
        ) from error
