"""Checks against other programs and on simulated data. They run the binary named by POPSCAPE."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("POPSCAPE", ROOT / "target/release/popscape")).resolve()

# The benchmarks' simulators serve here too.
sys.path.insert(0, str(ROOT / "benches"))


@pytest.fixture
def popscape(tmp_path):
    """Runs a command in tmp_path, requires success and returns its messages."""

    def run(*args):
        done = subprocess.run(
            [BINARY, *map(str, args)], cwd=tmp_path, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stderr
        return done.stderr

    return run


@pytest.fixture(scope="session")
def binary():
    return BINARY


@pytest.fixture(scope="session")
def test_data():
    return ROOT / "test-data"


@pytest.fixture(scope="session")
def reference_data():
    if "POPSCAPE_DATA" not in os.environ:
        pytest.skip("POPSCAPE_DATA is not set")
    return Path(os.environ["POPSCAPE_DATA"]).resolve()
