"""The options that bring a scheme closer to its paper."""

import pytest

from rhetograph.evals import evaluate
from rhetograph.graphs import build
from support.fakes import obliging


@pytest.mark.parametrize(
    ("text", "focus", "marked"),
    [
        ("One. Two. Three.", ["Three.", "One."], "<focus>One.</focus> Two. <focus>Three.</focus>"),
        ("One. Two. Three.", ["One. Two.", "Two. Th"], "<focus>One. Two. Th</focus>ree."),
        ("<focus>One.</focus> Two.", ["Two."], "<focus>One.</focus> <focus-2>Two.</focus-2>"),
        ("One.", None, "One."),
    ],
)
def test_the_focus_can_be_marked_inline(text, focus, marked):
    model = obliging()
    build("fallacy_zero_shot", model=model, inline_focus=True).invoke(
        {"text": text, "focus": focus}
    )
    prompt = model.calls[0][-1].text
    assert prompt.endswith(f"\n<text>\n{marked}\n</text>") and "quoted under" not in prompt
    assert ("between <focus-2> and" in prompt) == ("<focus>" in text)


def test_a_free_answer_outside_the_list_is_counted_as_failed(server, tmp_path):
    def reply(request):
        outside = "Odd." in request["messages"][1]["content"] and "response_format" not in request
        return f'{{"label": "{"Appeal to the moon" if outside else "Ad populum"}"}}'

    server.respond = reply
    (file := tmp_path / "rows.csv").write_text("text,label\nOdd.,bandwagon\nEven.,bandwagon\n")
    assert evaluate("fallacy_zero_shot", file, model="openai:any")["failed"] == 0
    for out in ("first", "again"):
        free = {"free_answers": True, "out": tmp_path / out}
        summary = evaluate("fallacy_zero_shot", file, model="openai:any", **free)
        assert (summary["failed"], summary["accuracy"], len(server.requests)) == (1, 0.5, 4)


@pytest.mark.parametrize("prompt", ["p1", "p2", "p3", "p4"])
def test_the_stance_prompts_can_leave_bare_claims_unmentioned(prompt):
    model = obliging()
    graph = build("stance_direct", model=model, prompt=prompt)
    for told in (True, False):
        graph.invoke({"text": "It stains.", "thesis": "Tea is good"}, context={"bare_claims": told})
        assert ("bare claim" in model.calls[-1][-1].text) == told
    assert "no argument" in model.calls[-1][-1].text.lower().partition("Reply with")[0]
