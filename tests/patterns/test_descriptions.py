import contextlib
from datetime import date

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from patterns.samples import CELLS, descriptions, expected_rows, frame

from standout import InputError, Subgroup
from standout.patterns.conditions import Differs, Equals, Missing, OneOf, Range
from standout.patterns.conditions.base import Condition
from standout.patterns.mask import mask
from standout.patterns.parse import parse
from standout.patterns.text import describe
from standout.patterns.tokens import Tokens
from standout.table.read import as_table

DATA = frame()
TABLE = as_table(DATA, kinds={})
PEOPLE = as_table(
    pl.DataFrame({"age": [40, 60], "smoker": [True, False], "job title": ["shop owner", "cook"]})
)


def subgroup(*conditions):
    return Subgroup(conditions, size=1, mean=1, baseline=0.5, quality=1, direction="high")


@settings(max_examples=400)
@given(descriptions())
def test_conditions_and_their_text_select_the_expected_rows(conditions):
    expected = expected_rows(conditions, DATA)
    assert mask(conditions, TABLE).tolist() == expected
    assert mask(parse(describe(conditions), TABLE), TABLE).tolist() == expected


@settings(max_examples=200)
@given(st.text(min_size=1), st.text(min_size=1))
def test_any_name_and_level_reads_back(name, level):
    table = as_table(pl.DataFrame({name: [level, level + "x"]}))
    column = table.column(table.columns[0])
    conditions = (Equals(column.name, column.levels[0]), OneOf(column.name, column.levels))
    assert describe(conditions).isprintable()
    assert parse(describe(conditions), table) == conditions


def test_usual_descriptions_need_no_quotes():
    conditions = [Equals("marital-status", "Never-married"), Range("crl.tot", 50, 70.5), Differs("a", True)]
    assert describe(conditions) == "marital-status = Never-married and 50 <= crl.tot < 70.5 and a != true"


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("age>=50 AND smoker==TRUE", "age >= 50 and smoker = true"),
        ("age in [50, 70]", "50 <= age <= 70"),
        ("age in (50,70)", "50 < age < 70"),
        ("70 > age ≥ 50", "50 <= age < 70"),
        ("age < 70 & smoker = 1 and age >= 5e1", "50 <= age < 70 and smoker = true"),
        ("50 < age", "age > 50"),
        ("age > 1 and age > 2", "age > 1 and age > 2"),
        ("job title = Shop Owner", '"job title" = "shop owner"'),
        ("`job title` not in {'cook'}", '"job title" != cook'),
        ("age IS NOT MISSING", "age is not missing"),
    ],
)
def test_what_people_type(typed, text):
    assert describe(parse(typed, PEOPLE)) == text


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("", "character 1 .*Expected a column name"),
        ("smoker = true and agee > 3", "character 19 .*Did you mean 'age'"),
        ("job title = cok", "character 13 .*Did you mean 'cook'"),
        ("age > 3 or age < 1", "character 9 .*'and' only"),
        ("age > old", "holds numbers"),
        ("job title > cook", "without an order"),
        ("job title = 'cook", "never closed"),
        ("1 < age > 3", "same way"),
        ("age in [1, 2, 3]", "a set is written"),
        ("age >= 3 and", "found the end"),
        ("age is old", "character 8 .*Expected 'missing'"),
        ("age is not old", "character 12 .*Expected 'missing'"),
    ],
)
def test_errors_name_the_place_and_cause(typed, message):
    with pytest.raises(InputError, match=message):
        parse(typed, PEOPLE)


@pytest.mark.parametrize("typed", ["age is even", "age is not even"])
def test_other_clauses_with_is_are_left_for_a_new_kind_of_condition(typed):
    assert not any(kind.read(Tokens(typed, PEOPLE)) for kind in Condition.subtypes())


PIECES = [
    *CELLS,
    *"=<>{}[](),\"'\\ ",
    "!=",
    " and ",
    " in ",
    " is ",
    "not ",
    "missing",
    "1e999",
    "9" * 30 + "d",
]
PIECES += ["0001-01-01", "9999-12-31T23:59-12:00", "24:00", "nan", r'"\U00110000\ud800\x"', "a", "5"]


@settings(max_examples=500)
@given(descriptions(), st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=4), st.data())
def test_damaged_text_is_refused_or_has_a_stable_meaning(conditions, pieces, data):
    words = describe(conditions).split(" ")
    words[data.draw(st.integers(0, len(words) - 1))] = "".join(pieces)
    parsed = None
    with contextlib.suppress(InputError):
        parsed = parse(" ".join(words), TABLE)
    if parsed is not None:
        assert np.array_equal(mask(parse(describe(parsed), TABLE), TABLE), mask(parsed, TABLE))


def test_an_unseen_level_matches_nothing():
    data = pl.DataFrame({"x": ["b", None, "c"]})
    assert subgroup(Equals("x", "a")).mask(data).tolist() == [False, False, False]
    assert subgroup(Differs("x", "a")).mask(data).tolist() == [True, False, True]
    assert subgroup(Range("x", "b", order=("z", "b", "a"))).mask(data).tolist() == [True, False, False]


def test_an_empty_column_has_only_missing_cells():
    data = pl.DataFrame({"x": [None, None]})
    assert not subgroup(Range("x", date(2020, 1, 1))).mask(data).any()
    assert subgroup(Missing("x")).mask(data).all()


def test_a_file_is_read_as_the_conditions_need(tmp_path):
    (tmp_path / "new.csv").write_text("code,day\n7,2020-01-05\n8,2020-01-05\n7,2019-01-05\n")
    rows = subgroup(Equals("code", "7"), Range("day", date(2020, 1, 1))).mask(tmp_path / "new.csv")
    assert rows.tolist() == [True, False, False]


@pytest.mark.parametrize("condition", [Range("job title", 5), Range("age", date(2020, 1, 1)), Missing("jb")])
def test_a_wrong_or_absent_column_is_named(condition):
    with pytest.raises(InputError, match=condition.column):
        subgroup(condition).mask(PEOPLE)
