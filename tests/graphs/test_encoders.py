"""The five encoder graphs, on tiny weights that were trained here."""

import csv
import json
import random
import shutil

import pytest

from rhetograph.graphs import as_tool, build
from rhetograph.schemas import InputError
from rhetograph.training import Row, Rows, train
from support.encoders import CUES, cued_rows, make_base, sentence

FRUIT, TOOL, BIRD = (sentence(random.Random(7), cue) for cue in CUES)


@pytest.fixture(scope="module")
def _trained(tiny_base, tmp_path_factory):
    chance, home = random.Random(1), tmp_path_factory.mktemp("encoders")
    sets = [[], ["fruit"], ["tool"], ["fruit", "tool"]] * 30
    strategy = {"fruit": "call", "tool": "distraction"}
    sides = cued_rows("stance", ["for", "against", "no_argument"]).rows
    sources = {
        "fallacies": cued_rows("fallacy", ["ad_hominem", "slippery_slope", "no_fallacy"]),
        "false": cued_rows("disinformation", ["disinformation", "not_flagged"]),
        "tags": Rows("tags", [Row(sentence(chance, *cues), "labels", cues) for cues in sets]),
        "sway": Rows(
            "sway",
            [Row(sentence(chance, *c), "persuasion", [strategy[x] for x in c]) for c in sets],
        ),
    }
    pairs = Rows("pairs", [Row(r.text, "stance", r.labels, thesis="ba be") for r in sides])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RHETOGRAPH_HOME", str(home))
        for name, rows in sources.items():
            train(name, rows, base=tiny_base, recipe="head")
        train("sides", pairs, base=make_base(home / "base"), recipe="head")
    return home / "weights"


@pytest.fixture(autouse=True)
def _weights(_trained, home):
    shutil.copytree(_trained, home / "weights", dirs_exist_ok=True)


def test_own_labels_need_no_taxonomy(cued_weights):
    results = build("classify", weights="cued").batch([{"text": t} for t in (FRUIT, TOOL, BIRD)])
    assert [result["label"] for result in results] == ["fruit", "tool", "bird"]
    for result in results:
        assert sum(result["probabilities"].values()) == pytest.approx(1)
        assert result["confidence"] == result["probabilities"][result["label"]]
        assert (result["model"], result["usage"]["calls"]) == ("encoder:cued", 0)
        assert "fallac" not in json.dumps(result)


def test_several_labels_a_text():
    graph, chance = build("classify", weights="tags"), random.Random(3)
    both, none = graph.batch(
        [{"text": sentence(chance, "fruit", "tool")}, {"text": "ba be bi bo."}]
    )
    assert (both["status"], both["label"], set(both["labels"])) == ("ok", None, {"fruit", "tool"})
    assert (none["status"], none["labels"]) == ("ok", [])


def test_the_words_that_weighed_most_are_the_reason(cued_weights):
    result = build("classify", weights="cued", explain=True).invoke({"text": TOOL})
    assert any(f"“{cue}”" in result["explanation"] for cue in CUES["tool"])


def test_a_long_text_is_read_to_its_end(cued_weights):
    result = build("classify", weights="cued").invoke({"text": " ".join([FRUIT] * 9 + [BIRD] * 40)})
    assert result["label"] == "bird"
    assert any("parts" in warning for warning in result["warnings"])


def test_weights_are_a_folder_only_in_build(cued_weights):
    folder = str(cued_weights.folder)
    assert build("classify", weights=folder).invoke({"text": TOOL})["label"] == "tool"
    with pytest.raises(InputError, match="only name weights"):
        build("classify").invoke({"text": TOOL}, context={"weights": folder})
    assert build("classify").invoke({"text": TOOL}, context={"weights": "cued"})["label"] == "tool"


@pytest.mark.parametrize(
    ("graph", "weights", "cause"),
    [
        ("classify", None, "Name the weights"),
        ("classify", "tagz", "tags"),
        ("fallacy_encoder", "tags", "Use them with classify"),
        ("disinformation_encoder", "fallacies", "Use them with fallacy_encoder"),
    ],
)
def test_wrong_weights_are_named(graph, weights, cause):
    with pytest.raises(InputError, match=cause):
        build(graph, weights=weights).invoke({"text": TOOL})


def test_a_fallacy_counts_as_the_label_that_covers_it():
    graph = build("fallacy_encoder", weights="fallacies", explain=True)
    own = graph.invoke({"text": TOOL})
    assert (own["label"], own["ranking"][0]) == ("slippery_slope", "slippery_slope")
    assert "It is fair when" in own["explanation"]
    other = graph.invoke({"text": TOOL}, context={"taxonomy": "logic"})
    assert other["label"] == "hasty_generalization"
    assert any("never pick" in warning for warning in other["warnings"])


def test_stance_can_be_two_way():
    graph, given = build("stance_encoder", weights="sides"), {"text": BIRD, "topic": "ba be"}
    assert graph.invoke(given)["label"] == "no_argument"
    two_way = graph.invoke(given, context={"allow_no_argument": False})
    assert two_way["probabilities"].keys() == {"for", "against"}
    assert sum(two_way["probabilities"].values()) == pytest.approx(1)


def test_a_strategy_that_was_never_learned_is_not_called_absent():
    result = build("persuasion_encoder", weights="sway").invoke({"text": FRUIT})
    present = {each["strategy"]: each["present"] for each in result["strategies"]}
    assert (result["label"], present["call"], present["distraction"]) == ("persuasion", True, False)
    assert present["justification"] is None


def test_a_verdict_says_that_no_facts_were_checked():
    result = build("disinformation_encoder", weights="false").invoke({"text": FRUIT})
    assert result["label"] == "disinformation"
    assert any("checks no facts" in warning for warning in result["warnings"])


def test_as_a_tool(cued_weights):
    assert as_tool("classify", weights="cued").invoke({"text": BIRD}).startswith("Label: bird")
    tool = as_tool("fallacy_encoder", weights="fallacies")
    assert tool.invoke({"text": FRUIT}).startswith("1. Ad hominem")


def test_in_batch_and_eval(cli, cued_weights, tmp_path):
    rows = [(row.text, row.labels[0]) for row in cued_rows(each=2, seed=5).rows]
    rows += [(row.text, row.labels[0]) for row in cued_rows().rows[:9]]
    with (tmp_path / "rows.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *rows])
    given = ["classify", tmp_path / "rows.csv", "--set", "weights=cued"]
    done = cli("batch", *given, "--out", tmp_path / "out.csv", "--slim")
    assert done.code == 0 and "were trained on the text of" in done.out + done.err
    assert len((tmp_path / "out.csv").read_text().splitlines()) == len(rows) + 1
    scored = cli("eval", *given, "--json")
    assert scored.code == 0 and "were trained on the text of" in scored.out
