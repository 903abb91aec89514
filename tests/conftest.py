from pathlib import Path

import pytest

import htrseg
from htrseg.batch import pool

_UNGUARDED_ITEMS = pool.UNGUARDED_ITEMS


@pytest.fixture(scope="session", autouse=True)
def _short_runs_stay_in_this_process():
    """Where mocks reach them, and no process has to start."""
    pool.UNGUARDED_ITEMS = 100


@pytest.fixture
def guarded(monkeypatch):
    """Short runs get a worker process, as they do for users."""
    monkeypatch.setattr(pool, "UNGUARDED_ITEMS", _UNGUARDED_ITEMS)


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
