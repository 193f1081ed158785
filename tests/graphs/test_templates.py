import pytest

from rhetograph.graphs import build
from rhetograph.schemas import InputError
from rhetograph.schemas.taxonomy import BUILT_IN, Label, Taxonomy
from support.fakes import obliging


def judged(text, focus=None, **options):
    return build("fallacy_templates", **options).invoke({"text": text, "focus": focus})


@pytest.mark.parametrize(
    ("text", "label", "pattern"),
    [
        ("EITHER the kiln\nstays lit, or the pots crack!", "false_dilemma", "Either [OPTION] or"),
        ("Don’t trust Wim, he’s a juggler.", "ad_hominem", "Do not listen to [PERSON]"),
        (
            "The quince is ripe because it is a ripe quince.",
            "circular_reasoning",
            "[CLAIM] because",
        ),
        (
            "If the kiln fired, the glaze shines. The glaze shines, so the kiln fired.",
            "affirming_the_consequent",
            "If [P] then [Q]. [Q], so [P].",
        ),
    ],
)
def test_it_gives_the_template_that_the_text_fills(text, label, pattern):
    result = judged(text, explain=True)
    assert (result["label"], result["confidence"], result["usage"]["calls"]) == (label, None, 0)
    assert result["pattern"].startswith(pattern) and result["explanation"]


@pytest.mark.parametrize(
    "text",
    [
        "The quince is ripe because the summer was warm.",
        "If the kiln fired, the glaze shines. The kiln fired, so the glaze shines.",
        "Neither orchard is for sale.",
        "Either or.",
        "🙂",
    ],
)
def test_cues_alone_fill_no_template(text):
    result = judged(text)
    assert (result["label"], result["pattern"]) == ("no_fallacy", None)
    assert "No template fits" in result["warnings"][0]
    assert judged(text, taxonomy="logic")["status"] == "abstained"


def test_the_more_demanding_template_wins_unless_the_focus_leaves_it_out():
    first = "Either we sow or we starve."
    text = f"{first} If we allow hens, soon there are ostriches."
    assert judged(text)["ranking"] == ["slippery_slope", "false_dilemma"]
    assert judged(text, [first])["ranking"] == ["false_dilemma"]
    assert judged(text, taxonomy="logic")["label"] == "hasty_generalization"


@pytest.mark.parametrize("taxonomy", BUILT_IN)
def test_every_built_in_label_has_a_template(taxonomy):
    assert not any("no template for" in w for w in judged("Hm.", taxonomy=taxonomy)["warnings"])


def test_labels_without_templates_are_named(three):
    own = [Label(id=id, name=id, definition="Of my own.") for id in ("hurry", "flattery")]
    mixed = Taxonomy(name="mixed", labels=(*three.labels, *own))
    assert "hurry, flattery" in judged("Hm.", taxonomy=mixed)["warnings"][0]
    with pytest.raises(InputError, match="no template for any label"):
        judged("Hm.", taxonomy=Taxonomy(name="own", labels=tuple(own)))


def test_a_model_can_be_shown_the_templates():
    model = obliging()
    build("fallacy_patterns", model=model, fixed_templates=True).invoke({"text": "Hm."})
    assert "False dilemma\n- Either [OPTION] or [OTHER OPTION].\n" in model.calls[0][-1].text
