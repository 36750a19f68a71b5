"""`find_subgroups`."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Literal

from standout.execution.progress import Progress
from standout.execution.run import Run
from standout.patterns.subgroup import Population, Subgroup
from standout.patterns.text import describe
from standout.results.base import names_its_data
from standout.subgroups.aggregating import aggregate
from standout.subgroups.alternatives import with_alternatives
from standout.subgroups.discovery import discover
from standout.subgroups.drivers.find import find_drivers, with_response
from standout.subgroups.findings import Findings
from standout.subgroups.located import search_in
from standout.subgroups.notes import leak_notes, limits_given, limits_reached, small_rest_note
from standout.subgroups.options import Names, Options
from standout.subgroups.prepare import Prepared
from standout.targets.base import Response
from standout.targets.catalogue import as_target, wording_of


@names_its_data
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
    budget: float | None = None,
    ignore_values: Literal["first"] | Mapping[str, object] | None = None,
    within: str | Subgroup | None = None,
    numeric: Literal["ranges", "thresholds", "bins"] = "ranges",
    bins: Literal["auto", "all"] | int | Mapping[str, object] = "auto",
    cuts: Literal["frequency", "width", "entropy"] = "frequency",
    nominal: Literal["negations", "values", "sets"] = "negations",
    derive: Literal["auto"] | bool = "auto",
    method: Literal["auto", "bsd", "sdmap", "beam"] = "auto",
    beam_width: int | None = None,
    diverse: bool = True,
    alpha: float | None = 0.05,
    filters: Names = None,
    filter_threshold: float = 0.05,
    weights: str | None = None,
    weights_are: Literal["auto", "counts", "sampling"] = "auto",
    groups: str | Literal[False] | None = None,
    extremes: Literal["auto", "keep"] = "auto",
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
        A column's name, a description such as "bill >= 600", an array with a value for each row, or a
        model target such as `Correlation(x, y)`.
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
    budget
        The most rows that the whole list may cover, or as a float their share. The hottest groups fill it.
    ignore_values
        Values that no condition may name, by column; or "first" for each category's first level.
    within
        A description or a subgroup to search inside of, against its own mean.
    numeric, bins, cuts, nominal
        Which conditions exist: see docs/subgroups.md.
    derive
        Whether to search weekdays, hours, months, days of the month, tags, words and "is not missing" too.
        "auto" does in all but the textbook top k. See docs/conditions.md.
    method, beam_width
        "bsd" and "sdmap" are exact. "auto" is exact where the work allows, and otherwise a beam.
    diverse
        Each subgroup must add something to those before it.
    alpha
        The chance of any false finding, or None to test nothing.
    filters, filter_threshold
        rsubgroup's filters by name.
    weights, weights_are
        A column of weights: "counts" are copies of the row, and "sampling" weights are a survey's.
    groups
        A column of repeated units, such as patients. By default units, duplicates and dependence in time are
        found in the data, and False takes the rows as independent: see docs/real-rows.md.
    extremes
        "keep" takes markers such as -999 in the target, and wild values, as they are.
    adjust_for
        Columns of known drivers to allow for.
    seed
        It draws the sample of a large table, and the rows that the drivers are measured on if there are
        very many. Nothing else is random, so a small table gives one result whatever the seed.
    threads, time_limit, progress
        After `time_limit` seconds the best so far is returned. `progress` may be a function of the
        stage and the share done.
    client
        A Dask client, whose workers then read and search the data: see docs/large-data.md.

    Examples
    --------
    >>> import standout
    >>> orders = {"region": ["east"] * 30 + ["west"] * 70, "late": [1] * 24 + [0] * 69 + [1] * 7}
    >>> standout.find_subgroups(orders, "late").sentences()
    ['Where region is east (30 rows, 30%), 80% have late = 1, 2.6 times the 31% overall.']
    """
    options, asked = Options(**Options.among(locals())), as_target(target)
    with Run(threads, time_limit, progress) as run:
        found, small_rest = search_in(data, asked, value, options, run, client, _search)
    return replace(found, notes=[small_rest_note(small_rest, found), *found.notes]) if small_rest else found


def _search(prepared: Prepared) -> tuple[Findings, Subgroup | None]:
    question, options, searcher = prepared.question, prepared.options, prepared.searcher
    scope, rows, measures = question.scope, searcher.rows, question.measures
    if len(measures) == 2 and question.direction == "both":
        measures = measures[-1:]  # What is high for one of two classes is low for the other.
    targets = prepared.bound(measures)
    responses: list[Response] = []
    for target in targets if options.diverse else ():
        responses = with_response(responses, target.response())
    target = targets[-1]
    subgroups, miss, small_rest = discover(searcher, targets)
    if subgroups and options.diverse and not rows.run.stop[0]:
        subgroups = with_alternatives(subgroups, searcher.encoded)
    drawn = [miss] if miss else subgroups
    whole = tuple(map(question.in_table, drawn) if scope.within else drawn)
    found = Findings(
        target=question.info,
        population=Population(rows.size, None if question.info.kind == "classes" else target.overall_of_all),
        design=question.design,
        exact=searcher.exact,
        subgroups=whole if subgroups else (),
        closest_miss=whole[0] if drawn and not subgroups else None,
        drivers=find_drivers(prepared, responses),
        notes=[
            *(*scope.table.notes, *scope.notes, *prepared.notes, *searcher.notes),
            *leak_notes(targets, searcher.encoded),
            *target.notes(searcher.encoded),
            *limits_reached(rows, target.goals),
            *(() if drawn or small_rest else limits_given(options)),
        ],
        options=options.by_name() | {"within": describe(scope.within) if scope.within else None},
        kinds=prepared.kinds,
        reading=scope.table.reading_of(
            [*question.info.columns, *[c.column for s in whole for c in s.conditions]]
        ),
        aggregates=aggregate(rows, drawn, whole, wording_of(question.info).has_spread),
    )
    return found, small_rest
