"""Folders that tests read from."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CACHE = ROOT / "build" / "test-cache"


def shared(name):
    """A public test file or folder beside the checkout. Skips the test where it is absent."""
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"the public test file {name} is not beside the checkout")
    return path


def shared_images():
    paths = sorted(shared("images").glob("*.png"))
    assert paths
    return paths
