"""Which of the package's files import which, read from the source."""

import ast
from functools import cache

from . import ROOT
from .installing import FOLDERS


@cache
def imports():
    """For each file, those that it imports anywhere: in functions and under TYPE_CHECKING too."""
    files = [path for folder in FOLDERS for path in sorted((ROOT / folder).rglob("*.py"))]
    return {_name(path): {_name(other) for other in _imported(path)} for path in files}


def _name(path):
    return path.relative_to(ROOT).as_posix()


def _file(module):
    candidates = (module / "__init__.py", module.with_suffix(".py"))
    return next((path for path in candidates if path.is_file()), None)


def _imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            module = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for alias in node.names:
                found = _file(module / alias.name) or _file(module)
                assert found, f"{path} imports {module}, which doesn't exist"
                yield found
        elif isinstance(node, ast.Import | ast.ImportFrom):
            assert not ast.unparse(node).split()[1].startswith("rhetograph"), (
                f"{path}: not relative"
            )
