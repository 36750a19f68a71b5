"""`standout hotspots`"""

from dataclasses import dataclass
from typing import Any

from cyclopts import Group, Parameter

from standout.cli.arguments import given, items, number, number_or_word, target_and_value
from standout.cli.output import Reporting, compiling_notice
from standout.cli.reading import ReadFlags
from standout.cli.scheduler import connected


@Parameter(name="*", group=Group("Clusters and rules", sort_key=5), show_default=False)
@dataclass(frozen=True, kw_only=True)
class Clustering:
    """The options of `find_hotspots`.

    Parameters
    ----------
    clusters
        How many (default 10), auto, or a column that holds your own labels.
    columns
        Cluster and describe by these columns only: a,b or repeated.
    ignore
        Leave out these columns.
    scale
        auto (the default: log skewed columns, then standardise), standard or none.
    describe
        auto (the default), tree (the path to every node) or search (one rule a cluster).
    prune
        Prune the tree with this complexity parameter, such as 0.01.
    depth
        The most conditions in a rule (default 4).
    parts
        The most rules for the hottest parts of clusters (default 10).
    direction
        Whether a high target is hot (the default) or a low one.
    seed
        The same data and seed give the same result (default 0).
    threads
        All cores by default.
    progress
        Show a progress bar (the default on a terminal).
    """

    clusters: str | None = None
    columns: list[str] | None = None
    ignore: list[str] | None = None
    scale: str | None = None
    describe: str | None = None
    prune: str | None = None
    depth: int | None = None
    parts: int | None = None
    direction: str | None = None
    seed: int | None = None
    threads: int | None = None
    progress: bool | None = None

    def options(self, columns: list[str]) -> dict[str, Any]:
        """The given options, as `find_hotspots` takes them."""
        return given(**vars(self)) | given(
            clusters=self.clusters and number_or_word(self.clusters),
            columns=self.columns and items(self.columns, columns),
            ignore=self.ignore and items(self.ignore, columns),
            prune=self.prune and number("--prune", self.prune),
        )


def run(
    file: str,
    /,
    *,
    target: str,
    value: str | None = None,
    scheduler: str | None = None,
    clustering: Clustering | None = None,
    output: Reporting | None = None,
    reading: ReadFlags | None = None,
) -> None:
    """Cluster a table, score the clusters by a target, and describe the hot ones with rules.

    Parameters
    ----------
    file
        A CSV, TSV, Parquet, xlsx or ARFF file, or a folder or pattern of such files.
    target
        COLUMN=VALUE for the share of a value, or COLUMN alone for a mean or a yes/no column.
    value
        The target's value, if --target names only the column.
    scheduler
        The address of a Dask scheduler, such as tcp://10.0.0.5:8786, whose workers then do the work.
    """
    output = output or Reporting()
    output.check(file)
    table = (reading or ReadFlags()).open(file, scheduler is not None)
    name, value = target_and_value(target, value, table.columns)
    options = (clustering or Clustering()).options(table.columns)
    with compiling_notice(), connected(scheduler) as client:
        from standout.hotspots.find import find_hotspots

        found = find_hotspots(table, name, value, client=client, **options)
    output.show_findings(found)
