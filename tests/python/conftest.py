import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """With none of the user's presets, kernels or default device."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SINEBANK_PRESETS", str(tmp_path / "presets"))
    monkeypatch.delenv("SINEBANK_DEVICE", raising=False)


@pytest.fixture(scope="session")
def command():
    """Runs the command that `cargo xtask` names, and returns what it prints."""
    built = Path(__file__).parents[2] / "target/release/sinebank"
    path = Path(os.environ.get("SINEBANK", built)).resolve()
    return lambda *words: subprocess.check_output([path, *words], text=True)
