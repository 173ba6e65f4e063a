"""Runs each ```sh block of the docs, in order, in a copy of the repository's root."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def commands(page):
    return re.findall(r"^```sh\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)


PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_commands_run(page, tmp_path, binary):
    for folder in ("test-data", "workflows", "docs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    blocks = commands(page)
    runnable = [block for block in blocks if "POPSCAPE_DATA" in os.environ or "POPSCAPE_DATA" not in block]
    if runnable != blocks:
        pytest.skip("POPSCAPE_DATA is not set")
    environment = {**os.environ, "PATH": f"{binary.parent}:{os.environ['PATH']}"}
    script = "\n".join(blocks)
    done = subprocess.run(
        ["bash", "-euxc", script], cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr[-3000:]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
