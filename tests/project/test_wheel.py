import json
import tarfile
import zipfile

import pytest

from support import ROOT
from support.installing import FOLDERS, build, copy_checkout, install, run

pytestmark = pytest.mark.slow
MAIN = "from rhetograph.interfaces.cli import main; main()"


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_every_root_package_is_installed():
    assert {path.parent.name for path in ROOT.glob("*/__init__.py")} == {*FOLDERS, "scripts"}


def test_the_wheel_is_whole_and_runs_outside_the_checkout(tmp_path, server):
    source = copy_checkout(tmp_path / "source")
    (source / "classifiers/shipped/new").mkdir(parents=True)
    for name in ("weights.safetensors", "manifest.json", "README.md"):
        (source / "classifiers/shipped/new" / name).write_text("new")
    before = files_in(source)
    built = build(source, tmp_path / "dist")
    assert {name for name in files_in(source) if not name.endswith(".pyc")} == before
    with zipfile.ZipFile(built) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert packed == {f"rhetograph/{name}" for name in before if name.split("/")[0] in FOLDERS}

    arguments = ["run", "fallacy_warm_up", "All buy it.", "--model", "openai:m", "--json"]
    done = run(install(tmp_path / "venv", built), "-c", MAIN, *arguments, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["label"] == "ad_populum"


def test_an_editable_install_sees_new_files_and_spoils_no_build(tmp_path):
    source = copy_checkout(tmp_path / "source")
    install(tmp_path / "first", "--editable", source)
    python = install(tmp_path / "second", "--editable", source)
    (source / "readers/later").mkdir()
    (source / "readers/later/__init__.py").write_text("print('found')")
    assert run(python, "-c", "import rhetograph.readers.later", cwd=tmp_path).stdout == "found\n"

    with tarfile.open(build(source, tmp_path / "dist", "--sdist")) as archive:
        names = {name.split("/", 1)[1] for name in archive.getnames()}
    assert {"readers/later/__init__.py", "scripts/editable.py"} <= names
    assert not [name for name in names if name.startswith(".editable")]


def test_an_editable_install_runs_on_a_disk_without_links(tmp_path):
    source = copy_checkout(tmp_path / "source")
    with (source / "scripts/editable.py").open("a") as hook:
        hook.write("def _link(link, folder): raise OSError('no links here')")
    python = install(tmp_path / "venv", "--editable", source)
    done = run(python, "-c", "import rhetograph.schemas as s; print(s.__file__)", cwd=tmp_path)
    assert done.stdout.strip() == str(source / "schemas" / "__init__.py"), done.stderr
