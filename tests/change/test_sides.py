"""Which rows are compared, and what is said of them."""

from datetime import date, datetime

import numpy as np
import polars as pl
import pytest

from standout import InputError, Rate, explain_change


def dated(start, end, every="1d", zone=None):
    times = pl.datetime_range(
        datetime.fromisoformat(start), datetime.fromisoformat(end), every, eager=True, time_zone=zone
    )
    times = (times.dt.date() if every[-1] not in "hm" else times).gather(np.arange(len(times)).repeat(2))
    return pl.DataFrame(
        {"day": times, "shop": ["a", "b"] * (len(times) // 2), "y": np.arange(len(times)) % 7 + 1.0}
    )


def count(frame, **sides):
    return explain_change(frame, by=sides.pop("by", "day"), measure="count", columns=["shop"], **sides)


@pytest.mark.parametrize(
    ("after", "days"),
    [
        (2024, 366),
        ("2024", 366),
        ("2024-Q1", 91),
        ("Q2 2024", 91),
        ("2024-02", 29),
        ("March 2024", 31),
        ("2024-W07", 7),
        ("2024-02-05", 1),
        (date(2024, 2, 5), 1),
        (np.datetime64("2024-02-05"), 1),
        (["2024-01", "2024-03"], 62),
        (("2024-02-05", "2024-02-18"), 14),
        ((date(2024, 2, 5), date(2024, 2, 18)), 14),
        ("2024-01..2024-02", 60),
    ],
)
def test_a_period_holds_its_days(after, days):
    frame = dated("2023-01-01", "2025-01-31")
    change = count(frame, before="2023-01", after=after)
    assert (change.before, change.after) == (62, 2 * days)
    assert count(frame, before="2023-01", after=change.options["after"]).after == 2 * days


def test_periods_follow_the_local_clock():
    change = count(
        dated("2024-03-01", "2024-04-02", "1h", "Europe/Paris"), before="2024-03-30", after="2024-03-31"
    )
    assert (change.before, change.after) == (48, 46)


@pytest.mark.parametrize(
    ("start", "end", "every", "sides"),
    [
        ("2024-01-01", "2024-04-12", "1d", ["2024-02", "2024-03"]),
        ("2024-01-01", "2024-03-31", "1d", ["2024-02", "2024-03"]),
        ("2024-01-01", "2024-03-30", "1d", ["2024-01", "2024-02"]),
        ("2024-01-01", "2024-03-31T09:00", "1h", ["2024-01", "2024-02"]),
        ("2019-01-01", "2024-04-12", "1d", ["2022", "2023"]),
        ("2023-01-01", "2024-04-01", "1mo", ["2024-03", "2024-04"]),
        ("2023-01-01", "2024-04-01", "3mo", ["2024-Q1", "2024-Q2"]),
        ("2024-01-01", "2024-06-03", "1w", ["2024-W22", "2024-W23"]),
        ("2024-01-01", "2024-01-24", "1d", ["2024-W02", "2024-W03"]),
        ("2024-01-01", "2024-01-04", "1d", ["2024-01-03", "2024-01-04"]),
        ("2024-01-01", "2024-02-01", "1mo", ["2024-01-01", "2024-02-01"]),
    ],
)
def test_dates_default_to_the_last_two_complete_periods(start, end, every, sides):
    change = count(dated(start, end, every))
    assert [change.options["before"], change.options["after"]] == sides
    assert not any("is incomplete:" in note for note in change.notes)


def test_a_month_of_working_days_is_complete_on_its_last_friday():
    change = count(dated("2024-01-01", "2024-03-29").filter(pl.col("day").dt.weekday() < 6))
    assert change.sides[1].label == "March 2024"


def test_one_side_implies_the_other():
    assert count(dated("2024-01-01", "2024-06-30"), after="2024-03").sides[0].label == "February 2024"
    frame = {"plan": list("abcabc"), "shop": list("xyxyxy")}
    assert count(frame, by="plan", after="c").before == 4


def test_unequal_and_incomplete_periods_are_named_beside_the_change():
    change = count(dated("2024-01-01", "2024-03-12"), before="2024-02", after="2024-03")
    assert "March 2024 is incomplete: the data cover only 12 of its 31 days." in change.notes
    assert "differ in length: 29 and 12 days. Per day, the figure went from 2.00 to 2.00" in change.summary()
    assert not change


@pytest.mark.parametrize(
    "pair",
    [
        (1, 2),
        (False, True),
        ("before", "after"),
        ("pre", "post"),
        ("control", "treatment"),
        ("A", "B"),
        ("week 9", "week 10"),
        ("Q4 2023", "Q1 2024"),
        ("June", "September"),
        ("last year", "this year"),
        ("Old", "New"),
    ],
)
def test_two_values_in_a_plain_order_need_no_choice(pair):
    change = count({"side": [pair[1]] * 4 + [pair[0]] * 2, "shop": list("xyxyxy")}, by="side")
    assert (change.before, change.after) == (2, 4)


DAYS = dated("2024-01-01", "2024-03-31").with_columns(
    per=pl.col("day").dt.month() - 1, kind=pl.int_range(pl.len()) % 3
)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ({"before": "2023-12", "after": "2024-01"}, "no rows in December 2023"),
        ({"before": "2024-Q1", "after": "2024-03"}, "overlap"),
        ({"before": "2024-13", "after": "2024-03"}, "'2024-13' is no period"),
        ({"before": "soon", "after": "2024-03"}, "'soon' is no period"),
        ({"before": ("2024-02", "2024-01"), "after": "2024-03"}, "ends before it starts"),
        ({"before": [], "after": "2024-03"}, "before is empty"),
        ({"by": "kind"}, "3 values, more than two"),
        ({"by": "kind", "before": [0, 1], "after": [1, 2]}, "overlap: both have kind = 1"),
        ({"by": "kind", "before": 0, "after": 7}, "no rows with kind = 7"),
        ({"by": "kind", "before": 0, "after": 1, "within": "kind = 0"}, "no rows with kind = 1"),
        ({"by": "shop", "before": "a", "after": "c"}, "no value 'c'"),
        ({"by": "y"}, "is the target"),
        ({"by": None}, "Say what to compare"),
        ({"baseline": "per"}, "leave out by"),
        ({"by": None, "baseline": "pre"}, "Did you mean 'per'"),
        ({"by": None, "baseline": "shop"}, "must hold numbers"),
        ({"by": None, "baseline": DAYS.clear()}, "has no rows"),
        (
            {"target": Rate("y", "per"), "before": "2024-01", "after": "2024-02"},
            "'per' adds up to zero for January 2024",
        ),
        ({"target": Rate("y", "per"), "measure": "total"}, "one sum over another"),
        ({"target": None}, "Name a target"),
        ({"target": "shop"}, "Name the value to count"),
        ({"measure": "sum"}, "no measure option 'sum'"),
        ({"segments": ["y > 0"]}, "no other rows"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        explain_change(DAYS, **{"target": "y", "by": "day"} | call)


def test_an_order_that_is_not_plain_is_not_guessed():
    with pytest.raises(InputError, match="not plain which of 'north' and 'south'"):
        count({"side": ["north", "south"] * 3, "shop": list("xxxyyy")}, by="side")


def test_a_side_whose_target_is_all_missing_is_empty():
    frame = DAYS.with_columns(y=pl.when(pl.col("per") < 2).then("y"))
    with pytest.raises(InputError, match="no rows with a value of 'y' to count for March 2024"):
        explain_change(frame, "y", by="day")


def test_months_that_are_given_as_text_have_their_lengths():
    frame = {"month": ["2023-02"] * 28 + ["2023-03"] * 31}
    assert "28 and 31 days" in explain_change(frame, by="month", measure="count").summary()
