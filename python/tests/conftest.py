import os
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def in_repository(monkeypatch, tmp_path):
    monkeypatch.chdir(Path(__file__).parents[2])
    monkeypatch.setenv("SPELUNK_CACHE", os.environ.get("SPELUNK_CACHE", str(tmp_path / "cache")))
