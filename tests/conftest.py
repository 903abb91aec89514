from pathlib import Path

import pytest

import htrseg


@pytest.fixture(scope="session")
def shared():
    """Reference data that is not part of the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the reference data in ../shared")
    return folder


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """train/ and val/, which no test may change."""
    return htrseg.sample_pages(tmp_path_factory.mktemp("sample"))
