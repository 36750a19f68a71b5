import math
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from patterns.samples import CELLS, PARIS, frame

from standout import InputError
from standout.patterns.values import coerce, roundest, to_number, to_value
from standout.table.column import Column
from standout.table.read import as_table

TABLE = as_table(frame(), kinds={})
NUMBER = TABLE.column("crl.tot")


@pytest.mark.parametrize("name", CELLS)
def test_stored_numbers_are_the_frames_values(name):
    column = TABLE.column(name)
    for row, value in enumerate(CELLS[name][1]):
        assert to_value(column, column.values[row]) == value
        assert to_number(column, value) == column.values[row]


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("crl.tot", " 50.0", 50),
        ("crl.tot", np.float32(0.5), 0.5),
        ("crl.tot", Decimal("2.5"), 2.5),
        ("crl.tot", True, 1),
        ("in", "TRUE", True),
        ("in", 1, True),
        ("in", "No", False),
        ("in", np.False_, False),
        ("text", "A", "A"),
        ("text", "NEW CAR", "new car"),
        ("text", 50, "50"),
        ("text", 50.0, "50"),
        ("day", "2020-01-01", date(2020, 1, 1)),
        ("day", pd.Timestamp("2020-01-01"), date(2020, 1, 1)),
        ("day", "2020-01-01 12:00", datetime(2020, 1, 1, 12)),
        ("at", np.datetime64("2020-01-01T10", "ns"), datetime(2020, 1, 1, 10)),
        ("zoned-at", "2020-07-01", datetime(2020, 7, 1, tzinfo=PARIS)),
        ("zoned-at", "2020-07-01T00:00Z", datetime(2020, 7, 1, tzinfo=UTC)),
        ("clock", "9:30", time(9, 30)),
        ("took", "-1d12h", timedelta(hours=-36)),
        ("took", "1.5 hours", timedelta(minutes=90)),
        ("took", pd.Timedelta("2s"), timedelta(seconds=2)),
    ],
)
def test_coerce(name, typed, value):
    result = coerce(TABLE.column(name), typed)
    assert (result, type(result)) == (value, type(value))


@pytest.mark.parametrize(
    ("name", "typed", "message"),
    [
        ("text", "new cat", "Did you mean 'new car'"),
        ("text", " a", "could mean 'A' or 'a'"),
        ("text", pd.NA, "no value"),
        ("in", 2, "no value 2"),
        ("crl.tot", "nan", "holds numbers"),
        ("crl.tot", [1], "holds numbers"),
        ("day", "03/04/2020", "such as 2020-01-31"),
        ("day", 2020, "holds dates"),
        ("day", pd.NaT, "holds dates"),
        ("took", "5", "such as 90s"),
        ("took", "3 months", "such as 90s"),
    ],
)
def test_coerce_refuses(name, typed, message):
    with pytest.raises(InputError, match=message):
        coerce(TABLE.column(name), typed)


@pytest.mark.parametrize(
    ("below", "above", "cut"),
    [
        (47, 52, 50),
        (50, 52, 51),
        (3, 4, 4),
        (-3, 7, 0),
        (0, 1, 1),
        (-52, -47, -50),
        (0.2999, 0.31, 0.3),
        (61, 140, 100),
        (1.2e-300, 2.7e-300, 2e-300),
        (1e300, 2.5e300, 2e300),
        (-math.inf, -37, -200),
        (37, math.inf, 200),
        (0.3, 0.1 + 0.2, 0.1 + 0.2),
        (np.float32(0.7), np.float32(0.75), 0.75),  # 0.7 lies above the first, but not in float32.
    ],
)
def test_roundest_numbers(below, above, cut):
    assert roundest(NUMBER, below, above) == cut


@settings(max_examples=300)
@given(st.sampled_from([32, 64]), st.booleans(), st.data())
def test_roundest_separates(width, adjacent, data):
    dtype = np.float32 if width == 32 else np.float64
    ends = st.lists(st.floats(allow_nan=False, width=width), min_size=2, max_size=2, unique=True)
    below, above = sorted(map(dtype, data.draw(ends)))
    with np.errstate(over="ignore"):
        above = np.nextafter(below, above) if adjacent else above
        cut = roundest(NUMBER, below, above)
        assert float(below) < cut <= float(above)
        assert below < dtype(cut) <= above


@given(st.integers(1, 20_000), st.integers(1, 1500))
def test_no_number_in_the_gap_has_fewer_digits(below, gap):
    def digits(number):
        return len(str(number).rstrip("0"))

    cut = roundest(NUMBER, below / 100, (below + gap) / 100)
    assert digits(round(cut * 100)) == min(map(digits, range(below + 1, below + gap + 1)))


@pytest.mark.parametrize(
    ("name", "below", "above", "cut"),
    [
        ("day", "2019-11-20", "2020-03-04", "2020-01-01"),
        ("day", "2020-02-20", "2020-03-04", "2020-03-01"),
        ("day", "2020-03-03", "2020-03-04", "2020-03-04"),
        ("at", "2020-03-03T22:10", "2020-03-04T01:30", "2020-03-04"),
        ("at", "2020-03-03T10:10", "2020-03-03T11:30", "2020-03-03T11:00"),
        ("zoned-at", "2020-06-30T23:10", "2020-07-01T04:00", "2020-07-01"),
        ("zoned-at", "2020-10-25T02:50+02:00", "2020-10-25T02:10+01:00", "2020-10-25T02:00+01:00"),
        ("clock", "08:40", "09:20", "09:00"),
        ("took", "23h", "26h", "1d"),
        ("took", "-5s", "3h", "0"),
        ("took", "1.21s", "1.34s", "1.3s"),
    ],
)
def test_roundest_times(name, below, above, cut):
    column = TABLE.column(name)
    below, above, cut = (to_number(column, coerce(column, text)) for text in (below, above, cut))
    assert roundest(column, below, above) == cut


@given(
    st.sampled_from([None, "Europe/Paris", "America/Sao_Paulo", "+05:30"]),
    st.integers(-(10**15), 4 * 10**15),
    st.integers(0, 14),
)
def test_a_time_cut_separates_and_survives_as_a_value(zone, below, digits):
    column = Column("x", "datetime", np.empty(0), zone=zone)
    cut = roundest(column, below, below + 10**digits)
    assert below < cut <= below + 10**digits
    assert to_number(column, to_value(column, cut)) == cut
