"""`find_subgroups`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Literal

from standout.api.findings import Findings
from standout.api.models import find_for_model, model_options
from standout.api.opening import opened
from standout.api.options import Options
from standout.api.preparing import Prepared, leave_out_namesake, limit_remarks, prepare
from standout.api.scope import Scope, find_scope, in_scope, is_name, target_column
from standout.execution.progress import Progress
from standout.execution.run import Run
from standout.patterns.subgroup import Population, Subgroup, TargetInfo
from standout.patterns.text import describe
from standout.search.mean import Mean
from standout.selection.aggregating import aggregate
from standout.selection.alternatives import Rephraser
from standout.selection.discovery import Discovery, Found, merged
from standout.selection.goals import Goals
from standout.selection.leaks import leaks
from standout.table.column import Value
from standout.targets.models.base import Target
from standout.targets.outcome import read_outcome

Names = str | Iterable[str] | None

_FEW_UNITS = 20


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
        scope = find_scope(table, [target_column(table, target)], options.weights, options.within_text)
        info, values = read_outcome(scope.outcomes[0], value, is_name(target))
        leave_out_namesake(target, scope, options)
        prepared = prepare(scope, [info.name] if info.is_column else [], options, run)
        return _search(prepared, scope, info, values, options)


def _search(
    prepared: Prepared, scope: Scope, info: TargetInfo, values: Sequence[Value | None], options: Options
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
        if not options.is_textbook and not (lists and len(values) == 2):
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
    if subgroups and options.diverse and not rows.run.stop[0]:
        rephraser = Rephraser(space, rows)
        subgroups = [
            replace(each, alternatives=rephraser.alternatives(each.conditions)) for each in subgroups
        ]
    closest = max(misses, key=lambda miss: miss.rank).subgroup if misses and not subgroups else None
    drawn = [closest] if closest else subgroups
    whole = tuple(in_scope(each, scope) for each in drawn)
    return Findings(
        target=info,
        population=Population(rows.size, None if info.kind == "classes" else mean.overall.mean),
        exact=searcher.exact,
        subgroups=() if closest else whole,
        closest_miss=closest and whole[0],
        notes=[
            *scope.table.notes,
            *scope.notes,
            *prepared.notes,
            *searcher.notes,
            *_remarks(prepared, goals, options, giveaways),
            *(() if drawn else _limits_given(options)),
        ],
        options=options.by_name() | {"within": describe(scope.within) if scope.within else None},
        kinds=prepared.kinds,
        aggregates=aggregate(rows, drawn, whole, info.kind == "mean"),
    )


def _remarks(
    prepared: Prepared, goals: Goals, options: Options, giveaways: dict[str, float]
) -> Iterable[str]:
    rows = prepared.searcher.rows
    for name, share in giveaways.items():
        yield (
            f"Column {name!r} all but gives the target away (it explains {share:.0%} of its variance). "
            "If it is a leak, such as something recorded after the outcome, ignore it."
        )
    if options.is_textbook and goals.quality.name == "chi2" and goals.direction == "high":
        yield "chi2 has no sign, so it ranks low subgroups too. For high ones only, use quality='z'."
    if options.is_textbook and goals.quality.name == "lift" and goals.direction == "both":
        yield "A low lift has a small size too. To rank both sides of the mean, use quality='gain'."
    if (units := prepared.units) and options.alpha is not None and units.count < _FEW_UNITS:
        yield (
            f"groups={units.column!r} has only {units.count} units, and a test needs some dozens. "
            "If it is a known driver and not a repeated unit, put it in adjust_for."
        )
    yield from limit_remarks(rows, goals)


def _limits_given(options: Options) -> Iterable[str]:
    """An empty list may owe more to these than to the data."""
    given = {name: getattr(options, name) for name in ("max_size", "min_positives", "min_quality", "filters")}
    if limits := [f"{name}={own!r}" for name, own in given.items() if own not in (None, [])]:
        yield f"No subgroup is left with {' and '.join(limits)}. Looser limits may show some."
