"""`explain_change`."""

from collections.abc import Iterable
from typing import Literal

from standout.change.explain import explain
from standout.change.options import ChangeOptions
from standout.change.records import Segment
from standout.change.result import Change
from standout.execution.progress import Progress
from standout.execution.run import Run
from standout.patterns.subgroup import Subgroup
from standout.results.base import names_its_data
from standout.subgroups.options import Names


@names_its_data
def explain_change(
    data: object,
    target: object = None,
    value: object = None,
    *,
    by: str | None = None,
    before: object = None,
    after: object = None,
    baseline: object = None,
    measure: Literal["mean", "total", "count"] = "mean",
    columns: Names = None,
    ignore: Names = None,
    within: str | Subgroup | Segment | None = None,
    depth: int = 3,
    k: int = 5,
    alpha: float | None = 0.05,
    weights: str | None = None,
    weights_are: Literal["auto", "counts", "sampling"] = "auto",
    extremes: Literal["auto", "keep"] = "auto",
    groups: str | bool | None = None,
    derive: bool | Literal["auto"] = "auto",
    segments: Iterable[str | Segment | Subgroup] | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: bool | Progress | None = None,
    client: object = None,
) -> Change:
    """Say why a number moved: what moved everywhere, and the few segments that moved differently.

    The parts add up exactly to the change, and the chance that any segment is false is at most `alpha`.

    Parameters
    ----------
    data
        A path, the result of `read_table`, or a pandas, polars or Arrow table: events or added-up cells.
    target, value
        A column, with a `value` for its share, or `Rate(numerator, denominator)`. A count needs neither.
        A description, such as "bill >= 600", gives the share of rows that meet it.
    by, before, after
        The column that tells the two sides apart, and each side's value or list of values. For dates, a
        side is a period such as "2024", "2024-Q1", "2024-02", "2024-W07" or "2024-02-05", or a
        (start, end) pair, with the end included. Dates default to the last two complete periods.
    baseline
        In place of `by`: the earlier table, or the column that holds each row's plan or forecast.
    measure
        Whether to explain the mean (or share, or ratio), the total or the number of rows.
    columns, ignore, within
        The columns to search or to leave out, and a description of the rows to keep.
    depth, k
        The most conditions in a description, and the most segments.
    alpha
        The chance of any false segment, or None to test nothing.
    weights, weights_are
        A column of weights, and whether they count copies of a row or are a survey's sampling weights.
    extremes
        With "keep", a marker such as -999 in the target is a value, and the tests take outliers as they are.
    groups
        A column of repeated units, such as customers. By default they are looked for; False turns that off.
    derive
        Parts of dates, tags, words and "is not missing" are searched unless this is False. With True, so are
        the weekday and the hour of `by`.
    segments
        Descriptions to measure in place of a search, or an earlier result.
    threads, time_limit, progress, client
        As for `find_subgroups`.

    Examples
    --------
    >>> import standout
    >>> shops = ["north", "south", "east", "west"] * 200
    >>> years = [2023] * 400 + [2024] * 400
    >>> prices = [10 + row % 7 + 5 * (shops[row] == "east" and row >= 400) for row in range(800)]
    >>> change = standout.explain_change({"shop": shops, "year": years, "price": prices}, "price", by="year")
    >>> change[0].description, round(change[0].impact, 1)
    ('shop = east', 1.2)
    """
    options = ChangeOptions(**ChangeOptions.among(locals()))
    with Run(threads, time_limit, progress) as run:
        return Change(**vars(explain(data, target, value, options, run, client)))
