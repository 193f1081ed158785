"""`claims`, and the claims of `check`."""

import pytest

from rhetograph.graphs import build, get_tools
from rhetograph.models import ScriptedModel
from rhetograph.retrieval import Library
from rhetograph.schemas import InputError
from support.fakes import conversation
from support.judges import FALSE, TRUE, pages
from support.reviewer import ARTICLE, POPULAR, reviewer

LIFE = "Ada Marsh was an engineer. She built 12 bridges and never took a fee."
FIND = "List every claim"


def found_by(*claims, text=LIFE, **options):
    reply = {"claims": [{"quote": quote, "claim": claim} for quote, claim in claims]}
    result = build("claims", model=ScriptedModel(default=reply), **options).invoke({"text": text})
    assert all(text[c["start"] : c["end"]] == c["quote"] for c in result["claims"])
    return result


def checked(text, **options):
    return build("check", checks=["claims"], **options).invoke({"text": text})


def test_questions_and_predictions_are_left_out_and_offsets_hold(judges):
    text = "🙂 Is it 5 miles? It will close in 2090. However, the *toll* is £3. What a view!"
    [claim] = build("claims").invoke({"text": text})["claims"]
    assert claim["quote"] == text[claim["start"] : claim["end"]] == "However, the *toll* is £3."
    assert claim["claim"].startswith("The ")


def test_a_language_model_splits_claims_and_names_their_subject(snapshot):
    claims = ["Ada Marsh built 12 bridges.", "Ada Marsh never took a fee."]
    quotes = ["She built 12 bridges", "never took a fee"]
    result = found_by(*zip(quotes, claims, strict=True), transcript=True)
    assert [each["claim"] for each in result["claims"]] == claims
    snapshot("claims", conversation(result))


@pytest.mark.parametrize(
    "claim", ["Ada Marsh built 21 bridges.", "Ada Finch built 12 bridges.", "Ada Marsh took a fee."]
)
def test_a_rewording_that_changes_a_detail_gives_way_to_the_sentence(claim):
    result = found_by(("built 12 bridges and never took a fee", claim))
    assert result["claims"][0]["claim"] == "She built 12 bridges and never took a fee."
    assert any("changed" in warning for warning in result["warnings"])


def test_an_invented_quote_or_a_bad_reply_is_not_a_text_without_claims():
    assert found_by(("Owls hunt at night", "Owls hunt."))["status"] == "unparsed"
    bad = build("claims", model=ScriptedModel(default="Hmm.")).invoke({"text": LIFE})
    assert (bad["status"], found_by()["status"]) == ("unparsed", "ok")


def test_check_puts_claims_beside_fallacies(judges, town):
    replies = {FIND: {"claims": [{"quote": FALSE, "claim": FALSE}]}, "<evidence>": "Refutes"}
    graph = build("check", model=reviewer(replies), detector="fallacy_definitions", evidence="town")
    result = graph.invoke({"text": f"{ARTICLE}\n\n{FALSE}"})
    assert (result["status"], result["findings"][0]["quote"]) == ("ok", POPULAR)
    [claim] = result["claims"]
    assert (claim["label"], claim["citations"][0]["quote"]) == ("refuted", TRUE)


def test_an_id_survives_edits_elsewhere_and_repeats_differ(judges, town):
    [first] = checked(FALSE, evidence="town")["claims"]
    ids = [c["id"] for c in checked(f"Hello there. {FALSE} {FALSE}", evidence="town")["claims"]]
    assert ids == [first["id"], f"{first['id']}-2"]


def test_a_document_is_no_evidence_for_itself(judges, tmp_path):
    text = f"I walked by the river with my dog. {FALSE} We went home for tea."
    (tmp_path / "copy.txt").write_text(f"Reposted\n\n{text}")
    Library("mine").add(tmp_path / "copy.txt")
    assert checked(FALSE, evidence="mine")["claims"][0]["label"] == "supported"
    assert checked(text, evidence="mine")["claims"][0]["label"] == "unverified"
    assert checked(text, sources=[pages(text)])["claims"][0]["label"] == "unverified"


def test_a_claim_that_could_not_be_searched_is_unchecked(judges):
    result = checked(f"Look at this. {FALSE}", sources=[lambda query: {"error": "Out of credit."}])
    assert (result["status"], result["claims"][0]["label"]) == ("failed", None)
    assert "Out of credit" in result["unchecked"][0]["cause"]


def test_a_misspelt_library_is_refused_before_any_work(town):
    model = reviewer()
    with pytest.raises(InputError, match="town"):
        build("check", model=model, evidence="twon").invoke({"text": ARTICLE})
    assert not model.calls


def test_verify_claim_is_a_tool_only_with_evidence(judges, town):
    assert "verify_claim" not in [tool.name for tool in get_tools()]
    tool = {tool.name: tool for tool in get_tools(evidence=["town"])}["verify_claim"]
    said = tool.invoke({"text": FALSE})
    assert said.startswith("Refuted") and f"“{TRUE}” (The survey, 2024-05-01" in said


def test_a_check_without_evidence_reads_no_claim(judges, monkeypatch):
    monkeypatch.setattr("rhetograph.nodes.claims.finding.load_encoder", None)
    model = reviewer()
    result = build("check", model=model, detector="fallacy_definitions").invoke({"text": FALSE})
    assert (result["status"], result["claims"], judges.asked) == ("ok", [], [])
    assert not any(FIND in message.text for call in model.calls for message in call)
