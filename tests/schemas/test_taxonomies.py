import pickle
import re
from pathlib import Path

import pytest

from rhetograph.schemas import InputError
from rhetograph.schemas.persuasion import STRATEGIES
from rhetograph.schemas.taxonomy import BUILT_IN, load_taxonomy, taxonomy_named

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "taxonomy.toml"
DOCS = (ROOT / "docs" / "taxonomies.md").read_text(encoding="utf-8")


@pytest.fixture
def written(tmp_path):
    def write(text):
        path = tmp_path / "mine.toml"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_taxonomy_is_complete_and_as_documented(name):
    taxonomy = load_taxonomy(name)
    allows = "yes" if name in ("general", "argotario", "mafalda", "covid") else "no"
    assert taxonomy.allows_no_fallacy == (allows == "yes")
    assert f"| `{name}` | {len(taxonomy.ids)} | {allows} |" in DOCS
    for label in taxonomy.labels:
        assert len(label.definition.split()) <= 25
        assert label.logical_form and label.legitimate_when
        assert {taxonomy.resolve(n) for n in (label.id, label.name, *label.aliases)} == {label.id}


def test_no_two_labels_of_general_overlap():
    general = load_taxonomy("general")
    assert not {finer for label in general.labels for finer in label.includes} & set(general.ids)


@pytest.mark.parametrize(
    ("taxonomy", "name", "id"),
    [
        ("general", " STRAW-man. ", "straw_man"),
        ("general", "Bandwagon", "ad_populum"),
        ("general", "", None),
        ("general", "straw", None),
        ("logic", "fallacy of credibility", "false_authority"),
        ("logic", "Doubt Credibility", "false_authority"),
        ("logic", "Irrelevant Authority", "false_authority"),
        ("logic", "Fallacy of Converse (Affirming the Consequent)", "deductive_fallacy"),
        ("logic", "No fallacy", None),
        ("propaganda", "Doubt Credibility", "doubt_credibility"),
    ],
)
def test_names_resolve(taxonomy, name, id):
    assert load_taxonomy(taxonomy).resolve(name) == id


def test_a_finer_label_counts_as_the_one_that_includes_it():
    logic, reddit = load_taxonomy("logic"), load_taxonomy("reddit")
    assert logic.covering("slippery_slope") == "hasty_generalization"
    assert reddit.covering("slippery_slope") == "slippery_slope"
    assert logic.covering("no_fallacy") is None


def test_a_taxonomy_is_a_value():
    one, other = load_taxonomy(EXAMPLE), load_taxonomy(str(EXAMPLE))
    one.resolve("genetic fallacy")
    assert len({one, other, pickle.loads(pickle.dumps(one))}) == 1
    assert load_taxonomy(one) is one


def test_a_users_label_inherits_overrides_or_stands_alone():
    mine, general = load_taxonomy(EXAMPLE), load_taxonomy("general")
    assert mine.label("ad_populum") == general.label("ad_populum")
    assert mine.label("false_authority").name == "Celebrity endorsement"
    assert mine.resolve("appeal to authority") == "false_authority"
    assert mine.label("false_urgency").name == "False urgency"
    with pytest.raises(InputError, match="Did you mean 'false_urgency'"):
        mine.label("false_urgent")


def test_a_users_label_may_take_over_an_inherited_alias(written):
    path = written('labels = [{id = "ad_populum"}, {id = "bandwagon", definition = "Join in."}]')
    assert load_taxonomy(path).resolve("Bandwagon") == "bandwagon"


def test_a_name_finds_an_installed_file_and_never_a_path(tmp_path, monkeypatch):
    monkeypatch.setenv("RHETOGRAPH_HOME", str(tmp_path))
    (tmp_path / "taxonomies").mkdir()
    for path in (tmp_path / "taxonomies" / "shop.toml", tmp_path / "outside.toml"):
        path.write_bytes(EXAMPLE.read_bytes())
    assert taxonomy_named("shop") == load_taxonomy("shop") == load_taxonomy(EXAMPLE)
    for name in ("../outside", str(EXAMPLE), "shoop"):
        with pytest.raises(InputError, match="Unknown taxonomy"):
            taxonomy_named(name)


@pytest.mark.parametrize(
    ("second_label", "fault"),
    [
        ('{id = "new"}', "labels[1].definition: Field required"),
        ('{id = "new", definition = " "}', "labels[1].definition"),
        ('{definition = "x"}', "labels[1].id"),
        ('{id = "Not Snake", definition = "x"}', "labels[1].id"),
        ('{id = "straw_man"}', "labels[1].id: 'straw_man' is also labels[0].id"),
        ('{id = "sunk_cost", aliases = ["SCARE-crow"]}', "labels[1].aliases: 'SCARE-crow' already"),
        ('{id = "sunk_cost", name = "Straw Man"}', "labels[1].name"),
        ('{id = "sunk_cost", aliases = ["?"]}', "labels[1].aliases"),
        ('{id = "sunk_cost", aliases = "one"}', "labels[1].aliases"),
        ('{id = "sunk_cost", includes = ["hollow_man"]}', "labels[1].includes"),
        ('{id = "sunk_cost", defintion = "x"}', "labels[1].defintion"),
        ("3", "labels[1]"),
        ("", "labels: list at least two"),
    ],
)
def test_a_faulty_label_is_named(written, second_label, fault):
    first = '{id = "straw_man", aliases = ["scarecrow"], includes = ["hollow_man"]}'
    with pytest.raises(InputError, match=re.escape(fault)):
        load_taxonomy(written(f"labels = [{first}, {second_label}]"))


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("format = 2", "format: expected 1.*Upgrade"),
        ("", "labels: Field required"),
        ("labels = [", "isn't TOML"),
        (b"\xff\xfe", "UTF-8"),
        pytest.param("#" * 1_000_001, "at most 1 MB", id="large"),
    ],
)
def test_a_faulty_file_is_refused(written, content, fault):
    with pytest.raises(InputError, match=fault):
        load_taxonomy(written(content))


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="Can't read the taxonomy"):
        load_taxonomy(tmp_path / "absent.toml")


def test_six_strategies_hold_23_techniques_as_documented():
    assert len(STRATEGIES) == 6
    assert len({technique.id for s in STRATEGIES for technique in s.techniques}) == 23
    for strategy in STRATEGIES:
        techniques = ", ".join(f"`{technique.id}`" for technique in strategy.techniques)
        assert f"| `{strategy.id}` | {techniques} |" in DOCS
