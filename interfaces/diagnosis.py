"""What is installed, downloaded and reachable, and the cure for each fault."""

import os
import platform
import shutil
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Literal, NamedTuple

from ..classifiers.encoder import find_weights
from ..classifiers.pairs import ENTAILMENT, RELEVANCE
from ..models.backends.base import Settings
from ..models.backends.faults import redact
from ..models.backends.providers import PROVIDERS, install_command
from ..models.loading import default_model, open_model
from ..models.local.files import local_weights
from ..schemas.errors import RhetographError
from ..schemas.home import cache_folder, data_folder

_EXTRAS = {"studio": "langgraph_api", "parquet": "pyarrow", "ray": "ray", "syntax": "spacy"}
_SECONDS = 15


class Line(NamedTuple):
    """Something `absent` is optional, and is no fault."""

    what: str
    state: Literal["ok", "absent", "fault"]
    detail: str


def diagnose(model: str | None) -> Iterator[Line]:
    """It downloads nothing, and calls only a model that the flag or RHETOGRAPH_MODEL names."""
    for line in (*_machine(), *_packages(), *_downloads()):
        yield line._replace(detail=redact(line.detail))
    line = _model(model)
    yield line._replace(detail=redact(line.detail))


def _machine() -> Iterator[Line]:
    yield Line("Python", "ok", f"{platform.python_version()} on {platform.system()}")
    for what, folder in (("Data", data_folder("x").parent), ("Cache", cache_folder("x").parent)):
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryFile(dir=folder) as file:
                file.write(b"x")
            free = shutil.disk_usage(folder).free / 10**9
            yield Line(what, "ok", f"{folder}, with {free:.1f} GB free")
        except OSError as error:
            cure = "Free some space, or set RHETOGRAPH_HOME to another folder."
            yield Line(what, "fault", f"{folder} can't be written: {error.strerror}. {cure}")


def _packages() -> Iterator[Line]:
    for name, provider in PROVIDERS.items():
        if not find_spec(provider.module):
            yield Line(f"{name}:", "absent", f"Run: {install_command(name)}")
        elif provider.key.isupper() and name != "ollama":
            state = "is set" if os.environ.get(provider.key) else "is not set"
            yield Line(f"{name}:", "ok", f"installed, and {provider.key} {state}")
        else:
            yield Line(f"{name}:", "ok", "installed")
    for extra, module in _EXTRAS.items():
        cure = f'In a checkout, run: pip install ".[{extra}]"'
        yield Line(extra, "ok", "installed") if find_spec(module) else Line(extra, "absent", cure)


def _downloads() -> Iterator[Line]:
    bases = {"verify": ENTAILMENT, "ranking": RELEVANCE}
    for name in ("rhetoric", "stance", "claims"):
        try:
            bases[name] = find_weights(name).manifest.base
        except RhetographError as error:
            yield Line(name, "fault", str(error))
    for name, base in bases.items():
        if local_weights(base.source, base.revision):
            yield Line(f"{name} encoder", "ok", f"{base.source} is downloaded")
        else:
            yield Line(f"{name} encoder", "absent", f"{base.source} downloads on first use")


def _model(given: str | None) -> Line:
    name = given or default_model()
    if name.startswith("hf:") and not local_weights(name.removeprefix("hf:")):
        return Line("Model", "absent", f"{name} downloads on first use. `check` doesn't need it.")
    if not (given or os.environ.get("RHETOGRAPH_MODEL")):
        return Line("Model", "ok", f"{name} is downloaded. Name it with --model to try it.")
    try:
        local = name.startswith("hf:")
        model = open_model(name, Settings(timeout=None if local else _SECONDS))
        answer = model.ask([{"role": "user", "content": "Reply with the word: ready"}], length=4)
    except RhetographError as error:
        return Line("Model", "fault", str(error))
    if answer.status != "ok":
        return Line("Model", "fault", f"{name} gave a reply that was {answer.status}. Try another.")
    return Line("Model", "ok", f"{name} answered in {answer.rounds[0].usage.seconds:.1f} s")
