import pytest

from rhetograph.evals import compare, evaluate, load_dataset
from rhetograph.evals.runs.reading import read_evaluation
from rhetograph.retrieval import Example, ExampleStore
from rhetograph.schemas import InputError
from support.fakes import obliging

COPIED = "Everyone in town drinks this tea so it cures colds"
TRAIN = [(COPIED, "bandwagon"), ("So you want chaos?", "strawman")]
TRAIN += [(f"Crowd number {n} agrees.", "bandwagon") for n in range(12)]
TEST = [(f"{COPIED.upper()}!", "bandwagon"), ("So he hates all parks.", "strawman")]


@pytest.fixture
def split_file(labelled):
    rows = [(*row, "train") for row in TRAIN] + [(*row, "test") for row in TEST]
    return labelled(rows, "text,label,split")


def shown(summary):
    """The texts of the examples that each answer was shown."""
    answers = read_evaluation(summary["out"]).answers
    return [{example["text"] for example in answer.result["examples"]} for answer in answers]


def test_examples_come_from_train_and_never_are_the_rows_own_text(split_file):
    summary = evaluate("fallacy_dynamic", split_file, model=obliging(), exclude_own_text=False)
    copy, fresh = shown(summary)
    assert copy and COPIED not in copy
    assert fresh and fresh <= {text for text, _ in TRAIN}
    assert summary["examples"] == "the train split of mine.csv"
    assert (summary["accuracy"], summary["without_near_duplicates"]["accuracy"]) == (0.5, 0)
    plain = evaluate("fallacy_zero_shot", split_file, model=obliging())
    assert plain["without_near_duplicates"] is None
    runs = compare(summary, plain)["datasets"][0]["runs"]
    assert [run["without_near_duplicates"]["n"] for run in runs] == [1, 1]


def test_train_rows_that_are_scored_leave_the_store(split_file):
    summary = evaluate("fallacy_dynamic", split_file, model=obliging(), split="train", limit=7)
    scored = {item.text for item in load_dataset(split_file, "train", limit=7)}
    assert all(texts and not texts & scored for texts in shown(summary))
    with pytest.raises(InputError, match="leaves none"):
        evaluate("fallacy_dynamic", split_file, model=obliging(), split="train")


def test_repeats_draw_other_few_shot_examples(split_file):
    summary = evaluate("fallacy_few_shot", split_file, model=obliging(), limit=1, repeats=4)
    assert len(set(map(frozenset, shown(summary)))) > 1


def test_without_a_train_split_the_report_names_the_starter_store(labelled):
    summary = evaluate("fallacy_few_shot", labelled(TEST), model=obliging())
    assert summary["examples"] == "starter"
    assert "starter store was used" in summary["warnings"][0]


def test_a_named_store_wins_and_transfer_is_scored_on_its_labels(split_file):
    ExampleStore("other").add([Example(text="All the shops sell it.", label="ad_populum")])
    summary = evaluate("fallacy_dynamic", split_file, model=obliging(), example_store="other")
    assert shown(summary) == [{"All the shops sell it."}] * 2
    transfer = {row["labels"]: row["accuracy"] for row in summary["analyses"]["transfer"]}
    assert transfer == {"shared": 1, "not in the store": 0}
