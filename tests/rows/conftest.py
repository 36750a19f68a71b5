import pytest
from split_tables import visits, write

from standout.rows.batches import batch, sampling, scan
from standout.rows.batches.store import Store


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
    monkeypatch.setattr(batch, "BATCH_CELLS", 14_000)
    fold = Store.fold

    def contents(items):
        return [(key, each.tobytes()) for item in items for key, each in getattr(item, "_arrays", {}).items()]

    def checked(self, function, merge, changes=True):
        """A cluster would lose a change that is not declared, but only if a worker died."""
        before = changes or contents(self._items)
        result = fold(self, function, merge, changes)
        assert changes or contents(self._items) == before, function
        return result

    monkeypatch.setattr(Store, "fold", checked)


@pytest.fixture
def sampled(streamed, monkeypatch):
    """As if the table had far more rows than the sample."""
    monkeypatch.setattr(sampling, "MOST_ROWS", 1500)
