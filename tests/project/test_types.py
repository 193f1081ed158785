"""What pyright says in a user's own project."""

import json
import sys

import pytest

from support.installing import copy_checkout, install, run

# A line that ends in a comment must break the rule that it names, and no other line any rule.
PROGRAM = """\
from typing import assert_type

from rhetograph.graphs import build
from rhetograph.schemas.taxonomy import Taxonomy, load_taxonomy

assert_type(load_taxonomy("general"), Taxonomy)
load_taxonomy(3)  # reportArgumentType
build("fallacy_warm_up").invoke({"text": "x"})["label"]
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
