import os
import shutil
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def bundle():
    """In cargo's target folder, which `cargo xtask hosts` names."""
    target = os.environ.get("SINEBANK_TARGET", Path(__file__).parents[2] / "target")
    path = Path(target, "bundled/Sinebank.vst3")
    assert path.exists(), "run `cargo xtask bundle`"
    return path


@pytest.fixture
def panicking_bundle(bundle: Path, tmp_path: Path) -> Path:
    """A copy that holds the library as cargo last built it, with the feature `test-panic`."""
    copy = Path(shutil.copytree(bundle, tmp_path / bundle.name))
    [library] = copy.glob("Contents/*/Sinebank.so")
    shutil.copyfile(bundle.parents[1] / "release/deps/libsinebank.so", library)
    return copy
