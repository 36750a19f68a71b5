"""Decide where a call's rows live: in memory, in batches here, on Dask workers or in a database."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

from standout.errors import InputError, unknown
from standout.execution.run import Run
from standout.rows.joining import join_cluster
from standout.table.addresses import is_database
from standout.table.column import Kind
from standout.table.read import as_table
from standout.table.reading import Reading
from standout.table.table import Table

if TYPE_CHECKING:
    from standout.rows.batches.dataset import Dataset
    from standout.rows.batches.scan import Scan
    from standout.rows.large.table import LargeTable
    from standout.rows.scope import RowSource

_READING_OPTIONS = (
    "types",
    "sheet",
    "separator",
    "decimal",
    "encoding",
    "date_format",
    "missing",
    "header",
    "table",
    "query",
)
_LAZY = (("polars", "LazyFrame"), ("dask.dataframe", "DataFrame"), ("standout.rows.batches.scan", "Scan"))

Wanted = Callable[[str], bool]


def scan_table(source: Any, **options: Any) -> "Scan":
    """`read_table` for a table that may not fit in memory: nothing is read until it is searched.

    >>> import sqlite3
    >>> shop = sqlite3.connect(":memory:")
    >>> scan_table(shop, query="SELECT 'north' AS region, 12 AS items").columns
    ['region', 'items']
    """
    from standout.rows.batches.scan import Scan

    for name in options.keys() - _READING_OPTIONS:
        raise unknown("option", name, _READING_OPTIONS, " for scan_table")
    given = {name: option for name, option in options.items() if option is not None}
    return Scan(source if _is_lazy(source) else as_table(source), given)


@contextmanager
def open_table(
    data: object,
    run: Run,
    client: object = None,
    wanted: Wanted | None = None,
    obstacles: Iterable[str] = (),
    kinds: Mapping[str, Kind] | None = None,
    reading: Reading | None = None,
) -> Iterator["Table | LargeTable"]:
    """The data in memory or, if it is large or on workers, as a table to draw from and add up.

    `wanted` says whether the call may need a column. `obstacles` names whatever needs all the rows at once.
    `kinds` and `reading` have the data read as that behind an earlier result was.
    """
    join_cluster(run, client)
    scan = as_scan(data, reading) if _is_lazy(data) else None
    if scan is None or isinstance(scan.source, Table) or not _streams(scan, run, obstacles):
        yield (
            as_table(data, kinds, reading, None, wanted, run).for_search(wanted)
            if wanted
            else as_table(data, kinds, reading)
        )
        return
    from standout.rows.large.sources import SlicedTable, SpilledTable
    from standout.rows.large.typist import CellOptions

    options = CellOptions(scan.typing((), inside=False), kinds, reading)
    if scan.database:
        from standout.rows.large.database import DatabaseTable

        yield DatabaseTable(scan, scan.database, run, options)
    elif slices := scan.slices(run.workers.slots if run.workers else 1):
        yield SlicedTable(scan, slices, run, options)
    else:
        with _spilled(scan, run, wanted or (lambda _: True)) as dataset:
            yield SpilledTable(dataset, options)


@contextmanager
def opened(
    data: object, run: Run, client: object, wanted: Wanted, obstacles: Iterable[str]
) -> Iterator["RowSource"]:
    """The data's rows, for a search that passes over them all many times. The rest is as in `open_table`."""
    join_cluster(run, client)
    scan, streams = None, False
    if _is_lazy(data):
        streams = _streams(scan := as_scan(data), run, obstacles)
    elif run.workers:
        from standout.rows.batches import sampling

        scan = as_scan(data := as_table(data))
        streams = len(data) > sampling.MOST_ROWS and not list(obstacles)
    if scan is None or not streams:
        # It brings numba, which `standout apply` does without.
        from standout.rows.scope import MemorySource

        yield MemorySource(as_table(data, wanted=wanted, run=run).for_search(wanted))
        return
    from standout.rows.batches.source import StoredSource

    with _spilled(scan, run, wanted) as dataset:
        yield StoredSource(dataset)


def as_scan(data: object, reading: Reading | None = None) -> "Scan":
    """With the options that found an earlier result's cells in a file or database, where it has none."""
    from standout.rows.batches.scan import Scan

    scan, earlier = data if isinstance(data, Scan) else Scan(data), reading.options if reading else {}
    if is_database(scan.source):
        names: tuple[str, ...] = () if scan.options.keys() & {"table", "query"} else ("table",)
        if "query" in earlier and names:
            as_table(data, reading=reading)  # It says why a saved query is not run unasked.
    else:
        names = ("separator", "encoding", "header") if scan.is_files else ()
    inherited = {name: earlier[name] for name in names if name in earlier}
    return Scan(scan.source, inherited | dict(scan.options)) if inherited else scan


def _streams(scan: "Scan", run: Run, obstacles: Iterable[str]) -> bool:
    if not run.workers:
        join_cluster(run, scan.holder)
    obstacle = next(iter(obstacles), None)
    if run.workers and not obstacle and not scan.database:
        return True
    is_large = scan.is_large
    if obstacle and is_large:
        raise InputError(
            f"{obstacle} needs all the rows in memory at once, and this table is so large that it is read in "
            "batches. If it does fit in memory, pass standout.read_table(data) as the data."
        )
    return is_large


@contextmanager
def _spilled(scan: "Scan", run: Run, wanted: Wanted) -> Iterator["Dataset"]:
    from standout.rows.batches.cluster import Cluster, ClusterStore
    from standout.rows.batches.dataset import read_dataset
    from standout.rows.batches.store import Store

    # A connection cannot be sent to a worker, and a password should not be.
    workers = None if scan.database else run.workers
    with closing(ClusterStore(run, workers) if isinstance(workers, Cluster) else Store(run)) as store:
        yield read_dataset(store, scan, wanted)


def _is_lazy(data: object) -> bool:
    classes = (getattr(sys.modules.get(module), name, ()) for module, name in _LAZY)
    return isinstance(data, (str, os.PathLike, *classes)) or is_database(data)
