"""A check as a CSV, with a row for each finding, claim, verdict, rejection and unchecked range."""

from typing import Any

from ...batch.formats import BYTE_ORDER_MARK, csv_line
from ...schemas.check import CheckResult

_COLUMNS = (
    *("kind", "label", "quote", "speaker", "time", "start", "end", "confidence", "explanation"),
    *("sources", "correction", "id"),
)


def check_csv(result: CheckResult) -> bytes:
    """No cell of it runs as a formula."""
    rows: list[dict[str, Any]] = [each.model_dump() for each in result.findings]
    for claim in result.claims:
        cited = "\n".join(f"{x.stance}: {x.quote} ({x.source})" for x in claim.citations)
        rows.append(claim.model_dump() | {"kind": "claim", "sources": cited})
    for each in result.corrections:
        if each.action == "reject" and each.kind != "claim":
            own = {"label": "rejected", "explanation": each.note, "correction": each.id}
            rows.append(each.model_dump() | own)
    rows.sort(key=lambda row: row["start"])
    for kind, verdict in (("disinformation", result.disinformation), ("stance", result.stance)):
        rows += [verdict.model_dump() | {"kind": kind}] if verdict else []
    for gap in result.unchecked:
        rows.append(
            gap.model_dump() | {"kind": "unchecked", "label": gap.check, "explanation": gap.cause}
        )
    lines = [_COLUMNS, *([row.get(column) for column in _COLUMNS] for row in rows)]
    return BYTE_ORDER_MARK + b"".join(map(csv_line, lines))
