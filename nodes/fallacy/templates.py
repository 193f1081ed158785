"""The verdict by fixed templates, which asks no model."""

from ...classifiers.templates import matches, templates_of
from ...schemas.errors import InputError
from ...schemas.options.schemes import TemplatesOptions
from ...schemas.state.base import Json
from ...schemas.state.tasks import FallacyState
from ...schemas.taxonomy import NO_FALLACY
from ..core.run import Run
from ..core.steps import step

_RANKED = 5


class TemplatesState(FallacyState):
    pattern: str | None
    ranking: list[str] | None


@step()
def match_template(state: TemplatesState, run: Run[TemplatesOptions]) -> Json:
    taxonomy = run.options.taxonomy
    if not (known := templates_of(taxonomy)):
        raise InputError(
            f"There is no template for any label of the taxonomy {taxonomy.name}. Use a built-in "
            "taxonomy, or another graph."
        )
    if bare := [label for label in taxonomy.ids if label not in (*known, NO_FALLACY)]:
        run.warn(f"There is no template for {', '.join(bare)}, so those labels are never given.")
    if not (found := matches(" . ".join(state["focus"] or [state["text"]]), taxonomy)):
        run.warn("No template fits. They are English, and most fallacies fit none.")
        sound = {"status": "ok", "label": NO_FALLACY}
        return sound if taxonomy.allows_no_fallacy else {"status": "abstained"}
    label, template = found[0]
    run.warn("A template shows only the wording of a fallacy, which sound arguments may share.")
    entry = taxonomy.label(label)
    why = f"The text fits a template of {entry.name}. {entry.definition}"
    return {
        "status": "ok",
        "label": label,
        "pattern": template.text,
        "ranking": list(dict.fromkeys(label for label, _ in found))[:_RANKED],
        "explanation": why if run.options.explain else None,
    }
