"""`standout subgroups`"""

from standout.cli.flags import Flags, flags_of
from standout.cli.model_targets import any_target
from standout.cli.output import Reporting, compiling_notice
from standout.cli.reading import ReadFlags
from standout.cli.scheduler import connected
from standout.subgroups.options import Options


@flags_of(Options, "Search")
class SubgroupFlags(Flags):
    pass


def run(
    file: str,
    /,
    *,
    target: str,
    value: str | None = None,
    scheduler: str | None = None,
    search: SubgroupFlags | None = None,
    output: Reporting | None = None,
    reading: ReadFlags | None = None,
) -> None:
    """Find the subgroups of a table in which a target is unusually high or low.

    Parameters
    ----------
    file
        A CSV, TSV, Parquet, xlsx or ARFF file, or a folder or pattern of such files.
    target
        COLUMN=VALUE for the share of a value, or COLUMN alone for a mean, a yes/no column or each class.
        Or a description, such as "bill >= 600". Or a model, in quotes: Correlation(X, Y),
        Regression(X, Y), Effect(OUTCOME, TREATMENT), Rate(EVENTS, EXPOSURE), AUC(LABEL, SCORE),
        Distribution(COLUMN), Means(A, B, ...), Labels(A, B, ...) or Preferences(A, B, ...).
    value
        The target's value, if --target names only the column.
    scheduler
        The address of a Dask scheduler, such as tcp://10.0.0.5:8786, whose workers then do the work.
    """
    output = output or Reporting()
    output.check(file)
    table = (reading or ReadFlags()).open(file, scheduler is not None)
    name, value = any_target(target, value, table.columns)
    options = (search or SubgroupFlags()).options(table.columns)
    with compiling_notice(), connected(scheduler) as client:
        from standout.subgroups.find import find_subgroups

        found = find_subgroups(table, name, value, client=client, **options)
    output.show_findings(found)
