"""`standout hotspots`"""

from dataclasses import replace

from standout.cli.arguments import target_and_value
from standout.cli.flags import Flags, flags_of
from standout.cli.output import Reporting, compiling_notice
from standout.cli.reading import ReadFlags
from standout.cli.scheduler import connected
from standout.hotspots.options import HotspotOptions


@flags_of(HotspotOptions, "Clusters and rules")
class Clustering(Flags):
    pass


def run(
    file: str,
    /,
    *,
    target: str | None = None,
    value: str | None = None,
    scheduler: str | None = None,
    clustering: Clustering | None = None,
    output: Reporting | None = None,
    reading: ReadFlags | None = None,
) -> None:
    """Cluster a table, score the clusters by a target, and describe the hot ones with rules.

    With no target, list all the clusters as segments, each with a name and a rule.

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
    name, value = (None, value) if target is None else target_and_value(target, value, table.columns)
    options = (clustering or Clustering()).options(table.columns)
    with compiling_notice(), connected(scheduler) as client:
        from standout.hotspots.find import find_hotspots

        found = find_hotspots(table, name, value, client=client, **options)
    output.show(found, found.notes, replace(found, notes=()))
