"""A fake model that can answer any scheme, and a way to write a transcript down."""

import json
import re

from rhetograph.models import ScriptedModel

_PREFERRED = ("Ad populum", "For", "F", "Yes", "False")


def fill(prompt):
    """The JSON that a prompt asks for, with a likely label and filler for the rest."""
    outline = re.findall(r"nothing else: (\{.*\})", prompt)
    if not outline:
        return None
    reply = outline[-1].replace("<true or false>", "true").replace(", ...]", "]")
    offered = re.search(r'"label": ("[^"]*"(?: or "[^"]*")*)', reply)
    if offered:
        label = next((p for p in _PREFERRED if f'"{p}"' in offered[1]), _PREFERRED[0])
        reply = reply.replace(offered[0], f'"label": "{label}"')
    return json.loads(re.sub(r'"<[^>]*>"', '"Some words."', reply))


def obliging(replies=None):
    """A model that gives `replies` where they match, and else a valid answer to any question."""
    usual = {
        "How certain": "80",
        "Write the thesis": "Schools should require uniforms.",
        "| step |": "| step | subquestion | process | result |\n| 1 | Side? | Saves. | For |",
        "three short questions": "1. Who said it?\n2. Is there a record?",
    }
    replies = dict(replies or {})
    return ScriptedModel(
        replies | {phrase: reply for phrase, reply in usual.items() if phrase not in replies},
        default=lambda messages: fill(messages[-1].text) or "Some thoughts.",
    )


def conversation(result):
    """Every round of a result's transcript. Turns that the last round showed are left out."""
    lines, seen = [], []
    for each in result["transcript"]:
        messages = each["messages"]
        continued = bool(seen) and messages[: len(seen)] == seen
        lines.append(f"======== {each['step']}{', continuing' if continued else ''}")
        seen, new = [*messages, {"role": "assistant", "content": each["reply"]}], len(seen)
        for message in seen[new if continued else 0 :]:
            lines += [f"-------- {message['role']}", message["content"]]
    return "\n".join(lines) + "\n"


class Hf(ScriptedModel):
    """A fake that results call hf:tiny, so that it is treated as a small embedded model."""

    model_name: str = "tiny"
