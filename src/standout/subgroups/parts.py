"""Split rows into the parts that `evaluate` reports on: by a column's values, its tenths, or its periods."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from standout.execution.arrays import Floats
from standout.patterns.text import value_text
from standout.patterns.values import DAY, roundest, to_value
from standout.table.column import Column

PERIODS = {"year": "1y", "quarter": "1q", "month": "1mo", "week": "1w", "day": "1d", "hour": "1h"}
# Each period serves spans of up to so many days, which gives at most about three dozen periods.
_SPANS = {"hour": 1.5, "day": 21, "week": 84, "month": 1100, "quarter": 2200, "year": np.inf}
_MOST_VALUES = 100
_PARTS = 10
_QUARTER_HOUR = DAY // 96  # In every zone, a period starts at one.


def parts_of(
    column: Column, period: str | None, cuts: Floats | None = None
) -> tuple[pl.Series, NDArray[np.intp]]:
    """The label of each part, in order and with the missing cells last, and the part of each row."""
    present = ~column.missing()
    cells = column.values[present]
    if column.kind in ("date", "datetime"):
        starts = _period_starts(column, cells, period or period_for(column))
        labels = starts.unique().sort()
        codes = labels.search_sorted(starts).to_numpy()
    elif (cuts := tenths(column) if cuts is None else cuts) is None:
        distinct, codes = np.unique(cells, return_inverse=True)
        labels = pl.Series([to_value(column, number) for number in distinct], strict=False)
    else:
        ends = [value_text(to_value(column, cut)) for cut in cuts.tolist()]
        spans = [f"[{low}, {high})" for low, high in zip(["-inf", *ends], [*ends, "inf"], strict=True)]
        labels, codes = pl.Series(spans), np.searchsorted(cuts, cells, side="right")
    parts = np.full(len(present), len(labels), np.intp)
    parts[present] = codes
    return labels.extend_constant(None, int(not present.all())), parts


def tenths(column: Column) -> Floats | None:
    """Round cuts between ten equal parts, or None if each value is a part."""
    distinct, codes = np.unique(column.values[~column.missing()], return_inverse=True)
    if column.coded or column.kind == "date" or len(distinct) <= _MOST_VALUES:
        return None
    firsts = np.setdiff1d(np.quantile(codes, np.arange(1, _PARTS) / _PARTS, method="lower"), [0])
    return np.array([roundest(column, *distinct[at - 1 : at + 1]) for at in firsts])


def period_for(column: Column) -> str:
    """The period that suits a column's span."""
    cells = column.values[~column.missing()]
    moments = _local(column, cells)
    # A column that already names periods, such as the first of each month, keeps them.
    if moments.n_unique() <= 12 and (moments == moments.dt.truncate("1d")).all():
        return "day"
    return next(name for name, most in _SPANS.items() if np.ptp(cells) / DAY <= most)


def period_edges(column: Column, period: str) -> Floats:
    """The moment at which each period starts, from after the column's first cell up to its last."""
    first, last = np.nanmin(column.values), np.nanmax(column.values)
    step = _QUARTER_HOUR if column.zone else DAY // 24 if period == "hour" else DAY
    moments = np.arange(first // step, last // step + 1) * step
    starts = _period_starts(column, moments, period).to_physical().to_numpy()
    return np.asarray(moments[1:][starts[1:] != starts[:-1]], np.float64)


def _period_starts(column: Column, cells: Floats, period: str) -> pl.Series:
    starts = _local(column, cells).dt.truncate(PERIODS[period])
    return starts if period == "hour" else starts.dt.date()


def _local(column: Column, cells: NDArray[Any]) -> pl.Series:
    moments = pl.Series(cells.astype(np.int64)).cast(pl.Datetime("us"))
    if not column.zone:
        return moments
    return moments.dt.replace_time_zone("UTC").dt.convert_time_zone(column.zone).dt.replace_time_zone(None)
