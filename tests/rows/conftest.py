import sqlite3

import duckdb
import pytest
from engines import Engine
from split_tables import visits, write

from standout.rows.batches import batch, sampling, scan
from standout.rows.batches.store import Store
from standout.rows.large import table
from standout.subgroups import sampled as drawing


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
        return [item.kept(key).tobytes() for item in items for key in getattr(item, "_shapes", ())]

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
    monkeypatch.setattr(table, "PREVIEW_ROWS", 1000)
    monkeypatch.setattr(table, "NARROW_CELLS", 0)
    monkeypatch.setattr(drawing, "WHOLE_ROWS", 3000)
    monkeypatch.setattr(drawing, "MOST_ROWS", 3000)


@pytest.fixture
def engines(request, tmp_path):
    """A function that gives a database by its engine's name."""

    def started(name):
        path = str(tmp_path / f"a shop #1.{name}")
        if name == "sqlite":
            return Engine("sqlite", path, lambda: sqlite3.connect(path, isolation_level=None))
        if name == "duckdb":
            return Engine("duckdb", path, lambda: duckdb.connect(path))
        server = request.getfixturevalue(name)
        return Engine(server.dialect, server.url, server.connect)

    return started


@pytest.fixture(params=["sqlite", "duckdb", "postgres", "mariadb"])
def engine(request, engines):
    return engines(request.param)
