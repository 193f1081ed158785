"""Each option's effect, and how options reach a graph."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from rhetograph.graphs import build
from rhetograph.models import ScriptedModel
from rhetograph.schemas import InputError
from rhetograph.schemas.taxonomy import BUILT_IN, load_taxonomy
from support.fakes import fill, obliging

INPUT = {"text": "Uniforms save money. All agree.", "topic": "school uniforms"}


def prompts(name, inputs=INPUT, **options):
    model = obliging()
    build(name, model=model, **options).invoke(inputs)
    return "\n".join(message.text for call in model.calls for message in call)


@pytest.mark.parametrize(
    ("name", "option", "phrases"),
    [
        (
            "fallacy_warm_up",
            "genre",
            {
                "general": "main argument",
                "qa": "stance the answerer",
                "debate": "likely topic",
                "news": "news fragment",
                "comment": "marked parts",
            },
        ),
        ("fallacy_premises", "variant", {1: "By that standard", 2: "Does that conclusion follow"}),
        ("stance_direct", "prompt", {"p2": "<thesis>", "p3": "public debate"}),
        ("stance_direct", "prompt", {"p1": 'Answer "For"', "p4": "with a letter"}),
        (
            "disinformation_direct",
            "method",
            {"van": "? Answer Yes", "z_cot": "step by step", "def_spec": "deduce"},
        ),
        ("disinformation_pcot", "method", {"z_cot": "step by step", "def_spec": "deduce"}),
        ("disinformation_pcot_single_step", "method", {"z_cot": "reasoning", "def_spec": "deduce"}),
        ("disinformation_pcot", "knowledge", {"techniques": "Slogans", "general": "Persuasion is"}),
    ],
)
def test_each_value_has_its_own_prompt(name, option, phrases):
    for value in phrases:
        sent = prompts(name, **{option: value})
        assert [other for other, phrase in phrases.items() if phrase in sent] == [value]


@pytest.mark.parametrize("name", ["persuasion_multitask", "disinformation_pcot"])
@pytest.mark.parametrize(
    ("knowledge", "defined", "detailed"),
    [("techniques", True, True), ("strategies", True, False), ("names", False, False)],
)
def test_knowledge_sets_what_is_said_of_the_strategies(name, knowledge, defined, detailed):
    sent = prompts(name, knowledge=knowledge)
    assert "Manipulative wording" in sent
    assert ("Manipulative wording:" in sent.split("<text>\n")[0], "Slogans" in sent) == (
        defined,
        detailed,
    )


@pytest.mark.parametrize(("knowledge", "count"), [("techniques", 1), ("strategies", 0), ("all", 6)])
def test_knowledge_sets_which_strategy_prompts_hold_a_technique(knowledge, count):
    assert prompts("persuasion_per_strategy", knowledge=knowledge).count("Slogans") == count


@pytest.mark.parametrize("taxonomy", BUILT_IN)
def test_a_taxonomy_sets_the_labels_and_warns_if_one_must_be_picked(taxonomy):
    labels = load_taxonomy(taxonomy).labels
    model = ScriptedModel(default=labels[1].name)
    result = build("fallacy_definitions", model=model, taxonomy=taxonomy).invoke(INPUT)
    assert result["label"] == labels[1].id
    assert all(label.definition in model.calls[0][-1].text for label in labels)
    assert bool(result["warnings"]) == (
        taxonomy not in ("general", "argotario", "mafalda", "covid")
    )


def test_a_taxonomy_file_can_be_built_with_but_not_called_with(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(
        '[[labels]]\nid = "hype"\ndefinition = "Big words."\n[[labels]]\nid = "no_fallacy"'
    )
    graph = build("fallacy_logical_forms", model=ScriptedModel(default="Hype"), taxonomy=path)
    assert graph.invoke(INPUT)["label"] == "hype"
    with pytest.raises(InputError, match="can only name a taxonomy"):
        graph.invoke(INPUT, context={"taxonomy": str(path)})
    with pytest.raises(InputError, match="can't name a model's folder"):
        graph.invoke(INPUT, context={"model": f"hf:{tmp_path}"})


def test_focus_is_shown_and_must_be_quoted():
    assert "<focus>\nAll agree.\n</focus>" in prompts(
        "fallacy_cot", INPUT | {"focus": "All agree."}
    )
    with pytest.raises(InputError, match="focus part 2 is not in the text"):
        prompts("fallacy_cot", INPUT | {"focus": ["All", "Nobody"]})


def test_the_analysis_round_shows_no_labels():
    model = obliging()
    build("fallacy_analysis", model=model).invoke(INPUT)
    assert ["Straw man" in call[-1].text for call in model.calls] == [False, True]


@pytest.mark.parametrize(
    ("model", "options", "scheme"),
    [
        ("gpt-5.4", {}, "fallacy_generated_definitions"),
        ("gpt-5.4", {"genre": "news"}, "fallacy_definitions"),
        ("gpt-5.4", {"model_size": "small"}, "fallacy_warm_up"),
        ("llama3.1:8b", {"genre": "debate"}, "fallacy_cot"),
        ("Qwen2.5-14B-Instruct", {"genre": "qa"}, "fallacy_warm_up"),
        ("llama-3.3-70b", {"genre": "comment"}, "fallacy_generated_definitions"),
    ],
)
def test_guided_follows_the_papers_table(server, model, options, scheme):
    graph = build("fallacy_guided", model=f"openai:{model}", transcript=True, **options)
    result = graph.invoke(INPUT)
    genre = options.get("genre", "general")
    direct = build(scheme, model=f"openai:{model}", genre=genre, transcript=True).invoke(INPUT)
    assert result["routed_to"] == scheme
    assert [r["messages"] for r in result["transcript"]] == [
        r["messages"] for r in direct["transcript"]
    ]


@pytest.mark.parametrize(
    ("name", "options", "phrase"),
    [
        ("fallacy_generated_definitions", {}, "Define each"),
        ("stance_direct", {"prompt": "p2"}, "Write the thesis"),
        ("stance_vote", {}, "Write the thesis"),
    ],
)
def test_work_that_does_not_depend_on_the_text_is_done_once_a_model(name, options, phrase):
    def slowly(_):
        threading.Event().wait(0.1)
        return "Some words."

    for _ in range(2):
        model = obliging({phrase: slowly})
        graph = build(name, model=model, **options)
        with ThreadPoolExecutor(8) as pool:
            results = list(pool.map(graph.invoke, [INPUT | {"text": f"No. {n}"} for n in range(8)]))
        assert sum(phrase in call[-1].text for call in model.calls) == 1
        assert sum(result["usage"]["calls"] for result in results) == len(model.calls)


def test_a_given_thesis_is_used_and_one_of_the_two_is_needed():
    model, inputs = obliging(), {"text": "They save money.", "thesis": "Uniforms are good."}
    result = build("stance_direct", model=model, prompt="p2").invoke(inputs)
    assert (result["thesis"], len(model.calls)) == ("Uniforms are good.", 1)
    assert "Uniforms are good." in prompts("stance_direct", inputs)
    with pytest.raises(InputError, match="topic or a thesis"):
        prompts("stance_direct", {"text": "They save money.", "topic": " "})


@pytest.mark.parametrize("name", ["stance_direct", "stance_cot", "stance_few_shot", "stance_vote"])
def test_two_way_stance_neither_offers_nor_accepts_no_argument(name):
    assert "no argument" not in prompts(name, allow_no_argument=False).lower()
    graph = build(name, model=ScriptedModel(default="No argument"))
    assert graph.invoke(INPUT)["label"] == "no_argument"
    assert graph.invoke(INPUT, context={"allow_no_argument": False})["status"] == "unparsed"


@pytest.mark.parametrize(("word", "keyword"), [("UNIFORMS", "Uniforms"), ("form", None)])
def test_a_keyword_is_in_the_text(word, keyword):
    model = ScriptedModel(default={"label": "For", "keyword": word})
    result = build("stance_direct", model=model, keyword=True).invoke(INPUT)
    assert (result["label"], result["keyword"]) == ("for", keyword)
    assert bool(result["warnings"]) == (keyword is None)


def test_demonstrations_replace_the_fixed_examples():
    sent = prompts("stance_few_shot", demonstrations={"against": "They itch."})
    assert "They itch.\n</example>\nLabel: Against" in sent
    assert "car-free" not in sent


@pytest.mark.parametrize(
    ("last", "label", "calls"), [("Against", "against", 1), ("Unclear", "for", 2)]
)
def test_cot_reads_the_last_result_or_asks(last, label, calls):
    table = f"| 1 | Is it for? | No argument yet. | No argument |\n| 2 | So? | For sure. | {last} |"
    result = build("stance_cot", model=obliging({"| step |": table})).invoke(INPUT)
    assert (result["label"], result["usage"]["calls"]) == (label, calls)


def test_pcot_shows_its_first_stage_to_a_new_conversation():
    model = obliging()
    result = build("disinformation_pcot", model=model).invoke(INPUT)
    system, question = model.calls[1]
    assert "disinformation" in system.text
    assert "Call: yes. Some words." in question.text
    assert len(result["warnings"]) == 1
    assert "Call: yes.\n" in prompts("disinformation_pcot", strategy_explanations=False)


@pytest.mark.parametrize("name", ["disinformation_pcot", "disinformation_pcot_single_step"])
def test_pcot_warns_when_there_is_no_persuasion(name):
    def none_present(messages):
        return {k: v if k == "label" else "No" for k, v in fill(messages[-1].text).items()}

    result = build(name, model=obliging({"six strategies": none_present})).invoke(INPUT)
    assert [each["present"] for each in result["strategies"]] == [False] * 6
    assert "No persuasion" in result["warnings"][0]


def test_an_unreadable_first_stage_is_not_read_as_no_persuasion():
    model = obliging({"six strategies": "Hmm.", "couldn't read": "Hmm."})
    result = build("disinformation_pcot", model=model).invoke(INPUT)
    assert result["strategies"] is None
    assert "couldn't be read" in result["warnings"][0]


def test_cove_answers_each_question_without_the_draft():
    model = obliging({"first answer and": "My draft."})
    build("disinformation_cove", model=model).invoke(INPUT)
    saw_draft = [any(message.text == "My draft." for message in call) for call in model.calls]
    assert saw_draft == [False, True, False, False, True]


def test_context_overrides_key_by_key_for_one_call():
    built, other = obliging(), ScriptedModel(default="deductive_fallacy")
    graph = build("fallacy_zero_shot", model=built, taxonomy="logic", transcript=True)
    overridden = graph.invoke(INPUT, context={"model": other})
    assert overridden["label"] == "deductive_fallacy"
    assert overridden["transcript"]
    assert graph.invoke(INPUT, context={"model": None})["label"] == "ad_populum"


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("falacy_cot", {}, "Did you mean 'fallacy_cot'"),
        ("fallacy_cot", {"temprature": 1}, "Did you mean 'temperature'"),
        ("fallacy_cot", {"temperature": -1}, "temperature"),
        ("fallacy_cot", {"genre": "poem"}, "genre.*'general'"),
        ("fallacy_cot", {"taxonomy": "logik"}, "Did you mean 'logic'"),
        ("fallacy_cot", {"model": "gpt-5"}, "with its provider"),
        ("fallacy_cot", {"model": "nobody:gpt-5"}, "Unknown model provider 'nobody'"),
        ("fallacy_cot", {"model": object()}, "BaseChatModel"),
        ("stance_vote", {"prompts": ["p1", "p1"]}, "twice"),
        ("stance_vote", {"prompts": []}, "prompts"),
    ],
)
def test_a_bad_name_or_option_is_explained(name, options, message):
    with pytest.raises(InputError, match=message):
        build(name, **options)
    with pytest.raises(InputError, match=message):
        build(name, model=obliging()).invoke(INPUT, context=options)
