import os
from dataclasses import dataclass
from io import BytesIO, TextIOWrapper
from pathlib import Path

import pytest
from hypothesis import settings

from support import SMALL_MODEL
from support.server import FakeServer

pytest_plugins = [
    "support.judges",
    "support.scanning",
    "support.site",
    "support.stores",
    "support.trained",
]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Set before any import, and for every child process: tests never see the user's keys or models.
for name in [name for name in os.environ if name.startswith(("OPENAI_", "RHETOGRAPH_"))]:
    if name != "RHETOGRAPH_DATA":
        del os.environ[name]
os.environ.update(
    RHETOGRAPH_MODEL=SMALL_MODEL,
    RHETOGRAPH_EMBEDDER="hashed",
    LANGGRAPH_STRICT_MSGPACK="true",
    LANGSMITH_TRACING="false",
    LANGGRAPH_CLI_NO_ANALYTICS="1",
    LANGGRAPH_NO_VERSION_CHECK="true",
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_HUB_DISABLE_UPDATE_CHECK="1",
    OMP_NUM_THREADS="1",
)


@pytest.fixture(autouse=True, scope="session")
def _home_of_wider_fixtures(tmp_path_factory):
    os.environ["RHETOGRAPH_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """An empty RHETOGRAPH_HOME."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("RHETOGRAPH_HOME", str(folder))
    return folder


@pytest.fixture
def server(monkeypatch):
    """A `FakeServer` that `openai:` models reach, in child processes too."""
    fake = FakeServer()
    # A port can come round again, and what is remembered of a server goes by its URL.
    fake.url = fake.url.replace("/v1", f"/{os.urandom(4).hex()}/v1")
    monkeypatch.setenv("OPENAI_BASE_URL", fake.url)
    yield fake
    fake.stop()


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs `rhetograph ARGUMENTS` in this process."""
    from rhetograph.interfaces.cli import main

    def run(*arguments, stdin=b""):
        monkeypatch.setattr("sys.stdin", TextIOWrapper(BytesIO(stdin), encoding="utf-8"))
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def snapshot():
    """Compares a text with tests/snapshots/NAME.txt. UPDATE_SNAPSHOTS=1 rewrites that file."""

    def compare(name, text):
        path = Path(__file__).with_name("snapshots") / f"{name}.txt"
        if os.environ.get("UPDATE_SNAPSHOTS"):
            path.write_text(text, encoding="utf-8")
        assert text == path.read_text(encoding="utf-8")

    return compare
