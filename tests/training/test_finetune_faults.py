import errno
import os
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from rhetograph.classifiers.encoder import find_weights, load_encoder
from rhetograph.classifiers.encoder.keeping import claiming
from rhetograph.schemas import InputError, ModelError, RhetographError
from rhetograph.training import Row, Rows, train
from support.encoders import cued_rows

CHILD = """
import sys, time
from rhetograph.training import train
from support.encoders import cued_rows

def progress(line):
    if "step 12 of" in line:
        print("halfway", flush=True)
        time.sleep(600)

train("cued", cued_rows(seed=5), base=sys.argv[1], epochs=4, progress=progress)
"""


@pytest.mark.slow
def test_a_killed_run_spares_the_old_weights_and_resumes_to_the_same_result(
    tiny_base, cued_weights
):
    command = [sys.executable, "-c", CHILD, str(tiny_base)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[1]) as child:
        try:
            assert child.stdout.readline() == b"halfway\n"
        finally:
            child.send_signal(signal.SIGKILL)
    assert find_weights("cued").tensor_bytes() and find_weights("cued").id == cued_weights.id
    resumed, unbroken = (
        train(name, cued_rows(seed=5), base=tiny_base, epochs=4) for name in ("cued", "other")
    )
    assert (resumed["resumed_from_step"], unbroken["resumed_from_step"]) == (10, 0)
    assert resumed["settings"]["history"] == unbroken["settings"]["history"]
    assert resumed["id"] == unbroken["id"] != cued_weights.id


def test_the_checkpoint_of_other_rows_isnt_resumed(tiny_base):
    def stop(line):
        if "step 7 of" in line:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train("mine", cued_rows(), base=tiny_base, epochs=4, progress=stop)
    assert train("mine", cued_rows(seed=1), base=tiny_base, epochs=4)["resumed_from_step"] == 0


def test_a_full_disk_harms_nothing_and_the_run_goes_on_afterwards(
    tiny_base, cued_weights, monkeypatch
):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(RhetographError, match=r"No space left.*Make room"):
            train("cued", cued_rows(seed=1), base=tiny_base, epochs=1)
    assert load_encoder("cued").weights.id == cued_weights.id
    assert [path.name for path in cued_weights.folder.parent.glob("*/")] == ["cued"]
    assert train("cued", cued_rows(seed=1), base=tiny_base, epochs=1)["resumed_from_step"] == 5


def test_two_runs_cant_share_a_name(tiny_base):
    with claiming("mine"), pytest.raises(InputError, match="Another run"):
        train("mine", cued_rows(), base=tiny_base)


@pytest.mark.parametrize(
    ("rows", "settings", "message"),
    [
        (cued_rows(labels=["fruit"]), {}, r"one label only: 'fruit' \(30 rows\)"),
        (cued_rows(each=4), {}, r"Too few rows.*'fruit' \(4 rows\)"),
        (cued_rows("fallacy", ["ad_hominen", "straw_man"]), {}, r"Row 1 of cued.*ad_hominem"),
        (cued_rows("stance", ["for", "against"]), {}, "Row 1 of cued has no thesis"),
        (cued_rows(), {"base": "no such base"}, "Unknown base 'no such base'"),
        (cued_rows(), {"recipe": "brt"}, "Unknown recipe"),
        (cued_rows(), {"layers": 7}, "has 6 layers"),
        (cued_rows(), {"epochs": 0}, "epochs"),
        (cued_rows(), {"epocs": 2}, "epocs"),
        (cued_rows(), {"recipe": "bert", "rank": 4}, "takes no rank"),
        ("mafalda", {}, "only test rows"),
        ("logik", {}, "Unknown file or data set 'logik'"),
    ],
)
def test_what_cant_be_learned_is_refused_with_the_cause(tiny_base, rows, settings, message):
    with pytest.raises(InputError, match=message):
        train("mine", rows, **{"base": tiny_base} | settings)


def test_rare_labels_and_contradictions_are_named_before_training(tiny_base):
    rows = [*cued_rows().rows, Row("ba be bi.", labels="friut")]
    rows.append(replace(rows[0], labels="tool"))
    heard = []
    summary = train(
        "mine",
        Rows("x", rows),
        base=tiny_base,
        recipe="head",
        warn=heard.append,
        progress=heard.append,
    )
    early = " ".join(heard[: heard.index("cutting the texts into tokens")])
    assert "different labels, as in rows 1, 92 of x" in early
    assert "under 5 rows to learn from: 'friut' (1 row)" in early
    assert summary["heads"][0]["labels"] == ["bird", "fruit", "tool"]
    assert not find_weights("mine").was_trained_on(rows[0].text)


def test_a_download_that_fails_says_what_to_do(monkeypatch):
    def unreachable(*_, **__):
        raise ConnectionError("no route")

    monkeypatch.setattr("huggingface_hub.snapshot_download", unreachable)
    with pytest.raises(ModelError, match=r"couldn't be downloaded.*hf download some/encoder"):
        train("mine", cued_rows(), base="some/encoder")


def test_a_gpu_that_isnt_there_is_named(tiny_base, monkeypatch):
    monkeypatch.setenv("RHETOGRAPH_DEVICE", "tpu")
    with pytest.raises(InputError, match="this machine has only"):
        train("mine", cued_rows(), base=tiny_base)
