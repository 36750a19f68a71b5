"""Decide where a call's rows live: in memory, in batches on this machine, or on Dask workers."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

from standout.errors import InputError, unknown
from standout.execution.run import Run
from standout.rows.joining import join_cluster
from standout.rows.scope import is_name
from standout.subgroups.options import Options
from standout.table.read import as_table
from standout.table.table import Table
from standout.targets.averages.names import find_quality
from standout.targets.models.base import Target

if TYPE_CHECKING:
    from standout.rows.batches.scan import Scan

_READING_OPTIONS = ("types", "sheet", "separator", "decimal", "encoding", "date_format", "missing")
_LAZY = (("polars", "LazyFrame"), ("dask.dataframe", "DataFrame"), ("standout.rows.batches.scan", "Scan"))


def scan_table(source: Any, **options: Any) -> "Scan":
    """`read_table` for a table that may not fit in memory: nothing is read until it is searched."""
    from standout.rows.batches.scan import Scan

    for name in options.keys() - _READING_OPTIONS:
        raise unknown("option", name, _READING_OPTIONS, " for scan_table")
    return Scan(source if _is_lazy(source) else as_table(source), options)


@contextmanager
def opened(
    data: object, target: object, options: Options, run: Run, client: object, obstacles: Iterable[str] = ()
) -> Iterator[Table]:
    """The data as a table. One that is read in batches has no rows, and `find_scope` knows where they are.

    `obstacles` names what else would need all the rows at once.
    """
    join_cluster(run, client)
    is_lazy = _is_lazy(data)
    if not (is_lazy or run.workers):
        yield as_table(data)
        return
    from standout.rows.batches import sampling
    from standout.rows.batches.scan import Scan

    scan = data if isinstance(data, Scan) else Scan(data if is_lazy else as_table(data))
    if not run.workers:
        join_cluster(run, scan.holder)
    variables = target.variables if isinstance(target, Target) else (target,)
    obstacle = next(iter([*_obstacles(target, variables, options), *obstacles]), None)
    if not is_lazy:
        streams = len(scan.source) > sampling.MOST_ROWS and not obstacle
    else:
        streams = bool(run.workers and not obstacle) or scan.is_large
    if not streams:
        yield scan.load()
        return
    if obstacle:
        raise InputError(
            f"{obstacle} needs all the rows in memory at once, and this table is so large that it is read in "
            "batches. If it does fit in memory, pass standout.read_table(data) as the data."
        )

    from standout.rows.batches.cluster import Cluster, ClusterStore
    from standout.rows.batches.dataset import read_dataset
    from standout.rows.batches.source import StoredTable
    from standout.rows.batches.store import Store

    with closing(ClusterStore(run, run.workers) if isinstance(run.workers, Cluster) else Store(run)) as store:
        yield StoredTable(read_dataset(store, scan, _Wanted(options, variables)))


def _is_lazy(data: object) -> bool:
    return isinstance(data, str | os.PathLike) or any(
        isinstance(data, getattr(sys.modules.get(module), name, ())) for module, name in _LAZY
    )


def _obstacles(target: object, variables: Sequence[object], options: Options) -> list[str]:
    needs = None if isinstance(target, Target) else getattr(find_quality(options.quality), "extra", None)
    asked = {
        "A target given as an array": not all(map(is_name, variables)),
        f"The target {type(target).__name__}": type(target).__name__ in ("AUC", "Means"),
        f"quality={options.quality!r}": needs in ("ranks", "median"),
        "adjust_for": options.adjust_for,
        "cuts='entropy'": options.cuts == "entropy",
    }
    return [name for name, is_asked in asked.items() if is_asked]


class _Wanted:
    """Whether a call may need a column."""

    def __init__(self, options: Options, variables: Sequence[object]) -> None:
        self._options = options
        self._named = {*map(str, (*variables, options.weights, options.groups)), *options.named_columns()}

    def __call__(self, name: str) -> bool:
        options = self._options
        searched = (options.columns is None or name in options.columns) and name not in (options.ignore or ())
        # An odd name is escaped in a description.
        within = options.within is not None and (name in str(options.within) or not name.isidentifier())
        return searched or within or name in self._named
