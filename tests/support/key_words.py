"""A stand-in for the shipped encoder that goes by key words, and thresholds for it."""

import re
from types import SimpleNamespace

from rhetograph.classifiers.encoder import Contribution
from rhetograph.classifiers.scanning.thresholds import Level, Thresholds
from rhetograph.schemas.persuasion import STRATEGIES


class KeyWords:
    def __init__(self):
        self.characters = 0

    def read(self, queries, *, contributions=False):
        self.characters += sum(len(query.text) for query in queries)
        return [self._reading(query.text) for query in queries]

    def _reading(self, text):
        fallacy = {
            "ad_hominem": 0.99 if "idiot" in text else 0.75 if "dim" in text else 0.001,
            "false_causality": 0.95 if "rooster" in text and "sunrise" in text else 0.001,
            "false_authority": 0.95 if "actor" in text and "cures" in text else 0.001,
        }
        persuasion = {x.id: 0.01 for s in STRATEGIES for x in (s, *s.techniques)}
        if "vile" in text:
            persuasion |= {"loaded_language": 0.9, "manipulative_wording": 0.9}
        false = 0.9 if "hoax" in text else 0.2
        return SimpleNamespace(
            probabilities={
                "fallacy": fallacy | {"no_fallacy": 1 - sum(fallacy.values())},
                "persuasion": persuasion,
                "disinformation": {"disinformation": false, "not_flagged": 1 - false},
            },
            contributions=lambda *_: [
                Contribution(*word.span(), 1.0 if word[0] in ("idiot", "vile") else -0.1)
                for word in re.finditer(r"\w+", text)
            ],
        )


def thresholds():
    levels = {
        name: Level(fallacy=at, technique=at, strategy_shift=0, disinformation=0, false_alarms={})
        for name, at in (("low", 2.0), ("medium", 1.0))
    }
    return Thresholds(
        format=1,
        levels=levels,
        strategies={strategy.id: 0.0 for strategy in STRATEGIES},
        pair_gate=-2,
        pair_cost=0.5,
        free_sentences=20,
        fallacy_slope=0.4,
        technique_slope=0.1,
        persuasion_share=0,
        disinformation_spread=0.5,
    )
