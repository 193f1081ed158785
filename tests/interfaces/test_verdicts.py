"""Verdicts on claims, wherever a user meets them."""

import asyncio
import csv
import json

import pytest
from mcp import Client

from rhetograph.evals import evaluate, load_dataset
from rhetograph.interfaces.mcp_server import new_server
from rhetograph.retrieval import Library
from support.judges import FALSE, TRUE

pytestmark = pytest.mark.usefixtures("judges", "town")

OTHER = "The ferry leaves from pier 14."


def test_verify_prints_the_verdict_and_its_source(cli):
    done = cli("verify", FALSE, "--evidence", "town")
    assert done.code == 0
    assert all(words in done.out for words in ("Refuted", TRUE, "The survey, 2024-05-01"))
    piped = cli("verify", "-", "--evidence", "town", "--json", stdin=TRUE.encode())
    assert json.loads(piped.out)["label"] == "supported"


def test_verify_exits_with_2_without_evidence_and_1_when_its_source_fails(cli):
    assert cli("verify", FALSE).code == 2
    done = cli("verify", FALSE, "--evidence", "searxng")
    assert done.code == 1 and "RHETOGRAPH_SEARXNG_URL isn't set" in done.out


def test_check_shows_claims_in_the_terminal_the_page_and_claim_review(cli, tmp_path, town):
    Library("town").add(town, title="</script>[red]\x1b[2J")
    text, page, reviews = (tmp_path / name for name in ("a.txt", "a.html", "a.json"))
    text.write_text(f"{FALSE} {OTHER}")
    flags = ("--evidence", "town", "--checks", "claims", "--html", page, "--claim-review", reviews)
    done = cli("check", text, *flags)
    assert done.code == 0
    for shown in (done.out, page.read_text()):
        assert "1 refuted, 1 unverified" in shown and TRUE in shown and "[red]" in shown
    assert "\x1b" not in done.out and "</script>[red]" not in page.read_text() + reviews.read_text()
    [review] = json.loads(reviews.read_text())
    assert (review["@type"], review["claimReviewed"]) == ("ClaimReview", FALSE)
    assert review["reviewRating"]["alternateName"] == "Refuted"
    assert review["citation"][0]["text"] == TRUE and str(tmp_path) not in reviews.read_text()


def test_batch_verifies_rows_and_notices_a_changed_library(cli, tmp_path, town):
    rows, out = tmp_path / "claims.csv", tmp_path / "out.csv"
    rows.write_text(f"text\n{TRUE}\n{FALSE}\n{OTHER}\n")
    command = ("batch", "verify", rows, "--out", out, "--evidence", "town")

    def labels():
        return [row["label"] for row in csv.DictReader(out.read_text("utf-8-sig").splitlines())]

    assert (cli(*command).code, labels()) == (0, ["supported", "refuted", "unverified"])
    town.write_text(FALSE)
    Library("town").add(town)
    assert cli(*command).code == 2
    assert cli(*command, "--overwrite").code == 0
    assert labels() == ["refuted", "supported", "unverified"]


def test_eval_scores_a_users_own_claims(cli, tmp_path):
    rows = tmp_path / "gold.csv"
    rows.write_text(f"text,label\n{TRUE},supported\n{FALSE},supported\n{OTHER},refuted\n")
    assert cli("eval", "verify", rows).code == 2
    summary = json.loads(cli("eval", "verify", rows, "--evidence", "town", "--json").out)
    assert [row["share"] for row in summary["analyses"]["decided"][:2]] == [2 / 3, 1 / 2]


def test_a_benchmark_pools_its_evidence_and_can_leave_a_page_out(tmp_path):
    evidence = {"retrieved_evidence": [{"text": "Owls hunt."}], "gold_evidence": [{"text": TRUE}]}
    about = {"wikipedia_page": "Tarn Bridge", "category": "Art", "label": "REFUTES"}
    (tmp_path / "test.jsonl").write_text(json.dumps({"text": FALSE} | evidence | about))
    runs = (evaluate("verify", load_dataset(n, path=tmp_path)) for n in ("fm2", "fm2_unseen"))
    assert [run["analyses"]["decided"][0]["share"] for run in runs] == [1, 0]


def test_verify_claim_over_mcp():
    async def call():
        async with Client(new_server({}, evidence=["town"])) as client:
            return await client.call_tool("verify_claim", {"text": FALSE})

    result = asyncio.run(call())
    assert result.structured_content["label"] == "refuted" and TRUE in result.content[0].text
