"""Fixtures: a tiny base model, and weights trained over it once."""

import shutil

import pytest


@pytest.fixture(scope="session")
def tiny_base(tmp_path_factory):
    from support.encoders import make_base

    return make_base(tmp_path_factory.mktemp("base"))


@pytest.fixture(scope="session")
def _cued_folder(tiny_base, tmp_path_factory):
    from rhetograph.training import train
    from support.encoders import cued_rows

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RHETOGRAPH_HOME", str(tmp_path_factory.mktemp("trained")))
        return train("cued", cued_rows(), base=tiny_base, epochs=1)["folder"]


@pytest.fixture
def cued_weights(_cued_folder, home):
    """The user's weights `cued`, which tell fruit, tool and bird apart."""
    from rhetograph.classifiers.encoder import find_weights
    from rhetograph.classifiers.encoder.weights import own_folder

    shutil.copytree(_cued_folder, own_folder("cued"))
    return find_weights("cued")
