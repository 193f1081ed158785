"""What the page does, apart from HTTP: check, keep, correct."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any, get_args

from ...graphs import build
from ...models.scope import call_scope
from ...nodes.check.correcting import corrected
from ...nodes.core.correcting import overrules
from ...readers.conversations.transcripts import said_by, turns
from ...retrieval.corrections import Corrections, placed
from ...retrieval.library.library import library_names
from ...schemas.check import CheckResult
from ...schemas.corrections import Correction
from ...schemas.errors import unknown
from ...schemas.evidence import ONLINE_SOURCES, ClaimLabel
from ...schemas.persuasion import STRATEGIES
from ...schemas.state.base import Json
from ...schemas.taxonomy import NO_FALLACY, Taxonomy
from ..checking import run_check
from ..reports.check_layout import caveats, excerpt, summarize
from ..reports.check_page import title_of
from . import history
from .history import KeptCheck
from .requests import CheckRequest


class Desk:
    """One `check` graph under the operator's options, and one store of corrections."""

    def __init__(self, corrections: str, options: dict[str, Any]) -> None:
        self.corrections = Corrections(corrections)
        self._graph = build("check", **options)
        defaults: Any = self._graph.binding.defaults
        self.taxonomy: Taxonomy = defaults.taxonomy
        self._evidence: list[str] = list(defaults.evidence)

    def options(self) -> Json:
        """What a check or a correction may name."""
        fallacies = [each for each in self.taxonomy.labels if each.id != NO_FALLACY]
        online = [name for name in self._evidence if name in ONLINE_SOURCES]
        return {
            "evidence": [*library_names(), *online],
            "default_evidence": self._evidence,
            "labels": {
                "fallacy": {each.id: each.name for each in fallacies},
                "persuasion": {x.id: x.name for each in STRATEGIES for x in each.techniques},
                "claim": {label: label.capitalize() for label in get_args(ClaimLabel)},
            },
        }

    def all_corrections(self) -> list[Correction]:
        return self.corrections.all() if self.corrections.folder.is_dir() else []

    def check(self, asked: CheckRequest, send: Callable[[Json], None]) -> Json:
        """Runs and keeps a check. `send` gets the text, the progress, and each mark once made."""
        evidence = self._evidence if asked.evidence is None else asked.evidence
        for name in set(evidence) - set(offered := self.options()["evidence"]):
            raise unknown("evidence", name, offered)
        document = asked.document()
        text, spoke = document.text, turns(document.text)
        title = title_of(document)
        title = excerpt(text, 0, 200).partition(" …")[0] if title == "Pasted text" else title
        send({"document": {"title": title, "source": document.source, "text": text}})
        own = placed(self.all_corrections(), text)

        def show(event: Json) -> None:
            for key in event.keys() & {"finding", "explained", "claim"}:
                mark: Json = event[key]
                place = (mark.get("kind", "claim"), mark["label"], mark["start"], mark["end"])
                if not any(overrules(each, *place) for each in own):
                    send({key: mark | said_by(spoke, document.cue_times, mark["start"])})

        context = {"sensitivity": asked.sensitivity, "evidence": evidence}
        with call_scope(progress=lambda doing: send({"progress": doing})):
            result = run_check(self._graph, document, asked.topic, show, context)
        check = KeptCheck(
            title=title,
            source=document.source,
            topic=asked.topic,
            sensitivity=asked.sensitivity,
            evidence=evidence,
            cue_times=list(document.cue_times),
            warnings=list(document.warnings),
            result=result,
        )
        history.keep(check)
        return self.shown(check)

    def result(self, check: KeptCheck) -> CheckResult:
        """Its result under today's corrections, so that one made or undone shows at once."""
        found, own = check.result.model_dump(), self.all_corrections()
        return CheckResult.model_validate(
            corrected(found, own, self.taxonomy, check.topic, check.cue_times)
        )

    def shown(self, check: KeptCheck) -> Json:
        result = self.result(check)
        return check.model_dump(mode="json") | {
            "result": result.model_dump(mode="json"),
            "summary": [asdict(line) for line in summarize(result)],
            "notes": caveats(result),
        }
