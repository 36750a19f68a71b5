"""Calendar parts, tags and words: their masks, text and saved form agree."""

from dataclasses import replace

import polars as pl
import pytest
from hypothesis import given, settings
from patterns.derived_samples import conditions, expected_rows, frame
from results.results import SMOKERS, findings

import standout
from standout import InputError
from standout.patterns.conditions import Equals
from standout.patterns.conditions.calendar import Calendar
from standout.patterns.conditions.has import HasTag, HasWord
from standout.patterns.mask import mask
from standout.patterns.parse import parse
from standout.patterns.terms import Joining, plain_joining
from standout.table.read import as_table

DATA = frame()
TABLE = as_table(DATA)


@settings(max_examples=400)
@given(conditions())
def test_mask_text_and_saved_form_agree(tmp_path_factory, condition):
    assert mask([condition], TABLE).tolist() == expected_rows(condition, DATA)
    assert parse(condition.text, TABLE) == (condition,)
    path = tmp_path_factory.getbasetemp() / "derived.json"
    path.write_text(findings(replace(SMOKERS, conditions=(condition,), contributions=())).to_json())
    assert standout.load(path)[0].conditions == (condition,)
    assert all(
        parse(each.text, TABLE) == (each,) for each in condition.choices(TABLE.column(condition.column))[:4]
    )


@pytest.mark.parametrize(
    ("typed", "text", "phrase"),
    [
        ("weekday(at) in {sunday, SAT}", "weekday(at) in {Sat, Sun}", "at is on Saturdays and Sundays"),
        ("weekday(at) not in {Sat, Sun}", "Mon <= weekday(at) <= Fri", "at is from Monday to Friday"),
        ("weekday(at) < Sun", "weekday(at) != Sun", "at is not on Sundays"),
        ("hour(at) in [22, 3)", "22 <= hour(at) < 3", "at is from 22:00 to 03:00"),
        ("13 < Hour(at)", "hour(at) >= 14", "at is from 14:00 to midnight"),
        ("hour(at) >= 09:00 and hour(at) < 17", "9 <= hour(at) < 17", "at is from 09:00 to 17:00"),
        ("hour(clock) = 0", "hour(clock) = 0", "clock is from midnight to 01:00"),
        ("hour(UTC) < 6", "hour(UTC) < 6", "UTC is from midnight to 06:00 UTC"),
        ("month(day) = 12", "month(day) = Dec", "day is in December"),
        (
            "Nov <= month(day) <= Feb",
            "month(day) in {Nov, Dec, Jan, Feb}",
            "day is from November to February",
        ),
        ("day(day) > 27", "day(day) >= 28", "day is from the 28th to the end of the month"),
        ("day(day) in {1, 22}", "day(day) in {1, 22}", "day is on the 1st or the 22nd of the month"),
        ("piped has film noir", 'piped has "Film Noir"', 'piped includes "Film Noir"'),
        ("has text HAS Refund", '"has text" has refund', 'has text has the word "refund"'),
    ],
)
def test_wording(typed, text, phrase):
    (condition,) = parse(typed, TABLE)
    assert (condition.text, condition.phrase) == (text, phrase)


def test_has_is_no_keyword():
    table = as_table({"has car": ["has none", "yes"]})
    assert parse("has car = has none", table) == (Equals("has car", "has none"),)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("hour(day) = 3", "holds dates, which have no hour"),
        ("weekday(at) = 6", "no weekday '6'. Choose from 'Mon'"),
        ("hour(at) = 24", "no hour '24'"),
        ("lists has Sci-Fy", "Did you mean 'Sci-Fi'"),
        ("piped has DRAMA", "could mean"),
        ("lists = Drama", "holds lists. Ask for one tag"),
        ("at has Monday", "'has' is for lists and text"),
        ("has text has two words", "neither one word nor a tag"),
    ],
)
def test_refusals(typed, message):
    with pytest.raises(InputError, match=message):
        parse(typed, TABLE)


def test_the_same_rows_in_new_data_of_another_form(tmp_path):
    night, drama = Calendar("Europe/Paris", "hour", (1, 2), "Europe/Paris"), HasTag("lists", "Drama")
    other = DATA.select(pl.col("Europe/Paris").dt.convert_time_zone("UTC"), lists="printed")
    other.with_row_index().write_csv(tmp_path / "new.csv")
    for condition in (night, drama):
        subgroup = replace(SMOKERS, conditions=(condition,), contributions=())
        assert subgroup.mask(tmp_path / "new.csv").tolist() == expected_rows(condition, DATA)
    with pytest.raises(InputError, match="needs text, but the column holds dates"):
        HasWord("day", "x").mask(TABLE.column("day"))


@pytest.mark.parametrize(
    ("levels", "joining"),
    [
        (["a;b", "b;c", "a", "a;c", "c;d", "d"], Joining(";")),
        ([f"{town}, {land}" for town in ("Leeds", "York", "Perth") for land in ("UK", "US")], None),
        ([f"{one},{other}" for one in range(5) for other in range(5)], None),
        ([f"it came {one} days late, and {one + 1} parts were broken" for one in range(9)], None),
        (["Hispanic, any race", "White", "Black", "Other, mixed"], None),
    ],
)
def test_only_plain_lists_are_tags(levels, joining):
    assert plain_joining(as_table({"x": levels}).column("x")) == joining
