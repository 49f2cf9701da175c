import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def bundle():
    """Beside the folder of the command that `cargo xtask hosts` names."""
    default = Path(__file__).parents[2] / "target/release/sinebank"
    path = Path(os.environ.get("SINEBANK", default)).parents[1] / "bundled/Sinebank.vst3"
    assert path.exists(), "run `cargo xtask bundle`"
    return path
