import json

import pytest

from rhetograph.schemas import InputError
from scripts.docs.benchmark_page import Results
from scripts.docs.benchmark_runs import RESULTS, planned, record
from support import ROOT

SECRET = "Everybody in Quillhaven wears one."


def test_a_run_is_kept_with_its_command_and_without_its_texts(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    RESULTS.mkdir(parents=True)
    (tmp_path / "rows.csv").write_text(f"text,label\n{SECRET},ad_populum\nFool!,ad_hominem\n")
    command = "rhetograph eval fallacy_zero_shot rows.csv --model openai:any --set explain=false"
    (RESULTS / "runs.toml").write_text(f'mine = "{command}"\n')
    record("mine")
    kept = (RESULTS / "mine.json").read_text()
    assert "Quillhaven" not in kept
    assert (json.loads(kept)["command"], json.loads(kept)["n"]) == (command, 2)
    with pytest.raises(InputError, match="mine"):
        record("mien")


def test_every_kept_run_can_be_made_again(monkeypatch):
    monkeypatch.chdir(ROOT)
    assert set(Results(RESULTS).runs) <= set(planned())


def test_only_the_rows_that_a_run_asked_itself_are_timed():
    results = Results(ROOT / RESULTS)
    usage = {"cached_rows": 1, "wall_seconds": 12}
    run = next(iter(results.runs.values())) | {"n": 5, "usage": usage}
    assert results.seconds(run | {"command": "rhetograph eval --no-cache"}).startswith("3.00 (")
    assert results.seconds(run | {"command": "rhetograph eval"}) == "not timed"


def test_a_gain_is_that_of_the_run_named_first(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    RESULTS.mkdir(parents=True)
    (tmp_path / "rows.csv").write_text(f"text,label\n{SECRET},ad_populum\nAll do.,ad_populum\n")
    (RESULTS / "runs.toml").write_text("""
        right = "rhetograph eval fallacy_zero_shot rows.csv --model openai:any"
        wrong = "rhetograph eval fallacy_definitions rows.csv --model openai:any"
        up = "rhetograph compare right wrong"
        down = "rhetograph compare wrong right"
    """)
    record("right")
    server.respond = lambda _: "Ad hominem"
    for name in ("wrong", "up", "down"):
        record(name)
    up, down = map(Results(RESULTS).gain, ("up", "down"))
    assert (up["scheme"], up["difference"], up["interval"]) == ("fallacy_zero_shot", 1, [1, 1])
    assert (down["baseline"], down["difference"]) == ("fallacy_zero_shot", -1)
