"""A fake model that can answer every question of `check`, and a short article for it."""

import re

from rhetograph.models import ScriptedModel

POPULAR = "Everyone in town buys this tonic, so it must work."
PLAIN = "The shop opens at nine and closes at five."
INSULT = "Only a brainless parrot would doubt it."
ARTICLE = f"{POPULAR}\n\n{PLAIN}\n\n{INSULT}"

# A phrase from each prompt.
JUDGE = "which one best describes"
SECOND_LOOK = "charged the passage"
EXPLAIN = "tell a reader what is wrong"
SPANS = "list every place"
CONFIRM = "use that technique in those words"
VERDICT = "contain disinformation"
STANCE = "<topic>"


def fenced(messages, *tags):
    """What the last message holds under the first of `tags` that it has."""
    found = (re.search(rf"<{tag}>\n(.*?)\n</{tag}>", messages[-1].text, re.S) for tag in tags)
    return next(match[1] for match in found if match)


def judge(messages):
    return "Ad populum" if "Everyone" in fenced(messages, "focus", "text") else "No fallacy"


def spans(messages):
    finding = {"quote": "brainless parrot", "technique": "Name calling", "explanation": "A jeer."}
    return {"findings": [finding] * fenced(messages, "text").count(finding["quote"])}


def reviewer(replies=None):
    """It finds POPULAR's fallacy and INSULT's name calling, except where `replies` say else."""
    replies = replies or {}
    side = replies.get(STANCE, {"label": "For", "explanation": "It praises the tonic."})
    usual = {
        "Write the thesis": "Tonics should be sold.",
        SECOND_LOOK: "Guilty",
        EXPLAIN: "Sales don't show that it works.",
        SPANS: spans,
        CONFIRM: "Yes",
        VERDICT: {"label": "No", "explanation": "It is only an advertisement."},
        STANCE: side,
        "<thesis>": side,
        JUDGE: judge,
    }
    return ScriptedModel(usual | replies)
