import ast

import pytest

from scripts.docs.reference import generated
from support import ROOT

LAYERS = """schemas | models readers | retrieval | classifiers | nodes | graphs | batch | evals
| training | interfaces"""
ROWS = {folder: row for row, names in enumerate(LAYERS.split("|")) for folder in names.split()}


def imported_folders(path):
    package = path.relative_to(ROOT).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level > len(package):
            yield from [node.module.split(".")[0]] if node.module else (n.name for n in node.names)
        elif isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "level", 0):
            assert not ast.unparse(node).split()[1].startswith("rhetograph"), (
                f"{path}: not relative"
            )


@pytest.mark.parametrize("folder", ROWS)
def test_a_folder_imports_only_from_rows_above_its_own(folder):
    files = list((ROOT / folder).rglob("*.py"))
    assert files
    for path in files:
        for other in imported_folders(path):
            assert other == folder or ROWS[other] < ROWS[folder], f"{path} imports {other}"


def test_generated_files_are_fresh():
    for path, text in generated(ROOT).items():
        assert (ROOT / path).read_text(encoding="utf-8") == text, f"{path} is stale: run make docs"
