import pytest

from scripts.docs.reference import generated
from support import ROOT
from support.imports import imports
from support.installing import FOLDERS

LAYERS = """schemas | models readers | retrieval | classifiers | nodes | graphs | batch | evals
| training | interfaces"""
ROWS = {folder: row for row, names in enumerate(LAYERS.split("|")) for folder in names.split()}
NODES = ["core", "retrieval", "fallacy", "stance", "persuasion", "disinformation", "claims"]
NODES += ["classify", "learning", "check", "assistant"]


def imports_of(folder):
    """Each file under `folder`, paired with each file that it imports."""
    files = [file for file in imports() if file.startswith(f"{folder}/")]
    assert files
    return [(file, other) for file in files for other in sorted(imports()[file])]


def circle_through(start):
    """The shortest chain of imports from `start` back to it, if there is one."""
    chains, seen = [[start]], set()
    for chain in chains:
        for file in sorted(imports()[chain[-1]] - seen):
            if file == start:
                return " -> ".join([*chain, start])
            seen.add(file)
            chains.append([*chain, file])
    return None


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_folder_imports_only_from_rows_above_its_own(folder):
    for file, other in imports_of(folder):
        theirs = other.split("/")[0]
        assert theirs == folder or ROWS[theirs] < ROWS[folder], f"{file} imports {other}"


@pytest.mark.parametrize("folder", FOLDERS)
def test_no_files_import_each_other_in_a_circle(folder):
    circles = [circle_through(file) for file in dict(imports_of(folder))]
    assert not any(circles), "\n".join(filter(None, circles))


def test_a_folder_of_nodes_imports_only_from_those_before_it():
    folders = {file.split("/")[1] for file, _ in imports_of("nodes")} - {"__init__.py"}
    assert folders <= set(NODES)
    wrong = [
        f"{file} imports {other}"
        for place, folder in enumerate(NODES)
        if folder in folders
        for file, other in imports_of(f"nodes/{folder}")
        if other.startswith("nodes/") and other.split("/")[1] not in NODES[: place + 1]
    ]
    assert not wrong, "\n".join(wrong)


def test_the_core_of_graphs_imports_no_task():
    shared = ("graphs/core/", "nodes/core/", "nodes/retrieval/")
    wrong = [
        f"{file} imports {other}"
        for file, other in imports_of("graphs/core")
        if other.startswith(("graphs/", "nodes/")) and not other.startswith(shared)
    ]
    assert not wrong, "\n".join(wrong)


def test_generated_files_are_fresh():
    for path, text in generated(ROOT).items():
        assert (ROOT / path).read_text(encoding="utf-8") == text, f"{path} is stale: run make docs"
