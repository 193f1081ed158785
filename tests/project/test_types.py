"""What pyright says in a user's own project."""

import json
import sys
from typing import get_args, get_overloads, get_type_hints

import pytest
from langchain_core.messages import AnyMessage
from pydantic import BaseModel
from typing_extensions import is_typeddict

from rhetograph.graphs import build, catalogue
from support.installing import copy_checkout, install, run

# A line that ends in a comment must break the rule that it names, and no other line any rule.
PROGRAM = """\
from typing import assert_type

from langgraph.graph import StateGraph

from rhetograph.graphs import as_node, build
from rhetograph.nodes.fallacy import warm_up
from rhetograph.schemas.taxonomy import Taxonomy, load_taxonomy

assert_type(load_taxonomy("general"), Taxonomy)
load_taxonomy(3)  # reportArgumentType
build("fallacy_warm_up").invoke({"text": "x"})["label"]
build("fallacy_warm_up").invoke({"text": "x"})["lable"]  # reportGeneralTypeIssues
assert_type(build("check").invoke({"text": "x"})["findings"][0]["start"], int)
assert_type(build("stance_vote").batch([{"text": "x"}])[0]["thesis"], str | None)
build("from_a_plug_in").invoke({"text": "x"})["anything"]


async def later() -> None:
    (await build("stance_vote").ainvoke({"text": "x"}))["findings"]  # reportGeneralTypeIssues


class Own(warm_up.WarmUpState):
    extra: int


builder = StateGraph(Own).add_node(warm_up.analyze).add_node("cot", as_node("fallacy_cot"))
builder.add_node("whole", build("fallacy_cot"))
"""


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--editable"]], ids=["wheel", "editable"])
def test_the_types_reach_the_user(flags, tmp_path):
    python = install(tmp_path / "venv", *flags, copy_checkout(tmp_path / "source"))
    project = tmp_path / "project"
    project.mkdir()
    (project / "mine.py").write_text(PROGRAM)
    # With this, only a package that declares its types gets any.
    (project / "pyrightconfig.json").write_text('{"useLibraryCodeForTypes": false}')
    done = run(sys.executable, "-m", "pyright", "--pythonpath", python, "--outputjson", cwd=project)
    found = json.loads(done.stdout)["generalDiagnostics"]
    lines = enumerate(PROGRAM.splitlines())
    expected = {(number, line.split("# ")[1]) for number, line in lines if "# " in line}
    assert {(each["range"]["start"]["line"], each.get("rule")) for each in found} == expected, found


def shape(kind):
    """A type, with each model and TypedDict in it as a dict of its fields."""
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        return {
            name: shape(hint)
            for name, hint in get_type_hints(kind).items()
            if name in kind.model_fields
        }
    if is_typeddict(kind):
        hints = get_type_hints(kind, localns={"AnyMessage": AnyMessage})
        return {name: shape(hint) for name, hint in hints.items() if name != "__interrupt__"}
    return [shape(each) for each in get_args(kind)] or kind


def test_every_graph_is_typed_as_its_result_model():
    outputs = {}
    for hints in map(get_type_hints, get_overloads(build)[:-1]):
        outputs |= dict.fromkeys(get_args(hints["name"]), get_args(hints["return"])[0])
    assert outputs.keys() == catalogue.built_in.keys()
    for name, output in outputs.items():
        assert shape(output) == shape(catalogue[name].task.result), name
