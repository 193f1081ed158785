"""The names that data sets give to labels, turned into ids."""

import re
from collections.abc import Callable, Iterable

from ...schemas.persuasion import STRATEGIES
from ...schemas.taxonomy import Taxonomy, name_key
from .items import Task

# 0, 1, true and false are left out: files use them both ways round.
ALIASES: dict[Task, dict[str, tuple[str, ...]]] = {
    "stance": {
        "for": ("pro", "support", "supports", "favor", "favour", "in favour", "argument for"),
        "against": ("con", "contra", "oppose", "opposes", "undermine", "argument against"),
        "no_argument": ("none", "neutral", "neither", "non", "no stance", "not an argument"),
    },
    "disinformation": {
        "disinformation": ("fake", "fake news", "misinformation", "disinfo", "unreliable"),
        "not_flagged": ("real", "real news", "credible", "reliable", "not disinformation"),
    },
    "persuasion": {
        "persuasion": ("persuasive", "propaganda", "yes"),
        "no_persuasion": ("none", "not persuasive", "no propaganda", "no"),
    },
    "verify": {
        "supported": ("supports",),
        "refuted": ("refutes",),
        "disputed": (),
        "unverified": ("not enough info", "not enough evidence"),
    },
    "claims": {"claim": ("checkworthy",), "no_claim": ("not checkworthy",)},
}
_TECHNIQUE_ALIASES = {
    "name_calling": ("name calling, labeling", "name calling or labelling"),
    "guilt_by_association": ("reductio ad hitlerum",),
    "casting_doubt": ("doubt",),
    "questioning_the_reputation": ("smears",),
    "appeal_to_popularity": ("bandwagon",),
    "appeal_to_values": ("glittering generalities (virtue)",),
    "appeal_to_fear": ("appeal to fear, prejudice",),
    "false_dilemma": (
        "black-and-white fallacy",
        "black-and-white fallacy/dictatorship",
        "false dilemma, no choice",
    ),
    "straw_man": ("straw men", "misrepresentation of someone's position (straw man)"),
    "red_herring": ("presenting irrelevant data (red herring)",),
    "conversation_killer": ("thought-terminating cliches", "thought-terminating cliché"),
    "obfuscation": (
        "obfuscation, intentional vagueness, confusion",
        "obfuscation, vagueness, confusion",
    ),
    "exaggeration_or_minimisation": ("exaggeration, minimisation", "exaggeration, minimization"),
}
_STRATEGY_OF = {x.id: s.id for s in STRATEGIES for x in (s, *s.techniques)}


def _by_key(aliases: dict[str, tuple[str, ...]]) -> dict[str, str]:
    return {name_key(name): id for id, names in aliases.items() for name in (id, *names)}


_LABELS = {task: _by_key(aliases) for task, aliases in ALIASES.items()}
_TECHNIQUES = _by_key(dict.fromkeys(_STRATEGY_OF, ()) | _TECHNIQUE_ALIASES)


class UnknownLabelError(ValueError):
    """A name that means no label."""

    def __init__(self, name: str) -> None:
        super().__init__(f"unknown label {name!r}")
        self.name = name


def label_ids(names: Iterable[str], among: Task | Taxonomy) -> tuple[str, ...]:
    """The ids of a taxonomy's or a task's labels. A name may be several, joined by , ; or |."""
    if isinstance(among, Taxonomy):
        return resolved(names, among.resolve)
    return resolved(names, lambda name: _LABELS[among].get(name_key(name)))


def technique_ids(names: Iterable[str]) -> tuple[str, ...]:
    """The ids of persuasion techniques, or of whole strategies."""
    return resolved(names, lambda name: _TECHNIQUES.get(name_key(name)))


def strategy_ids(techniques: Iterable[str]) -> tuple[str, ...]:
    """The strategies that these technique ids belong to, in their fixed order."""
    found = {_STRATEGY_OF[technique] for technique in techniques}
    return tuple(strategy.id for strategy in STRATEGIES if strategy.id in found)


def resolved(names: Iterable[str], resolve: Callable[[str], str | None]) -> tuple[str, ...]:
    """The ids that `resolve` gives for these names, or for their parts."""
    ids: dict[str, None] = {}
    for name in names:
        for part in [name] if resolve(name) else re.split(r"[,;|]", name):
            if id := resolve(part):
                ids[id] = None
            elif part.strip():
                raise UnknownLabelError(part.strip())
    return tuple(ids)
