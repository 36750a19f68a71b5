import pytest
from split_tables import visits, write

from standout.distributed import batch, sampling, scan


@pytest.fixture(scope="session")
def frame():
    return visits(6000)


@pytest.fixture(scope="session")
def folder(frame, tmp_path_factory):
    return write(frame, tmp_path_factory.mktemp("visits"))


@pytest.fixture
def streamed(monkeypatch):
    """Every table counts as large, and is read in many batches."""
    monkeypatch.setattr(scan, "LARGE_CELLS", -1)
    monkeypatch.setattr(batch, "BATCH_CELLS", 7000)


@pytest.fixture
def sampled(streamed, monkeypatch):
    """As if the table had far more rows than the sample."""
    monkeypatch.setattr(sampling, "MOST_ROWS", 1500)
