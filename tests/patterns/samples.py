"""Small tables of every kind of column, conditions on them, and the slow, obvious way to apply one."""

import math
import operator
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import polars as pl
from hypothesis import strategies as st

from standout.patterns.conditions import Differs, Equals, Missing, OneOf, Range

PARIS = ZoneInfo("Europe/Paris")
GRADES = ("low", "mid", "high", "it's top")
TEXTS = [
    "a",
    "a ",
    "A",
    "and",
    "50",
    "<0",
    "new car",
    "O'Brien",
    'say "x"',
    "back\\n",
    "\x1b[31m",
    "é\n",
    "a,b}",
]
CELLS = {
    "text": (pl.String, TEXTS),
    'odd "name" <= 5': (pl.Enum(GRADES), GRADES),
    "in": (pl.Boolean, [False, True]),
    "crl.tot": (pl.Float64, [-math.inf, -1e300, -2.5, 0, 1e-300, 0.1 + 0.2, 0.3, 50, 1e17, math.inf]),
    "50": (pl.Int64, [-3, 0, 50, 2**40]),
    "day": (pl.Date, [date(1899, 12, 31), date(2020, 1, 1), date(2020, 2, 29), date(9999, 12, 31)]),
    "at": (
        pl.Datetime("us"),
        [datetime(1969, 12, 31, 23, 59, 59), datetime(2020, 1, 1), datetime(2020, 1, 1, 0, 0, 0, 250_000)],
    ),
    "zoned-at": (
        pl.Datetime("us", "Europe/Paris"),
        [datetime(2020, month, 1, hour, tzinfo=PARIS) for month in (1, 7) for hour in (0, 1)],
    ),
    "clock": (pl.Time, [time(0), time(9, 30), time(23, 59, 59, 500_000)]),
    "took": (
        pl.Duration("us"),
        [timedelta(seconds=seconds) for seconds in (-90, 0, 1, 1.25, 1.5, 3600, 400 * 86_400 + 1)],
    ),
}


def frame():
    """Every value of every column, with a missing cell, and NaN among the floats."""
    columns = []
    for name, (dtype, values) in CELLS.items():
        cells = [*values, None, *([math.nan] if dtype == pl.Float64 else [])]
        columns.append(pl.Series(name, [cells[row % len(cells)] for row in range(60)], dtype, strict=False))
    return pl.DataFrame(columns)


@st.composite
def conditions(draw, without=()):
    name = draw(st.sampled_from([name for name in CELLS if name not in without]))
    dtype, values = CELLS[name]
    value = st.sampled_from(values)
    choices = [
        st.builds(Equals, st.just(name), value),
        st.builds(Differs, st.just(name), value),
        st.builds(OneOf, st.just(name), st.lists(value, max_size=3).map(tuple)),
        st.just(Missing(name)),
    ]
    if dtype not in (pl.String, pl.Boolean):
        end, order = value | value | st.none(), st.just(GRADES if dtype == pl.Enum else ())
        choices += 3 * [st.builds(Range, st.just(name), end, end, st.booleans(), st.booleans(), order)]
    return draw(draw(st.sampled_from(choices)))


def descriptions(without=()):
    return st.lists(conditions(without), max_size=2).map(tuple)


def holds(condition, cell):
    form = type(condition).__name__
    if cell is None or cell != cell:
        return form == "Missing"
    if form == "Range":
        rank = condition.order.index if condition.order else lambda value: value
        above = operator.ge if condition.includes_low else operator.gt
        below = operator.le if condition.includes_high else operator.lt
        ends = ((above, condition.low), (below, condition.high))
        return all(end is None or compare(rank(cell), rank(end)) for compare, end in ends)
    if form == "OneOf":
        return cell in condition.values
    return form != "Missing" and (cell == condition.value) == (form == "Equals")


def expected_rows(description, data):
    return [all(holds(each, row[each.column]) for each in description) for row in data.to_dicts()]
