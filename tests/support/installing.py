"""Installing a copy of the checkout, as a user would, into an environment that holds nothing."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

from . import ROOT

_SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
FOLDERS = _SETTINGS["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"]


def copy_checkout(source):
    for folder in [*FOLDERS, "scripts"]:
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("*.pyc"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, source)
    return source


def run(*command, cwd=None):
    """Without PYTHONPATH, which could supply the package in place of the install."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)


def install(folder, *what):
    """The Python of a new environment in `folder`, after `pip install WHAT`."""
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    # The dependencies are borrowed. A folder that a .pth file names has its own .pth files left
    # unread, so the checkout's install doesn't come with them.
    Path(paths["purelib"], "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    python = shutil.which("python", path=paths["scripts"])
    flags = ["--no-deps", "--no-index", "--no-build-isolation", "--no-compile", "-I"]
    done = run(python, "-m", "pip", "install", *flags, *what)
    assert done.returncode == 0, done.stdout + done.stderr
    return python


def build(source, out, kind="--wheel"):
    done = run(sys.executable, "-m", "build", kind, "--no-isolation", "-o", out, source)
    assert done.returncode == 0, done.stdout + done.stderr
    return next(out.glob("*.whl" if kind == "--wheel" else "*.tar.gz"))
