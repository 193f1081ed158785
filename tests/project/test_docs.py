import re
import shlex
import shutil
from dataclasses import replace

import pytest

from rhetograph.graphs import build
from rhetograph.models.local import turn
from support import ROOT
from support.docs import blocks
from support.fakes import obliging

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.fixture
def short_replies(monkeypatch):
    """The small model repeats itself up to any limit, which takes minutes on a slow machine."""
    whole = turn.Turn

    def short(engine, request, **rest):
        return whole(engine, replace(request, length=min(request.length, 32)), **rest)

    monkeypatch.setattr(turn, "Turn", short)


@pytest.mark.slow
@pytest.mark.usefixtures("short_replies")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda p: p.name
)
def test_its_python_runs(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for number, block in enumerate(blocks(page, "python"), 1):
        exec(compile(block, f"{page.name}, block {number}", "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_links_lead_to_headings(page):
    for file, anchor in re.findall(r"\]\(([\w./]*)#([\w-]+)\)", page.read_text(encoding="utf-8")):
        text = (page.parent / (file or page.name)).read_text(encoding="utf-8")
        headings = (re.sub(r"[^\w -]", "", x).lower() for x in re.findall(r"(?m)^#+ (.+)", text))
        assert anchor in [each.replace(" ", "-") for each in headings], file


def test_every_variable_is_listed():
    files = (path for path in ROOT.glob("[a-z]*/**/*.py") if "tests" not in path.parts[-3:])
    code = "".join(path.read_text(encoding="utf-8") for path in files)
    listed = (ROOT / "docs/settings.md").read_text(encoding="utf-8")
    assert {name for name in re.findall(r"RHETOGRAPH_[A-Z_]+", code) if name not in listed} == set()


def test_the_scheme_that_the_architecture_page_adds_runs(tmp_path):
    (prompt,), (code,) = (blocks("docs/architecture.md", kind) for kind in ("jinja", "py"))
    (tmp_path / "prompts/fallacy").mkdir(parents=True)
    (tmp_path / "prompts/fallacy/defend.jinja").write_text(prompt)
    names = {"__file__": str(tmp_path / "__init__.py"), "__name__": "defence"}
    exec(code, names)
    model = obliging({"strongest case": "It sells."})
    graph = build(names["DEFENCE"], model=model, transcript=True)
    result = graph.invoke({"text": "Everyone buys it."})
    assert result["status"] == "ok"
    assert [each["step"] for each in result["transcript"]] == ["defend", "classify"]


@pytest.mark.slow
def test_the_commands_of_the_readme_run(cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("RHETOGRAPH_MODEL")  # As for a new user, who gets the encoders.
    lines = "".join(blocks("README.md", "sh")).splitlines()
    commands = [shlex.split(line, comments=True) for line in lines if line.startswith("rhetograph")]
    assert [cli(*command[1:]).code for command in commands] == [0] * 4
    assert (tmp_path / "report.html").exists() and (tmp_path / "labelled.csv").exists()
