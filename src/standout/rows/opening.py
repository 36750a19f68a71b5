"""Decide where a call's rows live: in memory, in batches on this machine, or on Dask workers."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

from standout.errors import InputError, unknown
from standout.execution.run import Run
from standout.rows.joining import join_cluster
from standout.rows.scope import MemorySource, RowSource
from standout.table.read import as_table

if TYPE_CHECKING:
    from standout.rows.batches.scan import Scan

_READING_OPTIONS = ("types", "sheet", "separator", "decimal", "encoding", "date_format", "missing", "header")
_LAZY = (("polars", "LazyFrame"), ("dask.dataframe", "DataFrame"), ("standout.rows.batches.scan", "Scan"))


def scan_table(source: Any, **options: Any) -> "Scan":
    """`read_table` for a table that may not fit in memory: nothing is read until it is searched."""
    from standout.rows.batches.scan import Scan

    for name in options.keys() - _READING_OPTIONS:
        raise unknown("option", name, _READING_OPTIONS, " for scan_table")
    return Scan(source if _is_lazy(source) else as_table(source), options)


@contextmanager
def opened(
    data: object, run: Run, client: object, wanted: Callable[[str], bool], obstacles: Iterable[str]
) -> Iterator[RowSource]:
    """The data's rows, for as long as a call lasts.

    `wanted` says whether the call may need a column. `obstacles` names whatever needs all the rows at once.
    """
    join_cluster(run, client)
    is_lazy = _is_lazy(data)
    if not (is_lazy or run.workers):
        yield MemorySource(as_table(data))
        return
    from standout.rows.batches import sampling
    from standout.rows.batches.scan import Scan

    scan = data if isinstance(data, Scan) else Scan(data if is_lazy else as_table(data))
    if not run.workers:
        join_cluster(run, scan.holder)
    obstacle = next(iter(obstacles), None)
    if not is_lazy:
        streams = len(scan.source) > sampling.MOST_ROWS and not obstacle
    else:
        streams = bool(run.workers and not obstacle) or scan.is_large
    if not streams:
        yield MemorySource(scan.load())
        return
    if obstacle:
        raise InputError(
            f"{obstacle} needs all the rows in memory at once, and this table is so large that it is read in "
            "batches. If it does fit in memory, pass standout.read_table(data) as the data."
        )
    from standout.rows.batches.cluster import Cluster, ClusterStore
    from standout.rows.batches.dataset import read_dataset
    from standout.rows.batches.source import StoredSource
    from standout.rows.batches.store import Store

    with closing(ClusterStore(run, run.workers) if isinstance(run.workers, Cluster) else Store(run)) as store:
        yield StoredSource(read_dataset(store, scan, wanted))


def _is_lazy(data: object) -> bool:
    return isinstance(data, str | os.PathLike) or any(
        isinstance(data, getattr(sys.modules.get(module), name, ())) for module, name in _LAZY
    )
