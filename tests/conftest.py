import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("GAITCORE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("GAITCORE_DATA does not name a folder of real data")
    return Path(folder)


@pytest.fixture
def model(monkeypatch):
    if not (path := os.environ.get("GAITCORE_TEST_MODEL")):
        pytest.skip("GAITCORE_MODEL does not name the pose model")
    monkeypatch.setenv("GAITCORE_MODEL", path)
    return Path(path)
