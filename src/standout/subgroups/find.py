"""`find_subgroups`."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import Literal

from standout.execution.progress import Progress
from standout.execution.run import Run
from standout.patterns.subgroup import Subgroup, TargetInfo
from standout.rows.opening import opened
from standout.subgroups.assemble import assemble
from standout.subgroups.discovery import Discovery, Found, merged
from standout.subgroups.findings import Findings
from standout.subgroups.models import find_for_model, model_options
from standout.subgroups.notes import limits_given, mean_remarks
from standout.subgroups.options import Names, Options
from standout.subgroups.prepare import Prepared, prepare_mean
from standout.table.column import Value
from standout.targets.averages.average import Mean
from standout.targets.averages.leaks import leaks
from standout.targets.models.base import Target


def find_subgroups(
    data: object,
    target: object,
    value: object = None,
    *,
    columns: Names = None,
    ignore: Names = None,
    direction: Literal["high", "low", "both"] = "high",
    quality: str | float | Callable[[int, float, int, float], float] = "auto",
    depth: int = 3,
    k: int = 10,
    min_size: float = 10,
    max_size: float | None = None,
    min_positives: int | None = None,
    min_quality: float | None = None,
    ignore_values: Literal["first"] | Mapping[str, object] | None = None,
    within: str | Subgroup | None = None,
    numeric: Literal["ranges", "thresholds", "bins"] = "ranges",
    bins: Literal["auto", "all"] | int | Mapping[str, object] = "auto",
    cuts: Literal["frequency", "width", "entropy"] = "frequency",
    nominal: Literal["negations", "values", "sets"] = "negations",
    method: Literal["auto", "bsd", "sdmap", "beam"] = "auto",
    beam_width: int | None = None,
    diverse: bool = True,
    alpha: float | None = 0.05,
    filters: Names = None,
    filter_threshold: float = 0.05,
    weights: str | None = None,
    groups: str | None = None,
    adjust_for: Names = None,
    seed: int = 0,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: bool | Progress | None = None,
    client: object = None,
) -> Findings:
    """Find the groups of rows in which the target stands out.

    By default the result is a short list of distinct subgroups, and the chance that any of them is false
    is at most `alpha`. For the textbook top k, pass `diverse=False, alpha=None`.

    Parameters
    ----------
    data
        A path, the result of `read_table`, or a pandas, polars or Arrow table. It is never modified.
    target
        A column's name, an array with a value for each row, or a model target such as `Correlation(x, y)`.
    value
        The value whose share is the target. Without it, a yes/no column means yes, a number means its
        mean, and other text means each class in turn.
    columns, ignore
        The columns to search, or to leave out.
    direction
        Whether to look for a high target, a low one, or both.
    quality
        What to rank by: a name from docs/qualities.md, an exponent a for (n/N)^a · d, or a function of
        (size, positives or sum, the population's size, the population's positives or sum).
    depth, k
        The most conditions in a description, and the most subgroups.
    min_size, max_size
        An int is a number of rows, and a float a share of them.
    min_positives, min_quality
        The fewest rows with `value`, and the lowest quality, of a subgroup.
    ignore_values
        Values that no condition may name, by column; or "first" for each category's first level.
    within
        A description or a subgroup to search inside of, against its own mean.
    numeric, bins, cuts, nominal
        Which conditions exist: see docs/subgroups.md.
    method, beam_width
        "bsd" and "sdmap" are exact. "auto" is exact where the work allows, and otherwise a beam.
    diverse
        Each subgroup must add something to those before it.
    alpha
        The chance of any false finding, or None to test nothing.
    filters, filter_threshold
        rsubgroup's filters by name.
    weights, groups, adjust_for
        Columns of row counts, of repeated units such as patients, and of known drivers to allow for.
    seed
        The same data and seed give the same result.
    threads, time_limit, progress
        After `time_limit` seconds the best so far is returned. `progress` may be a function of the
        stage and the share done.
    client
        A Dask client, whose workers then read and search the data: see docs/large-data.md.
    """
    given = locals()
    make_options = model_options if isinstance(target, Target) else Options
    options = make_options(**{name: given[name] for name in Options.__annotations__})
    with Run(threads, time_limit, progress) as run, opened(data, target, options, run, client) as table:
        if isinstance(target, Target):
            return find_for_model(table, target, value, options, run)
        prepared, info, values = prepare_mean(table, target, value, options, run)
        return _search(prepared, info, values, options)


def _search(
    prepared: Prepared, info: TargetInfo, values: Sequence[Value | None], options: Options
) -> Findings:
    searcher = prepared.searcher
    space, rows = searcher.space, searcher.rows
    if len(values) == 2 and options.direction == "both":
        values = values[-1:]  # What is high for one of two classes is low for the other.
    goals = options.goals(rows.size, len(space.axes), len(values), info.kind != "mean")
    lists: list[list[Found]] = []
    misses: list[Found] = []
    giveaways: dict[str, float] = {}
    for each in values:
        if lists and searcher.out_of_time():
            break
        mean = Mean(rows, each)
        if not goals.is_textbook and not (lists and len(values) == 2):
            own = leaks(space, rows, goals.min_positives > 0)
            # Among several classes, a leak gives away every one of them.
            giveaways = (
                {name: min(share, own[name]) for name, share in giveaways.items() if name in own}
                if lists
                else own
            )
        found, miss = Discovery(searcher, mean, goals, prepared.drivers, prepared.units).run()
        lists.append(found)
        misses += [miss] if miss else []

    subgroups = merged(lists, searcher, goals)
    closest = max(misses, key=lambda miss: miss.rank).subgroup if misses and not subgroups else None
    remarks = chain(
        mean_remarks(rows, goals, prepared.units, giveaways),
        () if subgroups or closest else limits_given(options),
    )
    baseline = None if info.kind == "classes" else mean.overall.mean
    return assemble(prepared, options, info, baseline, subgroups, closest, remarks)
