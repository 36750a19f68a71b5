"""`standout subgroups`"""

from dataclasses import dataclass
from typing import Annotated, Any

from cyclopts import Group, Parameter

from standout.cli.arguments import given, items, lists_by_column, number, number_or_word
from standout.cli.model_targets import any_target
from standout.cli.output import Reporting, compiling_notice
from standout.cli.reading import ReadFlags
from standout.cli.scheduler import connected
from standout.errors import InputError


@Parameter(name="*", group=Group("Search", sort_key=5), show_default=False)
@dataclass(frozen=True, kw_only=True)
class Search:
    """The options of `find_subgroups`.

    Parameters
    ----------
    columns
        Search only these columns: a,b or repeated.
    ignore
        Leave out these columns.
    direction
        high (the default), low or both.
    quality
        auto (the default), z, ps, wracc, bin, gain, lift, relgain, chi2, t, median and more, or an exponent.
    depth
        The most columns in one description (default 3).
    k
        The most subgroups (default 10).
    min_size
        The fewest rows in a subgroup (default 10), or a share such as 0.05 or 5%.
    max_size
        The most rows in a subgroup, or a share.
    min_positives
        The fewest rows with the target's value.
    min_quality
        The lowest quality to report.
    ignore_values
        COLUMN=A,B for values that no condition may name, or "first" for each column's first value.
    within
        A description, such as "age >= 50": search inside it, against its own mean.
    numeric
        ranges (the default), thresholds or bins.
    bins
        auto (the default), all, a number of bins, or cuts such as age=30,50. Repeat it for more columns.
    cuts
        Where bins end: at equal frequency (the default), equal width, or by entropy.
    nominal
        negations (the default: = and !=), values (= only) or sets.
    method
        auto (the default), bsd, sdmap or beam.
    beam_width
        How many candidates the beam keeps.
    diverse
        Each subgroup adds something to those before it (the default).
    alpha
        The chance of any false finding (default 0.05), or "none" to test nothing.
    filters
        Post filters by name: a,b or repeated.
    filter_threshold
        The threshold of the filters.
    weights
        A column of whole row counts.
    groups
        A column of repeated units, such as the patient.
    adjust_for
        Columns of known drivers: find what stands out beyond them.
    seed
        The same data and seed give the same result (default 0).
    threads
        All cores by default.
    time_limit
        Seconds after which the best so far is returned.
    progress
        Show a progress bar (the default on a terminal).
    """

    columns: list[str] | None = None
    ignore: list[str] | None = None
    direction: str | None = None
    quality: str | None = None
    depth: int | None = None
    k: Annotated[int | None, Parameter(name=["--k", "-k"])] = None
    min_size: str | None = None
    max_size: str | None = None
    min_positives: int | None = None
    min_quality: float | None = None
    ignore_values: list[str] | None = None
    within: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None
    numeric: str | None = None
    bins: list[str] | None = None
    cuts: str | None = None
    nominal: str | None = None
    method: str | None = None
    beam_width: int | None = None
    diverse: bool | None = None
    alpha: str | None = None
    filters: list[str] | None = None
    filter_threshold: float | None = None
    weights: str | None = None
    groups: str | None = None
    adjust_for: list[str] | None = None
    seed: int | None = None
    threads: int | None = None
    time_limit: float | None = None
    progress: bool | None = None

    def options(self, columns: list[str]) -> dict[str, Any]:
        """The given options, as `find_subgroups` takes them."""
        convert: dict[str, Any] = {
            **dict.fromkeys(("columns", "ignore", "adjust_for"), lambda texts: items(texts, columns)),
            "filters": items,
            "quality": number_or_word,
            "min_size": lambda text: number("--min-size", text),
            "max_size": lambda text: number("--max-size", text),
            "alpha": lambda text: None if text.lower() == "none" else number("--alpha", text),
            "bins": lambda texts: _one_or_by_column("--bins", texts, columns),
            "ignore_values": lambda texts: _one_or_by_column("--ignore-values", texts, columns),
        }
        typed = given(**vars(self))
        return {name: convert[name](value) if name in convert else value for name, value in typed.items()}


def _one_or_by_column(option: str, texts: list[str], columns: list[str]) -> object:
    if all("=" in text for text in texts):
        return lists_by_column(option, texts, columns)
    if len(texts) > 1:
        raise InputError(f"Give {option} once for all columns, or as COLUMN=A,B for each, but not both.")
    return number_or_word(texts[0])


def run(
    file: str,
    /,
    *,
    target: str,
    value: str | None = None,
    scheduler: str | None = None,
    search: Search | None = None,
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
        Or a model, in quotes: Correlation(X, Y), Regression(X, Y), Effect(OUTCOME, TREATMENT),
        Rate(EVENTS, EXPOSURE), AUC(LABEL, SCORE), Distribution(COLUMN) or Means(A, B, ...).
    value
        The target's value, if --target names only the column.
    scheduler
        The address of a Dask scheduler, such as tcp://10.0.0.5:8786, whose workers then do the work.
    """
    output = output or Reporting()
    output.check(file)
    table = (reading or ReadFlags()).open(file, scheduler is not None)
    name, value = any_target(target, value, table.columns)
    options = (search or Search()).options(table.columns)
    with compiling_notice(), connected(scheduler) as client:
        from standout.subgroups.find import find_subgroups

        found = find_subgroups(table, name, value, client=client, **options)
    output.show_findings(found)
