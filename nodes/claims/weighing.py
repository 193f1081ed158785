"""The third step of `verify`: how each excerpt bears on the claim."""

from ...classifiers import pairs
from ...models.form import Choice, Form
from ...models.model import Answer
from ...schemas.claims import VerifyOptions
from ...schemas.evidence import CitationStance
from ...schemas.results import WHY_NO_LABEL, Message
from ...schemas.state.base import Json
from ..core.parallel import in_parallel
from ..core.run import Run
from ..core.steps import step
from .details import negates, why_no_refutation, why_no_support
from .engine import asks_model
from .ranking import title_of, under_title, words_of
from .state import VERIFY, Excerpt, Reading, VerifyState

_FORM = Form(
    (
        Choice("supports", "Supports", ("supported", "support")),
        Choice("refutes", "Refutes", ("refuted", "refute", "contradicts")),
        Choice("neither", "Neither", ("neutral", "unverified", "not enough information")),
    )
)


@step(VERIFY, needs=("excerpts",))
def weigh(state: VerifyState, run: Run[VerifyOptions]) -> Json:
    claim, excerpts = " ".join(state["text"].split()), state["excerpts"] or []
    if not excerpts:
        return {"readings": []}
    asked = [_pair(claim, each) for each in excerpts]
    if not asks_model(run.options):
        found = [
            ("supports" if each.entails >= each.contradicts else "refutes", round(max(each), 4))
            for each in pairs.entailment(asked)
        ]
        readings = [_reading(claim, e, *f) for e, f in zip(excerpts, found, strict=True)]
        return {"readings": readings, "model": pairs.ENTAILMENT.source}
    answers = in_parallel("weighing", lambda pair: _ask(run, *pair), asked)
    # The excerpt that wasn't read may be the one that says otherwise.
    for status in (answer.status for answer in answers if answer.status != "ok"):
        return {"status": status, "explanation": f"No verdict: {WHY_NO_LABEL[status]}."}
    judged = zip(excerpts, answers, strict=True)
    return {"readings": [_reading(claim, e, a.label, a.confidence) for e, a in judged]}


def _pair(claim: str, excerpt: Excerpt) -> tuple[str, str]:
    """A premise and a statement. A claim falls with a myth only if the myth follows from it."""
    if excerpt.get("rating") is False:
        return claim, words_of(excerpt)
    return under_title(excerpt), claim


def _ask(run: Run[VerifyOptions], premise: str, statement: str) -> Answer:
    question = run.prompt(
        "claims/weigh", evidence=premise, claim=statement, reply_format=_FORM.outline()
    )
    system = Message(role="system", content=run.prompt("claims/system"))
    return run.ask([system, Message(role="user", content=question)], _FORM)


def _reading(claim: str, excerpt: Excerpt, found: str | None, confidence: float | None) -> Reading:
    """Whichever model read it, code has the last word on figures, names and negations."""
    words, title = words_of(excerpt), title_of(excerpt)
    stance: CitationStance | None = None
    fault = None
    if excerpt.get("rating") is False:
        # That a rival of the claim is false says nothing for the claim.
        if found == "supports":
            stance = "refutes"
            fault = why_no_support(words, claim, None) and "it rates another claim"
    elif found == "supports":
        stance, fault = "supports", why_no_support(claim, words, title)
    elif found == "refutes":
        stance, fault = "refutes", why_no_refutation(claim, words, title)
    reading: Reading = {**excerpt, "stance": stance, "confidence": confidence, "set_aside": fault}
    return {**reading, "negates": found == "refutes" and negates(claim, words)}
