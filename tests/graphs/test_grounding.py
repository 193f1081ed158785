"""What the assistant may say: only findings that a tool returned, and no facts without a source."""

import pytest
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import tool

from rhetograph.graphs import build
from rhetograph.schemas import InputError
from support.chatting import (
    FACTS,
    PASTED,
    TRIAL,
    Caller,
    Shelf,
    answer,
    caller,
    calling,
    router,
    talk,
)
from support.reviewer import PLAIN, POPULAR

LEFT_OUT = "I left out a remark"
NOT_THE_FACTS = "I judged the reasoning, not the facts"

both_kinds = pytest.mark.parametrize("kind", [router, caller])


@pytest.mark.parametrize(
    "invented",
    [
        "It also builds a straw man.",
        "There are **Slippery-Slopes** too.",
        "It isn't fair, since it is a false dichotomy.",
        'It says "doctors are hiding the cure. Wake up" as well.',
        "It claims 'doctors hate this tonic' too.",
        'For example, it says "doctors hate this tonic".',
        "See https://made-up.example/study for more.",
    ],
)
def test_an_invention_is_left_out(invented):
    kind = caller if "straw" in invented else router
    result = talk(kind(f"Be careful. {invented} Think twice."), PASTED)
    assert result["messages"][-1].text.startswith(f"Be careful. Think twice.\n\n{LEFT_OUT}")
    assert any(LEFT_OUT in warning for warning in result["warnings"])


@pytest.mark.parametrize(
    "sound",
    [
        'It is a bandwagon argument: "everyone in town buys this tonic".',
        'It says "Everyone in town … must work".',
        "It isn't a straw man, and it doesn't lean on tradition.",
        "The seller's claim isn't the buyers' proof.",
    ],
)
def test_a_supported_remark_stays(sound):
    assert answer(router(sound), PASTED).startswith(f"{sound}\n\n1. ")


def test_a_quotation_that_was_cut_off_is_looked_up_too():
    cut = AIMessage(
        'Be careful. It says "doctors hate this', response_metadata={"finish_reason": "length"}
    )
    result = talk(router(cut), PASTED)
    assert "doctors" not in result["messages"][-1].text
    assert any("cut off" in warning for warning in result["warnings"])


def test_thinking_is_not_shown():
    assert answer(router("<think>Hm. Let me see.</think>\nHello."), "Hello!") == "Hello."


def test_a_quoted_image_is_not_left_for_a_client_to_fetch():
    said = answer(router(), f"Check this: ![a](https://news.example/a.png) {POPULAR}")
    assert "news.example" in said
    assert "![" not in said


@both_kinds
def test_a_rewording_may_be_quoted(kind):
    fair = '"Many people buy this tonic, but no trial has tested it."'
    assert answer(kind(fair), PASTED, "How could I say it fairly?") == fair


@both_kinds
@pytest.mark.parametrize(
    ("question", "correction"),
    [
        ("Why is the second one a straw man?", "Finding 2 is name calling, not straw man."),
        ("Is there a straw man too?", "Straw man is not among the findings that I listed."),
        ("Why is the fifth one a straw man?", "The analysis has no finding 5."),
    ],
)
def test_a_false_premise_is_corrected(kind, question, correction):
    said = answer(kind("It is a straw man because it twists. It insults."), PASTED, question)
    assert said.startswith(f"{correction}\n\nIt insults.")


def test_the_findings_on_one_text_do_not_carry_over_to_the_next():
    said = answer(router("It is ad populum."), PASTED, f"Can I trust this?\n{PLAIN}")
    assert said.startswith(LEFT_OUT)


@pytest.mark.parametrize("earlier", [[], [PASTED]])
def test_a_term_can_be_explained(earlier):
    meaning = "A straw man twists what someone said."
    assert meaning in answer(router(meaning), *earlier, "What is a straw man?")


def test_without_a_search_it_declines_to_judge_facts():
    said = answer(router("Yes, it works.", **FACTS), PASTED, "Is it true that the tonic works?")
    assert NOT_THE_FACTS in said
    assert "Yes" not in said
    assert NOT_THE_FACTS in answer(caller("I can't say."), PASTED, "Is it true that it works?")


def test_a_routed_model_cites_what_a_retriever_found():
    said = answer(router("Yes, it is true.", **FACTS), PASTED, "Is it true?", tools=[Shelf()])
    assert said.startswith("I can't tell you whether that is true.")
    assert said.endswith(f"\n\nWhat I found when I looked it up:\n- Clinic report 12: “{TRIAL}”")


def test_a_calling_model_cites_what_a_tool_found():
    @tool
    async def web_search(query: str, limit: int = 3) -> str:
        """Search the web."""
        return f"{TRIAL} https://news.example/trial"

    def says(messages):
        found = isinstance(messages[-1], ToolMessage)
        return "See https://news.example/trial." if found else calling("web_search", query="tonic")

    said = answer(router(says, kind=Caller), "Who tested the tonic?", tools=[web_search])
    assert said.startswith("See https://news.example/trial.")
    assert said.endswith("\n- https://news.example/trial")


def broken(query: str) -> str:
    """Search an index that is down."""
    raise ConnectionError


@pytest.mark.parametrize(
    ("source", "words"), [(Shelf(documents=[]), "found nothing"), (broken, "failed")]
)
def test_a_fruitless_search_settles_nothing(source, words):
    said = answer(router("Yes, it works.", **FACTS), "Is it true that it works?", tools=[source])
    assert f"The search {words}." in said
    assert NOT_THE_FACTS in said
    assert "Yes" not in said


def test_the_environment_can_name_the_tools(tmp_path, monkeypatch):
    (tmp_path / "my_lookups.py").write_text(
        f'def archive(query: str) -> str:\n    "Search the archive."\n    return "{TRIAL}"\n'
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path / "elsewhere")
    monkeypatch.setenv("RHETOGRAPH_TOOLS", "my_lookups:archive")
    assert answer(router("No.", **FACTS), "Is it true?").endswith(f"- archive: “{TRIAL}”")
    monkeypatch.setenv("RHETOGRAPH_TOOLS", "my_lookups:missing")
    with pytest.raises(InputError, match="module:attribute"):
        answer(router(), "Hello!")


@pytest.mark.parametrize("tools", ["os:getcwd", ["os:getcwd"], [{"name": "search"}]])
def test_a_context_of_json_cannot_name_tools(tools):
    with pytest.raises(InputError, match="from Python"):
        build("assistant", model=router()).invoke({"messages": ["Hi"]}, context={"tools": tools})


def test_a_host_tool_cannot_take_the_name_of_ours():
    with pytest.raises(InputError, match="Two tools are named 'check_text'"):
        answer(router(), "Hello!", tools=[tool("check_text")(broken)])
